// Loads what a run holds, and carries a session over when that changes.

/** @import {Track} from "../api/answers.js" */
/** @import {RunApi} from "../api/client.js" */
/** @import {Feed} from "../api/feed.js" */
/** @import {Contents, Session} from "./session.js" */
import { lengthOf, shifted } from "../base/span.js";

/**
 * @param {RunApi} api
 * @param {AbortSignal} signal
 * @returns {Promise<Contents>}
 */
export async function loadContents(api, signal) {
  // In this order, a change in between leaves an old version here, and so a second load.
  const info = await api.info(signal);
  return { info, tracks: await api.tracks(signal) };
}

/**
 * What to add to a time that counts from one origin to have it count from another. Origins have
 * more digits than a double.
 * @param {string} from
 * @param {string} to
 */
export function originShift(from, to) {
  const [a, b] = [from, to].map((origin) => /^(-?\d+)(?:\.(\d{1,3}))?$/.exec(origin));
  if (!a || !b) return 0;
  const [psFrom, psTo] = [a, b].map(([, whole, part = ""]) => BigInt(whole + part.padEnd(3, "0")));
  return Number(psFrom - psTo) / 1000;
}

/** @param {Track | undefined} track */
function identityOf(track) {
  return JSON.stringify([track?.host, track?.process_key, track?.name]);
}

/**
 * Ids hold while a live run only grows, but not when a host joins or a file is written anew.
 * @param {Contents} before
 * @param {Contents} after
 */
function keepsIds(before, after) {
  if (!after.info.is_live || before.info.hosts.length !== after.info.hosts.length) return false;
  return [...before.tracks].every(
    ([id, track]) => identityOf(track) === identityOf(after.tracks.get(id)),
  );
}

/**
 * @param {Session} session
 * @param {Contents} before
 */
function renumber(session, before) {
  const ids = new Map([...session.tracks].map(([id, track]) => [identityOf(track), id]));
  const { pinned, toggled } = session.arrangement.value;
  session.arrange({
    pinned: pinned.flatMap((id) => ids.get(identityOf(before.tracks.get(id))) ?? []),
    toggled: toggled.filter((key) => !/^(track|pin):/.test(key)),
  });
  session.select(null);
  session.mark.value = null;
  session.numbering.value++;
}

/**
 * @param {Session} session
 * @param {Contents} contents
 */
function replaceContents(session, contents) {
  const before = session.contents.value;
  const showedAll = lengthOf(session.view.value) >= lengthOf(session.bounds);
  session.contents.value = contents;
  if (!keepsIds(before, contents)) renumber(session, before);
  const shift = originShift(before.info.origin_unix_ns, contents.info.origin_unix_ns);
  if (showedAll && (session.following.value || !contents.info.is_live))
    session.moveTo(session.bounds);
  else if (session.following.value) session.follow();
  else session.moveTo(shifted(session.view.value, shift));
  if (!contents.info.is_recording) session.following.value = false;
}

/**
 * Loads the run again whenever the list gives it another version.
 * @param {Session} session
 * @param {Feed} feed
 */
export function keepCurrent(session, feed) {
  let isLoading = false;
  const check = async () => {
    const list = feed.runs.value;
    const version = list?.runs.find((run) => run.name === session.api.run)?.version;
    if (isLoading || !version || version === session.info.version) return;
    isLoading = true;
    try {
      const contents = await loadContents(session.api, session.lifetime);
      if (contents.info.version !== session.info.version) replaceContents(session, contents);
    } catch (error) {
      session.report(error);
    }
    isLoading = false;
    if (feed.runs.value !== list) void check();
  };
  feed.runs.watch(check, session.lifetime);
}
