"""Structured Streaming: one engine for each bucket of the keys, kept in Spark's state store."""

from collections.abc import Iterable, Iterator
from importlib.util import find_spec

import pyarrow as pa
from pyspark import TaskContext
from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame
from pyspark.sql import functions as sql
from pyspark.sql.types import StructField, StructType

from .._errors import UsageError
from .._hosted import HostedJob
from ._bucket import Hashing
from ._input import Input
from ._parcels import PARCELS, addressed, by_computed_bucket, by_given_bucket, unpack
from ._reports import Reports
from ._results import ResultTypes
from ._versions import check_runs_streams
from ._watermark import DELAY_MS, Watermark, watermarked

_STORE_OPTION = "spark.sql.streaming.stateStore.providerClass"
_ROCKSDB = "org.apache.spark.sql.execution.streaming.state.RocksDBStateStoreProvider"


def aggregate_stream(frame: DataFrame, job: HostedJob, buckets: int, metrics: str) -> DataFrame:
    check_runs_streams(frame)
    if job.rules.trigger and job.rules.trigger.has("after"):
        raise UsageError(
            "the trigger after() waits for the clock, and Spark wakes a step either by the clock "
            "or by the watermark; use every(), which goes by event time, or count()"
        )
    source = Input(frame, job)
    timed, watermark = watermarked(frame, source, job)
    _check_set_up(frame)
    # Here, since it imports pandas, which the tasks of a batch are quicker without.
    from ._processor import COUNTS, OUTPUT, Processor

    buckets = buckets if job.has_keys else 1
    names = source.names
    hashing = Hashing(buckets, "computed" if job.has_computed_keys else source.key_types())
    columns = [*source.used, source.bucket(buckets)] if job.keys else source.used

    def post(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        # Every bucket must follow the watermark from the start, whenever its first row comes.
        if TaskContext.get().partitionId() == 0:
            yield addressed(range(buckets), [None] * buckets)
        if job.keys:
            yield from by_given_bucket(batches, names, buckets)
        else:
            yield from by_computed_bucket(batches, names, job, buckets)

    parcels = (
        timed.select(columns)
        .mapInArrow(post, PARCELS)
        .groupBy("bucket")
        .transformWithStateInPandas(
            Processor(job, hashing, watermark, Reports(frame, metrics)),
            OUTPUT,
            outputMode="Append",
            timeMode="None" if watermark is None else "EventTime",
        )
    )
    results = _observed(parcels, metrics, COUNTS).select("parcel")
    return results.mapInArrow(_unpacked, _with_event_time(job, watermark))


def _check_set_up(frame: DataFrame) -> None:
    if "HDFSBacked" in frame.sparkSession.conf.get(_STORE_OPTION):
        raise UsageError(
            "Spark's default state store has no timers; before this call, run "
            f'spark.conf.set("{_STORE_OPTION}", "{_ROCKSDB}")'
        )
    if not (find_spec("google") and find_spec("google.protobuf")):
        raise ModuleNotFoundError(
            "Spark needs protobuf to keep a stream's state, on the driver and on every executor; "
            "run: pip install protobuf",
            name="google.protobuf",
        )


def _observed(parcels: DataFrame, metrics: str, counts: list[str]) -> DataFrame:
    sums = (sql.coalesce(sql.sum(name), sql.lit(0)).alias(name) for name in counts)
    try:
        return parcels.observe(metrics, *sums)
    except AnalysisException as error:
        if error.getCondition() != "DUPLICATED_METRICS_NAME":
            raise
        raise UsageError(
            f"an earlier step of the stream counts its rows as {metrics!r}; "
            'give this one another name, as in metrics="hours"'
        ) from None


def _unpacked(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        for parcel in batch["parcel"]:
            if parcel.is_valid:
                yield from unpack(parcel.as_buffer())


def _with_event_time(job: HostedJob, watermark: Watermark | None) -> StructType:
    """Marks the time that lies within each window, so that further windows can follow."""
    types, time = ResultTypes(job).spark, dict(job.settings).get("max_field")
    if watermark is None:
        return types
    return StructType(
        [
            StructField(field.name, field.dataType, metadata={DELAY_MS: watermark.delay})
            if field.name == time
            else field
            for field in types
        ]
    )
