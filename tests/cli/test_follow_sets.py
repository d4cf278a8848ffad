"""Followed globs, rotations of every kind, and lines that cannot be rows."""

import gzip
import json
import os
import re
import signal
import time

from harness import SECONDS
from pipelines import fixed, manifest, native
from serving import ServerTest

JOB = f"windrow aggregate {SECONDS} --fixed 10s --delay 0s --agg 'collect(t)'"
COUNTING_JOB = JOB.replace("collect(t)", "count()")


class Service(ServerTest):
    """Each row is known by its time, so the results show any that is lost or counted twice."""

    def serve(self, inputs="app.log", options="", job=JOB, every="20ms"):
        self.process = self.start(
            f"ulimit -n 1024; exec {job} {inputs} --follow -o out.csv --rejects bad.jsonl"
            f" --checkpoint state --checkpoint-every {every} --metrics :0 {options}"
        )
        self.metrics = self.connect(self.port_told(self.process, "metrics are at"))

    def page(self):
        return self.ask(self.metrics, "GET", "/metrics").text

    def metric(self, name):
        found = re.findall(rf"^windrow_{name}(?:{{.*}})? (\S+)$", self.page(), re.MULTILINE)
        return sum(map(float, found))

    def wait_for_rows(self, count):
        self.wait_until(lambda: self.metric("rows_total") >= count, self.page)

    def wait_for_inputs(self, *names):
        def inputs():
            return sorted(
                re.findall(r'^windrow_input_idle{input="(.*)"}', self.page(), re.MULTILINE)
            )

        self.wait_until(lambda: inputs() == sorted(names), inputs)

    def open_files(self):
        return self.shell(f"readlink /proc/{self.process.pid}/fd/* || true")[0].splitlines()

    def halt(self):
        """Stops the service, and returns what it said."""
        self.metrics.close()
        return self.stop(self.process)[1]

    def crash(self):
        taken = self.metric("checkpoints_total")
        self.wait_until(lambda: self.metric("checkpoints_total") >= taken + 2)
        self.process.kill()
        self.process.wait()

    def unseen(self, command):
        """Runs `command` between two of the service's looks."""
        self.process.send_signal(signal.SIGSTOP)
        self.shell(command)
        self.process.send_signal(signal.SIGCONT)

    def assert_first_window(self, *times):
        self.wait_for_text("out.csv", "\n0,10,")
        (line,) = (line for line in self.read("out.csv").splitlines() if line.startswith("0,10,"))
        self.assertEqual(sorted(json.loads(line[5:].strip('"'))), list(times))
        self.assertEqual(re.findall(r'fate="late"} [1-9]', self.page()), [])

    def rejects(self):
        return [json.loads(line) for line in self.read("bad.jsonl").splitlines()]


