// Statistics of the selected area, or of the whole run.

/** @import {Group, KindTotal} from "../api/answers.js" */
/** @import {Parameters} from "../api/client.js" */
/** @import {Column} from "../base/widgets.js" */
/** @import {Area, Session} from "../model/session.js" */
import { idRanges, windowOf } from "../api/client.js";
import { el } from "../base/dom.js";
import { counted, formatCount, formatDuration, formatExact, formatShare } from "../base/format.js";
import { lengthOf } from "../base/span.js";
import { Latest } from "../base/tasks.js";
import { button, icon, menu, section, table } from "../base/widgets.js";
import { Results, coloredName, hint, shareBar } from "./panel.js";

const GROUPINGS = {
  name: "By name",
  category: "By category",
  track: "By track",
  host: "By host",
  launcher: "By launching op",
  arg: "By argument",
};
/** @type {Record<string, string>} */
const KINDS = {
  device: "Devices",
  host: "Host threads",
  annotation: "Annotations",
  async: "Async",
  derived: "Derived",
};
const TIMES = /** @type {const} */ (["total", "self", "min", "mean", "max"]);
const FIRST_GROUPS = 12;
const MAX_CSV_GROUPS = 100_000;

export class StatsPanel {
  #choices = { group_by: "name", sort: "self", limit: FIRST_GROUPS };
  #download = el("a", { className: "button", download: "stats.csv" }, icon("download"), "CSV");
  #session;
  #results;
  #finding;
  /** @type {Parameters} */
  #scope;

  /**
   * @param {Session} session
   * @param {Area | null} area
   * @param {AbortSignal} lifetime
   */
  constructor(session, area, lifetime) {
    this.#session = session;
    this.#results = new Results(lifetime);
    this.#finding = new Latest(lifetime);
    this.#scope = { ...windowOf(area), track: idRanges(area?.tracks ?? []) };
    const tracks = area?.tracks ? counted(area.tracks.size, "track") : "all tracks";
    const title = area ? `${formatExact(lengthOf(area))} on ${tracks}` : "The whole run";
    const exported = {
      className: "button",
      href: session.api.address("export", this.#scope),
      download: "trace.json",
    };
    const bar = el(
      "div",
      "panel-bar",
      el("h2", {}, title),
      ...this.#groupingControls(),
      this.#download,
      area &&
        el(
          "a",
          { ...exported, title: "Save this area as a trace that Perfetto opens" },
          icon("download"),
          "Trace",
        ),
    );
    this.element = el("div", {}, bar, this.#results.element);
    this.#load({});
  }

  #groupingControls() {
    const key = el("input", { placeholder: "Key", ariaLabel: "Argument", hidden: true });
    key.onchange = () => key.value && this.#load({ group_by: `arg:${key.value}` });
    const grouping = menu("Group by", GROUPINGS, "name", (choice) => {
      key.hidden = choice !== "arg";
      key.value = "";
      if (key.hidden) this.#load({ group_by: choice });
      else key.focus();
    });
    return [grouping, key];
  }

  /** @param {{group_by?: string, sort?: string, limit?: number}} change */
  #load(change) {
    const { api } = this.#session;
    const asked = { ...this.#scope, ...Object.assign(this.#choices, change) };
    this.#download.href = api.address("stats", { ...asked, format: "csv", limit: MAX_CSV_GROUPS });
    this.#results.load(async (signal) => {
      const { names, kinds } = await api.stats(asked, signal);
      if (kinds.length === 0) return [hint("No slices here.")];
      const order = Object.keys(KINDS);
      kinds.sort((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind));
      return kinds.map((total) =>
        this.#section(
          total,
          names.filter(({ kind }) => kind === total.kind),
        ),
      );
    });
  }

  /**
   * @param {KindTotal} total
   * @param {Group[]} groups
   */
  #section(total, groups) {
    const isByName = this.#choices.group_by === "name";
    /** @type {Column<Group>[]} */
    const columns = [
      {
        title: "Name",
        kind: "name",
        cell: ({ name }) => (isByName ? coloredName(name) : name || "(none)"),
      },
      {
        title: "Share of self time",
        kind: "number",
        cell: ({ share }) => el("span", {}, formatShare(share), shareBar({ compute: share })),
      },
      this.#sortable("count", (group) => formatCount(group.count)),
      ...TIMES.map((time) => this.#sortable(time, (group) => formatDuration(group[`${time}_ns`]))),
    ];
    const hidden = total.groups - groups.length;
    const showMore = () => this.#load({ limit: this.#choices.limit * 8 });
    return section(
      `${KINDS[total.kind] ?? total.kind}: ${counted(total.count, "slice")}`,
      table(columns, groups, isByName ? (group) => this.#goToLongest(group) : undefined),
      hidden > 0 && button("link", showMore, `Show more (${formatCount(hidden)} left)`),
    );
  }

  /**
   * @param {string} sort
   * @param {(group: Group) => string} cell
   * @returns {Column<Group>}
   */
  #sortable(sort, cell) {
    const label = sort[0].toUpperCase() + sort.slice(1);
    const title = button(
      "sort",
      () => this.#load({ sort }),
      sort === this.#choices.sort && icon("down"),
      label,
    );
    return { title, kind: "number", cell };
  }

  /** @param {Group} group */
  #goToLongest({ name, kind }) {
    const session = this.#session;
    this.#finding.run(async (signal) => {
      const longest = { q: name, match: "exact", kind, order: "longest", limit: 1 };
      const { matches } = await session.api.search({ ...this.#scope, ...longest }, signal);
      if (matches.length > 0) session.goTo(matches[0]);
    }, session.report);
  }
}
