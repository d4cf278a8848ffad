"""Rows from a wrong clock, pauses in the input, and the watermark that a job file has by default."""

import re
import time

from harness import SECONDS
from pipelines import HTTP, LOG, PipelineTest, fixed, manifest, native, stock

YEAR = 365 * 86400
JOB = f"{SECONDS} --fixed 10s --delay 0s"
FOLLOWED = {"source": {"file": {"path": "a.csv", "follow": True, "time": "t", "timeFormat": "s"}}}
FIRES_AGAIN = "fires once more, with all its rows"


def csv(*times):
    return "".join(f"{each}\n" for each in ["t", *times])


class WrongClocks(PipelineTest):
    def test_a_row_far_ahead_makes_no_other_late(self):
        for times in [[1, YEAR, 2], [YEAR, 1, 2]]:
            self.assertEqual(self.rows(JOB, csv(*times)), ["0,10,2", f"{YEAR},{YEAR + 10},1"])

    def test_off_trusts_every_row(self):
        self.assertEqual(self.rows(f"{JOB} --max-jump off", csv(1, YEAR, 2))[0], "0,10,1")

    def test_a_wrong_first_row_makes_no_window_partial(self):
        self.assertEqual(self.rows(f"{JOB} --partial drop", csv(YEAR, 0, 10)), ["0,10,1"])

    def test_a_graph_doubts_the_same_rows(self):
        steps = {"sum": stock("reduce-sum", fixed("10s"))}
        for times, total in [([1, YEAR, 2], "2"), ([YEAR, 1, 2], "2"), ([11, 1, 2], None)]:
            results = self.replay(steps, [(t, 1) for t in times], watermark={"maxDelay": "0s"})
            self.assertEqual({end: value for end, value, *_ in results}.get(9999), total)

    def test_a_jump_to_the_present_is_trusted_once_nothing_waits(self):
        self.write("a.csv", csv(1, 2, int(time.time()), 3))
        process = self.start(f"exec windrow agg a.csv --follow {JOB}")
        self.next_line(process.stdout)
        self.assertEqual(self.next_line(process.stdout), "0,10,3")

    def test_a_jump_into_the_future_is_never_trusted_and_is_named(self):
        start = int(time.time()) // 10 * 10
        self.write("a.csv", csv(start, *[start + YEAR] * 150))
        process = self.start(f"exec windrow agg a.csv --follow {JOB} --warn-after 100ms")
        while "too far ahead to be trusted" not in (line := self.next_line(process.stderr)):
            self.assertIn("no result for", line)
        self.append("a.csv", f"{start + 1}\n{start + 10}\n")
        self.next_line(process.stdout)
        self.assertEqual(self.next_line(process.stdout), f"{start},{start + 10},2")

    def test_a_stream_that_is_all_in_the_future_gives_results(self):
        start = int(time.time()) // 10 * 10 + YEAR
        self.write("a.csv", csv(start, start + 10))
        process = self.start(f"exec windrow agg a.csv --follow {JOB}")
        self.next_line(process.stdout)
        self.assertEqual(self.next_line(process.stdout), f"{start},{start + 10},1")


