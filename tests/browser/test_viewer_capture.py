"""The capture dialog and a live run, against a real JAX job."""

from playwright.sync_api import expect

from tests.interop.grpc_peers import FakeServer, Job
from tests.interop.test_capture_options import OPTIONS, SENT, options_sent


def test_a_capture_makes_a_live_run_that_the_view_follows(visit, serve, tmp_path):
    viewer = visit(serve("--logdir", tmp_path).url, timeline=False)
    page, dialog = viewer.page, viewer.page.get_by_role("dialog")
    page.get_by_role("button", name="Capture a profile").click()
    dialog.get_by_label("Profiler addresses").fill("127.0.0.1:port")
    dialog.get_by_role("button", name="Start capture").click()
    expect(dialog.get_by_role("alert")).to_contain_text("127.0.0.1:port")

    with Job("jax") as job:
        dialog.get_by_label("Profiler addresses").fill(job.address)
        dialog.get_by_label("Duration").fill("300")
        dialog.get_by_label("Keep recording").check()
        dialog.get_by_role("button", name="Start capture").click()
        dialog.get_by_role("link", name="Open").click()
        expect(page.get_by_role("button", name="Following")).to_be_visible()

        page.keyboard.press("w", delay=300)
        _, end = viewer.eventually(viewer.span)
        viewer.eventually(lambda: viewer.span()[0] > end)
        page.keyboard.press("a", delay=300)
        follow = page.get_by_role("button", name="Follow", exact=True)
        expect(follow).to_be_visible()
        size = page.locator(".run-title .aside")
        expect(size).not_to_have_text(size.text_content())
        expect(follow).to_be_visible()

        page.get_by_role("button", name="Capture").click()
        dialog.get_by_role("button", name="Stop").click()
        expect(dialog).to_contain_text("Succeeded")
        page.keyboard.press("Escape")
        expect(follow).to_be_hidden()


def test_the_dialog_sends_advanced_options(visit, serve, tmp_path):
    page = visit(serve("--logdir", tmp_path).url, timeline=False).page
    page.get_by_role("button", name="Capture a profile").click()
    with FakeServer(Profile=lambda *_: [(7, 1)]) as profiler:
        page.get_by_label("Profiler addresses").fill(profiler.address)
        page.get_by_label("Advanced options").fill("  ".join([*OPTIONS, 'two="a b" ']))
        page.get_by_role("button", name="Start capture").click()
        expect(page.locator(".capture")).to_be_visible()
        assert options_sent(profiler) == SENT | {b"two": {1: [b"a b"]}}