class Globs(Service):
    def test_files_come_while_it_runs_and_while_it_is_stopped(self):
        (self.folder / "logs").mkdir()
        for inputs in ["'logs/*.log'", "logs"]:
            self.shell("rm -rf logs/* state out.csv bad.jsonl")
            self.serve(inputs)
            self.write("logs/a.log", "t\n1\n")
            self.wait_for_rows(1)
            self.write("logs/b.log", '{"t": 2}\n')
            self.wait_for_rows(2)
            self.crash()
            self.write("logs/0.log.1", "t\n3\n")
            self.write("logs/0.log", "t\n4\n10\n")
            self.append("logs/a.log", "10\n")
            self.append("logs/b.log", '{"t": 10}\n')
            self.serve(inputs)
            self.assert_first_window(1, 2, 3, 4)
            self.halt()

    def test_the_soft_limit_on_descriptors_costs_no_row_of_a_deleted_file(self):
        for n in range(20):
            self.write(f"{n}.log", "t\n1\n")
        self.serve("'*.log'", job=f"prlimit --nofile=40:1024 {COUNTING_JOB}")
        self.wait_for_rows(20)
        self.unseen("for log in *.log; do echo 2 >> $log; rm $log; done")
        self.wait_for_rows(40)
        self.assertNotIn("missing", self.halt())

    def test_a_new_file_is_not_overtaken_by_later_rows_of_another(self):
        self.write("a.log", "t\n1\n")
        self.serve("'*.log'")
        self.wait_for_rows(1)
        self.unseen("printf 't\\n2\\n30\\n' > b.log; echo 30 >> a.log")
        self.assert_first_window(1, 2)

    def test_folders_come_and_their_files_share_a_name(self):
        self.shell("mkdir -p p/b; printf 't\\n1\\n' > p/b/0.log")
        self.serve("'p/*/*.log'")
        self.wait_for_rows(1)
        self.shell("mkdir p/a; printf 't\\n2\\n3\\n' > p/a/0.log")
        self.wait_for_rows(3)
        self.halt()
        self.shell("echo 10 | tee -a p/*/0.log")
        self.serve("'p/*/*.log'")
        self.assert_first_window(1, 2, 3)

    def test_rotated_copies_that_match_are_read_once(self):
        self.shell("printf 't\\n1\\n' | gzip > app.log.2.gz; printf 't\\n2\\n' > app.log.1")
        rotate = (
            "mv app.log.2.gz app.log.3.gz; gzip < app.log.1 > app.log.2.gz; mv app.log app.log.1"
        )
        self.write("app.log", "t\n3\n")
        self.serve("'app.log*'")
        self.wait_for_rows(3)
        self.unseen(f"{rotate}; printf 't\\n4\\n' > app.log")
        self.wait_for_rows(4)
        self.halt()
        self.shell(f"mv app.log.3.gz app.log.4.gz; {rotate}; printf 't\\n5\\n10\\n' > app.log")
        self.serve("'app.log*'")
        self.assert_first_window(1, 2, 3, 4, 5)

    def test_a_renamed_or_compressed_file_is_not_read_again(self):
        self.shell("mkdir d; printf 't\\n1\\n' > d/a.log; printf 't\\n2\\n' > d/b.log")
        self.serve("d")
        self.wait_for_rows(2)
        self.shell("mv d/a.log d/old.log; gzip d/b.log")
        self.shell("printf 't\\n3\\n' > d/a.log; printf 't\\n4\\n' > d/b.log")
        self.wait_for_rows(4)
        self.halt()
        self.shell("echo 10 | tee -a d/a.log d/b.log")
        self.serve("d")
        self.assert_first_window(1, 2, 3, 4)

    def test_its_own_outputs_are_no_input(self):
        self.write("a.csv", "t\n1\n10\n")
        self.serve("'*'")
        self.assert_first_window(1)
        self.halt()
        self.serve("'*'")
        self.write("b.csv", "t\n11\n")
        self.wait_for_inputs("a.csv", "b.csv")

    def test_a_file_without_the_columns_is_one_bad_row(self):
        self.write("a.log", "t\n1\n")
        self.serve("'*.log'")
        self.wait_for_rows(1)
        self.write("b.log", "x,y\n1,2\n3,4\n")
        self.wait_for_text("bad.jsonl", "has no column 't'")
        self.crash()
        self.shell("mv b.log b.log.1; printf 't\\n2\\n10\\n' > b.log; echo 10 >> a.log")
        self.serve("'*.log'")
        self.assert_first_window(1, 2)
        self.assertEqual(len(self.rejects()), 1)

    def test_deleted_files_leave_nothing_behind(self):
        self.write("a.log", "t\n1\n")
        self.serve("'*.log'")
        self.wait_for_rows(1)
        for n in range(50):
            self.write(f"pod{n}.log", "t\n2\n")
        self.wait_for_rows(51)
        self.shell("mv pod1.log pod1.log.1; printf 't\\n3\\n' > pod1.log")
        self.wait_for_rows(52)
        self.shell("rm pod*; echo 10 >> a.log")
        self.assert_first_window(1, *[2] * 50, 3)
        self.wait_for_inputs("a.log")
        self.write("pod0.log", "t\n20\n")
        self.wait_for_rows(54)
        self.process.send_signal(signal.SIGSTOP)
        self.assertEqual(
            [path for path in self.open_files() if "/pod" in path and "deleted" in path], []
        )
        self.process.send_signal(signal.SIGCONT)
        self.halt()
        newest = max(self.folder.glob("state/checkpoint-*[0-9]"))
        self.assertEqual(set(re.findall(rb"pod\d+", newest.read_bytes())), {b"pod0"})

    def test_a_deleted_log_does_not_go_on_in_another_that_begins_alike(self):
        for deleted in ["t\n", "t\n1\n"]:
            self.shell("rm -rf w* state out.csv bad.jsonl")
            self.write("w-1.log", deleted)
            self.write("w-2.log", "t\n1\n2\n")
            self.serve("'w*.log'", "--idle 1s")
            self.wait_for_rows(deleted.count("1") + 2)
            self.halt()
            self.shell("rm w-1.log; printf 't\\n3\\n' > w-3.log; echo 10 | tee -a w-?.log")
            self.serve("'w*.log'", "--idle 1s")
            self.wait_for_inputs("w-2.log", "w-3.log")
            self.assert_first_window(*[1] * deleted.count("1"), 1, 2, 3)
            self.halt()

    def test_a_log_in_the_future_does_not_lead_once_the_others_are_deleted(self):
        self.write("a.log", "t\n1\n2\n")
        self.serve("'*.log'")
        self.wait_for_rows(2)
        self.shell("rm a.log")
        self.wait_for_inputs()
        time.sleep(1.2)  # Inputs that have ended are forgotten once a second.
        self.write("b.log", f"t\n{2**32}\n{2**32}\n")
        self.wait_for_rows(4)
        self.write("c.log", "t\n3\n10\n")
        self.assert_first_window(1, 2, 3)

    def test_history_may_be_deleted_once_it_has_been_read(self):
        inputs = "old.csv.gz app.log"
        self.write("app.log", "t\n2\n")
        self.assert_refused(f"{JOB} {inputs} --follow --checkpoint state", 2, "old.csv.gz")
        self.shell("printf 't\\n1\\n' | gzip > old.csv.gz")
        self.serve(inputs)
        self.wait_for_rows(2)
        self.crash()
        self.shell("rm old.csv.gz; echo 10 >> app.log")
        self.serve(inputs)
        self.assert_first_window(1, 2)

    def test_history_is_named_beside_a_live_file(self):
        self.write("old.csv", "t\n1\n")
        self.shell(f"windrow assign old.csv {SECONDS} --fixed 1s -o old.parquet")
        self.shell("printf 't\\n2\\n' | gzip > app.log.gz; printf 't\\n3\\n' | gzip > app.log.1.gz")
        self.write("app.log", "t\n4\n")
        inputs = "old.parquet app.log.gz app.log.1.gz app.log"
        self.serve(inputs)
        self.wait_for_rows(4)
        self.halt()
        self.shell("mv app.log.1.gz app.log.2.gz; mv app.log app.log.1; gzip app.log.1")
        self.write("app.log", "t\n5\n10\n")
        self.serve(inputs)
        self.assert_first_window(1, 2, 3, 4, 5)

    def test_a_compressed_file_that_comes_is_read_once_it_is_whole(self):
        self.shell("mkdir d; printf 't\\n1\\n' > d/a.csv")
        self.serve("d")
        self.wait_for_rows(1)
        packed = gzip.compress(b"t\n2\n3\n")
        (self.folder / "d/b.csv.gz").write_bytes(packed[:-6])
        self.append("d/a.csv", "1.5\n")
        self.wait_for_rows(2)
        (self.folder / "d/b.csv.gz").write_bytes(packed)
        self.wait_for_rows(4)
        self.halt()
        self.shell("mv d/b.csv.gz d/c.csv.gz; echo 10 >> d/a.csv")
        self.serve("d")
        self.assert_first_window(1, 1.5, 2, 3)

    def test_a_job_file_of_several_steps_finds_files_too(self):
        vertices = {
            "in": {
                "source": {
                    "file": {"path": "*.log", "follow": True, "time": "t", "timeFormat": "s"}
                }
            },
            "n": native(fixed("10s"), agg=["n=sum(t)"]),
            "out": {"sink": {"file": {"path": "out.csv", "timeOutput": "s"}}},
            "raw": {"sink": {"file": {"path": "raw.log", "format": "jsonl"}}},
        }
        self.write("p.yaml", manifest(vertices, "in>n n>out in>raw", watermark={"maxDelay": "0s"}))
        process = self.start("exec windrow run p.yaml --checkpoint state")
        self.assertIn("no file matches *.log yet", self.next_line(process.stderr))
        self.write("a.log", '{"t": 1}\n')
        self.wait_for_text("raw.log", "1")
        self.write("b.log", '{"t": 2}\n')
        self.wait_for_text("raw.log", "2")
        self.stop(process)
        self.shell("""echo '{"t": 4}' > c.log; echo '{"t": 10}' | tee -a ?.log""")
        self.start("exec windrow run p.yaml --checkpoint state")
        self.wait_for_text("out.csv", "0,10,7")

    def test_more_logs_than_descriptors(self):
        for n in range(2000):
            self.write(f"w{n}.log", "t\n9.9\n")
        self.serve("'*.log'", "--idle 1s", COUNTING_JOB, every="1h")
        self.wait_for_text("out.csv", "0,10,2000")
        self.unseen("echo 2 >> w999.log; mv w999.log w999.log.1; printf 't\\n3\\n10\\n' > w999.log")
        self.wait_for_text("out.csv", "0,10,2002")
        self.assertLess(len(os.listdir(f"/proc/{self.process.pid}/fd")), 300)


