// One open run: what it holds, which part is in view, and what is selected.

/** @import {RunInfo, Slice, SliceDetails, Track} from "../api/answers.js" */
/** @import {RunApi} from "../api/client.js" */
/** @import {Span} from "../base/span.js" */
/** @import {Arrangement, Lane} from "./outline.js" */
/** @import {RowAddress} from "./strips.js" */
import { Observable } from "../base/observable.js";
import { confined, lengthOf, scaled, shifted, spanOf, timeAt } from "../base/span.js";
import { Latest } from "../base/tasks.js";
import { Outline } from "./outline.js";

const FRAME_MARGIN = 1.25;
// A slice that is gone to is zoomed in on if it is less than the first share of the view, until it
// is the second.
const MIN_REVEALED_SHARE = 0.002;
const REVEALED_SHARE = 0.05;

/** @typedef {{info: RunInfo, tracks: Map<number, Track>}} Contents */
/** @typedef {Span & {kind: "area", tracks: Set<number> | null}} Area With null for all tracks. */
/** @typedef {Area | {kind: "slice", slice: SliceDetails} | null} Selection */

/**
 * @template T
 * @param {T[]} list
 * @param {T} value
 */
function toggledIn(list, value) {
  return list.includes(value) ? list.filter((other) => other !== value) : [...list, value];
}

export class Session {
  arrangement = new Observable(
    /** @type {Arrangement} */ ({ filter: "", pinned: [], groupsOpen: null, toggled: [] }),
  );
  /** How many pixels the lanes are scrolled down. */
  scroll = new Observable(0);
  selection = new Observable(/** @type {Selection} */ (null));
  /** An area that is still being dragged out. */
  draft = new Observable(/** @type {Area | null} */ (null));
  mark = new Observable(/** @type {Span | null} */ (null));
  /** A row to scroll into sight. */
  sought = new Observable(/** @type {RowAddress | null} */ (null));
  /** Rises when the ids of tracks and slices have changed their meaning. */
  numbering = new Observable(0);
  /** What went wrong last, or null. */
  trouble = new Observable(/** @type {unknown} */ (null));
  /** @param {unknown} error */
  report = (error) => (this.trouble.value = error);
  /**
   * The slice that is selected, or will be once its details have come.
   * @type {string | null}
   */
  selectedId = null;
  #selecting;
  /** @type {Map<string, Span[]>} */
  #gaps = new Map();

  /**
   * @param {RunApi} api
   * @param {Contents} contents
   * @param {AbortSignal} lifetime
   */
  constructor(api, contents, lifetime) {
    this.api = api;
    this.lifetime = lifetime;
    this.#selecting = new Latest(lifetime);
    this.contents = new Observable(contents);
    this.view = new Observable(this.bounds);
    /** Whether the view moves with the end of a run that is being recorded. */
    this.following = new Observable(contents.info.is_recording);
    this.outline = new Observable(new Outline(new Map(), this.arrangement.value));
    const layOut = () => (this.outline.value = new Outline(this.tracks, this.arrangement.value));
    this.arrangement.watch(layOut);
    this.contents.watch(({ info }) => {
      const spans = info.hosts.map(({ gaps }) =>
        gaps.map((gap) => ({ start: gap.start_ns, end: gap.end_ns })),
      );
      this.#gaps = new Map(info.hosts.map(({ name }, i) => [name, spans[i]]));
      layOut();
    });
  }

  get info() {
    return this.contents.value.info;
  }

  get tracks() {
    return this.contents.value.tracks;
  }

  /** @returns {Span} The whole run, and never empty. */
  get bounds() {
    const { start_ns: start, end_ns: end } = this.info;
    return end > start ? { start, end } : { start: start - 1, end: start + 1 };
  }

  get selectedSlice() {
    return this.selection.value?.kind === "slice" ? this.selection.value.slice : null;
  }

  get selectedArea() {
    return this.selection.value?.kind === "area" ? this.selection.value : null;
  }

