"""What a scenario is made of, and how it is recorded and replayed."""

import json
import os
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from harness import PROJECT
from serving import ServerTest

STORE = Path(__file__).parent
FORMAT = int(
    re.search(r"kCheckpointFormat = (\d+)", (PROJECT / "src/base/saved_bytes.h").read_text())[1]
)
COUNTS = [
    "read",
    "used",
    "filtered",
    "late",
    "rejected",
    "unassigned",
    "partly_late",
    "markers",
    "results",
]
KEPT_FIELDS = {
    "late.jsonl": ["input", "line", "fate", "time", "watermark"],
    "rejects.jsonl": ["input", "line", "row"],
}


@dataclass(frozen=True)
class Step:
    """A step either gives input or runs windrow. `do` takes the test that plays the scenario."""

    do: Callable
    runs_windrow: bool = False


@dataclass(frozen=True)
class Scenario:
    """`before` leaves the state that is stored, and `after` goes on from it."""

    command: str
    before: list[Step]
    after: list[Step]
    since: int = 1  # The first format that has a recording of it.


def append(name, data):
    """Files get times in the past that rise with each step, so rotations have one order."""

    def do(test):
        with (test.folder / name).open("ab") as file:
            file.write(data if isinstance(data, bytes) else data.encode())
        test.file_time += 10
        os.utime(test.folder / name, (test.file_time, test.file_time))
        test.inputs.add(name)

    return Step(do)


def rename(old, new):
    def do(test):
        (test.folder / old).rename(test.folder / new)
        test.inputs.add(new)

    return Step(do)


def fail_at_bad_row():
    """Leaves a checkpoint in the middle of input that ends."""
    options = "--checkpoint-every 1ns --threads 2"
    return Step(lambda test: test.assert_refused(test.command(options), 1, "line"), True)


def finish(options="", saying="resuming from the checkpoint"):
    """A run that started afresh would give the same output, so it must say that it did not."""

    def do(test):
        test.assertIn(saying, test.shell(test.command(f"--on-error skip --threads 3 {options}"))[1])

    return Step(do, True)


def serve(threads, posts=(), crash=None, **least):
    """Runs a service until each metric in `least` has been reached, and then stops it.

    A post is a path, a body and headers. With `crash` the service is killed instead: "at once", or
    "after a checkpoint" that covers all its rows.
    """

    def do(test):
        every = "20ms" if crash == "after a checkpoint" else "10m"
        options = f"--threads {threads} --checkpoint-every {every} --metrics :0"
        process = test.start(f"exec {test.command(options)}")
        ports = test.ports_of(process, ["metrics", "listening"] if posts else ["metrics"])
        for post in posts:
            answer = test.ask(test.connect(ports["listening"]), "POST", *post)
            test.assertEqual(answer.status, 200, answer.text)
        metrics = test.connect(ports["metrics"])
        test.wait_for_metrics(process, metrics, least)
        test.wait_until(lambda: any(test.folder.glob("state/checkpoint-*")))
        if crash == "after a checkpoint":
            taken = test.metric(metrics, "checkpoints_total")
            test.wait_for_metrics(process, metrics, {"checkpoints_total": taken + 2})
        metrics.close()
        if crash:
            process.kill()
            process.wait()
        else:
            test.stop(process)

    return Step(do, True)


def copy_files(source, target, respelled, but=()):
    """Hop's files have colons in their names, which not every system can check out."""
    for path in source.rglob("*"):
        name = str(path.relative_to(source))
        if path.is_file() and name not in but:
            copy = target / name.replace(*respelled)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)


