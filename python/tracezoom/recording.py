"""Captures a profile of the code in a `with` block."""

from __future__ import annotations

import contextlib
import os
import time
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from tracezoom import answers, run
from tracezoom.errors import CaptureError, TraceWarning
from tracezoom.progress import Progress
from tracezoom.server import Path, Server

# The job holds what it records in memory, so even a block that never ends needs a bound.
_LONGEST_MS = 600_000
_POLL_SECONDS = 0.02


class Recording:
    """A capture. Once its block has ended, `open()` gives the run."""

    def __init__(self, state: answers.Capture, logdir: str) -> None:
        self.state = state
        self.logdir = logdir

    def __repr__(self) -> str:
        return f"<tracezoom.Recording: {self.state.message}>"

    def open(self, **flags: Any) -> run.Run:
        """Opens the run that was recorded. The flags are those of `tracezoom.open`."""
        if self.state.state not in ("succeeded", "partial"):
            raise CaptureError(f"there is no run yet: {self.state.message}")
        return run.open(self.logdir, self.state.run, **flags)

    def _await(self, server: Server, is_done: Callable[[answers.Capture], bool]) -> None:
        with Progress() as progress:
            while not (self.state.is_over or is_done(self.state)):
                progress.show(f"The capture is {self.state.state}")
                time.sleep(_POLL_SECONDS)
                self.state = server.capture(self.state.id)
        if self.state.is_over and self.state.state not in ("succeeded", "partial"):
            raise CaptureError("\n".join([self.state.message, *self._troubles()]))

    def _finish(self, server: Server) -> None:
        self.state = server.capture(self.state.id)
        ended_early = self.state.state != "recording"
        self.state = server.stop_capture(self.state.id)
        self._await(server, lambda _: False)
        early = ["the capture ended before the block did. A longer duration_ms may help"]
        for trouble in self._troubles() + (early if ended_early else []):
            warnings.warn(trouble, TraceWarning, stacklevel=4)

    def _troubles(self) -> list[str]:
        return [
            f"{host.address}: {trouble}"
            for host in self.state.hosts
            for trouble in [*host.warnings, *([] if host.state == "succeeded" else [host.message])]
            if trouble not in self.state.message
        ]


@contextlib.contextmanager
def capture(service_addr: str | None = None, *, logdir: Path, **flags: Any) -> Iterator[Recording]:
    """Records a job while the block runs, and saves and indexes the profile when it ends.

    The block starts once recording has begun. If it raises, what was recorded is kept.

    Args:
        service_addr: HOST[:PORT] of the job's profiler, or several with commas between.
        logdir: A folder or a bucket.
        flags: Those of `Server.start_capture`. `duration_ms` is by default ten minutes.

    Raises:
        CaptureError: No host gave a profile.
    """
    if not flags.get("follow"):
        flags.setdefault("duration_ms", _LONGEST_MS)
    logdir = os.path.expanduser(logdir)
    # Indexing the logdir's other runs would disturb what is being measured.
    with Server.start(logdir=logdir, on_demand=True) as server:
        recording = Recording(server.start_capture(service_addr=service_addr, **flags), logdir)
        recording._await(server, lambda state: state.state != "connecting")
        try:
            yield recording
        except BaseException:
            # The block's own error matters more than the capture's.
            with contextlib.suppress(CaptureError):
                recording._finish(server)
            raise
        recording._finish(server)
