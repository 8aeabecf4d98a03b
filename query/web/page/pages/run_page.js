// The page of one run: its progress while it is indexed, and then its timeline.

/** @import {Feed} from "../api/feed.js" */
/** @import {Child} from "../base/dom.js" */
import { RunApi } from "../api/client.js";
import { el, fill } from "../base/dom.js";
import { counted, formatDuration } from "../base/format.js";
import { button, errorNote, icon, iconButton } from "../base/widgets.js";
import { keepCurrent, loadContents } from "../model/contents.js";
import { applyLink, keepLink } from "../model/link.js";
import { Search } from "../model/search.js";
import { Session } from "../model/session.js";
import { Drawer } from "../panels/drawer.js";
import { Timeline } from "../timeline/timeline.js";
import { indexingProgress } from "./run_state.js";
import { searchBox } from "./search_box.js";
import { bindKeys, runActions } from "./shortcuts.js";
import { topBar } from "./top_bar.js";

/**
 * The run's name and size, and what calls for attention.
 * @param {Session} session
 * @param {Drawer} drawer
 */
function runTitle(session, drawer) {
  const title = el("div", "run-title");
  const live = button("badge live", () => {
    if (session.following.value) session.following.value = false;
    else session.follow();
  });
  session.following.watch((isFollowing) => {
    live.textContent = isFollowing ? "Following" : "Follow";
    live.ariaPressed = String(isFollowing);
  });
  const warnings = button("badge warning", () => (drawer.tab.value = "Run"));
  const size = el("span", "aside");
  session.contents.watch(({ info }) => {
    size.textContent = `${counted(info.slices, "slice")}, ${formatDuration(info.end_ns - info.start_ns)}`;
    live.hidden = !info.is_recording;
    warnings.hidden = info.warnings.length === 0;
    fill(warnings, icon("warning"), counted(info.warnings.length, "warning"));
  });
  title.append(el("h1", { title: session.api.run }, session.api.run), size, live, warnings);
  return title;
}

/**
 * @param {Session} session
 * @param {Feed} feed
 */
function timelinePage(session, feed) {
  const search = new Search(session);
  applyLink(session, search);
  keepLink(session, search);
  keepCurrent(session, feed);
  const drawer = new Drawer(session, search);
  bindKeys(runActions(session, search, drawer), session.lifetime);
  const bar = topBar(
    feed,
    runTitle(session, drawer),
    searchBox(search, () => (drawer.tab.value = "Matches")),
    iconButton("fit", "Show the whole run (0)", () => session.moveTo(session.bounds)),
  );
  const toast = el("div", "toast");
  session.trouble.watch((error) => {
    toast.hidden = !error;
    if (error)
      fill(
        toast,
        errorNote(error),
        iconButton("close", "Dismiss", () => session.report(null)),
      );
  });
  return [bar, el("main", "workspace", new Timeline(session).element, drawer.element), toast];
}

/**
 * @param {string} name
 * @param {Feed} feed
 * @param {AbortSignal} lifetime
 * @param {(children: Child[]) => void} show
 */
export function openRunPage(name, feed, lifetime, show) {
  const status = el("div", { role: "status" });
  show([topBar(feed), el("main", "page", el("div", "empty late", el("h1", {}, name), status))]);
  let isLoading = false;
  let isOpen = false;
  // A run that failed or is missing is tried again when the list changes: it may be on its way.
  const tryToOpen = async () => {
    if (isOpen) return;
    const run = feed.runs.value?.runs.find((run) => run.name === name);
    const progress = run && indexingProgress(run);
    if (progress) fill(status, progress);
    if (isLoading) return;
    isLoading = true;
    try {
      const api = new RunApi(name);
      const session = new Session(api, await loadContents(api, lifetime), lifetime);
      isOpen = true;
      show(timelinePage(session, feed));
    } catch (error) {
      fill(status, errorNote(error), el("a", { href: "#" }, "All runs"));
    }
    isLoading = false;
  };
  fill(status, el("span", "aside", "Opening…"));
  feed.runs.watch(tryToOpen, lifetime);
}
