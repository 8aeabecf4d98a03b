import pytest

from tests.browser.viewer import Viewer


@pytest.fixture
def visit(new_page):
    """Opens the viewer at an address. Fails the test if a script throws or breaks the policy."""
    viewers = []

    def open_viewer(url, timeline=True, **options):
        viewers.append(Viewer(new_page(**options)))
        viewers[-1].page.goto(url)
        if timeline:
            viewers[-1].settle()
        return viewers[-1]

    yield open_viewer
    assert [error for viewer in viewers for error in viewer.errors] == []
