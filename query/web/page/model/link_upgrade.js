// Reads the fields of links that name tracks by their ids: tracks, pin, toggle, groups, hosts, and a
// y without a top.

/** @import {Contents} from "./contents.js" */
import { ALL_GROUPS, MAX_OPEN_ROWS, Outline, PINNED } from "./outline.js";
import { SEPARATOR, parentOf } from "./paths.js";

/**
 * The paths of the tracks that a list such as "3,7-900" names, in its order.
 * @param {string | null} text
 * @param {Contents} contents
 */
function pathsOf(text, contents) {
  const tracks = [...contents.tracks.values()];
  return (text?.split(",") ?? []).flatMap((range) => {
    const [first, last = first] = range.split("-").map(parseFloat);
    return tracks.filter(({ id }) => first <= id && id <= last).map(({ path }) => path);
  });
}

/**
 * The fold for a lane that is the other way from how it starts.
 * @param {string} toggle "host:NAME", "process:HOST/KEY", "track:ID" or "pin:ID".
 * @param {Contents} contents
 * @param {Outline} untoggled
 * @returns {[string, boolean] | null}
 */
function foldOf(toggle, contents, { groupPrefix, startsOpen }) {
  for (const { id, host, process_key: process, path, rows } of contents.tracks.values()) {
    if (toggle === `host:${host}`)
      return [groupPrefix + parentOf(parentOf(path)), !startsOpen.host];
    if (toggle === `process:${host}/${process}`)
      return [groupPrefix + parentOf(path), !startsOpen.process];
    if (toggle === `track:${id}`) return [path, rows > MAX_OPEN_ROWS];
    if (toggle === `pin:${id}`) return [PINNED + path, rows > MAX_OPEN_ROWS];
  }
  return null;
}

/**
 * @param {URLSearchParams} link
 * @param {Contents} contents
 */
function upgradeLanes(link, contents) {
  /** @type {Map<string, boolean>} */
  const folds = new Map();
  // Such a link's y counts through the lanes in the server's order.
  const outline = () =>
    new Outline(contents, { filter: link.get("filter") ?? "", pinned: [], folds }, false);
  if (link.has("groups")) folds.set(ALL_GROUPS, link.get("groups") === "open");
  if (link.has("toggle")) {
    const untoggled = outline();
    const toggled = link.getAll("toggle").map((toggle) => foldOf(toggle, contents, untoggled));
    for (const fold of toggled) if (fold) folds.set(...fold);
  }
  for (const [key, isOpen] of folds) link.append(isOpen ? "open" : "closed", key);

  const y = Number(link.get("y"));
  const anchor = y > 0 && !link.has("top") && outline().anchorAt(y);
  if (!anchor) return;
  link.set("top", anchor.path + SEPARATOR + anchor.offset);
  // With devices put first, other lanes may follow that one, and the slice's not among them.
  if ([...contents.tracks.values()].some(({ kind }) => kind === "device")) link.set("reveal", "1");
}

/**
 * Adds the fields that say the same by names.
 * @param {URLSearchParams} link
 * @param {Contents} contents
 * @returns {string | null} What could not be kept, for the user.
 */
export function upgradeLink(link, contents) {
  const hosts = contents.info.hosts.length;
  const hasIds = Number(link.get("hosts") ?? hosts) === hosts;
  const isLossy = !hasIds && ["slice", "tracks", "pin"].some((name) => link.has(name));
  const tracks = hasIds ? pathsOf(link.get("tracks"), contents) : [];
  for (const path of tracks) link.append("on", path);
  if (link.has("tracks") && tracks.length === 0) {
    // Its time is still of use, but as an area it would take all tracks.
    if (!link.has("mark")) link.set("mark", link.get("area") ?? "");
    link.delete("area");
  }
  if (hasIds) for (const path of pathsOf(link.get("pin"), contents)) link.append("pinned", path);
  else link.delete("slice");
  upgradeLanes(link, contents);
  return isLossy
    ? "The run's hosts have changed since this link was made, so its selection and pins are lost."
    : null;
}
