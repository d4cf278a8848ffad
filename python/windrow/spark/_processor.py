"""What Spark calls for each bucket of a stream, in each micro-batch."""

from collections.abc import Iterator
from dataclasses import fields
from itertools import chain

import pandas as pd
from pyspark.sql.streaming.stateful_processor import (
    ExpiredTimerInfo,
    StatefulProcessor,
    StatefulProcessorHandle,
    TimerValues,
)
from pyspark.sql.types import BinaryType, StructField, StructType

from .._hosted import HostedJob
from .._table import Stats
from ._bucket import Bucket, Hashing
from ._parcels import pack, unpack
from ._reports import Reports
from ._results import ResultTypes
from ._watermark import Watermark

COUNTS = [field.name for field in fields(Stats)]
# A row has either a parcel of results or counts.
OUTPUT = ", ".join(["parcel binary", *(f"{name} long" for name in COUNTS)])


class Processor(StatefulProcessor):  # type: ignore[misc, unused-ignore]
    def __init__(
        self, job: HostedJob, hashing: Hashing, watermark: Watermark | None, reports: Reports
    ) -> None:
        self._job, self._hashing, self._has_watermark = job, hashing, watermark is not None
        self._lead = watermark.lead if watermark else 0
        self._types, self._reports = ResultTypes(job), reports

    def init(self, handle: StatefulProcessorHandle) -> None:
        self._handle = handle
        # Checkpoints hold these names.
        saved = StructType([StructField("saved", BinaryType())])
        self._state = handle.getValueState("windrow", saved)

    def handleInputRows(
        self, key: tuple[int], rows: Iterator[pd.DataFrame], timerValues: TimerValues
    ) -> Iterator[pd.DataFrame]:
        parcels = (parcel for frame in rows for parcel in frame["parcel"].dropna())
        return self._step(key[0], parcels, timerValues, None)

    def handleExpiredTimer(
        self, key: tuple[int], timerValues: TimerValues, expiredTimerInfo: ExpiredTimerInfo
    ) -> Iterator[pd.DataFrame]:
        return self._step(key[0], iter([]), timerValues, expiredTimerInfo.getExpiryTimeInMs())

    def _step(
        self, number: int, parcels: Iterator[bytes], times: TimerValues, expired: int | None
    ) -> Iterator[pd.DataFrame]:
        """`expired` is the bucket's timer, if that is what has woken it."""
        saved = self._state.get()[0] if self._state.exists() else None
        first = next(parcels, None)
        # The first bucket always keeps its state, by which a changed job is known.
        is_kept = number == 0
        if saved is None and first is None and not is_kept:
            self._move_timer(expired or self._timer(), times, expired)
            return

        bucket = Bucket(self._job, self._hashing, saved, self._lead)
        timer = bucket.watermark + 1 if saved else expired or self._timer()
        # Rows meet the watermark of the micro-batch before, as in Spark's own steps. Otherwise
        # the results that an earlier step gives for this watermark would all be late.
        if timer is not None:
            bucket.advance(timer - 1)
        for parcel in [] if first is None else chain([first], parcels):
            bucket.engine.push_stream(unpack(parcel).__arrow_c_stream__())
            if self._job.rules.trigger:
                yield from self._results_of(bucket)
        if self._has_watermark:
            bucket.advance(times.getCurrentWatermarkInMs())
        self._move_timer(timer, times, expired)
        yield from self._results_of(bucket)
        if is_kept or bucket.engine.has_windows():
            self._state.update((bucket.save(),))
        elif saved:
            self._state.clear()

        counts = bucket.new_counts()
        self._reports.send(self._job.take_notices(), counts)
        if any(counts.values()):
            yield pd.DataFrame([{"parcel": None, **counts}])

    def _timer(self) -> int | None:
        return max(self._handle.listTimers(), default=None) if self._has_watermark else None

    def _move_timer(self, timer: int | None, times: TimerValues, expired: int | None) -> None:
        """A bucket's timer is a millisecond after its watermark, so that every move wakes it.

        That is all that an empty bucket keeps. Without it, it could not tell which rows are late.
        """
        if not self._has_watermark:
            return
        wanted = times.getCurrentWatermarkInMs() + 1
        if timer is None or wanted > timer:
            if timer is not None and expired is None:  # Spark deletes a timer that has expired.
                self._handle.deleteTimer(timer)
            self._handle.registerTimer(wanted)

    def _results_of(self, bucket: Bucket) -> Iterator[pd.DataFrame]:
        for batch in self._types.take(bucket.engine):
            yield pd.DataFrame([{"parcel": pack(batch), **dict.fromkeys(COUNTS, 0)}])
