"""A frame's rows as Arrow batches that Spark's own converter writes, straight from its files.

Since Spark 4.0, `mapInArrow` measures its batch again after each row, which takes longer than the
scan and the conversion together. The converter behind `toArrow` does not, and its batches cross to
Python as one cell each. But it gives an RDD, whose plan is fixed at once, and it has no limit on
a batch's bytes. So it is used only where neither can make a difference.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import types as spark_types

from .._hosted import HostedJob
from .._requirements import version_numbers
from ._input import Input

# Spark 3.5 does not measure its batches, and the converter is no public interface of later ones.
_OLDEST, _NEWEST = (4, 0), (4, 3)
_FIXED_WIDTH = (
    spark_types.BooleanType,
    spark_types.DateType,
    spark_types.NumericType,
    spark_types.TimestampNTZType,
    spark_types.TimestampType,
)


def can_scan(source: Input, job: HostedJob) -> bool:
    frame = source.frame
    return (
        "connect" not in type(frame).__module__
        and _OLDEST <= version_numbers(frame.sparkSession.version) <= _NEWEST
        and _has_small_rows(source, job)
        and _has_usual_batches(frame)
        and _reads_fixed_files(frame)
    )


def scanned(frame: DataFrame) -> DataFrame:
    """Has one binary column, with a batch in each cell. No task runs yet."""
    spark = frame.sparkSession
    binary = spark._jvm.org.apache.spark.sql.Encoders.BINARY()
    cells = spark._jsparkSession.createDataset(frame._jdf.toArrowBatchRdd(), binary)
    return DataFrame(cells.toDF(), spark)


def batches_in(cells: Iterable[pa.RecordBatch], schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    """Reads the rows of `scanned`. `schema` is that of the frame that it was given."""
    for batch in cells:
        for cell in batch.column(0):
            yield pa.ipc.read_record_batch(cell.as_buffer(), schema)


def _has_small_rows(source: Input, job: HostedJob) -> bool:
    """Text can be of any size, unless it is a key."""
    kinds = {path: source.part(path).kind for path in job.fields}
    return all(
        isinstance(kind, _FIXED_WIDTH)
        or (isinstance(kind, spark_types.StringType) and path in job.keys)
        for path, kind in kinds.items()
    )


def _has_usual_batches(frame: DataFrame) -> bool:
    """The batches must have a limit on their rows, and the types that `batches_in` is given."""
    settings = frame.sparkSession.conf
    most_rows = int(settings.get("spark.sql.execution.arrow.maxRecordsPerBatch"))
    has_large_types = settings.get("spark.sql.execution.arrow.useLargeVarTypes").lower() == "true"
    return 0 < most_rows <= 10_000 and not has_large_types


def _reads_fixed_files(frame: DataFrame) -> bool:
    """True if the frame only filters and projects files that were listed when it was made.

    Any other plan might run stages as soon as it becomes an RDD, or keep an `observe` from
    reporting, or miss a later change of a table or of the current time.
    """
    plan = frame._jdf.queryExecution().withCachedData()
    patterns = frame.sparkSession._jvm.org.apache.spark.sql.catalyst.trees.TreePattern
    if any(map(plan.containsPattern, [patterns.PLAN_EXPRESSION(), patterns.CURRENT_LIKE()])):
        return False
    while _class_of(plan) in ("Project", "Filter"):
        plan = plan.child()
    return (
        _class_of(plan) == "LogicalRelation"
        and plan.catalogTable().isEmpty()
        and _class_of(plan.relation()) == "HadoopFsRelation"
        and _class_of(plan.relation().location()) == "InMemoryFileIndex"
    )


def _class_of(java_object: Any) -> str:
    return str(java_object.getClass().getSimpleName())
