"""What a job gives."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, tzinfo
from functools import lru_cache
from typing import Any

from . import _native
from ._times import time_of

_SHOWN_ROWS = 10
_SHOWN_WIDTH = 40


@dataclass(frozen=True)
class Stats:
    """What became of the rows. `read` is the sum of the next five."""

    read: int = 0
    used: int = 0
    filtered: int = 0
    late: int = 0
    rejected: int = 0
    unassigned: int = 0
    partly_late: int = 0
    results: int = 0
    bad_results: int = 0


class Table:
    """Results, which never change. pandas, Polars, DuckDB and pyarrow take them as Arrow data."""

    def __init__(
        self, results: _native.Results, outcome: _native.Outcome, zone: tzinfo | None
    ) -> None:
        """Tables come from `aggregate`, `assign`, `sql` and `Engine.results`."""
        self._results, self._outcome, self._zone = results, outcome, zone

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """A new stream each time. It shares the table's memory, and keeps the table's types."""
        return self._results.stream()

    def __len__(self) -> int:
        return self._results.size()

    def __iter__(self) -> Iterator[dict[str, Any]]:
        """Each row as a dict."""
        names = self.column_names
        for row in zip(*self._columns(len(self)), strict=True):
            yield dict(zip(names, row, strict=True))

    @property
    def column_names(self) -> list[str]:
        return self._results.columns()

    @property
    def stats(self) -> Stats:
        """Of the whole run, or of the engine until it gave this table."""
        return Stats(*self._outcome.counts())

    @property
    def late_rows(self) -> "Table":
        """Empty without `keep_late_rows=True`."""
        return Table(self._outcome.late_rows(), self._outcome, self._zone)

    @property
    def rejected_rows(self) -> "Table":
        """Empty without `keep_rejected_rows=True`."""
        return Table(self._outcome.rejected_rows(), self._outcome, self._zone)

    def to_pylist(self) -> list[dict[str, Any]]:
        """A dict for each row. Times are aware datetimes, cut to microseconds."""
        return list(self)

    def to_pydict(self) -> dict[str, list[Any]]:
        """A list for each column."""
        return dict(zip(self.column_names, self._columns(len(self)), strict=True))

    def __repr__(self) -> str:
        columns = [
            _shown_column(name, cells)
            for name, cells in zip(self.column_names, self._columns(_SHOWN_ROWS), strict=True)
        ]
        lines = ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]
        more = f", the first {_SHOWN_ROWS} shown" if len(self) > _SHOWN_ROWS else ""
        return "\n".join([*lines, f"({len(self):,} row{'s' * (len(self) != 1)}{more})"])

    def _columns(self, rows: int) -> list[list[Any]]:
        # Many rows share a window's bounds.
        make_time = lru_cache(1024)(lambda nanos: time_of(nanos, self._zone))
        return [self._results.column(i, rows, make_time) for i in range(len(self.column_names))]


def _shown(cell: object) -> str:
    text = cell.isoformat().replace("+00:00", "Z") if isinstance(cell, datetime) else str(cell)
    if len(text) > _SHOWN_WIDTH:
        text = text[: _SHOWN_WIDTH - 1] + "…"
    # Text from the data must not steer a terminal.
    return text if text.isprintable() else repr(text)[1:-1]


def _shown_column(name: str, cells: list[object]) -> list[str]:
    heading, *texts = map(_shown, [name, *cells])
    width = max(map(len, [heading, *texts]))
    align = str.rjust if any(type(cell) in (int, float) for cell in cells) else str.ljust
    return [align(text, width) for text in [heading, "-" * width, *texts]]
