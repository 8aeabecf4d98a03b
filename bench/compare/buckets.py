"""The row about a cold bucket, which bench/suites/hosts_benchmark.cc measures."""

import json

from .lab import Lab
from .markdown import Outcome, Table
from .processes import run

RUNS = ("One host of 10 million slices", "1,024 hosts")
STAGES = {"open": "Opening", "whole": "All of its time", "zoomed": "Then a thousandth of it"}


def first_screen(lab: Lab) -> Outcome:
    command = lab.benchmark("^ColdBucket/.*/round_trip_ms:30/")
    results = json.loads(run(command).output)["benchmarks"]
    lines = [
        [
            name,
            words,
            f"{figures[stage + '_requests']:,.0f}",
            f"{figures[stage + '_kb']:,.0f} kB",
            f"{figures[stage + '_ms']:,.0f} ms",
        ]
        for name, figures in zip(RUNS, results, strict=True)
        for stage, words in STAGES.items()
    ]
    table = Table(
        "A cold bucket",
        "An indexed run is read from a fake bucket on loopback that delays each answer by 30 ms. "
        "The views are of the first 40 rows.",
        ["run", "stage", "requests", "bytes", "time"],
        lines,
    )
    opening, view = results[0]["open_requests"], results[0]["whole_requests"]
    words = f"{view:.0f}, after {opening:.0f} to open the run"
    return Outcome([(words, opening + view <= 30)], [table])
