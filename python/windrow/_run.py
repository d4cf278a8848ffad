"""A whole input at once."""

import os
from collections.abc import Callable, Iterable, Mapping
from datetime import timedelta
from numbers import Real
from typing import Any, Unpack

from . import _native
from ._errors import tell_notices
from ._job import (
    Options,
    Setting,
    input_zone,
    make_job,
    result_zone,
    settings_from,
    settings_of_keywords,
    with_settings,
)
from ._rows import ArrowStream, Rows, push_rows, rows_in
from ._table import Table
from ._windows import Window

Path = str | os.PathLike[str]
Data = Path | Iterable[Path] | ArrowStream | Rows


def aggregate(data: Data, *, window: Window, **options: Unpack[Options]) -> Table:
    """Sums up the rows of each window and key.

    `data` is a path or a glob, several of those, anything with `__arrow_c_stream__`, or dicts.
    """
    return _run(data, False, settings_from(window, options))


def assign(data: Data, *, window: Window, **options: Unpack[Options]) -> Table:
    """Gives each row once for each of its windows. `data` is as for `aggregate`."""
    return _run(data, True, settings_from(window, options))


def sql(query: str, /, **named: Any) -> Table:
    """Runs a script, and gives the results of its last SELECT.

    A keyword whose value has `__arrow_c_stream__` names a table. Any other is one of `Options`.
    """
    tables = {name: data for name, data in named.items() if hasattr(data, "__arrow_c_stream__")}
    options = [(name, value) for name, value in named.items() if name not in tables]
    for name, value in options:
        is_plain = value is None or isinstance(value, str | Real | timedelta)
        if not is_plain and name not in Options.__annotations__:
            raise TypeError(
                f"{name} is a {type(value).__name__}, which is no table; give a data frame that "
                "has __arrow_c_stream__, or name a file in the query, as in FROM 'events.csv'"
            )
    settings = settings_of_keywords(options)
    job = with_settings(_native.Job.sql(query), settings)
    capsules = {name: data.__arrow_c_stream__() for name, data in tables.items()}
    return _table_of(job, lambda: job.run_on_tables(capsules), settings)


def _run(data: Data, gives_rows: bool, settings: list[Setting]) -> Table:
    job = make_job(gives_rows, settings)
    return _table_of(job, lambda: _outcome_of(job, data, settings), settings)


def _table_of(
    job: _native.Job, run: Callable[[], _native.Outcome], settings: list[Setting]
) -> Table:
    try:
        outcome = run()
    finally:
        tell_notices(job.take_notices())
    return Table(outcome.results(), outcome, result_zone(settings))


def _outcome_of(job: _native.Job, data: Any, settings: list[Setting]) -> _native.Outcome:
    if hasattr(data, "__arrow_c_stream__"):
        return job.run_on_stream(data.__arrow_c_stream__())
    if isinstance(data, str | bytes | os.PathLike):
        data = [data]
    if isinstance(data, Iterable) and not isinstance(data, Mapping):
        data = list(data)
        if data and all(isinstance(item, str | bytes | os.PathLike) for item in data):
            return job.run_on_paths([path_bytes(item) for item in data])
    engine = job.start()
    push_rows(engine, rows_in(data), [], input_zone(settings))
    engine.finish()
    return engine.take()


def path_bytes(path: Path) -> bytes:
    name = os.fsencode(path)
    if b"\0" in name:
        raise ValueError(f"the path {path!r} holds a null byte")
    return name
