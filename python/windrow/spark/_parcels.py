"""Many rows as the bytes of one cell.

Spark shuffles rows one by one. Its stateful steps also take them through Python one by one, and
through pandas, which rounds integers beside nulls. Rows in parcels are spared all that, and Spark
cannot drop them as late.
"""

from collections.abc import Iterable, Iterator

import pyarrow as pa
import pyarrow.compute as pc
from pyspark import TaskContext

from .._hosted import HostedJob

PARCELS = "bucket int, parcel binary"
# A task gathers this much before it sorts it into parcels.
_LEAST_GATHERED_BYTES, _MOST_GATHERED_BYTES = 1 << 20, 16 << 20
# Spark sends up to 10,000 cells to Python at once, and not every version heeds their size.
_PARCEL_BYTES = 32 << 10


def pack(rows: pa.Table | pa.RecordBatch) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, rows.schema) as writer:
        writer.write(rows)
    return bytes(sink.getvalue())


def unpack(parcel: bytes | pa.Buffer) -> pa.RecordBatchReader:
    return pa.ipc.open_stream(parcel)


def unpack_all(parcels: pa.Array) -> pa.Table:
    return pa.concat_tables(unpack(parcel.as_buffer()).read_all() for parcel in parcels)


def addressed(buckets: Iterable[int], parcels: Iterable[bytes | None]) -> pa.RecordBatch:
    columns = [pa.array(buckets, pa.int32()), pa.array(parcels, pa.binary())]
    return pa.record_batch(columns, ["bucket", "parcel"])


def by_given_bucket(
    batches: Iterable[pa.RecordBatch], names: list[str], buckets: int
) -> Iterator[pa.RecordBatch]:
    """Each batch has the columns that get these names, and then the bucket."""
    for table in _gathered(batches, buckets):
        rows = table.remove_column(len(names)).rename_columns(names)
        yield _sorted_into_parcels(rows, table.column(len(names)))


def by_computed_bucket(
    batches: Iterable[pa.RecordBatch], names: list[str], job: HostedJob, buckets: int
) -> Iterator[pa.RecordBatch]:
    """The batches' columns get these names, and the job hashes their keys."""
    for table in _gathered(batches, buckets):
        rows = table.rename_columns(names)
        if buckets == 1:
            yield _in_parcels(rows.combine_chunks(), [(0, len(rows))])
            continue
        # A row that is filtered or skipped has no hash, and any engine may count it.
        hashes = job.row_keys(rows)["hash"].fill_null(TaskContext.get().partitionId())
        remainders = pc.subtract(hashes, pc.multiply(pc.divide(hashes, buckets), buckets))
        yield _sorted_into_parcels(rows, remainders)


def _gathered(batches: Iterable[pa.RecordBatch], buckets: int) -> Iterator[pa.Table]:
    """A table fills about two parcels a bucket. A larger one would sort slowly, outside the cache."""
    enough = min(max(2 * _PARCEL_BYTES * buckets, _LEAST_GATHERED_BYTES), _MOST_GATHERED_BYTES)
    gathered, size = [], 0
    for batch in batches:
        if batch.num_rows:
            gathered.append(batch)
            size += batch.get_total_buffer_size()
        if size >= enough:
            yield pa.Table.from_batches(gathered)
            gathered, size = [], 0
    if gathered:
        yield pa.Table.from_batches(gathered)


def _sorted_into_parcels(rows: pa.Table, buckets: pa.ChunkedArray) -> pa.RecordBatch:
    buckets = buckets.combine_chunks()
    order = pc.array_sort_indices(buckets)
    runs = (each.to_pylist() for each in buckets.take(order).value_counts().flatten())
    return _in_parcels(rows.take(order), zip(*runs, strict=True))


def _in_parcels(rows: pa.Table, runs: Iterable[tuple[int, int]]) -> pa.RecordBatch:
    """`runs` has each bucket and its number of rows, in the order of `rows`."""
    most = max(1, _PARCEL_BYTES * len(rows) // max(1, rows.nbytes))
    buckets, parcels, end = [], [], 0
    for bucket, size in runs:
        end += size
        for start in range(end - size, end, most):
            buckets.append(bucket)
            parcels.append(pack(rows.slice(start, min(most, end - start))))
    return addressed(buckets, parcels)
