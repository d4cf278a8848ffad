"""Python's times and durations as windrow's, and back."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from ._errors import UsageError

Duration = str | timedelta

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
# No days: to windrow those are days of the calendar, and a timedelta is exact.
_UNITS = {"h": 3600 * 10**9, "m": 60 * 10**9, "s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}


def _nanos_in(length: timedelta) -> int:
    # pandas' subclass has finer digits.
    return length // _MICROSECOND * 1000 + int(getattr(length, "nanoseconds", 0))


def duration_text(duration: Duration) -> str:
    if isinstance(duration, str):
        return duration
    if not isinstance(duration, timedelta):
        raise TypeError(f"{duration!r} is no duration; give a timedelta, or text such as '90s'")
    nanos = _nanos_in(duration)
    return next(f"{nanos // size}{unit}" for unit, size in _UNITS.items() if nanos % size == 0)


def nanos_of(time: datetime, zone: tzinfo | None) -> int:
    """Since 1970. A naive time is read in `zone`, where None is the machine's."""
    if time.utcoffset() is None:
        time = time.replace(tzinfo=zone) if zone else time.astimezone()
    return _nanos_in(time - _EPOCH)


def is_in_range(nanos: int) -> bool:
    return abs(nanos) < 2**63 - 1


def time_of(nanos: int, zone: tzinfo | None) -> datetime:
    return (_EPOCH + nanos // 1000 * _MICROSECOND).astimezone(zone)


def zone_text(zone: tzinfo) -> str:
    # ZoneInfo calls its name `key`, and pytz `zone`.
    name = getattr(zone, "key", None) or getattr(zone, "zone", None)
    if name:
        return str(name)
    offset = zone.utcoffset(None)
    if offset is None:
        raise UsageError(f"the zone {zone!r} has no name; give one such as 'Europe/Berlin'")
    return timezone(offset).tzname(None).removeprefix("UTC") or "UTC"


def zone_named(name: str) -> tzinfo | None:
    """For a name that the library has accepted. None is the machine's zone."""
    if name.upper() in ("UTC", "Z"):
        return UTC
    if name.lower() == "local":
        return None
    if offset := re.fullmatch(r"([+-])(\d\d?):?(\d\d)?", name):
        length = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(-length if offset[1] == "-" else length)
    return ZoneInfo(name)
