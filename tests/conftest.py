"""Fixtures for every test that pytest runs."""

import json
import os
import shutil
import subprocess
from decimal import Decimal
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]

# Nothing can be dialled by this scheme, so a test that names a bucket reaches no cloud.
os.environ.update(STORAGE_EMULATOR_HOST="none://nowhere", AWS_ENDPOINT_URL_S3="none://nowhere")


class Tracezoom:
    """The built program."""

    path = Path(os.environ.get("TRACEZOOM", ROOT / "build/tracezoom"))

    def run(self, *args, status=0, **options):
        command = [self.path, *map(str, args)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
        assert done.returncode == status, done.stderr
        return done

    def json(self, *args):
        return json.loads(self.run(*args).stdout, parse_float=Decimal)


@pytest.fixture(scope="session")
def tracezoom():
    return Tracezoom()


@pytest.fixture
def real_trace(tmp_path):
    """Copies a file or folder from ../shared/traces to where it can be indexed."""

    def copy(name):
        source = ROOT.parent / "shared/traces" / name
        if not source.exists():
            pytest.skip(f"{source} is absent")
        if source.is_file():
            return shutil.copyfile(source, tmp_path / name)
        (tmp_path / name).mkdir()
        for file in source.iterdir():
            shutil.copyfile(file, tmp_path / name / file.name)
        return tmp_path / name

    return copy
