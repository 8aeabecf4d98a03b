"""What the generated methods stand on: arguments as a URL's texts, and answers as objects."""

from __future__ import annotations

import abc
import datetime
import io
import json
import re
from collections.abc import Iterable
from decimal import Decimal
from typing import Any, TypeVar, Union

from tracezoom.answer import Answer
from tracezoom.download import Download
from tracezoom.errors import InvalidArgument

__all__ = ["Caller", "Download", "Time", "nanoseconds", "one_word", "texts_of"]

# Nanoseconds, or a text with a unit such as "1.5ms".
Time = Union[float, Decimal, str, datetime.timedelta]
_A = TypeVar("_A", bound=Answer)
_UNITS = {
    "ps": "1e-3",
    "ns": "1",
    "us": "1e3",
    "ms": "1e6",
    "s": "1e9",
    "min": "6e10",
    "h": "36e11",
}


def nanoseconds(time: Time) -> str:
    """A time as the API takes it."""
    if isinstance(time, datetime.timedelta):
        return str(time // datetime.timedelta(microseconds=1) * 1000)
    parts = re.fullmatch(r"(-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?) *([a-z]*)", str(time))
    if not parts or (parts[2] or "ns") not in _UNITS:
        raise InvalidArgument(
            f"{time!r} is no time such as '1.5ms'. The units are {', '.join(_UNITS)}."
        )
    return f"{Decimal(parts[1]) * Decimal(_UNITS[parts[2] or 'ns']):f}"


def texts_of(value: object) -> list[str]:
    """An argument as the texts of its parameter or flag, which a list repeats."""
    if value is None:
        return []
    if isinstance(value, bool):
        return [str(value).lower()]
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [text for item in value for text in texts_of(item)]
    return [str(value)]


def one_word(word: str | None, **flags: bool) -> str | None:
    """A choice that may be made by a word, or by the flag of that name."""
    chosen = {name for name, is_set in flags.items() if is_set} | ({word} if word else set())
    if len(chosen) > 1:
        raise InvalidArgument(f"{' and '.join(sorted(chosen))} do not go together")
    return next(iter(chosen), None)


class Caller(abc.ABC):
    @abc.abstractmethod
    def _open(self, route: str, parameters: dict[str, Any]) -> io.RawIOBase:
        """The body of the answer to a route such as "GET /api/v1/stats"."""

    def _download(self, route: str, /, **parameters: object) -> Download:
        return Download(self._open(route, parameters))

    def _ask(self, kind: type[_A], route: str, /, **parameters: object) -> _A:
        with self._download(route, **parameters) as body:
            return kind(json.load(body))
