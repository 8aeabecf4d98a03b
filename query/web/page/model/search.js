// Finds slices in the whole run, and steps through them.

/** @import {Slice} from "../api/answers.js" */
/** @import {Parameters} from "../api/client.js" */
/** @import {Session} from "./session.js" */
import { decimal } from "../api/client.js";
import { Observable } from "../base/observable.js";
import { Latest, sleep } from "../base/tasks.js";

export const SEARCH_MODES = { name: "Name", regex: "Regex", arg: "Argument" };
export const TYPING_PAUSE_MS = 200;
// A match's number is not told if more than this many start at the same time before it.
const MAX_TIES = 200;

/** @typedef {{text: string, mode: string}} Query The mode is a key of SEARCH_MODES. */
/** @typedef {{total?: number, position?: number, error?: unknown}} Tally Empty while unknown. */

export class Search {
  query = new Observable(/** @type {Query} */ ({ text: "", mode: "name" }));
  tally = new Observable(/** @type {Tally} */ ({}));
  #session;
  #counting;
  #stepping;
  /**
   * The steps that are still to be taken, so that quick key presses all count.
   * @type {number[]}
   */
  #steps = [];
  /** @param {unknown} error */
  #fail = (error) => {
    this.#steps = [];
    this.tally.value = { error };
  };

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
    this.#counting = new Latest(session.lifetime);
    this.#stepping = new Latest(session.lifetime);
    this.query.watch(() => {
      this.#stepping.abort();
      this.#steps = [];
      this.tally.value = {};
      this.#count();
    });
    session.contents.watch(() => this.#count());
  }

  /** @returns {Parameters} */
  get filter() {
    const { text, mode } = this.query.value;
    if (mode === "arg") return { arg: text };
    return { q: text, match: mode === "regex" ? "regex" : undefined, ignore_case: true };
  }

  /**
   * Goes to the next or previous match, from the selected slice or else from the edge of the view.
   * @param {1 | -1} direction
   */
  step(direction) {
    if (!this.query.value.text || this.#steps.push(direction) > 1) return;
    this.#counting.abort();
    this.#stepping.run(async (signal) => {
      /** @type {Slice | null} */
      let slice = null;
      for (; this.#steps.length > 0; this.#steps.shift()) {
        slice = await this.#neighbour(this.#steps[0], signal);
        if (slice) this.#session.goTo(slice);
      }
      if (slice) await this.#number(slice, signal);
    }, this.#fail);
  }

  /**
   * @param {Parameters} parameters
   * @param {AbortSignal} signal
   */
  find(parameters, signal) {
    return this.#session.api.search({ ...this.filter, limit: 1, ...parameters }, signal);
  }

  #count() {
    this.#counting.run(async (signal) => {
      if (!this.query.value.text) return;
      await sleep(TYPING_PAUSE_MS, signal);
      const { total } = await this.find({}, signal);
      this.tally.value = { position: this.tally.value.position, total };
    }, this.#fail);
  }

  /**
   * @param {number} direction
   * @param {AbortSignal} signal
   */
  async #neighbour(direction, signal) {
    const order = direction > 0 ? "time" : "reverse";
    const { start, end } = this.#session.view.value;
    const after = this.#session.selectedId;
    const from = after ? { after } : { from_ns: decimal(direction > 0 ? start : end) };
    let found = await this.find({ order, ...from }, signal);
    if (found.total > 0 && found.matches.length === 0) found = await this.find({ order }, signal);
    this.tally.value = { position: this.tally.value.position, total: found.total };
    return found.matches.at(0) ?? null;
  }

  /**
   * Finds a match's place among all: those that start earlier, and its place among its ties.
   * @param {Slice} slice
   * @param {AbortSignal} signal
   */
  async #number({ id, start_ns: start }, signal) {
    const isFirst = start <= this.#session.info.start_ns;
    const [earlier, later] = await Promise.all([
      isFirst ? { total: 0 } : this.find({ end_ns: decimal(start) }, signal),
      this.find({ from_ns: decimal(start), limit: MAX_TIES }, signal),
    ]);
    const tie = later.matches.findIndex((match) => match.id === id);
    this.tally.value = {
      total: later.total,
      position: tie < 0 ? undefined : earlier.total + tie + 1,
    };
  }
}
