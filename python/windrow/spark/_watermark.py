"""Which watermark a stream's windows follow."""

from dataclasses import dataclass

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as sql
from pyspark.sql.types import StructField

from .._errors import UsageError
from .._hosted import HostedJob, Trigger
from .._job import input_zone
from .._times import zone_text
from ._input import Input, Part

# The metadata by which Spark knows a frame's event time. Its value is the delay.
DELAY_MS = "spark.watermarkDelayMs"


@dataclass(frozen=True)
class Watermark:
    """The watermark of the engines. Both lengths are in milliseconds."""

    delay: int
    lead: int = 0  # How far it is ahead of Spark's.


def watermarked(
    frame: DataFrame, source: Input, job: HostedJob
) -> tuple[DataFrame, Watermark | None]:
    """The source's frame with Spark's watermark, and the engines' watermark, if there is one."""
    needs_watermark = _needs_watermark(job)
    marked = next((field for field in frame.schema if DELAY_MS in field.metadata), None)
    delay = None if job.rules.delay is None else -(-job.rules.delay // 10**6)
    if marked is not None:
        _check_can_follow(marked, delay, job)
        return source.frame, Watermark(marked.metadata[DELAY_MS])
    if not needs_watermark:
        return source.frame, None
    if delay is None:
        raise UsageError(
            "the stream has no watermark, so no window would ever close; "
            'say how far out of order rows may be, as in delay="5s", or call withWatermark first'
        )
    if job.time is None:
        raise UsageError(
            "Spark takes its watermark from a timestamp column, and the job's time is not one; "
            "make one with to_timestamp or timestamp_millis, and name it as the time"
        )
    timed = source.frame.withColumn("time", _instant(source.part(job.time), job))
    lead = _lead(job)
    return timed.withWatermark("time", f"{delay + lead} milliseconds"), Watermark(delay, lead)


def _lead(job: HostedJob) -> int:
    """Holds Spark's watermark back for as long as a result's `max_field` may be behind ours.

    That time is a millisecond before the window's end. So it is behind the watermark while the
    window is still open, if the window includes its end or ends between two milliseconds.
    """
    plain = job.rules.windows
    ends_on_milliseconds = (
        plain is not None
        and plain.kind != "session"
        and not any(nanos % 10**6 for nanos in (plain.length, plain.slide, plain.offset))
    )
    return int("max_field" in dict(job.settings) and not ends_on_milliseconds)


def _needs_watermark(job: HostedJob) -> bool:
    windows, trigger = job.rules.windows, job.rules.trigger
    if windows is None or windows.kind != "global":
        return True
    if trigger is None or not _can_fire_early(trigger):
        raise UsageError(
            "the global window of a stream never ends, so it would give no result; "
            'add a trigger that fires before the end, such as "every(1m)" or "count(100)"'
        )
    return trigger.has("every")


def _can_fire_early(trigger: Trigger) -> bool:
    early = [_can_fire_early(part) for part in trigger.parts]
    if trigger.name in ("any", "until"):
        return any(early)
    if trigger.name == "all":
        return all(early)
    return early[0] if early else trigger.name in ("count", "every")


def _check_can_follow(marked: StructField, delay: int | None, job: HostedJob) -> None:
    theirs = marked.metadata[DELAY_MS]
    if delay is not None and (delay != theirs or job.time != (marked.name,)):
        raise UsageError(
            f"the job has a delay, but the stream already has a watermark, {theirs} ms behind "
            f"{marked.name!r}, and Spark allows only one; give delay=None to follow that"
        )


def _instant(time: Part, job: HostedJob) -> Column:
    if time.kind.typeName() == "timestamp":
        return time.column
    zone = input_zone(job.settings)
    assert zone is not None, "the local zone is refused"
    # A cast would read it in the session's zone.
    local = time.column.cast("timestamp_ntz")
    units = ("year", "month", "day", "hour", "minute", "second")
    return sql.make_timestamp_ltz(
        *(sql.extract(sql.lit(unit), local) for unit in units), sql.lit(zone_text(zone))
    )
