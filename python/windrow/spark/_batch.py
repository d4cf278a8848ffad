"""A frame that ends: one engine for each partition of the keys."""

from collections.abc import Iterable, Iterator

import pyarrow as pa
from pyspark.sql import DataFrame

from .._errors import UsageError
from .._hosted import HostedJob
from ._input import Input, arrow_schema_of
from ._parcels import PARCELS, by_computed_bucket, unpack_all
from ._reports import Reports
from ._results import ResultTypes
from ._scan import batches_in, can_scan, scanned

# Spark hashes the buckets into its partitions, so it takes several each to fill them evenly.
_BUCKETS_PER_PARTITION = 4


def aggregate_batch(frame: DataFrame, job: HostedJob, buckets: int) -> DataFrame:
    if job.rules.trigger:
        raise UsageError(
            "a trigger depends on the order of rows, and those of a Spark batch have none; "
            "leave it out, or read them with readStream"
        )
    source, types, reports = Input(frame, job), ResultTypes(job), Reports(frame)
    buckets = max(buckets, _BUCKETS_PER_PARTITION * _partitions(frame)) if job.has_keys else 1

    def run(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        engine = job.native.start()
        job.take_notices()  # on the job itself, which the driver has given
        for batch in batches:
            engine.push_stream(unpack_all(batch["parcel"]).__arrow_c_stream__())
        engine.finish()
        reports.send(job.take_notices())
        yield from types.take(engine)

    parcels = _parcels_of(source, job, buckets)
    shuffled = parcels.repartition("bucket") if job.has_keys else parcels.repartition(1)
    return shuffled.mapInArrow(run, types.spark)


def _parcels_of(source: Input, job: HostedJob, buckets: int) -> DataFrame:
    rows, names = source.frame.select(source.used), source.names
    is_scanned, schema = can_scan(source, job), arrow_schema_of(rows)

    def post(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        batches = batches_in(batches, schema) if is_scanned else batches
        return by_computed_bucket(batches, names, job, buckets)

    return (scanned(rows) if is_scanned else rows).mapInArrow(post, PARCELS)


def _partitions(frame: DataFrame) -> int:
    setting = frame.sparkSession.conf.get("spark.sql.shuffle.partitions")
    return int(setting) if setting.isdigit() else 200  # Some vendors allow "auto".