class Player(ServerTest):
    """Plays one scenario in a folder of its own."""

    def begin(self, name, scenario, format_number):
        self.scenario = scenario
        self.format_number = format_number
        self.recording = STORE / f"format-{format_number}" / name
        self.inputs = set()
        self.file_time = 1_600_000_000

    def record(self):
        for step in self.scenario.before:
            step.do(self)
        stored = self.recording / "stored"
        copy_files(self.folder, stored, (":", "%3A"), but={*self.inputs, "stats.json"})
        for older in sorted(stored.glob("state/checkpoint-*[0-9]"))[:-1]:
            older.unlink()
        # Checkpoints and saved engines start with a line that says what they are, and their format.
        for path in [*stored.glob("state/checkpoint-*[0-9]"), *stored.glob("state/engine")]:
            written = int.from_bytes(path.read_bytes().partition(b"\n")[2][:4], "little")
            self.assertEqual(written, self.format_number, "the program writes another format")
        (self.recording / "expected.txt").write_text(self.go_on())

    def replay(self):
        for step in self.scenario.before:
            if not step.runs_windrow:
                step.do(self)
        copy_files(self.recording / "stored", self.folder, ("%3A", ":"))
        texts = [self.go_on(), (self.recording / "expected.txt").read_text()]
        if self.format_number == 1 and "out-*.parquet" in texts[1]:
            # Format 1 made a part's numbers integers if all of them were whole.
            texts = [re.sub(r"\.0\b", "", text) for text in texts]
        self.assertEqual(*texts)

    def go_on(self):
        for step in self.scenario.after:
            step.do(self)
        return "".join(f"== {name}\n{text}" for name, text in self.outputs().items())

    def command(self, options):
        return f"windrow {self.scenario.command} --checkpoint state --stats stats.json {options}"

    def ports_of(self, process, names):
        ports, said = {}, ""
        while len(ports) < len(names):
            try:
                said += (line := self.next_line(process.stderr)) + "\n"
            except AssertionError:
                self.fail(f"the service did not start:\n{said}")
            if found := re.search(r"http://127.0.0.1:(\d+)", line):
                ports |= {name: int(found[1]) for name in names if name in line}
        return ports

    def metric(self, client, name):
        page = self.ask(client, "GET", "/metrics").text
        return sum(
            map(float, re.findall(rf"^windrow_{name}(?:{{.*}})? (\S+)$", page, re.MULTILINE))
        )

    def wait_for_metrics(self, process, client, least):
        def reached():
            return all(self.metric(client, name) >= value for name, value in least.items())

        try:
            self.wait_until(reached, lambda: least)
        except OSError:
            self.fail(f"the service ended:\n{process.communicate()[1].decode()}")

    def outputs(self):
        """The text of each output. Parts are joined, since where they are cut is no promise."""
        texts, parts = {}, {}
        for path in sorted(self.folder.rglob("*")):
            name = str(path.relative_to(self.folder))
            if path.is_dir() or name in self.inputs or name.startswith("state/"):
                continue
            if part := re.fullmatch(r"(out-)(\d{6})(\..*)", name):
                parts.setdefault(f"{part[1]}*{part[3]}", []).append((int(part[2]), name))
            else:
                texts[name] = self.text_of(name)
        for pattern, found in parts.items():
            self.assertEqual([number for number, _ in found], list(range(1, len(found) + 1)))
            cut = [self.text_of(name).partition("\n") for _, name in found]
            (header,) = {header for header, _, _ in cut}
            texts[pattern] = header + "\n" + "".join(rows for _, _, rows in cut)
        return texts

    def text_of(self, name):
        """Leaves out ports, and what later versions may change: errors' words and further counts."""
        if name == "stats.json":
            stats = json.loads(self.read(name))
            return "".join(f"{count} {stats[count]}\n" for count in COUNTS)
        if name in KEPT_FIELDS:
            rows = map(json.loads, re.sub(r"127.0.0.1:\d+", "", self.read(name)).splitlines())
            lines = (" | ".join(str(row[field]) for field in KEPT_FIELDS[name]) for row in rows)
            return "".join(line + "\n" for line in lines)
        if name.endswith((".parquet", ".gz", ".zst")):
            bounds = "--start-field no_start --end-field no_end"
            return self.shell(f"windrow assign {name} --global {bounds} --format csv")[0]
        return self.read(name)


def add_replays(player, scenarios):
    """Gives the class a test for each scenario in each format. A missing recording fails it."""
    for name, scenario in scenarios.items():
        for number in range(scenario.since, FORMAT + 1):

            def test(self, played=(name, scenario, number)):
                self.begin(*played)
                self.replay()

            setattr(player, f"test_format_{number}_{name.replace('-', '_')}", test)
