"""Tests that replay messages through functions written on Numaflow's SDKs."""

import itertools
import json
import shlex
import sys
from pathlib import Path

from harness import PROJECT, ProgramTest

SESSION_LIST = str(PROJECT / "build/go/bin/session-list")
SINK = {"sink": {"udsink": {"container": {"image": "mine"}}}}


def python(name):
    """The command that serves a function of sdk_functions.py."""
    return shlex.join([sys.executable, str(Path(__file__).with_name("sdk_functions.py")), name])


def udf(**container):
    return {"udf": {"container": {"image": "mine"} | container}}


def reduce(**window):
    group = {"window": window, "keyed": True, "storage": {"emptyDir": {}}}
    return {"udf": udf()["udf"] | {"groupBy": group}}


def message(seconds, value, *keys):
    return {"event_time": round(seconds * 1000), "keys": list(keys), "value": str(value)}


class FunctionTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.temporary = self.folder / "tmp"
        self.temporary.mkdir()
        self.environment["TMPDIR"] = str(self.temporary)

    def pipeline(self, *chains, delay="0s", **vertices):
        """Each chain names vertices in a row. `in` is the source, and those not given are sinks."""
        rows = [chain.split() for chain in chains]
        vertices = {"in": {"source": {"http": {}} | vertices.pop("source", {})}} | vertices
        spec = {
            "watermark": {"maxDelay": delay},
            "vertices": [
                {"name": name} | vertices.get(name, {"sink": {"log": {}}})
                for name in dict.fromkeys(itertools.chain(*rows))
            ],
            "edges": [{"from": a, "to": b} for row in rows for a, b in itertools.pairwise(row)],
        }
        kind = {"apiVersion": "numaflow.numaproj.io/v1alpha1", "kind": "Pipeline"}
        self.write("p.yaml", json.dumps(kind | {"metadata": {"name": "p"}, "spec": spec}, indent=1))

    def feed(self, *messages):
        self.write("in.jsonl", "".join(json.dumps(message) + "\n" for message in messages))

    def command(self, outputs="out", source="in.jsonl", **functions):
        words = ["windrow", "run", "p.yaml", *(["--input", f"in={source}"] if source else [])]
        for name in outputs.split():
            words += ["--output", f"{name}={name}.jsonl"]
        for name, command in functions.items():
            words += ["--udf", f"{name}={command}"]
        return shlex.join(words)

    def results(self, name="out.jsonl"):
        return [json.loads(line) for line in self.read(name).splitlines()]

    def one_map(self, *values):
        self.pipeline("in f out", f=udf())
        self.feed(*(message(1, value) for value in values))
