"""XProf's own page, in Chromium, with tracezoom behind it. Screenshots go to build/screenshots."""

import shutil
import urllib.parse

import pytest
from playwright.sync_api import expect

from tests.xprof_support import ROOT, add_run, jax_profile, serving, xprof_folder

PYTORCH_TRACE = ROOT.parent / "shared/traces/h100-pytorch.json.gz"
VIEWER = "document.querySelector('tf-trace-viewer')"
VIEW = f"{VIEWER}._traceViewer.trackView"
SLICES = f"{VIEWER}._model.getAllThreads().flatMap((thread) => thread.sliceGroup.slices)"

# Where on the screen a slice with a name is: the middle one of those in view.
PLACE_OF = f"""(name) => {{
  const view = {VIEW};
  const toPixels = (time) => view.viewport.currentDisplayTransform.xWorldToView(time);
  const canvas = view.modelTrackContainer_.canvas.getBoundingClientRect();
  const inView = {SLICES}
    .filter((s) => s.title === name && toPixels(s.start) > 0 && toPixels(s.end) < canvas.width)
    .sort((a, b) => a.start - b.start);
  const slice = inView[inView.length >> 1];
  const row = view.viewport.trackForEvent(slice).getBoundingClientRect();
  return [canvas.left + toPixels(slice.start + slice.duration / 2), row.top + row.height / 2];
}}"""
# The page first draws at a pixel a millisecond, and fits the trace to its canvas a moment later.
SHOWS_WHOLE_TRACE = f"""() => {{
  const view = {VIEW};
  const end = view.viewport.currentDisplayTransform.xWorldToView({VIEWER}._model.bounds.max);
  return end <= view.modelTrackContainer_.canvas.getBoundingClientRect().width;
}}"""
STEPS = f"{SLICES}.filter((s) => s.title.startsWith('train '))"
HAS_UNTHINNED_STEPS = f"""() => {STEPS}
  .map((s) => Number(s.title.replace('train ', '')))
  .some((step, i, all) => all[i + 19] === step + 19)"""
# Every step starts by loading a batch, which is short enough to be thinned away until zoomed into.
HAS_UNTHINNED_BATCHES = f"""() => {{
  const view = {VIEW};
  const toPixels = (time) => view.viewport.currentDisplayTransform.xWorldToView(time);
  const width = view.modelTrackContainer_.canvas.getBoundingClientRect().width;
  return {STEPS}
    .filter((s) => toPixels(s.start) > 0 && toPixels(s.start) < width)
    .every((s) => s.subSlices.some((part) => part.title === 'load_batch'));
}}"""
PAINTED_COLOURS = f"""() => {{
  const canvas = {VIEW}.modelTrackContainer_.canvas;
  const pixels = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
  return new Set(new Uint32Array(pixels.data.buffer)).size;
}}"""


@pytest.fixture(scope="module")
def server(tracezoom, tmp_path_factory):
    logdir = tmp_path_factory.mktemp("logdir")
    add_run(logdir, "jax", jax_profile())
    add_run(logdir, "ties", ROOT / "tests/data/cases/ties.xplane.pb")
    add_run(logdir, "counters", ROOT / "tests/data/cases/counters.json")
    if PYTORCH_TRACE.exists():
        add_run(logdir, "pytorch", PYTORCH_TRACE)
    command = ["serve", "--logdir", logdir, "--xprof_static", xprof_folder()]
    with serving(tracezoom.path, *command) as running:
        yield running
    shutil.rmtree(logdir)


class XProfPage:
    """The page with one run open."""

    def __init__(self, page, url):
        self.page = page
        page.goto(url)
        self.element = page.wait_for_selector("iframe[src*=trace_viewer_index]")
        self.frame = self.element.content_frame()
        self.settle()
        self.frame.wait_for_function(SHOWS_WHOLE_TRACE)

    def settle(self):
        self.frame.wait_for_function(f"{VIEWER}?._model && {VIEW} && !{VIEWER}._isLoading")

    def evaluate(self, expression):
        return self.frame.evaluate(f"{SLICES}.{expression}")

    def point_at(self, name):
        x, y = self.frame.evaluate(PLACE_OF, name)
        box = self.element.bounding_box()
        self.page.mouse.move(box["x"] + x, box["y"] + y)

    def click(self):
        self.page.mouse.down()
        self.page.mouse.up()

    def zoom_tenfold(self):
        scale = f"{VIEW}.viewport.currentDisplayTransform.scaleX"
        before = self.frame.evaluate(scale)
        self.settle()
        self.page.keyboard.press("Shift+W")
        self.frame.wait_for_function(f"{scale} > {before * 9.99}")

    def screenshot(self, name):
        self.page.screenshot(path=ROOT / f"build/screenshots/xprof-{name}.png")


