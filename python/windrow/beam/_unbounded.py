"""Input that never ends: a DoFn cannot read the watermark, so Beam makes the windows and panes."""

from collections.abc import Iterator
from typing import Any

import apache_beam as beam
import pyarrow as pa
from apache_beam.transforms.window import GlobalWindow, GlobalWindows, WindowFn
from apache_beam.utils.timestamp import Timestamp
from apache_beam.utils.windowed_value import PaneInfoTiming, WindowedValue

from .._hosted import HostedJob
from ._combine import Summarise, pack_rows
from ._elements import keys_of
from ._intake import Intake, count, log_notices
from ._lateness import CountLateRows
from ._results import beam_rows, field_names, output_type
from ._summaries import Summaries
from ._times import TimeReader
from ._types import nanos_of
from ._windowing import delay_of, refusal, window_into

_ON_TIME = 1
_TIMINGS = {PaneInfoTiming.EARLY: 0, PaneInfoTiming.LATE: 2}

_BACKDATED = (
    "a row's time is more than the delay before its element's timestamp, which the watermark "
    "follows, so the runner may drop it as late; give a longer delay, or let the source stamp "
    "elements with their event time"
)


class _Key(Intake):
    """Each row stays an element of its own, since triggers count elements."""

    def send(self, rows: pa.StructArray, stamps: list[Timestamp]) -> Iterator[WindowedValue]:
        count("used", len(rows))
        keyed = zip(keys_of(self._job, rows), pack_rows(rows), strict=True)
        return map(GlobalWindows.windowed_value, keyed, stamps)


class _KeyAndStamp(Intake):
    """The same for windows that go by the rows' times."""

    def __init__(self, job: HostedJob, adds_time: bool, window_fn: WindowFn) -> None:
        super().__init__(job, adds_time)
        self._times = TimeReader(job)
        self._delay = delay_of(job.rules).micros
        self._window_fn = window_fn
        plain = job.rules.windows
        self._has_holes = bool(plain and plain.kind == "sliding" and plain.slide > plain.length)

    def send(self, rows: pa.StructArray, stamps: list[Timestamp]) -> Iterator[WindowedValue]:
        keys, times = keys_of(self._job, rows), self._times.millis(rows)
        unassigned = backdated = 0
        for key, millis, row, before in zip(keys, times, pack_rows(rows), stamps, strict=True):
            stamp = Timestamp(micros=millis * 1000 + self._delay)
            backdated += nanos_of(before) - nanos_of(stamp) >= 10**6
            if self._has_holes and not self._window_fn.assign(WindowFn.AssignContext(stamp)):
                unassigned += 1
            else:
                yield GlobalWindows.windowed_value((key, row), stamp)
        count("used", len(rows) - unassigned)
        self._losses.report("unassigned", unassigned, "a row lies between two sliding windows")
        self._losses.report("backdated", backdated, _BACKDATED)


class _Present(beam.DoFn):  # type: ignore[misc]
    def __init__(self, job: HostedJob) -> None:
        self._job, self._names = job, field_names(job)
        self._delay = job.rules.delay or 0
        self._summaries = Summaries(job)

    def process(
        self,
        summarised: tuple[bytes, bytes],
        window: Any = beam.DoFn.WindowParam,
        pane: Any = beam.DoFn.PaneInfoParam,
    ) -> Iterator[Any]:
        bounds = None
        if not isinstance(window, GlobalWindow):
            bounds = (nanos_of(window.start) - self._delay, nanos_of(window.end) - self._delay)
        timing = _TIMINGS.get(pane.timing, _ON_TIME)
        # Python's runners never say that a window has expired.
        is_last = pane.is_last or (timing == _ON_TIME and not self._job.rules.allowed_lateness)
        results = self._summaries.present(summarised[1], (bounds, pane.index, timing, is_last))
        log_notices(self._job)
        yield from beam_rows(results, self._names)


def aggregate_unbounded(
    rows: beam.PCollection, job: HostedJob, adds_time: bool
) -> beam.PCollection:
    if dict(job.settings).get("on_late") == "fail":
        raise refusal("the runner drops late rows before windrow sees them", "leave out on_late")
    windows = window_into(job.rules)
    window_fn = windows.windowing.windowfn
    is_global = isinstance(window_fn, GlobalWindows)
    key = _Key(job, adds_time) if is_global else _KeyAndStamp(job, adds_time, window_fn)
    keyed = rows | "Key" >> beam.ParDo(key).with_output_types(tuple[bytes, bytes])
    if job.rules.windows and not is_global:
        _ = keyed | "CountLateRows" >> CountLateRows(job.rules.windows, job.rules)
    return (
        keyed
        | "Window" >> windows
        | "Summarise"
        >> beam.CombinePerKey(Summarise(job.unfiltered())).with_output_types(tuple[bytes, bytes])
        | "Present" >> beam.ParDo(_Present(job)).with_output_types(output_type(job))
    )
