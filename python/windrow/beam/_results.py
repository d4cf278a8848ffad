"""Results as Beam's rows."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any

import apache_beam as beam
import pyarrow as pa
from apache_beam.typehints.row_type import RowTypeConstraint
from apache_beam.utils.timestamp import Timestamp

from .._errors import UsageError
from .._hosted import HostedJob, is_decimal_text
from ._intake import count
from ._types import NANOS_IN, is_list, plain_cells, python_name, result_type

_ROWS_AT_ONCE = 4096


def field_names(job: HostedJob) -> list[str]:
    columns: dict[str, str] = {}
    for column in job.result_schema.names:
        name = python_name(column)
        if name in columns:
            raise UsageError(
                f"the columns '{columns[name]}' and '{column}' would both be '{name}' in a Beam "
                "schema; give one another name, as in by={'other': ...}"
            )
        columns[name] = column
    return list(columns)


def output_type(job: HostedJob) -> RowTypeConstraint:
    types = map(result_type, job.result_schema)
    return RowTypeConstraint.from_fields(list(zip(field_names(job), types, strict=True)))


def _converter(field: pa.Field) -> Callable[[Any], Any]:
    """Makes Beam's value of one from `plain_cells`."""
    convert = _converter_of_values(field)
    return lambda cell: cell if cell is None or convert is None else convert(cell)


def _converter_of_values(field: pa.Field) -> Callable[[Any], Any] | None:
    """None if the values are Beam's already."""
    kind = field.type
    if is_decimal_text(field):
        return Decimal
    if pa.types.is_timestamp(kind):
        unit = NANOS_IN[kind.unit]
        return lambda cell: Timestamp(micros=cell * unit // 1000)
    if pa.types.is_map(kind):
        key, item = _converter(kind.key_field), _converter(kind.item_field)
        return lambda cell: {key(k): item(v) for k, v in cell}
    if is_list(kind):
        item = _converter(kind.value_field)
        return lambda cell: list(map(item, cell))
    if pa.types.is_struct(kind):
        members = [(python_name(each.name), each.name, _converter(each)) for each in kind]
        return lambda cell: beam.Row(**{name: of(cell[own]) for name, own, of in members})
    return None


def _beam_cells(field: pa.Field, column: pa.Array) -> list[Any]:
    cells, convert = plain_cells(column), _converter_of_values(field)
    return [None if cell is None else convert(cell) for cell in cells] if convert else cells


def beam_rows(results: pa.Table, names: list[str]) -> Iterator[beam.Row]:
    count("results", len(results))
    for batch in results.to_batches(_ROWS_AT_ONCE):
        columns = list(map(_beam_cells, batch.schema, batch.columns))
        for cells in zip(*columns, strict=True):
            yield beam.Row(**dict(zip(names, cells, strict=True)))
