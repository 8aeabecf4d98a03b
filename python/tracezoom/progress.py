"""Shows that long work is under way, in a notebook or a terminal."""

from __future__ import annotations

import html
import sys
import threading
import time
from typing import Any

_QUIET_SECONDS = 1.0


class Progress:
    """One line, which appears once the work has taken a second and goes when it is over."""

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._is_shown = False
        self._output: Any = None

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *_: object) -> None:
        if self._is_shown:
            self._draw("", "")

    def show(self, label: str, fraction: float | None = None) -> None:
        seconds = time.monotonic() - self._start
        if seconds < _QUIET_SECONDS or threading.current_thread() is not threading.main_thread():
            return
        self._is_shown = True
        label = "".join(filter(str.isprintable, label))
        text = f"{label}: {seconds:.0f} s" if fraction is None else f"{label}: {fraction:.0%}"
        value = "" if fraction is None else f' value="{fraction}"'
        self._draw(text, f"<progress{value}></progress> {html.escape(text)}")

    def _draw(self, text: str, markup: str) -> None:
        if "ipykernel" in sys.modules:
            from IPython.display import DisplayHandle

            output = self._output or DisplayHandle()
            draw = output.update if self._output else output.display
            draw({"text/plain": text, "text/html": markup}, raw=True)
            self._output = output
        elif sys.stderr and sys.stderr.isatty():
            print(f"\r{text}\x1b[K", end="", file=sys.stderr, flush=True)
