"""The rows about `tracezoom index`, and the floors that it is held against."""

import json
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from .lab import GZIPPED, PROFILES, XSPACES, Lab, bytes_in, once
from .markdown import Outcome, Table, megabytes, seconds, times
from .processes import NotMeasured, run

FLOOR_KINDS = {"JAX": "xspace", "TensorFlow": "xspace", "PyTorch": "json", GZIPPED: "gzip"}


@dataclass(frozen=True)
class Indexing:
    wall_s: float
    cpu_s: float
    peak_bytes: int
    index_bytes: int
    events: int


@dataclass(frozen=True)
class Trials:
    by_cores: dict[int, Indexing]
    floor: dict[str, float]  # The CPU seconds of each stage.


def index_file(lab: Lab, trace: Path, cores: int) -> Indexing:
    folder = lab.new_folder()
    place = [trace, "--index_dir", folder]
    done = run([lab.tracezoom, "index", *place, "--jobs", cores], cores)
    info = json.loads(run([lab.tracezoom, "info", *place, "--json"]).output)
    index_bytes = bytes_in(folder, "*")
    shutil.rmtree(folder)
    events = info["slices"] + info["counter_samples"]
    return Indexing(done.wall_s, done.cpu_s, done.peak_bytes, index_bytes, events)


def best(runs: list[Indexing]) -> Indexing:
    fastest = min(runs, key=lambda done: done.wall_s)
    return replace(fastest, peak_bytes=max(done.peak_bytes for done in runs))


@once
def trials(lab: Lab, profile: str) -> Trials:
    """A shared machine's speed drifts, so all that is compared takes turns, and counts its best."""
    command = [lab.build / "floors", FLOOR_KINDS[profile], lab.trace(profile)]
    floors = []
    runs: dict[int, list[Indexing]] = {n: [] for n in (1, 2)[: lab.cores]}
    for _ in range(lab.repeats):
        floors.append(json.loads(run(command, cores=1).output))  # It fills the page cache too.
        for cores, done in runs.items():
            done.append(index_file(lab, lab.trace(profile), cores))
    stages = [name for name in floors[0] if name.endswith("_s")]
    return Trials(
        {cores: best(done) for cores, done in runs.items()},
        {name.removesuffix("_s"): min(figures[name] for figures in floors) for name in stages},
    )


def index(lab: Lab, profile: str, cores: int) -> Indexing:
    if cores not in trials(lab, profile).by_cores:
        raise NotMeasured(f"this needs {cores} cores")
    return trials(lab, profile).by_cores[cores]


def floor(lab: Lab, profile: str) -> dict[str, float]:
    return trials(lab, profile).floor


def indexing_table(lab: Lab, cases: list[tuple[str, int]]) -> Table:
    lines = []
    for profile, cores in cases:
        done, source_bytes = index(lab, profile, cores), lab.trace(profile).stat().st_size
        lines.append(
            [
                f"{profile} ({megabytes(source_bytes)}, {done.events:,} events)",
                str(cores),
                seconds(done.wall_s),
                seconds(done.cpu_s),
                f"{done.events / done.wall_s / 1e6:.2f}M",
                megabytes(source_bytes / done.wall_s),
                megabytes(done.peak_bytes),
                megabytes(done.index_bytes),
            ]
        )
    return Table(
        "Indexing",
        f"`tracezoom index --jobs N`, held to N cores, from the page cache. Times are the best "
        f"of {lab.repeats}; memory is the highest peak.",
        ["profile", "cores", "wall", "CPU", "events/s", "input/s", "peak memory", "index"],
        lines,
    )


def floors_table(lab: Lab, profiles: tuple[str, ...]) -> Table:
    lines = []
    for profile in profiles:
        stages = floor(lab, profile)
        parts = ", ".join(f"{stage} {seconds(cpu_s)}" for stage, cpu_s in stages.items())
        lines.append([profile, parts, seconds(sum(stages.values()))])
    return Table(
        "Floors",
        f"CPU time on one core with the file in memory, each stage's best of {lab.repeats}.",
        ["profile", "stages", "floor"],
        lines,
    )


def against_floors(lab: Lab, profiles: tuple[str, ...], most: float) -> Outcome:
    parts = []
    for profile in profiles:
        ratio = index(lab, profile, 1).cpu_s / sum(floor(lab, profile).values())
        parts.append((f"{profile} {times(ratio)} the floor", ratio <= most))
    cases = [(profile, 1) for profile in profiles]
    return Outcome(parts, [indexing_table(lab, cases), floors_table(lab, profiles)])


def xspace_cpu(lab: Lab) -> Outcome:
    return against_floors(lab, XSPACES, 2.5)


def json_cpu(lab: Lab) -> Outcome:
    return against_floors(lab, ("PyTorch",), 3)


def gzip_wall(lab: Lab) -> Outcome:
    plain_s, gzipped_s = index(lab, "PyTorch", 2).wall_s, index(lab, GZIPPED, 2).wall_s
    inflate_s = floor(lab, GZIPPED)["inflate"]
    ratio = gzipped_s / max(plain_s, inflate_s)
    whose = "the plain file's" if plain_s >= inflate_s else "ISA-L's"
    details = [indexing_table(lab, [("PyTorch", 2), (GZIPPED, 2)]), floors_table(lab, (GZIPPED,))]
    return Outcome([(f"{times(ratio)} {whose}", ratio <= 1.3)], details)


def two_cores(lab: Lab) -> Outcome:
    parts = []
    for profile in PROFILES:
        ratio = index(lab, profile, 1).wall_s / index(lab, profile, 2).wall_s
        parts.append((f"{profile} {times(ratio)}", ratio >= 1.8))
    cases = [(profile, cores) for profile in PROFILES for cores in (1, 2)]
    return Outcome(parts, [indexing_table(lab, cases)])
