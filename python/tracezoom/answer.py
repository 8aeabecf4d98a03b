"""What every answer can do: be read by attribute, be printed, and become a data frame."""

from __future__ import annotations

import functools
import typing
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from tracezoom.printing import Layout

if TYPE_CHECKING:
    import pandas

Row = dict[str, Any]


@functools.cache
def _fields_of(kind: type[Answer]) -> dict[str, type[Answer] | None]:
    """Each field's name, and the class of the answers that it holds, if it does."""
    return {
        name.removesuffix("_"): next(filter(_is_answer, (hint, *typing.get_args(hint))), None)
        for name, hint in typing.get_type_hints(kind).items()
        if not name.startswith("_")
    }


def _is_answer(hint: Any) -> bool:
    return typing.get_origin(hint) is None and isinstance(hint, type) and issubclass(hint, Answer)


class Answer(dict[str, Any]):
    """The API's JSON as a dict, whose fields are also attributes. One that is not set is None."""

    # The list that is its table. With a list inside each row, as in "steps.hosts", the inner one.
    _table: ClassVar[str] = ""

    def __init__(self, fields: Mapping[str, Any]) -> None:
        super().__init__(fields)
        for name, kind in _fields_of(type(self)).items():
            if kind and (value := self.get(name)) is not None:
                self[name] = list(map(kind, value)) if isinstance(value, list) else kind(value)

    if not TYPE_CHECKING:  # A type checker is to know only the declared fields.

        def __getattr__(self, name):
            key = name.removesuffix("_")
            if key in self or key in _fields_of(type(self)):
                return self.get(key)
            raise AttributeError(f"{type(self).__name__} has no field {name!r}")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *_fields_of(type(self))]

    def to_pandas(self, table: str | None = None) -> pandas.DataFrame:
        """Its table, or itself as one row if it has none.

        Args:
            table: Another of its lists, such as "kinds", or a list in one, as in "steps.hosts".
        """
        import pandas

        table = table or self._table
        kind = type(self)
        for name in filter(None, table.split(".")):
            if not (inner := _fields_of(kind).get(name)):
                raise KeyError(f"{kind.__name__} has no table {name!r}")
            kind = inner
        rows = list(self._rows(table))
        return pandas.DataFrame(rows, columns=None if rows else list(_fields_of(kind)))

    def __str__(self) -> str:
        return self._layout().text()

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        return self._layout().html()

    def _values(self, prefix: str = "") -> Row:
        """All but its lists, with the fields of the answers within it beside its own."""
        values: Row = {}
        for name, value in self.items():
            if isinstance(value, Answer):
                values |= value._values(f"{prefix}{name}.")
            elif not isinstance(value, list):
                values[prefix + name] = value
        return values

    def _rows(self, table: str) -> Iterator[Row]:
        """As in CSV, an outer row's fields stand in its inner rows, under its type's name."""
        if not table:
            yield self._values()
            return
        name, _, inner = table.partition(".")
        held = self.get(name) or []
        for row in held if isinstance(held, list) else [held]:
            if "bucket_ns" in self:
                yield from _items_of(row, self["names"])
            elif inner:
                outer = row._values(f"{type(row).__name__.lower()}.")
                yield from (outer | values for values in list(row._rows(inner)) or [{}])
            else:
                yield row._values()

    def _layout(self) -> Layout:
        lists = {
            name: f"[{len(value):,} listed]"
            for name, value in self.items()
            if isinstance(value, list) and value and name != self._table.partition(".")[0]
        }
        remarks = [item.message for key in ("warnings", "notes") for item in self.get(key, [])]
        if any(name.startswith("next_") for name in self):
            remarks.append('There is more: ask with limit="all", or for the next page.')
        rows = self._rows(self._table) if self._table else iter(())
        return Layout(self._values() | lists, rows, remarks)


def _items_of(part: Answer, names: list[str]) -> Iterator[Row]:
    """A row for each item of a part of a viewport, which is held by column."""
    shared = part._values()
    columns = {name: value for name, value in part.items() if isinstance(value, list)}
    if "name" in columns:
        columns["name"] = [names[place] for place in columns["name"]]
    return (shared | dict(zip(columns, item)) for item in zip(*columns.values()))
