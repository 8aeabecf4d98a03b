// The routes of /api/v1 that are about one run, and the forms of their parameters.

/** @import {Span} from "../base/span.js" */
/** @import * as answers from "./answers.js" */
/** @import {Parameters} from "./http.js" */
import { argumentTexts } from "./arguments.js";
import { addressOf, call, callForText } from "./http.js";

/** @typedef {Omit<answers.SliceDetails, "args"> & {args: [string, string][]}} Details */

/**
 * A time as the API takes it: no exponent, and nothing finer than a picosecond.
 * @param {number} ns
 */
export function decimal(ns) {
  return ns.toFixed(3).replace(/\.?0+$/, "");
}

/** @param {Span | null} span Null for the whole run. */
export function windowOf(span) {
  return span ? { start_ns: decimal(span.start), end_ns: decimal(span.end) } : {};
}

/**
 * Tracks' ids, with runs of them as ranges: ["3", "7-900"].
 * @param {answers.Track[]} tracks
 */
export function idRanges(tracks) {
  /** @type {number[][]} */
  const ranges = [];
  for (const id of tracks.map((track) => track.id).sort((a, b) => a - b)) {
    const last = ranges.at(-1);
    if (last?.[1] === id - 1) last[1] = id;
    else ranges.push([id, id]);
  }
  return ranges.map(([first, last]) => (first === last ? `${first}` : `${first}-${last}`));
}

/** The routes about one run. */
export class RunApi {
  /** @param {string} run */
  constructor(run) {
    this.run = run;
  }

  /**
   * For a link that downloads an answer.
   * @param {string} route
   * @param {Parameters} parameters
   */
  address(route, parameters) {
    return addressOf(route, { run: this.run, ...parameters });
  }

  /**
   * @param {AbortSignal} signal
   * @returns {Promise<answers.RunInfo>}
   */
  info(signal) {
    return call("info", { run: this.run }, { signal });
  }

  /**
   * All pages, by id, in the order in which to show them.
   * @param {AbortSignal} signal
   */
  async tracks(signal) {
    /** @type {Map<number, answers.Track>} */
    const tracks = new Map();
    /** @type {number | undefined} */
    let offset = 0;
    while (offset !== undefined) {
      /** @type {answers.Tracks} */
      const page = await call("tracks", { run: this.run, offset }, { signal });
      for (const track of page.tracks) tracks.set(track.id, track);
      offset = page.next_offset;
    }
    return tracks;
  }

  /**
   * @param {Span | null} span
   * @param {number} resolution
   * @param {string} tracks
   * @param {AbortSignal} signal
   * @returns {Promise<answers.Viewport>}
   */
  viewport(span, resolution, tracks, signal) {
    return call("viewport", { run: this.run, ...windowOf(span), resolution, tracks }, { signal });
  }

  /**
   * @param {string} id
   * @param {AbortSignal} signal
   * @returns {Promise<Details>}
   */
  async slice(id, signal) {
    const text = await callForText("slice", { run: this.run, id }, { signal });
    return { ...JSON.parse(text), args: argumentTexts(text) };
  }

  /**
   * @param {Parameters} parameters
   * @param {AbortSignal} signal
   * @returns {Promise<answers.Matches>}
   */
  search(parameters, signal) {
    return call("search", { run: this.run, ...parameters }, { signal });
  }

  /**
   * @param {Parameters} parameters
   * @param {AbortSignal} signal
   * @returns {Promise<answers.Stats>}
   */
  stats(parameters, signal) {
    return call("stats", { run: this.run, ...parameters }, { signal });
  }

  /**
   * @param {Parameters} parameters
   * @param {AbortSignal} signal
   * @returns {Promise<answers.Steps>}
   */
  steps(parameters, signal) {
    return call("steps", { run: this.run, ...parameters }, { signal });
  }

  /**
   * @param {Parameters} parameters
   * @param {AbortSignal} signal
   * @returns {Promise<answers.Tree>}
   */
  tree(parameters, signal) {
    return call("tree", { run: this.run, ...parameters }, { signal });
  }

  /**
   * @param {Parameters} parameters
   * @param {AbortSignal} signal
   * @returns {Promise<answers.Memory>}
   */
  memory(parameters, signal) {
    return call("memory", { run: this.run, ...parameters }, { signal });
  }
}
