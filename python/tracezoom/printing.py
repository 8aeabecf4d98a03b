"""An answer for people: as text, and as a notebook's HTML."""

from __future__ import annotations

import html
import itertools
from collections.abc import Iterator, Mapping

_ROWS = 25
_CELL_CHARACTERS = 60


class Layout:
    """Named values, the first rows of a table, and remarks below it."""

    def __init__(
        self, values: Mapping[str, object], rows: Iterator[Mapping[str, object]], remarks: list[str]
    ) -> None:
        shown = list(itertools.islice(rows, _ROWS))
        hidden = sum(1 for _ in rows)
        headings = list(dict.fromkeys(name for row in shown for name in row))
        cells = [[_cell(name, row.get(name, "")) for name in headings] for row in shown]
        self._values = {name: _text(name, value) for name, value in values.items()}
        self._table = [headings, *cells] if cells else []
        self._remarks = [f"{hidden:,} more rows are in to_pandas()."] if hidden else []
        self._remarks += [_text("", remark) for remark in remarks]

    def text(self) -> str:
        values = [f"{name}: {text}" for name, text in self._values.items()]
        widths = [max(map(len, column)) for column in zip(*self._table)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in self._table]
        return "\n".join(values + lines + self._remarks)

    def html(self) -> str:
        values = (f"{_element('b', name)} {html.escape(v)}" for name, v in self._values.items())
        head, body = _rows("th", self._table[:1]), _rows("td", self._table[1:])
        # The classes keep MathJax from typesetting names that hold dollar signs.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p>{" · ".join(values)}</p>'
            f'<table class="dataframe"><thead>{head}</thead><tbody>{body}</tbody></table>'
            f"{''.join(_element('p', remark) for remark in self._remarks)}</div>"
        )


def _element(tag: str, text: str) -> str:
    return f"<{tag}>{html.escape(text)}</{tag}>"


def _rows(tag: str, rows: list[list[str]]) -> str:
    return "".join(f"<tr>{''.join(_element(tag, cell) for cell in row)}</tr>" for row in rows)


def _text(name: str, value: object) -> str:
    if isinstance(value, (int, float)) and name.endswith("_ns"):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:g}"
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(value))


def _cell(name: str, value: object) -> str:
    text = _text(name, value)
    return text if len(text) <= _CELL_CHARACTERS else text[: _CELL_CHARACTERS - 1] + "…"
