"""The rows about /api/v1/viewport."""

import shutil
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from .lab import HOST, PROFILES, Bench, Lab, once
from .markdown import Outcome, Table, megabytes, milliseconds
from .processes import NotMeasured, run

GENERATED = "generated"
CLIENTS = 64
HEADINGS = ["requests", "errors", "p50", "p90", "p99", "max", "a second", "mean items"]


@dataclass(frozen=True)
class Viewports:
    passes: list[Any]
    # The most that a view took of its allowance, and how many took more than all of it.
    worst_share: float
    views_over: int
    peak_bytes: int


def indexed_logdir(lab: Lab, profile: str) -> Path:
    if profile == GENERATED:
        trace = lab.new_folder() / "generated.xplane.pb"
        run([lab.tracezoom, "generate", trace, "--slices", lab.views * 4000])
    else:
        trace = lab.trace(profile)
    logdir = lab.new_logdir(trace)
    run([lab.tracezoom, "index", logdir])
    return logdir


def shares_of_allowance(bench: Bench) -> list[float]:
    """For each view, its median warm time over 1 ms plus 100 ns an item."""
    shares = defaultdict(list)
    for sample in bench.samples:
        if sample["pass"] == "warm":
            allowance_ms = 1 + int(sample["items"]) * 1e-4
            view = sample["start_ns"], sample["end_ns"]
            shares[view].append(float(sample["latency_ms"]) / allowance_ms)
    return [median(repeats) for repeats in shares.values()]


@once
def viewports(lab: Lab, profile: str) -> Viewports:
    logdir = indexed_logdir(lab, profile)
    with lab.serve_ours(logdir) as server:
        bench = lab.bench(server, "--views", lab.views)
        peak_bytes = server.peak_bytes()
    shutil.rmtree(logdir)
    if bench.passes[-1]["all"]["errors"]:
        raise NotMeasured(bench.passes[-1]["first_error"])
    shares = shares_of_allowance(bench)
    return Viewports(bench.passes, max(shares), sum(share > 1 for share in shares), peak_bytes)


def cells(figures: Any) -> list[str]:
    return [
        f"{figures['requests']:,}",
        f"{figures['errors']:,}",
        *(milliseconds(figures[f"{name}_ms"]) for name in ("p50", "p90", "p99", "max")),
        f"{figures['requests_per_second']:,.0f}",
        f"{figures['mean_items']:,}",
    ]


def viewport_latency(lab: Lab) -> Outcome:
    parts, lines, allowances = [], [], []
    for profile in *PROFILES, GENERATED:
        measured = viewports(lab, profile)
        lines += [[profile, one["name"], *cells(one["all"])] for one in measured.passes]
        allowances.append(
            [
                profile,
                f"{measured.views_over:,}",
                f"{measured.worst_share:.0%}",
                megabytes(measured.peak_bytes),
            ]
        )
        if profile != GENERATED:
            p50, p99 = (max(one["all"][p] for one in measured.passes) for p in ("p50_ms", "p99_ms"))
            text = f"{profile} p50 {milliseconds(p50)}, p99 {milliseconds(p99)}"
            parts.append((text, p50 <= 2 and p99 <= 10))
    over = sum(viewports(lab, profile).views_over for profile in (*PROFILES, GENERATED))
    parts.append(
        (f"{over:,} of {lab.views * len(allowances):,} views over the allowance", not over)
    )
    latency = Table(
        "Viewports",
        "`tracezoom bench URL`, one client, on a newly started server. The target is held against "
        f"the slower pass. The generated trace has {lab.views * 4000:,} slices.",
        ["profile", "pass", *HEADINGS],
        lines,
    )
    allowance = Table(
        "Viewports against their allowance",
        "A view's allowance is 1 ms plus 100 ns an item. Its time is its median in the warm pass.",
        ["profile", "views over it", "most of it used", "server's peak memory"],
        allowances,
    )
    return Outcome(parts, [latency, allowance])


def add_long_run(lab: Lab, logdir: Path) -> None:
    """Adds a run of so many hosts that it takes longer to index than the clients take to ask."""
    trace = next(logdir.rglob(f"{HOST}.xplane.pb"))
    folder = lab.new_folder()
    for number in range(max(64, (4 << 30) // trace.stat().st_size)):
        (folder / f"{HOST}{number}.xplane.pb").hardlink_to(trace)
    folder.rename(logdir / "plugins/profile/long")


def under_load(lab: Lab) -> Outcome:
    logdir = indexed_logdir(lab, "JAX")
    with lab.serve_ours(logdir) as server:

        def is_indexing() -> bool:
            runs = server.json("/api/v1/runs")["runs"]
            return any(one["name"] == "long" and one["state"] == "indexing" for one in runs)

        add_long_run(lab, logdir)
        server.wait_until(is_indexing, "begin to index")
        flags = ["--clients", CLIENTS, "--views", lab.views, "--repeats", 10]
        figures = lab.bench(server, *flags).passes[1]["all"]
        if not is_indexing():
            raise NotMeasured("the index was built before the clients had finished")
        peak_bytes = server.peak_bytes()
    shutil.rmtree(logdir)
    table = Table(
        f"{CLIENTS} clients",
        "Viewports of the JAX profile, while the same server indexes another run throughout. Each "
        "client asks again as soon as it is answered, and all share the server's cores.",
        [*HEADINGS, "server's peak memory"],
        [[*cells(figures), megabytes(peak_bytes)]],
    )
    text = f"{figures['errors']:,} errors, p99 {milliseconds(figures['p99_ms'])}"
    return Outcome([(text, figures["errors"] == 0)], [table])