class Rotation(Service):
    def begin(self, inputs="app.log", log="app.log", **how):
        self.write(log, "t\n1\n")
        self.serve(inputs, **how)
        self.wait_for_rows(1)

    def test_a_writer_goes_on_with_the_renamed_file(self):
        self.begin()
        self.shell("mv app.log app.log.1; printf 't\\n2\\n' > app.log")
        self.wait_for_rows(2)
        time.sleep(1)
        self.append("app.log.1", "3\nnever\n4")
        self.wait_for_rows(4)
        self.crash()
        self.append("app.log.1", ".5\n")
        self.append("app.log", "soon\n10\n")
        self.serve()
        self.assert_first_window(1, 2, 3, 4.5)
        self.assertEqual(
            [(row["line"], row["row"]) for row in self.rejects()], [(4, "never"), (3, "soon")]
        )

    def test_two_files_that_were_written_side_by_side_while_it_was_stopped(self):
        for options in ["", "--max-jump off"]:
            self.shell("rm -rf app* state out.csv bad.jsonl")
            self.begin()
            self.halt()
            self.shell("mv app.log app.log.1; printf 't\\n9.9\\n' > app.log")
            self.shell("sleep 0.3; echo 10.1 >> app.log.1")
            self.serve(options=options)
            self.assert_first_window(1, 9.9)
            self.halt()

    def test_a_writer_goes_on_with_a_file_that_was_compressed_and_deleted(self):
        self.begin()
        with (self.folder / "app.log").open("a", buffering=1) as log:
            self.shell("mv app.log app.log.1; gzip app.log.1; printf 't\\n2\\n' > app.log")
            self.wait_for_rows(2)
            log.write("3\n")
            self.wait_for_rows(3)
        self.shell(
            "mv app.log.1.gz app.log.2.gz; mv app.log app.log.1; printf 't\\n10\\n' > app.log"
        )
        self.assert_first_window(1, 2, 3)

    def test_a_last_line_without_its_end_comes_before_the_next_file(self):
        self.begin()
        self.shell("printf 2 >> app.log; mv app.log app.log.1; printf 't\\n10\\n' > app.log")
        self.assert_first_window(1, 2)

    def test_compressed_while_stopped_whichever_way_numbers_count(self):
        for ours, later in [("app.log.2", "app.log.1"), ("app.1.log", "app.2.log")]:
            self.shell("rm -rf app* state out.csv bad.jsonl")
            self.begin()
            self.halt()
            (self.folder / f"{later}.gz").write_bytes(gzip.compress(b"t\n3\n"))
            (self.folder / f"{ours}.gz").write_bytes(gzip.compress(b"t\n1\n2\n"))
            self.shell("rm app.log; printf 't\\n4\\n10\\n' > app.log")
            self.serve()
            self.assert_first_window(1, 2, 3, 4)
            self.assertNotIn("missing", self.halt())

    def test_as_the_kubelet_rotates_behind_a_link(self):
        """It compresses a file at the next rotation, and does not keep the file's time."""
        self.shell("mkdir pod containers; ln -s ../pod/0.log containers/app.log")
        self.write("pod/0.log.20310929-090000", "t\n0\n")
        self.begin("'containers/*.log'", "pod/0.log")
        self.halt()
        self.append("pod/0.log", "2\n")
        for hour, rows in [(10, "3"), (11, "4"), (12, "5\n10")]:
            for plain in self.folder.glob("pod/0.log.*0"):
                plain.with_name(f"{plain.name}.gz").write_bytes(gzip.compress(plain.read_bytes()))
                plain.unlink()
            self.shell(f"mv pod/0.log pod/0.log.20310929-{hour}0000")
            self.write("pod/0.log", f"t\n{rows}\n")
        self.serve("'containers/*.log'")
        self.assert_first_window(1, 2, 3, 4, 5)

    def test_a_copy_that_lacks_the_last_rows_is_not_read_again(self):
        times = [n / 100 for n in range(101, 150, 2)]
        self.begin()
        self.append("app.log", "".join(f"{t}\n" for t in times))
        self.shell("cp app.log copy; echo 2 >> app.log")
        self.wait_for_rows(len(times) + 2)
        self.unseen("cp copy app.log.1; printf '3\\n10\\n' > app.log")
        self.assert_first_window(1, *times, 2, 3)

    def test_a_file_that_was_deleted_unread_is_reported(self):
        for rotation, words in [
            ("echo 2 >> app.log; rm app.log", "any rows after its first 4 bytes are missing"),
            ("mv app.log app.log.2", "was deleted unread"),
            ("mv app.log app.log.2; echo x > app.log.1.xz", "cannot be unpacked"),
        ]:
            self.shell("rm -rf app* state out.csv bad.jsonl")
            self.begin()
            self.halt()
            self.shell(f"{rotation}; printf 't\\n3\\n10\\n' > app.log")
            self.serve()
            self.assert_first_window(1, 3)
            self.assertIn(words, self.halt())

    def test_a_date_that_is_skipped_is_reported(self):
        for days, is_skipped in [
            ("01 03", True),
            ("01 15 22", True),
            ("01 08 15", False),
            ("01-23 02-01", True),
            ("01-23 02-00", False),
            ("01T1000 01T1030 01T1045", True),
            ("01T100000 01T101501 01T103000", False),
            ("01T100000 01T103712 01T104805", False),
        ]:
            self.shell("rm -rf app* state out.csv bad.jsonl")
            self.begin()
            self.halt()
            ours, *later = (f"app.log-203109{day}" for day in days.split())
            self.shell(f"mv app.log {ours}")
            for n, name in enumerate(later):
                self.write(name, f"t\n{2 + n}\n")
            self.write("app.log", "t\n10\n")
            self.serve()
            self.assert_first_window(*range(1, 2 + len(later)))
            self.assertEqual("no rotated file has the date" in self.halt(), is_skipped)

    def test_a_file_with_only_a_header_is_not_found_in_the_one_before(self):
        self.begin()
        self.shell("mv app.log app.log.1; echo t > app.log")
        self.wait_until(lambda: f"{self.folder}/app.log" in self.open_files())
        self.crash()
        self.shell("echo 2 >> app.log; gzip < app.log.1 > app.log.2.gz; rm app.log.1")
        self.shell("gzip < app.log > app.log.1.gz; rm app.log; printf 't\\n10\\n' > app.log")
        self.serve()
        self.assert_first_window(1, 2)

    def test_a_file_that_was_edited_is_refused(self):
        self.begin()
        self.append("app.log", "2\n" * 20_000 + "3\n")
        self.wait_for_rows(20_002)
        self.halt()
        self.shell("sed -i s/3/4/ app.log")
        options = "--follow -o out.csv --rejects bad.jsonl --checkpoint state"
        self.assert_refused(f"{JOB} app.log {options}", 1, "has changed")

    def test_another_live_log_is_no_rotation(self):
        for inputs, times in [("w.log", []), ("w.log w.2.log", [5, 6]), ("'w*'", [5, 6])]:
            self.shell("rm -rf w* state out.csv bad.jsonl")
            self.write("w.2.log", "t\n5\n")
            self.begin(inputs, "w.log")
            self.unseen(
                "mv w.log w.log.1; sleep 0.02; printf '6\\n10\\n' >> w.2.log;"
                " printf 't\\n2\\n10\\n' > w.log"
            )
            self.assert_first_window(1, 2, *times)
            self.halt()

    def test_numbers_before_the_ending_are_rotations_once_the_log_goes_there(self):
        self.begin("'*.log'", "w.log")
        self.unseen("mv w.log w.2.log; printf 't\\n2\\n' > w.1.log; printf 't\\n3\\n' > w.log")
        self.wait_for_rows(3)
        self.halt()
        self.shell("mv w.2.log w.3.log; mv w.1.log w.2.log; mv w.log w.1.log")
        self.write("w.log", "t\n4\n10\n")
        self.serve("'*.log'")
        self.assert_first_window(1, 2, 3, 4)

    def test_a_quiet_log_that_was_rotated_twice_resumes(self):
        for second in ["gzip < app.log.1 > app.log.2.gz", "true"]:
            self.shell("rm -rf app* state out.csv bad.jsonl")
            self.begin()
            self.shell("mv app.log app.log.1; touch app.log")
            self.crash()
            self.shell(f"{second}; mv app.log app.log.1; printf 't\\n2\\n10\\n' > app.log")
            self.serve()
            self.assert_first_window(1, 2)
            self.assertNotIn("missing", self.halt())

    def test_more_rotated_files_than_descriptors(self):
        self.begin(job=COUNTING_JOB)
        self.halt()
        self.shell("mv app.log app.log.1101")
        for n in range(1100, 0, -1):
            self.write(f"app.log.{n}", f"t\n{9 - n / 1000}\n")
        self.write("app.log", "t\n10\n")
        self.serve(job=COUNTING_JOB, every="1h")
        self.wait_for_text("out.csv", "0,10,1101\n")