  get shownArea() {
    return this.draft.value ?? this.selectedArea;
  }

  /** @returns {Span | null} */
  get selectedSpan() {
    return this.selectedSlice ? spanOf(this.selectedSlice) : this.selectedArea;
  }

  /**
   * When a live host was not being recorded.
   * @param {string} host
   */
  gapsOf(host) {
    return this.#gaps.get(host) ?? [];
  }

  /** @param {Span} span */
  moveTo(span) {
    const view = confined({ start: span.start, end: span.end }, this.bounds);
    if (view.end < this.bounds.end - lengthOf(view) / 1000) this.following.value = false;
    const { start, end } = this.view.value;
    if (view.start !== start || view.end !== end) this.view.value = view;
  }

  /**
   * @param {number} factor Below 1 to zoom in.
   * @param {number} [pivot] The fraction of the view that stays put.
   */
  zoom(factor, pivot) {
    this.moveTo(scaled(this.view.value, factor, this.following.value ? 1 : pivot));
  }

  /** @param {number} screens */
  pan(screens) {
    this.moveTo(shifted(this.view.value, screens * lengthOf(this.view.value)));
  }

  /**
   * Fills the view with a span, or centres it on an instant.
   * @param {Span} span
   */
  frame(span) {
    const view = this.view.value;
    const isInstant = lengthOf(span) === 0;
    this.moveTo(
      isInstant ? shifted(view, span.start - timeAt(view, 0.5)) : scaled(span, FRAME_MARGIN),
    );
  }

  /** Moves to the end of the run, and stays there as it grows. */
  follow() {
    this.moveTo(shifted(this.view.value, this.bounds.end - this.view.value.end));
    this.following.value = true;
  }

  /** @param {Partial<Arrangement>} change */
  arrange(change) {
    this.arrangement.value = { ...this.arrangement.value, ...change };
  }

  /** @param {Lane} lane */
  toggleLane(lane) {
    this.arrange({ toggled: toggledIn(this.arrangement.value.toggled, lane.key) });
  }

  /** @param {number} track */
  togglePin(track) {
    this.arrange({ pinned: toggledIn(this.arrangement.value.pinned, track) });
  }

  /** @param {Area | null} area */
  select(area) {
    this.#selecting.abort();
    this.selectedId = null;
    this.selection.value = area;
  }

  finishDraft() {
    const area = this.draft.value;
    this.draft.value = null;
    if (area) this.select(lengthOf(area) > 0 ? area : null);
  }

  /**
   * @param {string} id
   * @param {boolean} [seeksRow] Whether to scroll to it, should the drawer come to hide it.
   */
  selectSlice(id, seeksRow = true) {
    this.selectedId = id;
    this.#selecting.run(
      async (signal) => {
        const slice = await this.api.slice(id, signal);
        this.selection.value = { kind: "slice", slice };
        if (seeksRow) this.sought.value = { track: slice.track, row: slice.row };
      },
      (error) => {
        this.select(null);
        this.report(error);
      },
    );
  }

  /**
   * Selects a slice and brings it into sight, moving no more than is needed.
   * @param {Slice} slice
   */
  goTo(slice) {
    if (!this.outline.value.homes.has(slice.track)) this.arrange({ filter: "" });
    const home = () => this.outline.value.homes.get(slice.track);
    for (let lane = home(); lane && !lane.isOpen; lane = home()) this.toggleLane(lane);

    const span = spanOf(slice);
    const view = this.view.value;
    const share = lengthOf(span) / lengthOf(view);
    if (share > 0 && share < MIN_REVEALED_SHARE) {
      this.moveTo(scaled(span, 1 / REVEALED_SHARE));
    } else if (span.end <= view.start || span.start >= view.end) {
      const centred = shifted(view, timeAt(span, 0.5) - timeAt(view, 0.5));
      this.moveTo(share * FRAME_MARGIN < 1 ? centred : scaled(span, FRAME_MARGIN));
    }
    this.selectSlice(slice.id);
  }
}
