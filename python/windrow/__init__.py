"""Event-time windows over files, data frames and streams.

>>> windrow.aggregate("events.csv", time="ts", window=windrow.sliding("60s", "10s"), by="sensor")
"""

from . import _native
from ._engine import Engine
from ._errors import Error, LostRowsWarning, Notice, RunError, UsageError
from ._job import Options
from ._job_file import read_job, window_from
from ._run import aggregate, assign, sql
from ._table import Stats, Table
from ._windows import Window, cumulate, fixed, global_window, session, sliding, trailing

__version__ = _native.version()

__all__ = [
    "Engine",
    "Error",
    "LostRowsWarning",
    "Notice",
    "Options",
    "RunError",
    "Stats",
    "Table",
    "UsageError",
    "Window",
    "aggregate",
    "assign",
    "cumulate",
    "fixed",
    "global_window",
    "read_job",
    "session",
    "sliding",
    "sql",
    "trailing",
    "window_from",
]

# Tracebacks and pickles then name what is public, and the modules behind it are free to change.
for _name in __all__:
    globals()[_name].__module__ = __name__
