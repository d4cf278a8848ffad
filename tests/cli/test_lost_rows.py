"""No single row or result ends a service."""

import json

from pipelines import PipelineTest, filtered, fixed, manifest, native

FOLLOWED = {"source": {"file": {"path": "in.jsonl", "follow": True}}}
TABLE = {"sink": {"file": {"path": "out.csv"}}}
KEEPS = "--rejects bad.jsonl --stats stats.json"
T0 = 1_717_200_000  # 2024-06-01


class ServiceTest(PipelineTest):
    def send(self, *events):
        self.append("in.jsonl", "".join(json.dumps(event) + "\n" for event in events))

    def serve(self, options):
        return self.start(
            f"exec windrow aggregate in.jsonl --follow --time t --delay 0s {options} -o out.csv"
            f" {KEEPS} --checkpoint state"
        )

    def rejects(self):
        return [json.loads(line) for line in self.read("bad.jsonl").splitlines()]

    def assert_counts(self, **wanted):
        stats = json.loads(self.read("stats.json"))
        self.assertEqual({name: stats[name] for name in wanted}, wanted)


class AmbiguousFirstEvent(ServiceTest):
    def check(self, first, later, cure, result, restart_with=None):
        """`first` alone is rejected, and `later` give `result`, with or without a restart."""
        job = "--fixed 1d --agg 'sum(v)' --max-jump 10000h"
        self.shell("rm -rf state in.jsonl out.csv bad.jsonl")
        self.send(first)
        process = self.serve(job)
        self.wait_for_text("bad.jsonl", cure)
        if restart_with is not None:
            self.stop(process)
            process = self.serve(f"{job} {restart_with}")
        self.send(*later)
        self.wait_for_text("out.csv", result)
        self.stop(process)
        self.assert_counts(rejected=1, used=len(later))

    def test_it_is_a_bad_row_and_a_later_one_settles_the_column(self):
        def at(*times):
            return [{"t": time, "v": 1} for time in times]

        def worth(*values):
            return [{"t": T0, "v": value} for value in values] + at(T0 + 86400)

        day = "00:00:00Z,"
        for first, later, cure, result in [
            (
                *at("01/02/2024"),
                at("13/02/2024", "01/03/2024", "02/03/2024"),
                "--time-format '%d/%m/%Y'",
                f"2024-03-02T{day}1",
            ),
            (*at("01/02/2024"), at("02/13/2024", "03/01/2024"), "month-first", f"02-14T{day}1"),
            (*at(5), at(T0 * 1000, (T0 + 86400) * 1000), "--time-format s, ms", f"06-02T{day}1"),
            (*at("soon"), at(T0, T0 + 86400), "is not a time", f"06-02T{day}1"),
            (worth("1,234")[0], worth("1,5", "1,250"), "--decimal", f"06-02T{day}2.75"),
            (worth("1,234")[0], worth("1,000.5", "1,250"), "--decimal", f"06-02T{day}2250.5"),
        ]:
            for restart_with in [None, ""]:
                with self.subTest(first=first, restart_with=restart_with):
                    self.check(first, later, cure, result, restart_with)

    def test_the_cure_can_be_given_at_a_restart(self):
        later = [{"t": 6, "v": 7}, {"t": 86400, "v": 1}]
        self.check({"t": 5}, later, "--time-format", "1970-01-02T00:00:00Z,7", "--time-format s")

    def test_a_settled_column_is_kept_across_a_restart(self):
        self.send({"t": "01/02/2024"})
        process = self.serve("--fixed 1d --max-jump 10000h")
        self.wait_for_text("bad.jsonl", "day-first")
        self.send({"t": "13/02/2024"}, {"t": "01/03/2024"})
        self.wait_for_text("out.csv", "2024-02-14")
        self.stop(process)
        self.assert_refused(
            "windrow aggregate in.jsonl --follow --time t --delay 0s --fixed 1d -o out.csv"
            f" {KEEPS} --checkpoint state --time-format %m/%d/%Y",
            1,
            "of another job",
        )
        self.send({"t": "02/03/2024"})
        self.serve("--fixed 1d --max-jump 10000h")
        self.wait_for_text("out.csv", "2024-03-01T00:00:00Z,2024-03-02T00:00:00Z,1")

    def test_most_of_the_first_rows_outweigh_a_stray_one(self):
        self.send({"t": 5}, {"t": T0}, *[{"t": (T0 + second) * 1000} for second in [0, 1, 10]])
        process = self.serve("--fixed 10s --time-output s")
        self.wait_for_text("out.csv", f"{T0},{T0 + 10},2")
        self.stop(process)
        self.assertEqual([reject["line"] for reject in self.rejects()], [1, 2])

    def test_in_the_source_and_the_vertices_of_a_graph(self):
        source = {"source": {"file": FOLLOWED["source"]["file"] | {"time": "t"}}}
        vertices = {
            "in": source,
            "twice": filtered(select=["v=v * 2", "w"]),
            "sum": native(fixed("10s"), agg=["sum(v), sum(w)"]),
            "again": filtered(select=["sum_v", "sum_w"]),
            "out": TABLE,
        }
        self.write("p.yaml", manifest(vertices))
        self.write("in.jsonl", "")
        process = self.start(f"exec windrow run p.yaml {KEEPS} --checkpoint state")
        self.send({"t": T0, "v": "1,234", "w": "1,234"})
        self.wait_for_text("bad.jsonl", "vertex 'twice'")
        self.send({"t": T0, "v": "1,5", "w": "1,234"})
        self.wait_for_text("bad.jsonl", "column 'w'")
        self.send({"t": T0, "v": "1,250", "w": "0,5"}, {"t": T0 + 10, "v": 1, "w": 1})
        self.wait_for_text("out.csv", "2.5,0.5")
        self.stop(process)
        self.assert_counts(rejected=2)
