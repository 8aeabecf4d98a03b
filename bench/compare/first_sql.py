"""The row about SQL: from a profile with no index to the first answer."""

import json
import sys
from pathlib import Path

from .lab import Lab
from .markdown import Outcome, Table, megabytes, seconds, times
from .processes import Finished, NotMeasured, run

QUERY = "select name, count(*), sum(dur_ps) from slices group by name"
# Two processes are at work, so their peaks are added.
ASK = """
import json, resource, sys, tracezoom
with tracezoom.open(sys.argv[1]) as run:
    rows, slices = run.sql(sys.argv[2]).fetchall(), run.info().slices
both = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
peaks = [resource.getrusage(who).ru_maxrss for who in both]
print(json.dumps([sum(row[1] for row in rows), slices, sum(peaks) * 1024]))
"""


def ask_ours(lab: Lab) -> Finished:
    package = Path(__file__).resolve().parents[2] / "python"
    setting = ["env", f"PYTHONPATH={package}", f"TRACEZOOM={lab.tracezoom.resolve()}"]
    done = run([*setting, sys.executable, "-B", "-c", ASK, lab.new_logdir(lab.trace("JAX")), QUERY])
    counted, slices, peak_bytes = json.loads(done.output)
    if counted < slices:
        raise NotMeasured(f"SQL counted {counted:,} of {slices:,} slices")
    return Finished(done.output, done.wall_s, done.cpu_s, peak_bytes)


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
    theirs, ours = convert_with_xprof(lab), ask_ours(lab)
    speed, memory = theirs.wall_s / ours.wall_s, theirs.peak_bytes / ours.peak_bytes
    table = Table(
        "First SQL answer",
        f"On the JAX profile, once each. Ours starts Python, indexes, and answers `{QUERY}`; its "
        "memory is Python's peak plus the program's. XProf only writes its table.",
        ["command", "wall", "CPU", "peak memory"],
        [
            [name, seconds(done.wall_s), seconds(done.cpu_s), megabytes(done.peak_bytes)]
            for name, done in (("`xprof create_events_db`", theirs), ("`run.sql()`", ours))
        ],
    )
    parts = [(f"{times(speed)} faster", speed >= 10), (f"{times(memory)} less memory", memory >= 5)]
    return Outcome(parts, [table])
