"""The row about what a server shows of a large trace before it has indexed it."""

import shutil
import time

from .lab import Lab
from .markdown import Outcome, Table, seconds
from .processes import run


def first_picture(lab: Lab) -> Outcome:
    logdir, slices = lab.new_folder(), 5 * lab.slices
    run([lab.tracezoom, "generate", logdir / "host.xplane.pb", "--slices", slices])
    run(["sync", logdir / "host.xplane.pb"])
    lines: list[list[str]] = []
    with lab.serve_ours(logdir) as server:

        def await_picture(name: str, tracks: int) -> float:
            def is_drawn() -> bool:
                answer = server.json("/api/v1/viewport", partial="true", rows="collapsed")
                return len(answer["rows"]) >= tracks or not answer.get("partial")

            server.wait_until(is_drawn, "draw")
            elapsed = time.perf_counter() - server.launched_at
            lines.append([name, seconds(elapsed)])
            return elapsed

        first_s = await_picture("The first track's activity", 1)
        whole_s = await_picture("The whole index", 1 << 30)
    shutil.rmtree(logdir)
    table = Table(
        "First picture",
        f"A generated XSpace of {slices:,} slices, in the page cache. Times count from the "
        "server's launch, and one client asks for a partial viewport a hundred times a second.",
        ["shown", "after"],
        lines,
    )
    share = first_s / whole_s
    parts = [(seconds(first_s), first_s <= 1), (f"{share:.1%} of the indexing", share <= 0.05)]
    return Outcome(parts, [table])