class Pauses(PipelineTest):
    def test_a_window_fires_again_only_for_keys_with_new_rows_also_after_a_restart(self):
        self.write("a.csv", "t,k\n9.8,a\n9.9,b\n")
        job = f"exec windrow agg a.csv --follow {JOB} --by k --idle 20ms -o out.csv --checkpoint state"
        process = self.start(f"{job} --threads 1")
        self.wait_for_text("out.csv", "0,10,b,1")
        self.stop(process)
        self.append("a.csv", "9.95,a\n19,c\n20,c\n")
        process = self.start(f"{job} --threads 3")
        self.wait_for_text("out.csv", "10,20,c,1")
        self.assertIn(FIRES_AGAIN, self.stop(process)[1])
        results = self.read("out.csv").splitlines()[1:5]
        self.assertEqual(results, ["0,10,a,1", "0,10,b,1", "0,10,a,2", "10,20,c,1"])

    def test_the_panes_of_a_window_that_fires_again(self):
        process = self.start(f"exec windrow agg - {JOB} --idle 20ms --panes retracting")
        process.stdin.write(b"t\n9.9\n")
        process.stdin.flush()
        self.next_line(process.stdout)
        self.assertEqual(self.next_line(process.stdout), "0,10,1,0,on_time,false,false")
        out, err = process.communicate(b"9.95\n")
        self.assertEqual(out, b"0,10,1,0,on_time,false,true\n0,10,2,1,late,true,false\n")
        self.assertIn(FIRES_AGAIN, err.decode())

    def test_a_reducer_is_given_all_rows_again(self):
        for name, window, first, second in [
            ("reduce-sum", fixed("100ms"), "5", "11"),
            ("session-counter", {"session": {"timeout": "100ms"}}, "1", "2"),
        ]:
            text = manifest(
                {"a": HTTP, "sum": stock(name, window, keyed=True), "out": LOG},
                watermark={"idle": "20ms"},
            )
            self.write("p.yaml", text)
            for at, value, total in [(1000, "5", first), (1010, "6", second)]:
                process = self.start(
                    f"exec windrow run p.yaml --listen http://:0 --checkpoint {name}"
                )
                client = self.connect(self.port_told(process))
                self.ask(client, "POST", "/vertices/a", value, {"X-Numaflow-Event-Time": str(at)})
                self.assertIn(f"Payload - {total} ", self.next_line(process.stdout))
                _, err = self.stop(process)
            self.assertIn(FIRES_AGAIN, err)

    def test_an_aggregate_vertex_fires_again(self):
        self.write("a.csv", csv(9.9))
        vertices = {"a": FOLLOWED, "n": native(fixed("10s")), "out": LOG}
        self.write("p.yaml", manifest(vertices, watermark={"idle": "20ms"}))
        process = self.start("exec windrow run p.yaml")
        self.assertIn('"count":1', self.next_line(process.stdout))
        self.append("a.csv", "9.95\n")
        self.assertIn('"count":2', self.next_line(process.stdout))
        self.assertIn(FIRES_AGAIN, self.stop(process)[1])

    def test_a_later_window_counts_no_row_twice(self):
        self.write("a.csv", csv(9.9))
        vertices = {
            "a": FOLLOWED,
            "witness": native(fixed("10s")),
            "first": native(fixed("10s")),
            "second": native(fixed("20s"), agg=["total=sum(count)"]),
            "out": LOG,
        }
        edges = "a>witness a>first first>second witness>out second>out"
        self.write("p.yaml", manifest(vertices, edges, watermark={"idle": "20ms"}))
        process = self.start("exec windrow run p.yaml")
        self.assertIn('"count":1', self.next_line(process.stdout))  # There has been a pause.
        self.append("a.csv", "9.95\n20\n")
        self.assertIn('"count":2', self.next_line(process.stdout))
        self.assertIn('"total":2', self.next_line(process.stdout))


class DefaultDelay(PipelineTest):
    def counts(self, path, sink, options="", **spec):
        self.write("in.csv", csv(1, 20, 2))
        source = {"source": {"file": {"path": path, "time": "t", "timeFormat": "s"}}}
        self.write(
            "p.yaml", manifest({"a": source, "n": native(fixed("10s")), "out": sink}, **spec)
        )
        out, _ = self.shell(f"windrow run p.yaml {options} < in.csv")
        return [int(count) for count in re.findall(r'"count":(\d+)', out)]

    def test_files_that_end_have_no_watermark_unless_one_is_asked_for(self):
        as_flags = {"sink": {"file": {"path": "-", "format": "jsonl"}}}
        for sink in [as_flags, LOG]:
            self.assertEqual(self.counts("in.csv", sink), [2, 1])
            self.assertEqual(self.counts("in.csv", sink, watermark={"maxDelay": "0s"}), [1, 1])
            self.assertEqual(self.counts("in.csv", sink, "--delay 0s"), [1, 1])
            self.assertEqual(self.counts("-", sink), [1, 1])
