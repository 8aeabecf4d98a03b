// Arranges a run's tracks into lanes, top to bottom: hosts, their processes, and their tracks.

/** @import {Track} from "../api/answers.js" */

export const ROW_HEIGHT = 18;
export const LANE_PADDING = 3;
export const GROUP_HEIGHT = 26;
const COUNTER_HEIGHT = 44;

// Past these, things start collapsed, so that the first screen shows the shape of the run.
const MAX_OPEN_TRACKS = 300;
const MAX_OPEN_HOSTS = 8;
const MAX_OPEN_ROWS = 64;
const SUMMARY_TRACKS = 5;

/**
 * What the user has chosen.
 * @typedef {object} Arrangement
 * @property {string} filter
 * @property {number[]} pinned Track ids.
 * @property {boolean | null} groupsOpen Whether hosts and processes are open; null to go by size.
 * @property {string[]} toggled The keys of the lanes that are the other way from their default.
 */

/**
 * @typedef {object} Lane
 * @property {"host" | "process" | "track"} kind
 * @property {string} key
 * @property {string} name
 * @property {Lane | null} parent
 * @property {Track[]} tracks Its own, or all of a group's that pass the filter.
 * @property {Track[]} summary Those that stand for a collapsed group.
 * @property {boolean} isOpen
 * @property {boolean} isPinned Whether this is the copy that stays at the top.
 * @property {number} top
 * @property {number} height
 */

/**
 * The tracks with most slices, leaving out those that only describe others' work.
 * @param {Track[]} tracks
 * @param {number} count
 */
export function busiest(tracks, count) {
  const drawn = tracks.filter((track) => track.kind !== "counter");
  const working = drawn.filter((track) => track.kind !== "derived" && !track.is_annotation);
  const ranked = (working.length ? working : drawn).sort((a, b) => b.events - a.events);
  return ranked.slice(0, count);
}

/**
 * @param {Track[]} tracks
 * @param {(track: Track) => string} keyOf
 */
function grouped(tracks, keyOf) {
  /** @type {Map<string, Track[]>} */
  const groups = new Map();
  for (const track of tracks) {
    const group = groups.get(keyOf(track));
    if (group) group.push(track);
    else groups.set(keyOf(track), [track]);
  }
  return groups;
}

/** @param {Lane[]} lanes */
export function heightOf(lanes) {
  const last = lanes.at(-1);
  return last ? last.top + last.height : 0;
}

/** Immutable. */
export class Outline {
  /** @type {Lane[]} */
  lanes = [];
  /** @type {Lane[]} */
  pinned = [];
  /**
   * By track id: the track's lane, or that of the collapsed group that hides it.
   * @type {Map<number, Lane>}
   */
  homes = new Map();
  #toggled;

  /**
   * @param {Map<number, Track>} tracks In the order in which to show them.
   * @param {Arrangement} arrangement
   */
  constructor(tracks, { filter, pinned, groupsOpen, toggled }) {
    this.#toggled = new Set(toggled);
    const all = [...tracks.values()];
    this.hasManyHosts = all.some((track) => track.host !== all[0].host);

    const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
    const shown = all.filter((track) => {
      const path = `${this.hasManyHosts ? track.host : ""} ${track.process} ${track.name}`;
      return words.every((word) => path.toLowerCase().includes(word));
    });
    const hosts = grouped(shown, (track) => track.host);
    const isSmall = words.length > 0 || all.length <= MAX_OPEN_TRACKS;
    const openHosts = groupsOpen ?? (isSmall || hosts.size <= MAX_OPEN_HOSTS);
    for (const [name, members] of hosts) {
      const host = this.hasManyHosts
        ? this.#addGroup("host", `host:${name}`, name, members, null, openHosts)
        : null;
      if (host?.isOpen ?? true) this.#addProcesses(members, host, groupsOpen ?? isSmall);
    }
    for (const track of pinned.flatMap((id) => tracks.get(id) ?? [])) {
      this.#addTrack(this.pinned, track, null);
    }
  }

  /**
   * @param {Track[]} tracks Of one host.
   * @param {Lane | null} host
   * @param {boolean} startsOpen
   */
  #addProcesses(tracks, host, startsOpen) {
    const processes = grouped(tracks, (track) => `process:${track.host}/${track.process_key}`);
    for (const [key, members] of processes) {
      const process = this.#addGroup("process", key, members[0].process, members, host, startsOpen);
      if (!process.isOpen) continue;
      for (const track of members) {
        this.homes.set(track.id, this.#addTrack(this.lanes, track, process));
      }
    }
  }

  /**
   * @param {"host" | "process"} kind
   * @param {string} key
   * @param {string} name
   * @param {Track[]} tracks
   * @param {Lane | null} parent
   * @param {boolean} startsOpen
   */
  #addGroup(kind, key, name, tracks, parent, startsOpen) {
    const isOpen = startsOpen !== this.#toggled.has(key);
    const summary = isOpen ? [] : busiest(tracks, SUMMARY_TRACKS);
    const place = { isPinned: false, top: heightOf(this.lanes), height: GROUP_HEIGHT };
    const lane = { kind, key, name, parent, tracks, summary, isOpen, ...place };
    this.lanes.push(lane);
    if (!isOpen) for (const track of tracks) this.homes.set(track.id, lane);
    return lane;
  }

  /**
   * @param {Lane[]} lanes
   * @param {Track} track
   * @param {Lane | null} parent
   */
  #addTrack(lanes, track, parent) {
    const isPinned = lanes === this.pinned;
    const key = `${isPinned ? "pin" : "track"}:${track.id}`;
    const isOpen = track.rows <= 1 || track.rows <= MAX_OPEN_ROWS !== this.#toggled.has(key);
    const rows = isOpen ? Math.max(1, track.rows) : 1;
    const height = track.kind === "counter" ? COUNTER_HEIGHT : rows * ROW_HEIGHT + 2 * LANE_PADDING;
    const place = { isPinned, top: heightOf(lanes), height };
    /** @type {Lane} */
    const lane = {
      kind: "track",
      key,
      name: track.name,
      parent,
      tracks: [track],
      summary: [],
      isOpen,
      ...place,
    };
    lanes.push(lane);
    return lane;
  }
}
