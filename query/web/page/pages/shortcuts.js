// The keys, and the dialog that lists them. W, A, S and D are in timeline/motion.js.

/** @import {Slice} from "../api/answers.js" */
/** @import {Search} from "../model/search.js" */
/** @import {Session} from "../model/session.js" */
/** @import {Drawer} from "../panels/drawer.js" */
import { el, isSpokenFor } from "../base/dom.js";
import { lengthOf } from "../base/span.js";
import { Latest } from "../base/tasks.js";
import { facts, openDialog, section } from "../base/widgets.js";

/** @type {Record<string, [string[], string][]>} */
const HELP = {
  Move: [
    [["W", "S"], "Zoom in, out"],
    [["A", "D"], "Pan left, right"],
    [["Ctrl + wheel"], "Zoom at the pointer"],
    [["Shift + drag"], "Pan"],
    [["Shift + wheel"], "Pan left, right"],
    [["Wheel"], "Scroll; on the ruler, zoom"],
    [["F"], "Zoom to the selection"],
    [["Double click"], "Zoom to a slice"],
    [["0"], "Show the whole run"],
    [["L"], "Follow the end of a live run"],
  ],
  "Select and find": [
    [["Click"], "Select a slice"],
    [["Drag"], "Measure, and get statistics"],
    [["R"], "Select the slice's time as an area"],
    [["M"], "Mark the selection, or unmark"],
    [["[", "]"], "Follow a flow back, forward"],
    [[",", "."], "Previous, next slice on the track"],
    [["Esc"], "Select nothing"],
    [["/"], "Search"],
    [["Enter", "Shift + Enter"], "Next, previous match"],
    [["T"], "Filter tracks"],
    [["Q"], "Show or hide the drawer"],
    [["?"], "Show this list"],
  ],
};

export function openHelp() {
  const groups = Object.entries(HELP).map(([title, entries]) =>
    section(
      title,
      facts(
        entries.map(([keys, effect]) => [
          effect,
          el("span", {}, ...keys.map((key) => el("kbd", {}, key))),
        ]),
      ),
    ),
  );
  openDialog("Keys and mouse", el("div", "help", ...groups));
}

/**
 * @param {Record<string, () => void>} actions By key, with letters in lower case.
 * @param {AbortSignal} lifetime
 */
export function bindKeys(actions, lifetime) {
  /** @param {KeyboardEvent} event */
  const act = (event) => {
    if (isSpokenFor(event)) return;
    const isEnter = event.key === "Enter";
    // Enter presses the button that has the focus.
    if (isEnter && event.target instanceof Element && event.target.closest("button, a, summary"))
      return;
    const action = actions[isEnter && event.shiftKey ? "shift+enter" : event.key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    action();
  };
  addEventListener("keydown", act, { signal: lifetime });
}

/** @param {string} id */
function focusField(id) {
  const field = /** @type {HTMLInputElement} */ (document.getElementById(id));
  field.focus();
  field.select();
}

/**
 * @param {Session} session
 * @param {Search} search
 * @param {Drawer} drawer
 * @returns {Record<string, () => void>}
 */
export function runActions(session, search, drawer) {
  /** @param {Slice | undefined} slice */
  const follow = (slice) => slice && session.goTo(slice);
  const stepping = new Latest(session.lifetime);
  /** @param {string} order */
  const stepAlongTrack = (order) =>
    stepping.run(async (signal) => {
      if (!session.selectedSlice) return;
      const { track, id: after } = session.selectedSlice;
      follow((await session.api.search({ track, after, order, limit: 1 }, signal)).matches[0]);
    }, session.report);
  return {
    f: () => {
      const { selectedSlice: slice, selectedSpan: span } = session;
      if (slice) session.goTo(slice);
      if (span) session.frame(span);
    },
    0: () => session.moveTo(session.bounds),
    l: () => session.info.is_recording && session.follow(),
    r: () => {
      const { selectedSlice: slice, selectedSpan: span } = session;
      if (!slice || !span || lengthOf(span) === 0) return;
      session.select({ kind: "area", ...span, tracks: new Set([slice.track]) });
    },
    m: () => {
      const { selectedSpan: span, mark } = session;
      const isMarked = span?.start === mark.value?.start && span?.end === mark.value?.end;
      mark.value = isMarked ? null : span;
    },
    "[": () => follow(session.selectedSlice?.flows_in[0]),
    "]": () => follow(session.selectedSlice?.flows_out[0]),
    ",": () => stepAlongTrack("reverse"),
    ".": () => stepAlongTrack("time"),
    escape: () => {
      session.select(null);
      drawer.tab.value = null;
    },
    "/": () => focusField("search"),
    enter: () => search.step(1),
    "shift+enter": () => search.step(-1),
    t: () => focusField("track-filter"),
    q: () => drawer.toggle(),
  };
}
