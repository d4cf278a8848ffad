"""Rows as they come."""

import threading
from collections.abc import Callable
from datetime import datetime, tzinfo
from typing import Any, TypeVar, Unpack

from . import _native
from ._errors import UsageError, tell_notices
from ._job import Options, Setting, input_zone, make_job, result_zone, settings_from
from ._rows import ArrowStream, Rows, push_rows, rows_in
from ._table import Stats, Table
from ._times import is_in_range, nanos_of, time_of
from ._windows import Window

T = TypeVar("T")
_PICKLE_FORMAT = 1


class Engine:
    """Runs a job on rows as they come. It can be pickled, and threads that share it take turns.

    Windows close as the watermark passes them, which `delay`, `watermark_field` or `advance` moves.
    With `assign=True` it gives rows, as `windrow.assign` does.
    """

    # The first dicts had every column that the job uses, so later ones may leave any out.
    _first_columns: list[str]
    _input_zone: tzinfo | None

    def __init__(self, *, window: Window, assign: bool = False, **options: Unpack[Options]) -> None:
        self._open(bool(assign), settings_from(window, options), [], None)

    def push(self, data: ArrowStream | Rows) -> None:
        """Takes anything with `__arrow_c_stream__`, a dict, several dicts, or a dict of lists."""
        if hasattr(data, "__arrow_c_stream__"):
            stream = data.__arrow_c_stream__()
            self._in_turn(lambda engine: engine.push_stream(stream))
            return
        rows = rows_in(data)

        def push(engine: _native.Engine) -> None:
            columns = push_rows(engine, rows, self._first_columns, self._input_zone)
            self._first_columns = self._first_columns or columns

        self._in_turn(push)

    def advance(self, watermark: datetime) -> None:
        """Says that no row before `watermark` is still to come. It never moves back."""
        if not isinstance(watermark, datetime):
            raise TypeError(f"the watermark must be a datetime, and {watermark!r} is none")
        nanos = nanos_of(watermark, self._input_zone)
        if not is_in_range(nanos):
            raise UsageError(
                f"the watermark {watermark} is outside the years 1677 to 2262; "
                "finish() closes every window"
            )
        self._in_turn(lambda engine: engine.advance(nanos))

    def finish(self) -> None:
        """Ends the input, which closes every window. `results` then gives the rest."""
        self._in_turn(_native.Engine.finish)

    def results(self) -> Table:
        """Takes the results that have come since the last call."""
        outcome = self._in_turn(_native.Engine.take, warns=False)
        return Table(outcome.results(), outcome, self._result_zone)

    @property
    def stats(self) -> Stats:
        return Stats(*self._in_turn(_native.Engine.counts, warns=False))

    @property
    def watermark(self) -> datetime | None:
        """None until it has moved."""
        nanos = self._in_turn(_native.Engine.watermark, warns=False)
        return None if nanos is None else time_of(nanos, self._result_zone)

    def __getstate__(self) -> dict[str, Any]:
        return self._in_turn(
            lambda engine: {
                "format": _PICKLE_FORMAT,
                "assign": self._gives_rows,
                "settings": self._settings,
                "columns": self._first_columns,
                "saved": engine.save(),
            },
            warns=False,
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["format"] > _PICKLE_FORMAT:
            raise UsageError("a later version of windrow pickled this engine; load it with that")
        self._open(state["assign"], state["settings"], state["columns"], state["saved"])

    def _open(
        self, gives_rows: bool, settings: list[Setting], columns: list[str], saved: bytes | None
    ) -> None:
        self._gives_rows, self._settings = gives_rows, settings
        self._first_columns = columns
        self._job = make_job(gives_rows, settings)
        self._engine = self._job.start() if saved is None else self._job.resume(saved)
        self._input_zone, self._result_zone = input_zone(settings), result_zone(settings)
        self._lock = threading.RLock()
        self._is_busy = False
        tell_notices(self._job.take_notices())

    def _in_turn(self, call: Callable[[_native.Engine], T], warns: bool = True) -> T:
        """A warning can be made to raise, so calls whose answer must not be lost give none."""
        with self._lock:
            if self._is_busy:
                raise UsageError(
                    "the engine is called from within its own push; call it afterwards"
                )
            try:
                self._is_busy = True
                answer = call(self._engine)
            finally:
                self._is_busy = False
            if warns:
                tell_notices(self._job.take_notices())
            return answer
