"""Runs programs and servers, and tells what they used. Linux only."""

import gzip
import http.client
import json
import os
import re
import resource
import shlex
import socket
import subprocess
import tempfile
import time
import urllib.parse
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

LOOPBACK = "127.0.0.1"


class NotMeasured(Exception):
    """Something failed, or gave an answer that is not worth timing."""


@dataclass(frozen=True)
class Finished:
    output: str
    wall_s: float
    cpu_s: float
    peak_bytes: int


def run(command: Sequence[object], cores: int | None = None) -> Finished:
    """Runs `command` to its end, on only so many `cores` if that is given."""
    words = [str(word) for word in command]
    allowed = sorted(os.sched_getaffinity(0))
    if cores is not None and cores > len(allowed):
        raise NotMeasured(f"this needs {cores} cores")
    with tempfile.NamedTemporaryFile("r") as peak_kib:
        before, start = children_cpu_s(), time.perf_counter()
        done = subprocess.run(
            # A process's peak begins at its parent's size, so the parent must be small.
            ["time", "--quiet", "--format=%M", f"--output={peak_kib.name}", *words],
            capture_output=True,
            text=True,
            preexec_fn=lambda: os.sched_setaffinity(0, allowed[:cores]),
        )
        wall_s, cpu_s = time.perf_counter() - start, children_cpu_s() - before
        # 3 is tracezoom's partial success, which its output tells of.
        if done.returncode not in (0, 3):
            raise NotMeasured(f"{shlex.join(words)} failed: {done.stderr[-500:]}")
        return Finished(done.stdout, wall_s, cpu_s, int(peak_kib.read()) * 1024)


def children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def free_ports(count: int) -> list[int]:
    sockets = [socket.create_server((LOOPBACK, 0)) for _ in range(count)]
    ports = [listener.getsockname()[1] for listener in sockets]
    for listener in sockets:
        listener.close()
    return ports


@dataclass(frozen=True)
class Server:
    name: str
    process: subprocess.Popen[bytes]
    port: int
    launched_at: float  # By time.perf_counter().
    log: Path

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK}:{self.port}"

    def fetch(self, path: str, **parameters: object) -> bytes:
        """The body as it was sent."""
        connection = http.client.HTTPConnection(LOOPBACK, self.port, timeout=1800)
        try:
            target = f"{path}?{urllib.parse.urlencode(parameters)}"
            connection.request("GET", target, headers={"Accept-Encoding": "gzip"})
            response = connection.getresponse()
            body = response.read()
        finally:
            connection.close()
        if response.status != 200:
            raise NotMeasured(f"{self.name}: {path} gave {response.status}: {plain(body)[:300]!r}")
        return body

    def json(self, path: str, **parameters: object) -> Any:
        return json.loads(plain(self.fetch(path, **parameters)))

    def peak_bytes(self) -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+) kB", status)[0]) * 1024

    def wait_until(self, holds: Callable[[], object], what: str) -> None:
        deadline = time.monotonic() + 600
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                if holds():
                    return
            except ConnectionRefusedError:
                pass
            time.sleep(0.01)
        raise NotMeasured(f"{self.name} did not {what}: {self.log.read_text()[-500:]}")


def plain(body: bytes) -> bytes:
    return gzip.decompress(body) if body.startswith(b"\x1f\x8b") else body


@contextmanager
def serving(name: str, command: Sequence[object], logdir: Path) -> Iterator[Server]:
    """Starts XProf's server or ours on loopback, and waits until it lists its runs."""
    port, grpc_port = free_ports(2)
    words = [*command, "--logdir", logdir, "--host", LOOPBACK, "--port", port]
    if name == "XProf":
        words += ["--grpc_port", grpc_port]  # It always has a worker, which is on loopback too.
    # These could make a server listen elsewhere, ask for a token, or go through a proxy.
    environment = {
        variable: value
        for variable, value in os.environ.items()
        if not re.match(r"XPROF_|TRACEZOOM_TOKEN|\w+_proxy$", variable, re.IGNORECASE)
    }
    environment["NO_GCE_CHECK"] = "true"  # Google's libraries then look for no metadata server.
    with tempfile.NamedTemporaryFile() as log:
        launched_at = time.perf_counter()
        process = subprocess.Popen(list(map(str, words)), stdout=log, stderr=log, env=environment)
        try:
            server = Server(name, process, port, launched_at, Path(log.name))
            server.wait_until(lambda: server.json("/runs"), "start")
            yield server
        finally:
            process.kill()
            process.wait()
