"""Drives a viewer that lies in a frame of another page."""

from playwright.sync_api import expect

from tests.browser.viewer import Viewer


class FramedViewer(Viewer):
    def __init__(self, page, part_of_address):
        self.page = page
        self.mouse, self.keyboard = page.mouse, page.keyboard
        frames = self.eventually(lambda: [f for f in page.frames if part_of_address in f.url])
        # A frame has all that Viewer asks of a page, but the input devices.
        super().__init__(frames[0])

    def zoom_and_select(self, track, fraction, row, name):
        self.settle()
        self.page.frame_element().scroll_into_view_if_needed()
        self.mouse.click(*self.point(track, fraction, row))
        expect(self.drawer).to_contain_text(name)
        start, end = self.span_after(lambda: self.keyboard.press("w", delay=200))
        assert start > 0
        self.settle()
