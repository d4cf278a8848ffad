"""State that any released version stored must give what that version went on to give."""

import sys

from harness import PROJECT

sys.path.append(str(PROJECT / "tests" / "stored"))

import scenarios
import steps


class Replay(steps.Player):
    pass


steps.add_replays(Replay, scenarios.PROGRAMS | scenarios.ENGINES)
