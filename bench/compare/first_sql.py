"""The row about SQL: from a profile with no index to the first answer."""

import compileall
import csv
import io
import json
import shutil
import sys
from pathlib import Path

from .lab import Lab
from .markdown import Outcome, Table, megabytes, seconds, times
from .processes import Finished, NotMeasured, run

QUERY = "select name, count(*), sum(dur_ps) from slices group by name"
# It is `python -m tracezoom`. Two processes are at work, so their peaks are added.
COMMAND = """
import resource
from tracezoom.__main__ import main
try:
    main()
finally:
    both = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
    print(sum(resource.getrusage(who).ru_maxrss for who in both) * 1024)
"""
MOST_REPEATS = 3


def ask_ours(lab: Lab) -> Finished:
    installed, logdir = lab.new_folder(), lab.new_logdir(lab.trace("JAX"))
    shutil.copytree(
        Path(__file__).resolve().parents[2] / "python/tracezoom", installed / "tracezoom"
    )
    compileall.compile_dir(installed, quiet=1)  # As pip does.
    setting = ["env", f"PYTHONPATH={installed}", f"TRACEZOOM={lab.tracezoom.resolve()}"]
    done = run([*setting, sys.executable, "-c", COMMAND, "sql", logdir, QUERY, "--csv"])
    _, *groups, (peak_bytes,) = csv.reader(io.StringIO(done.output))
    counted = sum(int(count) for _, count, _ in groups)
    info = json.loads(run([lab.tracezoom, "info", logdir, "--json"]).output)
    if counted != info["slices"] + info["derived_slices"]:
        raise NotMeasured(f"SQL counted {counted:,} of {info['slices']:,} slices")
    shutil.rmtree(logdir)
    return Finished(done.output, done.wall_s, done.cpu_s, int(peak_bytes))


def convert_with_xprof(lab: Lab) -> Finished:
    (trace,) = lab.new_logdir(lab.trace("JAX")).rglob("*.xplane.pb")
    # Its result goes to the temporary folder. Google's libraries are to seek no metadata server.
    setting = ["env", f"TMPDIR={lab.new_folder()}", "NO_GCE_CHECK=true"]
    done = run([*setting, Path(sys.executable).with_name("xprof"), "create_events_db", trace])
    answer = json.loads(done.output)
    if answer["skipped"] or not Path(answer["path"]).exists():
        raise NotMeasured(f"XProf wrote no table: {done.output}")
    return done


def first_answer(lab: Lab) -> Outcome:
    repeats = min(lab.repeats, MOST_REPEATS)
    rounds = [(convert_with_xprof(lab), ask_ours(lab)) for _ in range(repeats)]
    theirs, ours = (min(runs, key=lambda done: done.wall_s) for runs in zip(*rounds, strict=True))
    speed, memory = theirs.wall_s / ours.wall_s, theirs.peak_bytes / ours.peak_bytes
    table = Table(
        "First SQL answer",
        f"On the JAX profile, in turn, the best of {repeats}. Ours starts Python, indexes, and "
        f"answers `{QUERY}`; its "
        "memory is Python's peak plus the program's. XProf only writes its table.",
        ["command", "wall", "CPU", "peak memory"],
        [
            [name, seconds(done.wall_s), seconds(done.cpu_s), megabytes(done.peak_bytes)]
            for name, done in (
                ("`xprof create_events_db`", theirs),
                ("`python -m tracezoom sql`", ours),
            )
        ],
    )
    parts = [(f"{times(speed)} faster", speed >= 10), (f"{times(memory)} less memory", memory >= 5)]
    return Outcome(parts, [table])