class BadLines(Service):
    def test_a_long_line_is_one_bad_row_across_a_restart(self):
        for first, last in [
            ("t,k\n1,a\n2,", "\n3,a\n10,a\n"),
            ('{"t":1}\n{"k":"', '"}\n{"t":3}\n{"t":10}\n'),
        ]:
            self.shell("rm -rf state out.csv bad.jsonl")
            self.write("app.log", first + "x" * 200_000)
            self.serve(options="--max-record-size 1k")
            self.wait_for_rows(2)
            before = self.page()
            self.append("app.log", "x" * 40_000_000)
            self.crash()
            self.append("app.log", last)
            self.serve(options="--max-record-size 1k")
            self.assert_first_window(1, 3)
            old, new = (
                int(re.findall(r"memory_bytes (\d+)", page)[0]) for page in [before, self.page()]
            )
            self.assertLess(new - old, 20_000_000)
            self.halt()
            (row,) = self.rejects()
            self.assertEqual(row["line"], first.count("\n") + 1)
            self.assertIn("--max-record-size", row["error"])
            self.assertLessEqual(len(row["row"]), 1024)

    def test_a_long_first_line(self):
        self.write("app.log", "x" * 200_000 + '\n{"t":1}\n{"t":10}\n')
        self.serve(options="--max-record-size 1k")
        self.assert_first_window(1)
        self.assertEqual([row["line"] for row in self.rejects()], [1])

    def test_a_long_line_in_a_pipe(self):
        job = f"{JOB} - --max-record-size 1k"
        rows = f"t,k\n1,a\n2,{'x' * 200_000}\n3,a\n"
        self.assertIn('0,10,"[1,3]"', self.shell(f"{job} --on-error skip", stdin=rows)[0])
        self.assertIn("line 3", self.shell(job, 1, stdin=rows)[1])

    def test_a_stray_quote_costs_its_own_row(self):
        many = "3,a\n" * 170
        real = '4,"two\n5,lines"\n'
        for name, after in {
            "never closed": many + real,
            "closed by a quoted cell": '3,a\n3,"b"\n' + real,
            "closed by an inch mark": many + '3,5"\n' + real,
            "followed by few rows": "3,a\n4,a\n",
        }.items():
            with self.subTest(name):
                self.shell("rm -rf state out.csv bad.jsonl")
                self.write("app.log", f't,k\n2,"oops\n{after}10,a\n')
                self.serve()
                self.assert_first_window(*[3] * after.count("3,"), 4)
                self.halt()
                self.assertEqual(
                    [(row["line"], row["row"]) for row in self.rejects()], [(2, '2,"oops')]
                )

    def test_a_valid_cell_may_hold_lines_that_look_like_rows(self):
        self.write("app.log", 't,k\n1,"pasted:\n' + "3,a\n" * 170 + 'end"\n2,a\n10,a\n')
        self.serve()
        self.assert_first_window(1, 2)
        self.halt()
        self.assertEqual(self.rejects(), [])

    def test_a_cell_of_several_lines_may_come_slowly(self):
        self.write("app.log", 't,k\n1,a\n2,"first\nsecond\n')
        self.serve()
        self.wait_for_rows(1)
        self.crash()
        self.serve()
        self.append("app.log", '3,""third""\n\nlast"\n10,a\n')
        self.assert_first_window(1, 2)
        self.halt()
        self.assertEqual(self.rejects(), [])
