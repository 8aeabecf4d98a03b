"""The client runs from python/ against the built program, or as a user has installed it."""

import json
import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.conftest import ROOT, Tracezoom
from tests.interop.conftest import job, started_jobs  # noqa: F401

os.environ["TRACEZOOM"] = str(Tracezoom.path)


def slice_event(name, ts, dur, **args):
    return {"ph": "X", "name": name, "pid": 1, "tid": 1, "ts": ts, "dur": dur, "args": args}


EVENTS = [
    {"ph": "M", "name": "thread_name", "pid": 1, "tid": 1, "args": {"name": "main"}},
    slice_event("ProfilerStep#1", 0, 10_000),
    slice_event("matmul", 1000, 2000, size=8),
    slice_event("matmul", 6000, 500.000001),
    slice_event("<b>copy</b>", 8000, 1000),
]


def write_trace(path, events=EVENTS):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(events))
    return path


@pytest.fixture
def trace(tmp_path):
    return write_trace(tmp_path / "small.json")


class Installation:
    """A virtual environment outside the checkout, with tracezoom installed by pip."""

    def __init__(self, folder, source, hidden=()):
        self.folder = folder
        venv.create(folder, symlinks=True)
        self.packages = Path(sysconfig.get_path("purelib", vars={"base": folder}))
        self.environment = {k: v for k, v in os.environ.items() if k != "TRACEZOOM"}
        self.environment["PATH"] = f"{folder / 'bin'}:{os.environ['PATH']}"
        # It borrows the peers of the tests' own environment, and their Jupyter settings.
        (folder / "peers").mkdir()
        for package in Path(sysconfig.get_path("purelib")).iterdir():
            if not package.name.startswith(tuple(hidden)):
                (folder / "peers" / package.name).symlink_to(package)
        (self.packages / "peers.pth").write_text(str(folder / "peers"))
        for name in ("etc", "share"):
            (folder / name).symlink_to(Path(sys.prefix, name))
        self.run("python", "-m", "pip", "install", "--no-index", "--no-build-isolation", source)

    def run(self, *words, status=0):
        done = subprocess.run(
            words, env=self.environment, cwd=self.folder, capture_output=True, text=True
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done


@pytest.fixture(scope="session")
def wheel():
    """What `./run wheel` builds, unless $TRACEZOOM_WHEEL names one."""
    path = os.environ.get("TRACEZOOM_WHEEL")
    return Path(path or subprocess.check_output([ROOT / "run", "wheel"], text=True).strip())


@pytest.fixture(scope="session")
def installed(wheel, tmp_path_factory):
    return Installation(tmp_path_factory.mktemp("installed"), wheel)