@pytest.fixture
def open_run(server, new_page):
    page = new_page(viewport={"width": 1500, "height": 900})
    page.set_default_timeout(120_000)
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("response", lambda r: r.status >= 400 and faults.append(r.url))
    yield lambda run: XProfPage(page, f"{server.url}/?run={run}&tag=trace_viewer@")
    assert not faults


def asks_with(parameter):
    return lambda response: (
        parameter in urllib.parse.parse_qs(urllib.parse.urlsplit(response.url).query)
    )


def test_draws_zooms_selects_and_searches_five_million_events(open_run):
    viewer = open_run("jax")
    page = viewer.page
    viewer.frame.wait_for_function(f"({PAINTED_COLOURS})() > 50")
    viewer.screenshot("opened")
    coarse = viewer.evaluate("length")
    assert 1000 < coarse < 50_000
    assert not viewer.frame.evaluate(HAS_UNTHINNED_STEPS)
    assert not viewer.frame.evaluate(HAS_UNTHINNED_BATCHES)

    viewer.point_at("PjitFunction(step)")
    viewer.click()
    with page.expect_response(asks_with("end_time_ms")):
        for _ in range(3):
            viewer.zoom_tenfold()
    viewer.frame.wait_for_function(HAS_UNTHINNED_STEPS)
    viewer.settle()
    # The coarse view kept the slowest steps, and one of those could fill the next view alone.
    viewer.point_at("load_batch")
    with page.expect_response(asks_with("end_time_ms")):
        viewer.zoom_tenfold()
    viewer.frame.wait_for_function(HAS_UNTHINNED_BATCHES)
    viewer.settle()
    viewer.screenshot("zoomed")
    assert viewer.evaluate("length") > coarse

    viewer.point_at("load_batch")
    with page.expect_response(asks_with("event_name")):
        viewer.click()
    expect(viewer.frame.get_by_text("données")).to_be_visible(timeout=60_000)
    viewer.screenshot("selected")

    wanted = "train 29123"
    viewer.settle()
    search = viewer.frame.get_by_placeholder("Find Events...")
    search.fill(wanted)
    with page.expect_response(asks_with("search_prefix")):
        search.press("Enter")
    expect(viewer.frame.get_by_text("0 of 1")).to_be_visible(timeout=60_000)
    viewer.frame.get_by_text("→").first.click()
    viewer.frame.wait_for_function(
        f"[...{VIEWER}._traceViewer.brushingStateController.selection][0]?.title === '{wanted}'"
    )
    viewer.screenshot("found")


def test_gets_every_event_that_ties(open_run):
    assert open_run("ties").evaluate("length") == 1000


def test_draws_counters(open_run, tracezoom, tmp_path):
    viewer = open_run("counters")
    viewer.screenshot("counters")
    info = tracezoom.json(
        "info", ROOT / "tests/data/cases/counters.json", "--index_dir", tmp_path, "--json"
    )
    samples = viewer.frame.evaluate(f"{VIEWER}._model.getAllCounters().map((c) => c.numSamples)")
    assert sum(samples) == info["counter_samples"] > 0


@pytest.mark.skipif(not PYTORCH_TRACE.exists(), reason=f"{PYTORCH_TRACE} is absent")
def test_opens_a_pytorch_trace(open_run):
    viewer = open_run("pytorch")
    viewer.frame.wait_for_function(f"({PAINTED_COLOURS})() > 50")
    viewer.screenshot("pytorch")
    assert viewer.evaluate("length") == 14532
    assert viewer.frame.evaluate(f"{VIEWER}._model.flowEvents.length") > 1000
