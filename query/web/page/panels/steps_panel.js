/** @import {HostStep} from "../api/answers.js" */
/** @import {Column} from "../base/widgets.js" */
/** @import {Session} from "../model/session.js" */
import { el } from "../base/dom.js";
import { counted, formatDuration } from "../base/format.js";
import { spanOf } from "../base/span.js";
import { button, table } from "../base/widgets.js";
import { Results, hint, shareBar } from "./panel.js";

// Each step has a row for each host.
const ROWS_PER_PAGE = 50;
const PARTS = /** @type {const} */ ([
  { title: "Compute", field: "compute_ns", className: "compute" },
  { title: "Exposed communication", field: "exposed_communication_ns", className: "communication" },
  { title: "Idle", field: "idle_ns", className: "idle" },
]);

/** @typedef {HostStep & {step: string}} Line */

/**
 * @param {Line[]} lines
 * @returns {Column<Line>[]}
 */
function columnsFor(lines) {
  const longest = lines.reduce((most, line) => Math.max(most, line.dur_ns), 0);
  /** @param {Line} line */
  const split = (line) =>
    shareBar(
      Object.fromEntries(
        PARTS.map(({ field, className }) => [className, (line[field] ?? 0) / longest]),
      ),
    );
  return [
    { title: "Step", kind: "name", cell: ({ step }) => step },
    {
      title: "Host",
      kind: "name",
      cell: (line) =>
        el("span", {}, line.host, line.is_straggler && el("span", "badge warning", "straggler")),
    },
    { title: "", cell: split },
    { title: "Duration", kind: "number", cell: (line) => formatDuration(line.dur_ns) },
    ...PARTS.map(({ title, field, className }) => ({
      title: el("span", {}, el("span", `swatch ${className}`), title),
      kind: /** @type {const} */ ("number"),
      cell: (/** @type {Line} */ line) =>
        line[field] === undefined ? "" : formatDuration(line[field]),
    })),
  ];
}

/**
 * Lists the training steps, each host's split into compute, communication and idle time.
 * @param {Session} session
 * @param {AbortSignal} lifetime
 */
export function stepsPanel(session, lifetime) {
  const results = new Results(lifetime);
  const limit = Math.ceil(ROWS_PER_PAGE / Math.max(1, session.info.hosts.length));
  /**
   * @param {Line[]} shown
   * @param {number} offset
   */
  const load = (shown, offset) =>
    results.load(async (signal) => {
      const {
        total,
        steps,
        next_offset: next,
      } = await session.api.steps({ offset, limit }, signal);
      const added = steps.flatMap(({ name, hosts }) =>
        hosts.map((host) => ({ step: name, ...host })),
      );
      const lines = [...shown, ...added];
      if (lines.length === 0) return [hint("This run has no steps.")];
      return [
        el("h2", {}, counted(total, "step")),
        table(columnsFor(lines), lines, (line) => session.frame(spanOf(line))),
        next !== undefined && button("link", () => load(lines, next), "Show more"),
      ];
    });
  load([], 0);
  return el("div", "steps", results.element);
}
