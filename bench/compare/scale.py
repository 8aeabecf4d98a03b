"""The row about a billion events, which bench/suites/scale_benchmark.cc measures."""

import json

from .lab import Lab
from .markdown import Outcome, Table, milliseconds, seconds, times
from .processes import run

LATENCIES = ("open_ms", "open_and_first_viewport_ms", "p50_ms", "p99_ms")
HEADINGS = ["events", "wall", "events/s", "peak memory", "open", "and a first viewport"]
HEADINGS += ["p50", "p99", "of the allowance, p50 and p99"]


def billion(lab: Lab) -> Outcome:
    command = lab.benchmark("^Scale/millions:(10|1000)/")
    small, large = json.loads(run(command).output)["benchmarks"]
    rate = large["items_per_second"] / small["items_per_second"]
    parts = [
        (f"peak {large['peak_mb']:,.0f} MB", large["peak_mb"] <= 256),
        (f"{times(rate)} the rate", rate >= 0.5),
        (f"p99 {times(large['p99_share'])} the allowance", large["p99_share"] <= 1),
        (f"open in {milliseconds(large['open_ms'])}", large["open_ms"] <= 50),
    ]
    lines = [
        [
            events,
            seconds(figures["real_time"]),
            f"{figures['items_per_second'] / 1e6:.2f}M",
            f"{figures['peak_mb']:,.0f} MB",
            *(milliseconds(figures[name]) for name in LATENCIES),
            f"{times(figures['p50_share'])}, {times(figures['p99_share'])}",
        ]
        for events, figures in (("10 million", small), ("1 billion", large))
    ]
    table = Table(
        "Scale",
        "Events go from the generator to the index's builder, and the time includes generating "
        "them. Viewports are those of `tracezoom bench`, asked of the engine with empty caches. "
        "Each one's time is also held against its own allowance of 1 ms plus 100 ns an item.",
        HEADINGS,
        lines,
    )
    return Outcome(parts, [table])
