"""Input that ends: Beam partitions the rows by key, and each partition has an engine."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import apache_beam as beam
import pyarrow as pa
from apache_beam.transforms.window import GlobalWindow, GlobalWindows, TimestampedValue
from apache_beam.utils.timestamp import Timestamp
from apache_beam.utils.windowed_value import WindowedValue

from .._errors import UsageError
from .._hosted import HostedJob, arrow_reader
from .._table import Stats
from ._intake import Intake, count, log_notices
from ._results import beam_rows, field_names, output_type
from ._windowing import unrepeated


class _PartByKey(Intake):
    def __init__(self, job: HostedJob, adds_time: bool, buckets: int) -> None:
        super().__init__(job, adds_time)
        self._buckets = buckets

    def send(self, rows: pa.StructArray, stamps: list[Timestamp]) -> Iterator[WindowedValue]:
        members = defaultdict(list)
        hashes = self._job.row_keys(pa.RecordBatch.from_struct_array(rows))["hash"]
        for row, key_hash in enumerate(hashes.to_pylist()):
            members[key_hash % self._buckets].append(row)
        for bucket, chosen in members.items():
            batch = pa.RecordBatch.from_struct_array(rows.take(chosen))
            packed = pa.BufferOutputStream()
            with pa.ipc.new_stream(packed, batch.schema) as writer:
                writer.write_batch(batch)
            yield GlobalWindows.windowed_value((bucket, packed.getvalue().to_pybytes()))


class _RunEngine(beam.DoFn):  # type: ignore[misc]
    def __init__(self, job: HostedJob) -> None:
        self._job, self._names = job, field_names(job)
        settings = dict(job.settings)
        self._includes_end = "trailing" in settings
        end = settings.get("end_field", "window_end")
        self._end = self._names[job.result_schema.names.index(end)]

    def process(self, bucket: tuple[int, Iterable[bytes]]) -> Iterator[Any]:
        engine = self._job.native.start()
        for packed in bucket[1]:
            engine.push_stream(pa.ipc.open_stream(packed).__arrow_c_stream__())
        engine.finish()
        log_notices(self._job)
        stats = Stats(*engine.counts())
        for name in ("used", "filtered", "rejected", "unassigned", "bad_results"):
            count(name, getattr(stats, name))
        for row in beam_rows(arrow_reader(engine.take().results()).read_all(), self._names):
            end = getattr(row, self._end)
            if end is None:
                yield TimestampedValue(row, GlobalWindow().max_timestamp())
            else:
                yield TimestampedValue(row, end if self._includes_end else end.predecessor())


def aggregate_bounded(
    rows: beam.PCollection, job: HostedJob, adds_time: bool, buckets: int
) -> beam.PCollection:
    trigger = job.rules.trigger and unrepeated(job.rules.trigger)
    if trigger and (trigger.name != "watermark" or trigger.parts):
        raise UsageError(
            "the rows of a bounded PCollection have no order, so a trigger's panes would be "
            "arbitrary; leave out trigger"
        )
    part = beam.ParDo(_PartByKey(job, adds_time, buckets)).with_output_types(tuple[int, bytes])
    return (
        rows
        | "PartByKey" >> part
        | "Group" >> beam.GroupByKey()
        | "RunEngine"
        >> beam.ParDo(_RunEngine(job.unfiltered())).with_output_types(output_type(job))
    )
