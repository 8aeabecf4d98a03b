// The controls around the lanes' names.

/** @import {Session} from "../model/session.js" */
import { el, trackDrag } from "../base/dom.js";
import { clamp } from "../base/span.js";
import { iconButton } from "../base/widgets.js";

const MIN_LABEL_WIDTH = 160;

/** @param {Session} session */
export function trackTools(session) {
  const filter = el("input", {
    type: "search",
    id: "track-filter",
    placeholder: "Filter tracks",
    ariaLabel: "Filter tracks",
    autocomplete: "off",
    spellcheck: false,
  });
  filter.oninput = () => {
    session.arrange({ filter: filter.value });
    session.scroll.value = 0;
  };
  filter.onkeydown = (event) => {
    if (event.key === "Enter" || event.key === "Escape") filter.blur();
  };
  session.arrangement.watch((arrangement) => {
    if (filter.value !== arrangement.filter) filter.value = arrangement.filter;
  });
  return el(
    "div",
    "track-tools",
    filter,
    iconButton("collapse", "Collapse all", () =>
      session.arrange({ groupsOpen: false, toggled: [] }),
    ),
    iconButton("expand", "Expand all", () => session.arrange({ groupsOpen: true, toggled: [] })),
  );
}

/**
 * The edge that is dragged to give long names more room.
 * @param {HTMLElement} timeline
 */
export function labelResizer(timeline) {
  const edge = el("div", "label-resizer");
  edge.onpointerdown = (down) =>
    trackDrag(edge, down, ({ clientX }) => {
      const width = clamp(clientX, MIN_LABEL_WIDTH, timeline.clientWidth / 2);
      timeline.style.setProperty("--label-width", `${Math.round(width)}px`);
    });
  return edge;
}
