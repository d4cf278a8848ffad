"""Exceptions and warnings."""

import os
import sys
import warnings


class Error(Exception):
    """Its message is the one that the command line gives: the place, the cause and the cure."""


class UsageError(Error, ValueError):
    """The job asks for what cannot be done, whatever the rows hold."""


class RunError(Error, RuntimeError):
    """Bad data, or a failure on the way."""


class Notice(UserWarning):
    """What the command line would tell on standard error, but not stop for."""


class LostRowsWarning(Notice):
    """Rows were late, bad, or in no window."""


def warn(notice: Notice) -> None:
    """Blames the nearest caller outside this package."""
    level, frame = 1, sys._getframe()
    package = os.path.dirname(__file__)
    while frame.f_back and os.path.dirname(frame.f_code.co_filename) == package:
        level, frame = level + 1, frame.f_back
    warnings.warn(notice, stacklevel=level)
