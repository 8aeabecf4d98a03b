/** @import {Slice, SliceDetails} from "../api/answers.js" */
/** @import {Session} from "../model/session.js" */
import { el } from "../base/dom.js";
import { formatCount, formatExact, formatShare } from "../base/format.js";
import { facts, section } from "../base/widgets.js";
import { coloredName, hint, sliceTable } from "./panel.js";

/**
 * @param {Session} session
 * @param {string} title
 * @param {Slice[]} slices
 * @param {number} [total] If there are more than were given.
 */
function related(session, title, slices, total = slices.length) {
  if (total === 0) return null;
  const part =
    total > slices.length && ` (the first ${formatCount(slices.length)} of ${formatCount(total)})`;
  const isOnOwnTrack = slices.every(({ track }) => track === session.selectedSlice?.track);
  const list = sliceTable(session, slices, isOnOwnTrack ? ["Duration"] : ["Track", "Duration"]);
  return section(title + (part || ""), list);
}

/** @param {SliceDetails} slice */
function details(slice) {
  const share = slice.dur_ns ? ` (${formatShare(slice.self_ns / slice.dur_ns)})` : "";
  return facts([
    ["Category", slice.category || null],
    ["Start", formatExact(slice.start_ns)],
    ["Duration", formatExact(slice.dur_ns)],
    ["Self time", slice.self_ns !== slice.dur_ns && formatExact(slice.self_ns) + share],
    ["Track", slice.track_name],
    ["Process", slice.process],
    ["Host", slice.host],
    ["Id", slice.id],
  ]);
}

/** @param {SliceDetails} slice */
function argumentList({ args }) {
  const entries = Object.entries(args);
  if (entries.length === 0) return hint("None");
  return facts(
    entries.map(([key, value]) => [key, typeof value === "string" ? value : JSON.stringify(value)]),
  );
}

/**
 * @param {Session} session
 * @param {SliceDetails} slice
 */
export function slicePanel(session, slice) {
  const relations = [
    related(session, "Flows in", slice.flows_in, slice.flows_in_count),
    related(session, "Flows out", slice.flows_out, slice.flows_out_count),
    related(session, "Launched by", slice.launch_chain),
    related(session, "Parents", [...slice.ancestors].reverse()),
  ].filter(Boolean);
  return el(
    "div",
    {},
    el("h2", { title: slice.name }, coloredName(slice.name)),
    el(
      "div",
      "columns",
      el("div", "narrow", section("Details", details(slice))),
      el("div", {}, section("Arguments", argumentList(slice))),
      relations.length > 0 && el("div", "wide", ...relations),
    ),
  );
}
