"""What a comparison finds, and how it is printed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Table:
    title: str
    note: str
    headings: Sequence[str]
    lines: Sequence[Sequence[str]]

    def __str__(self) -> str:
        rule = ["---"] * len(self.headings)
        grid = "\n".join(map(grid_line, [self.headings, rule, *self.lines]))
        return f"### {self.title}\n\n{self.note}\n\n{grid}\n"


def grid_line(cells: Iterable[str]) -> str:
    return "| " + " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in cells) + " |"


@dataclass(frozen=True)
class Outcome:
    """Of one target. Each part is a figure in words, and whether it meets the target."""

    parts: Sequence[tuple[str, bool]]
    details: Sequence[Table] = ()

    @property
    def is_met(self) -> bool:
        return all(is_met for _, is_met in self.parts)

    def __str__(self) -> str:
        return "; ".join(text if is_met else f"**{text}**" for text, is_met in self.parts)


def seconds(value: float) -> str:
    return f"{value:,.2f} s"


def milliseconds(value: float) -> str:
    return f"{value:,.2f} ms"


def megabytes(count: float) -> str:
    return f"{count / 1e6:,.{1 if count < 1e8 else 0}f} MB"


def times(ratio: float) -> str:
    return f"{ratio:.2f}×" if ratio < 10 else f"{ratio:.1f}×"
