"""State that any released version stored must give what that version went on to give."""

import re
import sys
from dataclasses import replace

from harness import PROJECT

sys.path.append(str(PROJECT / "tests" / "stored"))

import scenarios
import steps


class Replay(steps.Player):
    def test_format_1_resumes_in_another_spelling(self):
        scenario = scenarios.PROGRAMS["sliding"]
        first, second, rest = re.search(r"--agg '(.*)'", scenario.command)[1].split(", ", 2)
        swapped = f"{second}, {rest.replace('(', ' ( ')}, renamed={first.rpartition('=')[2]}"
        command = re.sub(r"--agg '.*'", f"--agg '{swapped}' --having true", scenario.command)
        self.begin("sliding", replace(scenario, command=command), 1)
        self.replay()

    def test_a_pipeline_of_format_1_resumes_in_another_spelling(self):
        scenario = scenarios.PROGRAMS["graph"]
        respell = "sed -i 's/median(value)/MEDIAN( value )/' p.yaml && grep MEDIAN p.yaml"
        after = [steps.Step(lambda test: test.shell(respell)), *scenario.after]
        self.begin("graph", replace(scenario, after=after), 1)
        self.replay()


steps.add_replays(Replay, scenarios.PROGRAMS | scenarios.ENGINES)
