"""The kinds of window."""

from dataclasses import dataclass
from typing import Literal

from ._times import Duration, duration_text

WeekStart = Literal["mon", "sun"]
Closed = Literal["left", "right"]


@dataclass(frozen=True, repr=False)
class Window:
    """Made by `fixed`, `sliding`, `cumulate`, `session`, `trailing` or `global_window`."""

    _options: tuple[tuple[str, str | bool], ...]

    def __repr__(self) -> str:
        return f"Window({', '.join(f'{name}={value!r}' for name, value in self._options)})"


def _window(options: dict[str, str | bool | None]) -> Window:
    return Window(tuple((k, v) for k, v in options.items() if v is not None and v is not False))


def _text_if_given(duration: Duration | None) -> str | None:
    return None if duration is None else duration_text(duration)


def _on_grid(
    kind: str,
    lengths: list[Duration],
    offset: Duration | None,
    week_start: WeekStart | None,
    closed: Closed | None,
) -> Window:
    shape = "/".join(map(duration_text, lengths))
    return _window(
        {kind: shape, "offset": _text_if_given(offset), "week_start": week_start, "closed": closed}
    )


def fixed(
    length: Duration,
    *,
    offset: Duration | None = None,
    week_start: WeekStart | None = None,
    closed: Closed | None = None,
) -> Window:
    """Windows that follow one another."""
    return _on_grid("fixed", [length], offset, week_start, closed)


def sliding(
    length: Duration,
    slide: Duration,
    *,
    offset: Duration | None = None,
    week_start: WeekStart | None = None,
    closed: Closed | None = None,
) -> Window:
    """Windows of `length`, of which one starts every `slide`."""
    return _on_grid("sliding", [length, slide], offset, week_start, closed)


def cumulate(
    length: Duration,
    step: Duration,
    *,
    offset: Duration | None = None,
    week_start: WeekStart | None = None,
    closed: Closed | None = None,
) -> Window:
    """Fixed windows that grow by steps."""
    return _on_grid("cumulate", [length, step], offset, week_start, closed)


def session(
    gap: Duration | None = None,
    *,
    gap_field: str | None = None,
    max_length: Duration | None = None,
    merge_touching: bool = False,
) -> Window:
    """A key's rows until none comes for `gap`, or for the gap in each row's `gap_field`."""
    if gap is None and gap_field is None:
        raise TypeError("session() needs a gap, as in session('30m'), or a gap_field")
    return _window(
        {
            "session": _text_if_given(gap),
            "session_gap_field": gap_field,
            "max_length": _text_if_given(max_length),
            "merge_touching": merge_touching,
        }
    )


def trailing(length: Duration) -> Window:
    """The `length` up to each row."""
    return _window({"trailing": duration_text(length)})


def global_window() -> Window:
    """One window over all time."""
    return _window({"global": True})
