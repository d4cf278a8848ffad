"""Outputs that are closed, blocked, compressed or opened in a spreadsheet."""

import gzip
import os
import signal

from harness import PATIENCE_S, SECONDS, ProgramTest

JOB = f"{SECONDS} --fixed 10s --by k"


class ClosedStreams(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("in.csv", "t,k\n1,a\nnever,a\n")

    def test_messages_never_reach_a_file_that_takes_the_place_of_standard_error(self):
        for closed in ["2>&-", "<&- 2>&-", "<&- >&- 2>&-"]:
            self.shell(f"windrow agg in.csv {JOB} --on-error skip -o out.csv {closed}")
            self.assertEqual(self.read("out.csv"), "window_start,window_end,k,count\n0,10,a,1\n")

    def test_results_for_a_closed_standard_output_are_an_error(self):
        command = f"windrow agg in.csv {JOB} --on-error skip --rejects bad.jsonl >&-"
        self.assert_refused(command, 1, "cannot write standard output")


class Compression(ProgramTest):
    def written(self, name, options):
        self.write("in.csv", "t,k\n" + "".join(f"{n},{'k' * 50}{n}\n" for n in range(300)))
        self.shell(f"windrow agg in.csv {JOB} {options}")
        read_back = self.shell(f"windrow agg {name} --global --agg 'sum(count)'")[0]
        self.assertEqual(read_back.splitlines()[1:], [",,300"])
        return (self.folder / name).read_bytes()

    def test_parquet_uses_its_own_codec(self):
        plain = self.written("o.parquet", "-o o.parquet --compress none")
        marks = {"zstd": b"\x28\xb5\x2f\xfd", "gzip": b"\x1f\x8b\x08"}
        for codec, mark in marks.items():
            for target in ["-o o.parquet", "--format parquet >o.parquet"]:
                packed = self.written("o.parquet", f"--compress {codec} {target}")
                self.assertEqual((packed[:4], packed[-4:]), (b"PAR1", b"PAR1"))
                self.assertIn(mark, packed)
                self.assertLess(len(packed), len(plain) / 2)

    def test_parts_use_it_too(self):
        part = self.written("o-000001.parquet", "-o o.parquet --compress zstd --checkpoint state")
        self.assertEqual(part[:4], b"PAR1")

    def test_arrow_has_only_zstd(self):
        plain = self.written("o.arrow", "-o o.arrow")
        packed = self.written("o.arrow", "-o o.arrow --compress zstd")
        self.assertEqual(packed[:6], b"ARROW1")
        self.assertLess(len(packed), len(plain) / 2)
        command = f"windrow agg in.csv {JOB} -o o.arrow --compress gzip"
        self.assert_refused(command, 2, "no gzip codec", "zstd")

    def test_an_ending_that_says_gzip_is_honoured(self):
        self.write("in.csv", "t,k\n1,a\n")
        self.shell(f"windrow agg in.csv {JOB} -o o.parquet.gz")
        self.assertEqual(gzip.decompress((self.folder / "o.parquet.gz").read_bytes())[:4], b"PAR1")


class Formulas(ProgramTest):
    def keys(self, options):
        rows = self.rows(f"{JOB} {options}", "t,k\n1,=1+1\n1,@ann\n")
        return [row.replace("\t", ",").split(",")[2] for row in rows]

    def test_the_guard_is_on_by_default(self):
        self.assertEqual(self.keys(""), ['"\'=1+1"', "@ann"])
        self.assertEqual(self.keys("--format tsv"), ['"\'=1+1"', "@ann"])
        self.assertEqual(self.keys("--guard-formulas"), ['"\'=1+1"', '"\'@ann"'])
        self.assertEqual(self.keys("--no-guard-formulas"), ["=1+1", "@ann"])

    def test_a_job_file_can_turn_it_off(self):
        self.write("in.csv", "t,k\n1,=1+1\n")
        self.shell(f"windrow agg in.csv {JOB} --no-guard-formulas --print-pipeline >job.yaml")
        self.assertIn("guardFormulas: false", self.read("job.yaml"))
        self.assertIn(",=1+1,", self.shell("windrow run job.yaml")[0])


class BlockedOutputs(ProgramTest):
    def test_sigterm_ends_a_run_whose_output_blocks_and_the_next_gives_all_results(self):
        self.write("in.csv", "t,k\n" + "".join(f"{n},{'k' * 100}\n" for n in range(0, 50000, 10)))
        os.mkfifo(self.folder / "unread")
        command = f"windrow agg in.csv {JOB} --delay 0s"
        opening = self.start(f"exec {command} --checkpoint other -o unread")
        writing = self.start(f"exec {command} --checkpoint state")
        self.next_line(writing.stdout)
        self.assertIn("cannot be taken back", self.next_line(opening.stderr))
        for run in (opening, writing):
            run.terminate()
        for run, output in [(opening, b"'unread'"), (writing, b"standard output")]:
            self.assertEqual(run.wait(PATIENCE_S), -signal.SIGTERM)
            self.assertIn(b"nothing reads " + output, run.stderr.read())
        self.assertEqual(len(self.shell(f"{command} --checkpoint state")[0].splitlines()), 5001)
