"""Merges and presents a job's summaries, whichever version of windrow made them.

Version 0.1.0 read a Decimal field as text, unless the job used it as a number. Its summaries cannot
be converted, since they may hold only the hashes of that text. So a window that has one keeps the
earlier rule until it ends. A worker cannot tell whether its rows will meet such a summary, and so
it summarises them under both rules, and stores both summaries if they differ.
"""

import struct
from functools import cached_property

import pyarrow as pa

from .._errors import UsageError
from .._hosted import HostedJob, arrow_reader, is_decimal_text
from ._elements import as_stream, row_type

# Runners store these heads. A summary with none of them is the same under both rules.
_OF_VERSION_0_1 = b"windrow engine\n\x01\0\0\0"
_ONLY_AS_TEXT = b"T"
# After this come the size of the summary of numbers, that summary, and the summary of text.
_BOTH = b"B"
_SIZE = struct.Struct("<Q")

# A window's bounds, and a pane's index and timing and whether it is the last.
Pane = tuple[tuple[int, int] | None, int, int, bool]


def _forms(summary: bytes) -> tuple[bytes | None, bytes]:
    """The library's summary with decimals as numbers, if there is one, and with them as text."""
    if summary.startswith(_OF_VERSION_0_1):
        return None, summary
    if summary.startswith(_ONLY_AS_TEXT):
        return None, summary[1:]
    if summary.startswith(_BOTH):
        start = 1 + _SIZE.size
        end = start + _SIZE.unpack_from(summary, 1)[0]
        return summary[start:end], summary[end:]
    return summary, summary


def _has_decimals(field: pa.Field) -> bool:
    if pa.types.is_struct(field.type):
        return any(map(_has_decimals, field.type))
    return is_decimal_text(field)


def _as_text(field: pa.Field) -> pa.Field:
    if pa.types.is_struct(field.type):
        return field.with_type(pa.struct(map(_as_text, field.type)))
    return field.remove_metadata() if is_decimal_text(field) else field


class _Rule:
    """A job, with the type of the rows that it summarises."""

    def __init__(self, job: HostedJob) -> None:
        self._job, self._row_type = job, row_type(job)

    def merge(self, summaries: list[bytes], rows: list[object]) -> bytes:
        stream = as_stream(pa.array(rows, self._row_type)) if rows else None
        return self._job.native.summarise(summaries, stream)

    def present(self, summary: bytes, pane: Pane) -> pa.Table:
        return arrow_reader(self._job.native.present(summary, *pane)).read_all()


class Summaries:
    def __init__(self, job: HostedJob) -> None:
        self._job, self._today = job, _Rule(job)

    @cached_property
    def _earlier(self) -> _Rule | None:
        """None if the job reads no decimals, or if version 0.1.0 could not have run it."""
        job = self._job
        if job.gives_rows or not any(map(_has_decimals, row_type(job))):
            return None
        twin = job.skipping_bad_rows(pa.schema(map(_as_text, job.schema)))
        try:
            _ = twin.native
        except UsageError:
            return None
        return _Rule(twin)

    def merge(self, summaries: list[bytes], rows: list[object]) -> bytes:
        """`rows` are tuples of the cells of `row_type`."""
        if self._earlier is None:
            return self._today.merge(summaries, rows)
        forms = list(map(_forms, summaries))
        as_text = self._earlier.merge([text for _, text in forms], rows)
        of_numbers = [numbers for numbers, _ in forms if numbers is not None]
        if len(of_numbers) < len(forms):
            return _ONLY_AS_TEXT + as_text
        as_numbers = self._today.merge(of_numbers, rows)
        if as_numbers == as_text:
            return as_numbers
        return _BOTH + _SIZE.pack(len(as_numbers)) + as_numbers + as_text

    def present(self, summary: bytes, pane: Pane) -> pa.Table:
        """The results have the job's own types under either rule."""
        if self._earlier is None:
            return self._today.present(summary, pane)
        as_numbers, as_text = _forms(summary)
        if as_numbers is not None:
            return self._today.present(as_numbers, pane)
        return self._earlier.present(as_text, pane).cast(self._job.result_schema, safe=False)
