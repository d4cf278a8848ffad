"""The job's aggregates as a CombineFn. Runners store its inputs and its accumulators."""

import pickle
import struct
from collections.abc import Iterable
from dataclasses import dataclass, field

import apache_beam as beam
import pyarrow as pa

from .._errors import RunError
from .._hosted import HostedJob
from ._summaries import Summaries
from ._types import plain_rows

# The first byte of a packed row and of an accumulator. Every earlier format must still be read.
_FORMAT = 1
_HEAD = struct.Struct("<BII")  # the format, and the numbers of summaries and of rows
_PICKLE_PROTOCOL = 4

# A call of the library costs as much as many rows, so rows wait for one another.
_MOST_ROWS = 256
_MOST_ROWS_STORED = 8
_FEW_SUMMARIES = 16


def _check_format(stored: bytes) -> None:
    if stored[0] != _FORMAT:
        raise RunError(
            f"the pipeline's state has format {stored[0]}, from a later version of windrow; "
            "run it with that version"
        )


def pack_rows(rows: pa.StructArray) -> list[bytes]:
    """Only types of Python's own library go in, so any later Python reads them."""
    mark = bytes([_FORMAT])
    return [
        mark + pickle.dumps(cells, _PICKLE_PROTOCOL)
        for cells in plain_rows(rows.flatten(), len(rows))
    ]


def _unpack_row(packed: bytes) -> object:
    _check_format(packed)
    return pickle.loads(packed[1:])


@dataclass
class Accumulator:
    summaries: list[bytes] = field(default_factory=list)
    rows: list[bytes] = field(default_factory=list)


class AccumulatorCoder(beam.coders.Coder):  # type: ignore[misc]
    """The head, the size of each part, and the parts."""

    def encode(self, value: Accumulator) -> bytes:
        parts = value.summaries + value.rows
        head = _HEAD.pack(_FORMAT, len(value.summaries), len(value.rows))
        return b"".join([head, struct.pack(f"<{len(parts)}I", *map(len, parts)), *parts])

    def decode(self, encoded: bytes) -> Accumulator:
        _check_format(encoded)
        _, summaries, rows = _HEAD.unpack_from(encoded)
        sizes = struct.Struct(f"<{summaries + rows}I")
        parts, at = [], _HEAD.size + sizes.size
        for size in sizes.unpack_from(encoded, _HEAD.size):
            parts.append(encoded[at : at + size])
            at += size
        return Accumulator(parts[:summaries], parts[summaries:])

    def to_type_hint(self) -> type:
        return Accumulator


class Summarise(beam.CombineFn):  # type: ignore[misc]
    """From the packed rows of one key to their summary."""

    def __init__(self, job: HostedJob) -> None:
        self._summaries = Summaries(job)

    def get_accumulator_coder(self) -> AccumulatorCoder:
        return AccumulatorCoder()

    def create_accumulator(self) -> Accumulator:
        return Accumulator()

    def add_input(self, accumulator: Accumulator, row: bytes) -> Accumulator:
        accumulator.rows.append(row)
        if len(accumulator.rows) >= _MOST_ROWS:
            self._fold(accumulator)
        return accumulator

    def merge_accumulators(self, accumulators: Iterable[Accumulator]) -> Accumulator:
        merged = Accumulator()
        for each in accumulators:
            merged.summaries += each.summaries
            merged.rows += each.rows
            self._fold(merged)
        return self.compact(merged)

    def compact(self, accumulator: Accumulator) -> Accumulator:
        if len(accumulator.summaries) > 1 or len(accumulator.rows) > _MOST_ROWS_STORED:
            return Accumulator([self.extract_output(accumulator)])
        return accumulator

    def extract_output(self, accumulator: Accumulator) -> bytes:
        return self._summary(accumulator.summaries, accumulator.rows)

    def _summary(self, summaries: list[bytes], rows: list[bytes]) -> bytes:
        return self._summaries.merge(summaries, [_unpack_row(row) for row in rows])

    def _fold(self, accumulator: Accumulator) -> None:
        summaries = accumulator.summaries
        if len(accumulator.rows) >= _MOST_ROWS:
            summaries.append(self._summary([], accumulator.rows))
            accumulator.rows = []
        # A summary may grow with its rows, as for a median. It is read again only to double.
        if len(summaries) >= _FEW_SUMMARIES and sum(map(len, summaries)) >= 2 * len(summaries[0]):
            accumulator.summaries = [self._summary(summaries, [])]
