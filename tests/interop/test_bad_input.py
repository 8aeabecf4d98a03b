"""What unusual input and a full disk cost, and how they are reported."""

import subprocess
import sys

import pytest

MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def test_a_track_takes_a_few_hundred_bytes_to_index(tracezoom, tmp_path):
    if b"san_init" in tracezoom.path.read_bytes():
        pytest.skip("a sanitizer has its own allocator")

    def peak_bytes(tracks):
        trace = tmp_path / f"{tracks}.json"
        with trace.open("w") as file:
            for i in range(200_000):
                file.write(f'{{"ph":"n","name":"request {i % tracks}","id":{i},"ts":{i}}}\n')
        words = [tracezoom.path, "index", trace, "--memory_mb=16", "--jobs=1"]
        # A child's peak starts at its parent's size, so a small parent measures it.
        output = subprocess.check_output([sys.executable, "-c", MEASURE, *words])
        return int(output.split()[-1]) * 1024

    assert (peak_bytes(200_000) - peak_bytes(1)) / 200_000 < 680


def test_a_full_disk_under_the_output_is_named(tracezoom, tmp_path):
    trace = tmp_path / "t.json"
    tracezoom.run("generate", trace, "--slices", 5000)
    search = ["search", trace, "a"]
    for words in search, [*search, "--limit=3000"], [*search, "--csv"], ["--help"], ["--version"]:
        with open("/dev/full", "w") as full:
            done = subprocess.run([tracezoom.path, *words], stdout=full, stderr=subprocess.PIPE)
        assert done.returncode == 1
        assert b"No space left on device" in done.stderr
