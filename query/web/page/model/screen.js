// Which lanes and rows are on screen, and where.

/** @import {Lane, Outline} from "../model/outline.js" */
/** @import {RowAddress} from "../model/strips.js" */
import { clamp } from "../base/span.js";
import { GROUP_HEIGHT, LANE_PADDING, ROW_HEIGHT, heightOf } from "../model/outline.js";
import { WHOLE_TRACK } from "../model/strips.js";

const MAX_PINNED_SHARE = 0.5;
export const DIVIDER_HEIGHT = 3;

/** @typedef {RowAddress & {y: number, height: number}} PlacedRow */

/**
 * @typedef {object} PlacedLane
 * @property {Lane} lane
 * @property {number} y Where it starts, which may be out of sight.
 * @property {number} top Of the part in sight.
 * @property {number} bottom
 * @property {PlacedRow[]} rows Those in sight.
 */

/**
 * The place of the first lane that reaches below `y`.
 * @param {Lane[]} lanes
 * @param {number} y
 */
function firstBelow(lanes, y) {
  let low = 0;
  for (let high = lanes.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (lanes[middle].top + lanes[middle].height <= y) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * How far below its lane's top a row is drawn.
 * @param {Lane} lane
 * @param {number} row
 */
export function rowOffset(lane, row) {
  return LANE_PADDING + (lane.kind === "track" && lane.isOpen ? row * ROW_HEIGHT : 0);
}

/**
 * @param {Omit<PlacedLane, "rows">} placed
 * @returns {PlacedRow[]}
 */
function rowsInSight({ lane, y, top, bottom }) {
  const inner = { y: y + LANE_PADDING, height: lane.height - 2 * LANE_PADDING };
  if (lane.kind !== "track") {
    const height = Math.floor(inner.height / Math.max(2, lane.summary.length));
    const first = inner.y + Math.floor((inner.height - height * lane.summary.length) / 2);
    return lane.summary.map(({ id }, i) => ({
      track: id,
      row: WHOLE_TRACK,
      y: first + i * height,
      height,
    }));
  }
  const [{ id, kind, rows }] = lane.tracks;
  if (kind === "counter" || !lane.isOpen) return [{ track: id, row: WHOLE_TRACK, ...inner }];
  const first = Math.max(0, Math.floor((top - inner.y) / ROW_HEIGHT));
  const end = Math.min(rows, Math.ceil((bottom - inner.y) / ROW_HEIGHT));
  return Array.from({ length: end - first }, (_, i) => {
    const row = first + i;
    return { track: id, row, y: y + rowOffset(lane, row), height: ROW_HEIGHT };
  });
}

/** Pinned lanes at the top, and below them the part of the rest that is scrolled to. Immutable. */
export class Screen {
  /** @type {PlacedLane[]} */
  lanes = [];
  #outline;

  /**
   * @param {Outline} outline
   * @param {number} height
   * @param {number} scroll
   * @param {number} pinnedScroll
   */
  constructor(outline, height, scroll, pinnedScroll) {
    const { lanes, pinned } = (this.#outline = outline);
    this.height = height;
    this.pinnedHeight = Math.min(heightOf(pinned), Math.floor(height * MAX_PINNED_SHARE));
    this.maxPinnedScroll = heightOf(pinned) - this.pinnedHeight;
    this.pinnedScroll = clamp(pinnedScroll, 0, this.maxPinnedScroll);
    this.#place(pinned, -this.pinnedScroll, 0, this.pinnedHeight);

    this.mainTop = pinned.length ? this.pinnedHeight + DIVIDER_HEIGHT : 0;
    this.maxScroll = Math.max(0, heightOf(lanes) - (height - this.mainTop));
    this.scroll = Math.round(clamp(scroll, 0, this.maxScroll));
    // A process's heading stays in sight for as long as any of its tracks does.
    const first = lanes.at(firstBelow(lanes, this.scroll));
    const heading = first?.kind === "track" ? first.parent : first;
    let top = this.mainTop;
    if (heading?.kind === "process" && heading.isOpen) {
      const last = outline.homes.get(heading.tracks[heading.tracks.length - 1].id) ?? heading;
      top += Math.min(GROUP_HEIGHT, last.top + last.height - this.scroll);
      this.#place([heading], top - GROUP_HEIGHT - heading.top, this.mainTop, top);
    }
    this.#place(lanes, this.mainTop - this.scroll, top, height);
    this.rows = this.lanes.flatMap((placed) => placed.rows);
  }

  /**
   * @param {Lane[]} lanes
   * @param {number} origin The height on screen from which the lanes' tops count.
   * @param {number} from
   * @param {number} to
   */
  #place(lanes, origin, from, to) {
    for (let i = firstBelow(lanes, from - origin); lanes[i]?.top + origin < to; i++) {
      const lane = lanes[i];
      const y = origin + lane.top;
      const placed = { lane, y, top: Math.max(from, y), bottom: Math.min(to, y + lane.height) };
      this.lanes.push({ ...placed, rows: rowsInSight(placed) });
    }
  }

  /** @param {number} y */
  laneAt(y) {
    return this.lanes.find(({ top, bottom }) => top <= y && y < bottom);
  }

  /**
   * The ids of the tracks between two heights, with those that collapsed groups hide.
   * @param {number} top
   * @param {number} bottom
   */
  tracksBetween(top, bottom) {
    const lanes = this.lanes.filter((placed) => placed.top <= bottom && top < placed.bottom);
    const shown = lanes.filter(({ lane }) => lane.kind === "track" || !lane.isOpen);
    return new Set(shown.flatMap(({ lane }) => lane.tracks.map((track) => track.id)));
  }

  /**
   * Where a row's top is, or would be if the screen were taller. Null if the filter hides it.
   * @param {RowAddress} address
   */
  locate({ track, row }) {
    const pin = this.#outline.pinned.find((lane) => lane.tracks[0].id === track);
    if (pin) {
      const y = pin.top + rowOffset(pin, row) - this.pinnedScroll;
      return Math.min(y, this.pinnedHeight - ROW_HEIGHT / 2);
    }
    const lane = this.#outline.homes.get(track);
    if (!lane) return null;
    const y = this.mainTop + lane.top + rowOffset(lane, row) - this.scroll;
    // What has scrolled under the pinned lanes must not seem to be among them.
    return this.mainTop > 0 ? Math.max(y, this.mainTop - ROW_HEIGHT / 2) : y;
  }
}
