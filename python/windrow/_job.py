"""Keywords as the command line's options. The library alone judges them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import timedelta, tzinfo
from numbers import Real
from typing import Literal, TypedDict

from . import _native
from ._times import Duration, duration_text, zone_named, zone_text
from ._windows import Window

Expressions = str | Sequence[str]
NamedExpressions = Expressions | Mapping[str, str]
# An option's name and its text, which is None for a switch.
Setting = tuple[str, str | None]


class Options(TypedDict, total=False):
    """The command line's options, with `_` for `-`. None and False leave one out."""

    time: str | None
    time_format: str | None
    tz: str | tzinfo | None
    input_tz: str | tzinfo | None
    repeated_time: Literal["refuse", "earlier", "later"] | None
    year: int | None
    processing_time: bool
    clock_field: str | None

    by: NamedExpressions | None
    agg: NamedExpressions | None
    let: NamedExpressions | None
    where: Expressions | None
    dedupe_by: str | None
    having: Expressions | None
    top: str | None
    fill: bool
    fill_for: Duration | None
    stale_after: Duration | None
    partial: Literal["keep", "mark", "drop"] | None

    delay: Duration | None
    watermark_field: str | None
    max_jump: Duration | None
    allowed_lateness: Duration | None
    trigger: str | None
    panes: Literal["accumulating", "discarding", "retracting"] | None
    on_late: Literal["skip", "fail"] | None
    on_error: Literal["fail", "skip"] | None
    keep_late_rows: bool
    keep_rejected_rows: bool

    input_format: str | None
    pattern: str | None
    encoding: str | None
    delimiter: str | None
    quote: str | None
    escape: str | None
    null_padding: bool
    rows: str | None
    skip_lines: int | None
    header: bool | None
    columns: str | Sequence[str] | None
    decimal: Literal["point", "comma"] | None
    types: str | Mapping[str, str] | None

    start_field: str | None
    end_field: str | None
    max_field: str | None
    session_extent: bool

    threads: int | None
    max_memory: str | int | None
    temp_dir: str | None
    max_record_size: str | int | None
    max_nesting: int | None
    max_expression_depth: int | None
    max_results_per_row: int | None


MAY_REPEAT = ("by", "agg", "let", "where", "having")


def _text_of(name: str, value: object) -> str:
    if isinstance(value, timedelta):
        return duration_text(value)
    if isinstance(value, tzinfo):
        return zone_text(value)
    if isinstance(value, str | Real):
        return str(value)
    raise TypeError(f"{name} cannot be a {type(value).__name__}; see windrow.Options")


def _named_items(name: str, items: Mapping[object, object]) -> Iterator[str]:
    for column, item in items.items():
        quoted = _text_of(name, column).replace('"', '""')
        yield f'"{quoted}"={_text_of(name, item)}'


def _settings_of(name: str, value: object) -> Iterator[Setting]:
    if name == "header" and value is False:
        yield "no_header", None
    elif value is None or value is False:
        return
    elif value is True:
        yield name, None
    elif name in MAY_REPEAT and isinstance(value, Mapping):
        yield from ((name, item) for item in _named_items(name, value))
    elif name == "types" and isinstance(value, Mapping):
        yield name, ", ".join(_named_items(name, value))
    elif name in MAY_REPEAT and isinstance(value, list | tuple):
        yield from ((name, _text_of(name, item)) for item in value)
    elif name == "columns" and isinstance(value, list | tuple):
        yield name, ",".join(value)
    else:
        yield name, _text_of(name, value)


def settings_from(window: Window, options: Options) -> list[Setting]:
    if not isinstance(window, Window):
        raise TypeError(f"{window!r} is no window; give one such as windrow.fixed('1m')")
    brought = [(name, value) for name, value in window._options if options.get(name) is None]
    return settings_of_keywords([*brought, *options.items()])


def settings_of_keywords(named: Iterable[tuple[str, object]]) -> list[Setting]:
    return [setting for name, value in named for setting in _settings_of(name, value)]


def make_job(gives_rows: bool, settings: list[Setting]) -> _native.Job:
    return with_settings(_native.Job(gives_rows), settings)


def with_settings(job: _native.Job, settings: list[Setting]) -> _native.Job:
    for name, text in settings:
        if (name, text) == ("keep_late_rows", None):
            job.keep_late_rows()
        elif (name, text) == ("keep_rejected_rows", None):
            job.keep_rejected_rows()
        elif text is None:
            job.switch_on(name)
        else:
            job.set(name, text)
    return job


def result_zone(settings: list[Setting]) -> tzinfo | None:
    return zone_named(dict(settings).get("tz") or "UTC")


def input_zone(settings: list[Setting]) -> tzinfo | None:
    name = dict(settings).get("input_tz")
    return zone_named(name) if name else result_zone(settings)
