import os
import shutil

import pytest

from tests.browser.traces import EVENTS, write_trace
from tests.browser.viewer import Viewer


def pytest_configure(config):
    config.addinivalue_line("markers", "firefox: runs in Firefox as well as in Chromium")


def pytest_generate_tests(metafunc):
    """With BROWSERS=firefox, or both with a comma between, every test of the viewer runs there."""
    if "visit" not in metafunc.fixturenames:
        return
    usual = "chromium,firefox" if metafunc.definition.get_closest_marker("firefox") else "chromium"
    metafunc.parametrize("browser", os.environ.get("BROWSERS", usual).split(","), indirect=True)


@pytest.fixture(scope="session")
def firefox(playwright):
    """Debian's Firefox, driven through WebDriver BiDi. It resolves no name at all."""
    return playwright.firefox.launch(
        channel="moz-firefox",
        executable_path=shutil.which("firefox-esr") or shutil.which("firefox"),
        firefox_user_prefs={
            "network.dns.disabled": True,
            "network.proxy.type": 0,
            "network.trr.mode": 5,
        },
    )


@pytest.fixture
def browser(request):
    return request.getfixturevalue(getattr(request, "param", "chromium"))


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


@pytest.fixture
def serve_trace(serve, tmp_path):
    """Serves events as the one run "small", and gives the address."""
    return lambda events: serve(write_trace(tmp_path / "small/small.json", events).parent).url


@pytest.fixture
def url(serve_trace):
    return serve_trace(EVENTS)
