"""The programs, profiles and scratch space that all measurements share."""

import csv
import functools
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar, cast

from .processes import NotMeasured, Server, run, serving

XSPACES = ("JAX", "TensorFlow")
PROFILES = (*XSPACES, "PyTorch")
GZIPPED = "PyTorch, gzipped"
# What every profile is called in the logdirs made here.
RUN, HOST = "run", "host"

PATTERNS = {
    "JAX": "jax/**/*.xplane.pb",
    "TensorFlow": "tensorflow/**/*.xplane.pb",
    "PyTorch": "torch.json",
    GZIPPED: "torch.json.gz",
}


@dataclass(frozen=True)
class Bench:
    """What `tracezoom bench` gives as JSON, and for each request."""

    passes: list[Any]
    samples: list[dict[str, str]]


@dataclass
class Lab:
    build: Path
    profiles: Path
    scratch: Path
    repeats: int
    views: int
    slices: int
    results: dict[object, object] = field(default_factory=dict)

    @property
    def tracezoom(self) -> Path:
        return self.build / "tracezoom"

    @property
    def cores(self) -> int:
        return len(os.sched_getaffinity(0))

    def trace(self, profile: str) -> Path:
        found = sorted(self.profiles.glob(PATTERNS[profile]))
        if not found:
            raise NotMeasured(f"there is no {self.profiles / PATTERNS[profile]}")
        return found[-1]

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def new_logdir(self, trace: Path) -> Path:
        """A logdir with only a copy of `trace`, which is in the page cache and on the disk."""
        logdir = self.new_folder()
        session = logdir / "plugins/profile" / RUN
        session.mkdir(parents=True)
        suffix = ".pt.trace.json" if trace.suffix == ".json" else ".xplane.pb"
        with open(shutil.copyfile(trace, session / (HOST + suffix)), "rb") as copy:
            os.fsync(copy.fileno())
        return logdir

    def benchmark(self, pattern: str, *variables: str) -> list[object]:
        """The command that runs some of bench/suites, and prints JSON."""
        environment = ["env", f"TRACEZOOM_BENCH_DIR={self.new_folder()}", *variables]
        flags = [f"--benchmark_filter={pattern}", "--benchmark_format=json"]
        return [*environment, self.build / "tracezoom_bench", *flags]

    def serve_ours(self, logdir: Path) -> AbstractContextManager[Server]:
        return serving("tracezoom", [self.tracezoom, "serve"], logdir)

    def serve_xprof(self, logdir: Path) -> AbstractContextManager[Server]:
        return serving("XProf", [sys.executable, "-m", "xprof.server"], logdir)

    def bench(self, server: Server, *flags: object) -> Bench:
        samples = self.new_folder() / "samples.csv"
        command = [self.tracezoom, "bench", server.url, "--run", RUN, "--samples", samples]
        report = json.loads(run([*command, "--json", *flags]).output)
        return Bench(report["passes"], list(csv.DictReader(samples.read_text().splitlines())))


Measurement = TypeVar("Measurement", bound=Callable[..., object])


def once(measure: Measurement) -> Measurement:
    """Lets rows share a measurement, whose first argument is the lab."""

    @functools.wraps(measure)
    def recall(lab: Lab, *arguments: object) -> object:
        key = (measure, *arguments)
        if key not in lab.results:
            print(f"  {measure.__name__}:", *arguments, file=sys.stderr, flush=True)
            lab.results[key] = measure(lab, *arguments)
        return lab.results[key]

    return cast(Measurement, recall)


def bytes_in(folder: Path, pattern: str) -> int:
    return sum(file.stat().st_size for file in folder.rglob(pattern) if file.is_file())
