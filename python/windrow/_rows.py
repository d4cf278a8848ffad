"""Python's own dicts and values as rows. Values are read as Arrow's types of the same kind are."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, datetime, time, timedelta, tzinfo
from decimal import Decimal
from itertools import chain
from typing import Any, Protocol
from uuid import UUID

from . import _native
from ._times import is_in_range, nanos_of


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


Row = Mapping[str, object]
Rows = Row | Iterable[Row]


def rows_in(data: object) -> list[Row]:
    """Of a dict of lists, which are columns; any other dict, which is a row; or several rows."""
    if isinstance(data, Mapping):
        if not all(isinstance(cells, list | tuple | range) for cells in data.values()):
            return [data]
        if len({len(cells) for cells in data.values()}) > 1:
            lengths = {name: len(cells) for name, cells in data.items()}
            raise ValueError(f"the columns differ in length: {lengths}")
        return [dict(zip(data, row, strict=True)) for row in zip(*data.values(), strict=True)]
    rows: list[Any] = list(data) if isinstance(data, Iterable) else [data]
    if not all(isinstance(row, Mapping) for row in rows):
        raise TypeError(
            f"this {type(data).__name__} cannot be read as rows; give dicts, or a table that has "
            "__arrow_c_stream__"
        )
    return rows


def _leaves(row: Row, prefix: str) -> Iterator[tuple[str, object]]:
    """The members of nested dicts are columns with names such as `http.route`."""
    for name, cell in row.items():
        if isinstance(cell, Mapping):
            yield from _leaves(cell, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", cell


def push_rows(
    engine: _native.Engine, rows: list[Row], known: list[str], zone: tzinfo | None
) -> list[str]:
    """Returns the columns: those `known`, and all that any row has. Missing cells are None."""
    if not rows:
        return known
    if any(issubclass(kind, Mapping) for kind in {type(v) for row in rows for v in row.values()}):
        rows = [dict(_leaves(row, "")) for row in rows]
    columns = list(dict.fromkeys(chain(known, *rows)))
    if not columns or not all(isinstance(name, str) for name in columns):
        raise TypeError(f"rows need columns that are named by text, and these have {columns}")
    cells = [row.get(name) for row in rows for name in columns]
    engine.push_cells(columns, cells, lambda value: simplify(value, zone))
    return columns


def _is_missing(value: object) -> bool:
    """None, or one of pandas' words for it."""
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def _as_json(value: object) -> object:
    if isinstance(value, Mapping):
        return {str(name): _as_json(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json(item) for item in value]
    if isinstance(value, date):
        return None if _is_missing(value) else value.isoformat()
    plain = simplify(value, None)
    return None if isinstance(plain, float) and not math.isfinite(plain) else plain


def simplify(value: object, zone: tzinfo | None) -> object:
    """As native/cells.h asks. Naive times are read in `zone`."""
    if _is_missing(value):
        return None
    if isinstance(value, datetime):
        nanos = nanos_of(value, zone)
        return (nanos,) if is_in_range(nanos) else value.isoformat()
    if isinstance(value, str | float):
        return value
    if isinstance(value, int):
        return value if -(2**63) <= value < 2**63 else str(value)
    if isinstance(value, list | tuple):
        return (json.dumps(_as_json(value), ensure_ascii=False, separators=(",", ":")),)
    if isinstance(value, date):
        return simplify(datetime.combine(value, time()), zone)
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, Decimal):
        return simplify(int(value), zone) if value.as_tuple().exponent == 0 else float(value)
    if isinstance(value, UUID | time):
        return str(value)
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError:
            return "\\x" + value.hex()
    return simplify(_from_other_library(value), zone)


def _from_other_library(value: Any) -> object:
    kind = type(value)
    if kind.__module__ == "numpy":
        # NumPy gives its finest times as plain integers.
        coarser = {"M": "datetime64[us]", "m": "timedelta64[us]"}.get(value.dtype.kind)
        plain = (value.astype(coarser) if coarser else value).tolist()
        if type(plain) is not kind:
            return plain
    raise TypeError(f"a row holds a {kind.__name__}; give text, a number, a time, a list or a dict")
