"""The row about a billion events, which bench/suites/scale_benchmark.cc measures."""

import json

from .lab import Lab
from .markdown import Outcome, Table, milliseconds, seconds, times
from .processes import run

LATENCIES = ("open_ms", "open_and_first_viewport_ms", "p50_ms", "p99_ms")


def billion(lab: Lab) -> Outcome:
    command = ["env", f"TRACEZOOM_BENCH_DIR={lab.new_folder()}", lab.build / "tracezoom_bench"]
    command += ["--benchmark_filter=^Scale/millions:(10|1000)/", "--benchmark_format=json"]
    small, large = json.loads(run(command).output)["benchmarks"]
    rate = large["items_per_second"] / small["items_per_second"]
    p99 = large["p99_ms"] / small["p99_ms"]
    parts = [
        (f"peak {large['peak_mb']:,.0f} MB", large["peak_mb"] <= 256),
        (f"{times(rate)} the rate", rate >= 0.5),
        (f"{times(p99)} the p99", p99 <= 2),
        (f"open in {milliseconds(large['open_ms'])}", large["open_ms"] <= 50),
    ]
    lines = [
        [
            events,
            seconds(figures["real_time"]),
            f"{figures['items_per_second'] / 1e6:.2f}M",
            f"{figures['peak_mb']:,.0f} MB",
            *(milliseconds(figures[name]) for name in LATENCIES),
        ]
        for events, figures in (("10 million", small), ("1 billion", large))
    ]
    table = Table(
        "Scale",
        "Events go from the generator to the index's builder, and the time includes generating "
        "them. Viewports are those of `tracezoom bench`, asked of the engine with empty caches.",
        ["events", "wall", "events/s", "peak memory", "open", "and a first viewport", "p50", "p99"],
        lines,
    )
    return Outcome(parts, [table])
