"""A job inside a host that partitions rows by key. include/windrow/host.h has the contract."""

from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from . import _native
from ._errors import Notice, tell_notices
from ._job import Options, Setting, make_job, settings_from
from ._windows import Window

if TYPE_CHECKING:
    import pyarrow as pa

# A column's name, and then those of struct members.
Path = tuple[str, ...]
# Decimals that have no fixed scale cross as text fields with this metadata.
DECIMAL_TEXT = {b"ARROW:extension:name": b"windrow.decimal"}


def is_decimal_text(field: "pa.Field") -> bool:
    return bool(DECIMAL_TEXT.items() <= (field.metadata or {}).items())


@dataclass(frozen=True)
class PlainWindows:
    """Windows that every host has. All lengths are nanoseconds."""

    kind: Literal["fixed", "sliding", "session", "global"]
    length: int  # for sessions, the gap
    slide: int
    offset: int


@dataclass(frozen=True)
class Trigger:
    """As `trigger=` spells it, but for the repetition around the whole."""

    name: str
    amount: int  # rows for count, and nanoseconds for after and every
    parts: tuple["Trigger", ...]  # watermark has none, or the early one and perhaps the late one

    def has(self, name: str) -> bool:
        return self.name == name or any(part.has(name) for part in self.parts)


@dataclass(frozen=True)
class Rules:
    """What a host needs to know to make the windows by itself. All lengths are nanoseconds."""

    windows: PlainWindows | None  # None if they are not plain
    delay: int | None
    allowed_lateness: int
    trigger: Trigger | None
    panes: Literal["accumulating", "discarding", "retracting"]


def _trigger_of(tree: tuple[str, int, list[Any]]) -> Trigger:
    name, amount, parts = tree
    return Trigger(name, amount, tuple(map(_trigger_of, parts)))


class HostedJob:
    """It can be pickled, and binds again where it is unpickled."""

    def __init__(
        self, window: Window, options: Options, schema: "pa.Schema", gives_rows: bool = False
    ) -> None:
        """Raises a UsageError for any mistake in the job, and for what no host can honour."""
        self.settings: list[Setting] = settings_from(window, options)
        self.schema, self.gives_rows = schema, gives_rows
        self.fields: list[Path] = [tuple(path) for path in self.native.fields()]
        self.keys: list[Path] = [tuple(path) for path in self.native.key_fields()]
        # If so, `keys` is empty, and only `row_keys` tells the keys apart.
        self.has_computed_keys = self.native.has_computed_keys()
        self.has_keys = self.has_computed_keys or bool(self.keys)
        time = self.native.time()
        self.time: Path | None = None if time is None else tuple(time)
        windows, delay, lateness, trigger, panes = self.native.rules()
        self.rules = Rules(
            windows and PlainWindows(*windows),
            delay,
            lateness,
            trigger and _trigger_of(trigger),
            panes,
        )
        tell_notices(self.take_notices())

    @cached_property
    def _job(self) -> _native.Job:
        return make_job(self.gives_rows, self.settings)

    @cached_property
    def native(self) -> _native.HostedJob:
        return self._job.host(self.schema.__arrow_c_schema__())

    @property
    def result_schema(self) -> "pa.Schema":
        return arrow_reader(self.native.no_results()).schema

    def changed(self, settings: list[Setting], schema: "pa.Schema | None" = None) -> "HostedJob":
        """A job that binds to these. Its `fields`, `keys` and `rules` stay those of this one."""
        twin = copy(self)
        twin.settings, twin.schema = settings, self.schema if schema is None else schema
        return twin

    def unfiltered(self) -> "HostedJob":
        """The same job for rows that `where` must not judge again, since it may be random."""
        # The conditions stay, since they decide whether text is read as numbers.
        return self.changed(
            [
                (name, f"({text}\n) or true" if name == "where" else text)
                for name, text in self.settings
            ]
        )

    def skipping_bad_rows(self, schema: "pa.Schema | None" = None) -> "HostedJob":
        """The same job for rows whose faults another job reports."""
        settings = [each for each in self.settings if each[0] != "on_error"]
        return self.changed([*settings, ("on_error", "skip")], schema)

    @cached_property
    def _keying(self) -> _native.HostedJob:
        if self.has_computed_keys:  # The library refuses a random `where` beside those.
            return self.native
        return self.unfiltered().skipping_bad_rows().native

    def row_keys(self, rows: "pa.Table | pa.RecordBatch") -> "pa.Table":
        """Each row's `hash` and `key`. They are null only for a row that no engine would use."""
        return arrow_reader(self._keying.row_keys(rows.__arrow_c_stream__())).read_all()

    def take_notices(self) -> list[Notice]:
        """What its engines in this process have remarked on since the last call."""
        return self._job.take_notices()

    def __getstate__(self) -> dict[str, Any]:
        return {k: v for k, v in vars(self).items() if k not in ("_job", "native", "_keying")}


@dataclass(frozen=True)
class _Stream:
    results: _native.Results

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.results.stream()


def arrow_reader(results: _native.Results) -> "pa.RecordBatchReader":
    import pyarrow as pa

    return pa.RecordBatchReader.from_stream(_Stream(results))
