"""Finds the program, and runs it as a server that is this process's child."""

from __future__ import annotations

import os
import re
import secrets
import subprocess
import tempfile
import weakref
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO

from tracezoom.caller import texts_of
from tracezoom.errors import Error, InvalidArgument

# Where Debian, Red Hat, SUSE and Alpine keep their certificate authorities.
_AUTHORITIES = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
)
_USAGE_STATUS = 2
# A server takes up to ten seconds to save its captures.
_STOP_SECONDS = 12


def path() -> str:
    """The program: $TRACEZOOM, or else the one in this package."""
    found = os.environ.get("TRACEZOOM") or str(Path(__file__).parent / "bin/tracezoom")
    if not os.path.exists(found):
        raise Error(f"there is no program at {found}. Install this package, or set $TRACEZOOM")
    return found


def environment() -> dict[str, str]:
    """What the program is to run with."""
    variables = dict(os.environ)
    # It may name this package's own command, which would then start itself for ever.
    variables.pop("TRACEZOOM", None)
    # A wheel's libcurl knows only where the machine that built it kept its certificates.
    authorities = next(filter(os.path.exists, _AUTHORITIES), None)
    if authorities and not variables.get("SSL_CERT_FILE"):
        variables["SSL_CERT_FILE"] = authorities
    return variables


class Child:
    """`tracezoom serve` on a free port of loopback, with a token of its own.

    It ends with `stop()`, when this object is collected, or with this process, however that ends.
    """

    def __init__(self, paths: Sequence[str], flags: Mapping[str, object]) -> None:
        self.paths, self.flags = list(paths), dict(flags)
        # It goes in the environment, since other users can read a command line.
        self.token = secrets.token_hex(16)
        self._log = tempfile.TemporaryFile()
        words = [f"--{name}={text}" for name, value in flags.items() for text in texts_of(value)]
        self.process = subprocess.Popen(
            [path(), "serve", "--port=0", f"--parent={os.getpid()}", *words, "--", *paths],
            env=environment() | {"TRACEZOOM_TOKEN": self.token},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=self._log,
            # Terminals and Jupyter interrupt the whole process group.
            start_new_session=True,
        )
        self.stop = weakref.finalize(self, _stop, self.process, self._log, os.getpid())
        try:
            self.url = self._await_greeting()
        except BaseException:
            self.process.kill()
            self.stop()
            raise

    def _await_greeting(self) -> str:
        assert self.process.stdout is not None
        if address := re.search(rb"https?://\S+", self.process.stdout.readline()):
            return address[0].decode()
        kind = InvalidArgument if self.process.wait() == _USAGE_STATUS else Error
        raise kind(self.last_words())

    def last_words(self) -> str:
        """Why it has ended."""
        size = os.fstat(self._log.fileno()).st_size
        said = os.pread(self._log.fileno(), 4096, max(0, size - 4096)).decode(errors="replace")
        status = self.process.returncode
        if status > 0 and said:
            return said.strip().removeprefix("error: ")
        return f"tracezoom has ended with {'signal' if status < 0 else 'status'} {abs(status)}"


def _stop(process: subprocess.Popen[bytes], log: IO[bytes], owner: int) -> None:
    if os.getpid() != owner:  # A fork, such as a data loader's worker, only borrows it.
        return
    with log, process:
        process.terminate()
        try:
            process.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            pass
        finally:
            process.kill()
