"""One engine of a stream, and the bytes that Spark keeps of it between micro-batches."""

import struct
from dataclasses import asdict, dataclass

from .._errors import RunError, UsageError
from .._hosted import HostedJob
from .._table import Stats

# A change to these bytes needs a new number, a way to read the old, and a new file for the tests.
_FORMAT = 1
# The format, the watermark, the number of buckets, and the size of the key types that follow.
_HEAD = struct.Struct("<IqII")
_LAST_MILLISECOND = (2**63 - 2) // 10**6


@dataclass(frozen=True)
class Hashing:
    """All that decides which bucket a key is in."""

    buckets: int
    key_types: str

    def __str__(self) -> str:
        return f"buckets={self.buckets} and keys of the types ({self.key_types})"


class Bucket:
    def __init__(
        self, job: HostedJob, hashing: Hashing, saved: bytes | None, lead: int = 0
    ) -> None:
        """`lead` is how many milliseconds the engine's watermark is ahead of Spark's."""
        self._hashing, self._lead = hashing, lead
        # Spark's: milliseconds, and 0 until it has moved.
        self.watermark = 0
        self.engine = job.native.start() if saved is None else job.native.resume(self._open(saved))
        job.take_notices()  # on the job itself, which the driver has given
        self._counts_before = self._counts()

    def advance(self, watermark: int) -> None:
        if watermark > self.watermark:
            self.watermark = watermark
            self.engine.advance(min(watermark + self._lead, _LAST_MILLISECOND) * 10**6)

    def new_counts(self) -> dict[str, int]:
        """What became of the rows since it was opened."""
        return {name: n - self._counts_before[name] for name, n in self._counts().items()}

    def save(self) -> bytes:
        types = self._hashing.key_types.encode()
        head = _HEAD.pack(_FORMAT, self.watermark, self._hashing.buckets, len(types))
        return head + types + self.engine.save()

    def _counts(self) -> dict[str, int]:
        return asdict(Stats(*self.engine.counts()))

    def _open(self, saved: bytes) -> bytes:
        version, self.watermark, buckets, size = _HEAD.unpack_from(saved)
        if version > _FORMAT:
            raise RunError(
                f"the checkpoint's state is in format {version}, and this windrow reads up to "
                f"{_FORMAT}; use the version that saved it, or a later one"
            )
        end = _HEAD.size + size
        hashing = Hashing(buckets, saved[_HEAD.size : end].decode())
        if hashing != self._hashing:
            raise UsageError(
                f"the checkpoint was made with {hashing}, and the job has {self._hashing}, which "
                "would separate keys from their windows; change it back, or start a new checkpoint"
            )
        return bytes(saved[end:])
