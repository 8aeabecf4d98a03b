/** @import {Search, Tally} from "../model/search.js" */
import { el } from "../base/dom.js";
import { counted, formatCount } from "../base/format.js";
import { button, icon, iconButton, menu } from "../base/widgets.js";
import { SEARCH_MODES } from "../model/search.js";

/** @type {Record<string, string>} */
const PLACEHOLDERS = { name: "Search slices  ( / )", regex: "RE2 pattern", arg: "key=value" };

/** @param {Tally} tally */
function describe({ total, position, error }) {
  if (error) return "Error";
  if (total === undefined) return "…";
  if (total === 0) return "No matches";
  return position
    ? `${formatCount(position)} of ${formatCount(total)}`
    : counted(total, "match", "matches");
}

/**
 * @param {Search} search
 * @param {() => void} showMatches
 */
export function searchBox(search, showMatches) {
  const field = el("input", {
    id: "search",
    ariaLabel: "Search slices",
    autocomplete: "off",
    spellcheck: false,
  });
  const update = () => (search.query.value = { text: field.value, mode: modes.value });
  /** @type {HTMLSelectElement} */
  const modes = menu("Search by", SEARCH_MODES, "name", () => {
    update();
    field.focus();
  });
  field.oninput = update;
  field.onkeydown = (event) => {
    if (event.isComposing || (event.key !== "Enter" && event.key !== "Escape")) return;
    // The keys are then the timeline's again, where Enter goes on stepping.
    field.blur();
    if (event.key === "Enter") search.step(event.shiftKey ? -1 : 1);
  };

  const tally = button("tally", showMatches);
  search.tally.watch((value) => {
    tally.textContent = describe(value);
    tally.title = value.error instanceof Error ? value.error.message : "List the matches";
    tally.classList.toggle("failed", Boolean(value.error));
  });
  const found = el(
    "span",
    "found",
    tally,
    iconButton("up", "Previous match (Shift+Enter)", () => search.step(-1)),
    iconButton("down", "Next match (Enter)", () => search.step(1)),
  );
  search.query.watch(({ text, mode }) => {
    if (field.value !== text) field.value = text;
    modes.value = mode;
    field.placeholder = PLACEHOLDERS[mode];
    found.hidden = !text;
  });
  return el(
    "div",
    { className: "search-box", role: "search" },
    icon("search"),
    field,
    found,
    modes,
  );
}
