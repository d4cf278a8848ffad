"""The warnings of a call."""

import re

from ._errors import LostRowsWarning, Notice, warn
from ._table import Stats

# How the library starts its count of lost rows at the end of an input.
_COUNT_OF_LOST_ROWS = re.compile(r"[\d,]+ rows? of [\d,]+ ")
_FATES = {
    "late": "came late and joined no window",
    "partly_late": "came partly late and missed a window",
    "rejected": "could not be read",
    "unassigned": "fell between windows",
}


def tell_notices(notices: list[str]) -> None:
    for notice in notices:
        warn(LostRowsWarning(notice) if _COUNT_OF_LOST_ROWS.match(notice) else Notice(notice))


def tell_losses_between(before: Stats, after: Stats) -> None:
    """For an input that may never end. With no numbers, Python shows it once for a whole loop."""
    for count, fate in _FATES.items():
        if getattr(after, count) > getattr(before, count):
            warn(LostRowsWarning(f"rows {fate}; the engine's stats.{count} counts them"))
