/** @import {Session} from "../model/session.js" */
/** @import {RowAddress} from "../model/strips.js" */
import { el } from "../base/dom.js";
import { GROUP_HEIGHT, ROW_HEIGHT } from "../model/outline.js";
import { Screen, rowOffset } from "./screen.js";

// Browsers limit an element's height. Past this, a pixel of the scroll bar stands for several.
const MAX_SCROLL_PIXELS = 8_000_000;

/** Gives the lanes the browser's own scrolling, while the stage that they are drawn on stays put. */
export class Scroller {
  #spacer = el("div");
  #pinnedScroll = 0;
  #scale = 1;
  /** @type {RowAddress | null} */
  #sought = null;
  #session;
  #onChange;

  /**
   * @param {Session} session
   * @param {HTMLElement} stage
   * @param {() => void} onChange Should lead to a call of `layOut`.
   */
  constructor(session, stage, onChange) {
    this.#session = session;
    this.#onChange = onChange;
    this.screen = new Screen(session.outline.value, 0, 0, 0);
    this.element = el("div", { className: "scroller", tabIndex: 0, ariaLabel: "Timeline" });
    this.element.append(stage, this.#spacer);
    this.element.addEventListener("scroll", () => {
      if (!this.#isInStep()) session.scroll.value = this.element.scrollTop * this.#scale;
    });
    session.sought.watch((row) => {
      this.#sought = row;
      onChange();
    });
  }

  /**
   * Scrolls the pinned lanes, if `y` is among them and they do not all fit.
   * @param {number} y
   * @param {number} distance
   */
  scrollPinned(y, distance) {
    if (y >= this.screen.pinnedHeight || this.screen.maxPinnedScroll === 0) return false;
    this.#pinnedScroll = this.screen.pinnedScroll + distance;
    this.#onChange();
    return true;
  }

  /** @param {number} height Of the room for lanes. */
  layOut(height) {
    const { outline, scroll } = this.#session;
    const place = () => new Screen(outline.value, height, scroll.value, this.#pinnedScroll);
    this.screen = place();
    if (this.#sought) {
      this.#scrollTo(this.#sought);
      this.#sought = null;
      this.screen = place();
    }
    const { maxScroll } = this.screen;
    scroll.value = this.screen.scroll;
    this.#scale = Math.max(1, maxScroll / MAX_SCROLL_PIXELS);
    this.#spacer.style.height = `${maxScroll / this.#scale}px`;
    if (!this.#isInStep()) this.element.scrollTop = scroll.value / this.#scale;
    return this.screen;
  }

  #isInStep() {
    return Math.abs(this.element.scrollTop - this.screen.scroll / this.#scale) < 1;
  }

  /** @param {RowAddress} address Left where it is if it is in sight. */
  #scrollTo({ track, row }) {
    const { lanes, height, mainTop } = this.screen;
    const isInSight = lanes.some(({ lane, y, top, bottom }) => {
      if (lane.kind !== "track" || lane.tracks[0].id !== track) return false;
      const rowTop = y + rowOffset(lane, row);
      return top <= rowTop + ROW_HEIGHT / 2 && rowTop + ROW_HEIGHT / 2 <= bottom;
    });
    const lane = this.#session.outline.value.homes.get(track);
    if (isInSight || !lane) return;
    const above = Math.max(GROUP_HEIGHT, (height - mainTop - ROW_HEIGHT) / 2);
    this.#session.scroll.value = lane.top + rowOffset(lane, row) - above;
  }
}
