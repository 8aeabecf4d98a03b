// Draws the selection, its flows, and what the pointer is over. It has a canvas of its own, so that
// moving the pointer does not redraw the trace.

/** @import {Slice, SliceDetails} from "../api/answers.js" */
/** @import {Span} from "../base/span.js" */
/** @import {Area, Session} from "../model/session.js" */
/** @import {Hit} from "./hit.js" */
/** @import {PlacedRow, Screen} from "./screen.js" */
/** @import {Surface} from "./surface.js" */
import { clamp, lengthOf, spanOf } from "../base/span.js";
import { ROW_HEIGHT } from "../model/outline.js";
import { WHOLE_TRACK } from "../model/strips.js";
import { traceInstant } from "./paint_slices.js";
import { palette } from "./palette.js";

const ARROWHEAD = 6;
// Far enough that an arrow to somewhere off screen leaves at about the true angle.
const ARROW_MARGIN = 2000;

/**
 * @param {Surface} surface
 * @param {Span} span
 * @param {PlacedRow} row
 * @param {number} lineWidth
 */
function outlineSpan(surface, span, { y, height }, lineWidth) {
  const { context } = surface;
  const left = surface.snap(surface.x(span.start));
  if (lengthOf(span) === 0) {
    traceInstant(context, left, y, height - 1);
  } else {
    const width = Math.max(1, surface.snap(surface.x(span.end)) - left);
    const inset = (lineWidth % 2) / 2;
    context.beginPath();
    context.rect(left - inset, y - inset, width + 2 * inset, height - 1 + 2 * inset);
  }
  Object.assign(context, { lineWidth, strokeStyle: palette.text }).stroke();
}

/**
 * @param {Surface} surface
 * @param {Screen} screen
 * @param {Slice} slice
 */
function outlineSlice(surface, screen, slice) {
  for (const placed of screen.lanes) {
    const row = placed.rows.find(
      ({ track, row }) => track === slice.track && (row === slice.row || row === WHOLE_TRACK),
    );
    if (row) surface.within(placed, () => outlineSpan(surface, spanOf(slice), row, 2));
  }
}

/**
 * @param {Surface} surface
 * @param {Screen} screen
 * @param {Slice} from
 * @param {Slice} to
 */
function paintArrow(surface, screen, from, to) {
  const tops = [screen.locate(from), screen.locate(to)];
  if (tops[0] === null || tops[1] === null) return;
  const [y0, y1] = [tops[0], tops[1]].map((top) =>
    clamp(top + ROW_HEIGHT / 2, -ARROW_MARGIN, surface.height + ARROW_MARGIN),
  );
  // It leaves from the end of a slice that is over by then, and otherwise from the start.
  const { start, end } = spanOf(from);
  const x0 = surface.x(end <= to.start_ns ? end : start, ARROW_MARGIN);
  const x1 = surface.x(to.start_ns, ARROW_MARGIN);
  const bend = clamp(Math.abs(x1 - x0) / 2, 30, 120);
  const { context } = surface;
  Object.assign(context, { lineWidth: 1.5, strokeStyle: palette.flow, fillStyle: palette.flow });
  context.beginPath();
  context.moveTo(x0, y0);
  context.bezierCurveTo(x0 + bend, y0, x1 - bend - ARROWHEAD, y1, x1 - ARROWHEAD, y1);
  context.stroke();
  context.beginPath();
  context.arc(x0, y0, 2.5, 0, 2 * Math.PI);
  context.moveTo(x1, y1);
  context.lineTo(x1 - ARROWHEAD - 1, y1 - 4);
  context.lineTo(x1 - ARROWHEAD - 1, y1 + 4);
  context.fill();
}

/**
 * @param {Surface} surface
 * @param {Screen} screen
 * @param {SliceDetails} slice
 */
function paintSelectedSlice(surface, screen, slice) {
  outlineSlice(surface, screen, slice);
  for (const from of slice.flows_in) paintArrow(surface, screen, from, slice);
  for (const to of slice.flows_out) paintArrow(surface, screen, slice, to);
}

/**
 * @param {Surface} surface
 * @param {Span} span
 * @param {string} color
 */
function paintEdges(surface, { start, end }, color) {
  for (const time of [start, end]) surface.box(color, surface.x(time), 0, 1, surface.height);
}

/**
 * @param {Surface} surface
 * @param {Screen} screen
 * @param {Area} area
 */
function paintArea(surface, screen, area) {
  const { tracks } = area;
  const left = surface.x(area.start);
  for (const { lane, top, bottom } of screen.lanes) {
    const isHeading = lane.kind !== "track" && lane.isOpen;
    if (tracks && (isHeading || !lane.tracks.some(({ id }) => tracks.has(id)))) continue;
    surface.box(palette.wash, left, top, surface.x(area.end) - left, bottom - top);
  }
  paintEdges(surface, area, palette.accent);
}

/**
 * @param {Surface} surface
 * @param {Screen} screen
 * @param {Session} session
 * @param {Hit | null} hover
 */
export function paintOverlay(surface, screen, session, hover) {
  surface.begin(session.view.value);
  if (session.mark.value) paintEdges(surface, session.mark.value, palette.flow);
  if (session.shownArea) paintArea(surface, screen, session.shownArea);
  if (hover?.item) {
    const { item, row, placed } = hover;
    surface.within(placed, () => outlineSpan(surface, item, row, 1));
  }
  if (session.selectedSlice) paintSelectedSlice(surface, screen, session.selectedSlice);
}
