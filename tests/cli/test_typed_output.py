"""Parquet and Arrow output gets types that hold the input, and accounts for what they cannot."""

import json
import re

from harness import ProgramTest
from pipelines import filtered, manifest

T0 = 1_717_200_000
LIVE = "--time t --fixed 10s --delay 0s"


def lines(*rows, first=0):
    """The rows are ten seconds apart, so each has a window of its own."""
    return "".join(json.dumps({"t": T0 + 10 * i} | row) + "\n" for i, row in enumerate(rows, first))


class TypedOutput(ProgramTest):
    def types(self, path):
        schema = re.search("Schema: (.*)", self.shell(f"windrow inspect {path}")[0])[1]
        return dict(re.findall(r"(\w+)=(\w+)", schema))

    def arrow_schema(self, path):
        """A Parquet file holds this in base64."""
        data = (self.folder / path).read_bytes()
        return re.search(rb"ARROW:schema.{1,4}?(/////[A-Za-z0-9+/]+)", data, re.DOTALL)[1]

    def column(self, path, name, time="window_start"):
        job = f"--time {time} --global --start-field s0 --end-field e0 --format jsonl"
        out, _ = self.shell(f"windrow assign '{path}' {job}")
        return [json.loads(line)[name] for line in out.splitlines()]

    def test_assign_takes_the_types_of_json_files_from_all_their_rows(self):
        plain = {"whole": 1, "part": 1, "any": 1}
        self.write("a.jsonl", lines(*[plain] * 1500, plain | {"part": 2.5}))
        self.write("b.jsonl", lines(plain | {"any": "x", "new": 7}, first=1501))
        self.shell("windrow assign a.jsonl b.jsonl --time t --fixed 1d -o out.parquet")
        wanted = {"whole": "int64", "part": "float64", "new": "int64"}
        self.assertLessEqual(wanted.items(), self.types("out.parquet").items())
        self.assertEqual(self.column("out.parquet", "part")[-3:], [1, 2.5, 1])
        self.assertEqual(self.column("out.parquet", "any")[-2:], ["1", "x"])

    def test_assign_types_a_field_that_is_empty_for_longer_than_any_sample(self):
        self.write("in.jsonl", '{"v":null}\n' * 100_001 + '{"v":true}\n')
        self.shell("windrow assign in.jsonl --global -o out.parquet")
        self.assertEqual(self.types("out.parquet")["v"], "boolean")

    def test_the_first_value_that_is_written_settles_an_open_column(self):
        empty = dict.fromkeys(["n", "b", "s", "never"])
        rows = [empty, {"n": 1.5}, {"n": "x", "b": 3}, {"b": True, "s": "a"}, {"n": 2}]
        self.write("in.jsonl", lines(*rows))
        job = f"{LIVE} --agg 'n=last(n), b=last(b), s=last(s), never=last(never)' --on-error skip"
        for out, threads in [("out.parquet", 1), ("out.arrow", 3)]:
            self.shell(
                f"cat in.jsonl | windrow aggregate - {job} --threads {threads} -o {out}"
                " --rejects bad.jsonl"
            )
            wanted = {"n": "float64", "b": "boolean", "s": "text"}
            self.assertLessEqual(wanted.items(), self.types(out).items())
            self.assertEqual(self.column(out, "n"), [None, 1.5, None, 2])
            self.assertEqual(self.column(out, "never"), [None] * 4)
            self.assertIn("'x' does not fit column 'n'", self.read("bad.jsonl"))

    def test_extremes_and_lists_of_an_open_column_take_the_type_of_its_values(self):
        self.write("in.jsonl", lines({"n": None, "s": None}, {"n": 1.5, "s": "a"}))
        job = f"{LIVE} --agg 'n=max(n), s=max(s), ns=collect(n)' -o out.parquet"
        self.shell(f"cat in.jsonl | windrow aggregate - {job}")
        self.assertIn(
            "n=float64, s=text, ns=list(float64)", self.shell("windrow inspect out.parquet")[0]
        )
        self.assertEqual(self.column("out.parquet", "ns"), [None, [1.5]])

    def test_parts_keep_the_settled_types_after_a_resume(self):
        def serve(part):
            process = self.start(
                f"exec windrow aggregate in.jsonl --follow {LIVE} --agg 'n=last(n), m=last(m)'"
                " --checkpoint state --checkpoint-every 50ms -o out.parquet"
            )
            self.wait_until(lambda: part in self.files() or process.poll() is not None)
            self.stop(process)

        self.write("in.jsonl", lines({"n": None, "m": None}) + lines({"n": 1.5}, {}))
        serve("out-000001.parquet")
        self.append("in.jsonl", lines({"m": 4}, {}, first=2))
        serve("out-000002.parquet")
        parts = [name for name in self.files() if name.startswith("out-")]
        self.assertGreater(len(parts), 1)
        for part in parts:
            # The first result had no value of m, so that is text in all.
            self.assertEqual(self.arrow_schema(part), self.arrow_schema(parts[0]))
        self.assertEqual(self.column(parts[0], "n"), [1.5])
        self.assertIn("4", self.column("out-*.parquet", "m"))

    def test_a_message_that_does_not_fit_its_sink_is_a_bad_row(self):
        self.write("in.jsonl", lines({"v": 1.5}, {"v": "x"}, {"v": 2}))
        vertices = {
            "in": {"source": {"file": {"path": "in.jsonl", "lines": True}}},
            "all": filtered(where="t > 0"),
            "out": {"sink": {"file": {"path": "out.parquet"}}},
            "copy": {"sink": {"file": {"path": "copy.jsonl"}}},
        }
        self.write("p.yaml", manifest(vertices, "in>all all>out all>copy"))
        self.assert_refused("windrow run p.yaml", 1, "'x' does not fit column 'v'")
        self.shell("windrow run p.yaml --on-error skip --rejects bad.jsonl")
        self.assertEqual(self.column("out.parquet", "v", "t"), [1.5, 2])
        [reject] = self.read("bad.jsonl").splitlines()
        self.assertIn("'x' does not fit column 'v'", reject)
        self.assertEqual(json.loads(reject)["line"], 2)

    def test_an_amount_is_not_rounded_but_a_printed_float_is(self):
        job = "windrow aggregate in.csv --time t --fixed 1m --agg 's=sum(v)' -o out.parquet"
        for values, wanted in [
            (["1234567890123456.25", "0.25"], 1234567890123456.5),
            (["1000.1234567890123", "0.30000000000000004"], 1000.4234567890123),
        ]:
            self.write("in.csv", "t,v\n" + "".join(f"{T0},{value}\n" for value in values))
            self.shell(job)
            self.assertEqual(self.column("out.parquet", "s"), [wanted])
        self.write("in.csv", f"t,v\n{T0},12345678901234567.88\n{T0},0.01\n")
        self.assert_refused(job, 1, "'12345678901234567.89' does not fit column 's'", "--types")
        self.shell(f"{job} --types 'v=decimal(20,2)'")
        self.assertIn("12345678901234567.89", self.shell("windrow sql \"from 'out.parquet'\"")[0])

    def test_a_long_decimal_in_a_json_column_stays_exact(self):
        self.write("in.jsonl", f'{{"t":{T0},"o":{{"v":12345678901234567890.25}}}}\n')
        self.shell("windrow assign in.jsonl --time t --fixed 1m -o out.parquet")
        out = self.shell("windrow aggregate out.parquet --time t --global --agg 'sum(o.v)'")[0]
        self.assertEqual(out.splitlines()[1], ",,12345678901234567890.25")
