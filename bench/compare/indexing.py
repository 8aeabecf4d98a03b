"""The rows about `tracezoom index`, and the floors that it is held against."""

import json
import shutil
from dataclasses import dataclass
from statistics import median

from .lab import GZIPPED, PROFILES, XSPACES, Lab, bytes_in, once
from .markdown import Outcome, Table, megabytes, seconds, times
from .processes import run

FLOOR_KINDS = {"JAX": "xspace", "TensorFlow": "xspace", "PyTorch": "json", GZIPPED: "gzip"}


@dataclass(frozen=True)
class Indexing:
    wall_s: float
    cpu_s: float
    peak_bytes: int
    index_bytes: int
    events: int


@once
def index(lab: Lab, profile: str, cores: int) -> Indexing:
    trace = lab.trace(profile)
    with trace.open("rb") as file:  # Into the page cache.
        while file.read(1 << 20):
            pass
    runs = []
    for _ in range(lab.repeats):
        folder = lab.new_folder()
        place = [trace, "--index_dir", folder]
        runs.append(run([lab.tracezoom, "index", *place, "--jobs", cores], cores))
        info = json.loads(run([lab.tracezoom, "info", *place, "--json"]).output)
        index_bytes = bytes_in(folder, "*")
        shutil.rmtree(folder)
    return Indexing(
        median(done.wall_s for done in runs),
        median(done.cpu_s for done in runs),
        max(done.peak_bytes for done in runs),
        index_bytes,
        info["slices"] + info["counter_samples"],
    )


@once
def floor(lab: Lab, profile: str) -> dict[str, float]:
    """The CPU seconds of each stage."""
    command = [lab.build / "floors", FLOOR_KINDS[profile], lab.trace(profile)]
    runs = [json.loads(run(command, cores=1).output) for _ in range(lab.repeats)]
    stages = [name for name in runs[0] if name.endswith("_s")]
    return {name.removesuffix("_s"): min(figures[name] for figures in runs) for name in stages}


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
        f"`tracezoom index --jobs N`, held to N cores, from the page cache. Times are medians of "
        f"{lab.repeats}; memory is the highest peak.",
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


def against_floors(lab: Lab, profiles: tuple[str, ...]) -> Outcome:
    parts = []
    for profile in profiles:
        ratio = index(lab, profile, 1).cpu_s / sum(floor(lab, profile).values())
        parts.append((f"{profile} {times(ratio)} the floor", ratio <= 3))
    cases = [(profile, 1) for profile in profiles]
    return Outcome(parts, [indexing_table(lab, cases), floors_table(lab, profiles)])


def xspace_cpu(lab: Lab) -> Outcome:
    return against_floors(lab, XSPACES)


def json_cpu(lab: Lab) -> Outcome:
    return against_floors(lab, ("PyTorch",))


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
        parts.append((f"{profile} {times(ratio)}", ratio >= 1.7))
    cases = [(profile, cores) for profile in PROFILES for cores in (1, 2)]
    return Outcome(parts, [indexing_table(lab, cases)])
