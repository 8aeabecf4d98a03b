/** @import {Slice} from "../api/answers.js" */
/** @import {Search} from "../model/search.js" */
/** @import {Session} from "../model/session.js" */
import { el } from "../base/dom.js";
import { counted } from "../base/format.js";
import { sleep } from "../base/tasks.js";
import { button, menu } from "../base/widgets.js";
import { TYPING_PAUSE_MS } from "../model/search.js";
import { Results, hint, sliceTable } from "./panel.js";

const ORDERS = { longest: "Longest first", time: "In time order" };
const PAGE = 100;

/**
 * Lists what the search finds.
 * @param {Session} session
 * @param {Search} search
 * @param {AbortSignal} lifetime
 */
export function matchesPanel(session, search, lifetime) {
  const results = new Results(lifetime);
  const title = el("h2");
  let order = "longest";

  /** @param {Slice[]} shown Those of the pages before. */
  const load = (shown) =>
    results.load(async (signal) => {
      title.textContent = "Matches";
      if (!search.query.value.text) return [hint("Press / and type to search the whole run.")];
      if (shown.length === 0) await sleep(TYPING_PAUSE_MS, signal);
      const page = await search.find({ order, after: shown.at(-1)?.id, limit: PAGE }, signal);
      const slices = [...shown, ...page.matches];
      title.textContent = counted(page.total, "match", "matches");
      return [
        slices.length > 0 && sliceTable(session, slices, ["Track", "Duration", "Start"]),
        page.next_after && button("link", () => load(slices), "Show more"),
      ];
    });
  search.query.watch(() => load([]), lifetime);

  const orders = menu("Order", ORDERS, order, (choice) => {
    order = choice;
    load([]);
  });
  return el("div", {}, el("div", "panel-bar", title, orders), results.element);
}
