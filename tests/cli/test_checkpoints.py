"""Runs that are killed, stopped and resumed. WINDROW_KILLS says how many kills there are."""

import gzip
import os
import random
import re
import signal
import time

from harness import PATIENCE_S, SECONDS, ProgramTest

KILLS = int(os.environ.get("WINDROW_KILLS", "8"))
JOBS = [
    "aggregate a.csv --sliding 60s/10s --agg 'sum(v), min(v), median(v)'",
    "aggregate a.csv b.jsonl.gz --session 2s --agg 'count(), mean(v), last(v)'",
    (
        "aggregate b.jsonl.gz --fixed 10s --trigger 'watermark(early=count(9), late=count(1))'"
        " --allowed-lateness 1s --panes retracting --dedupe-by v"
    ),
    "aggregate a.parquet --cumulate 40s/10s --agg 'stddev(v), approx_quantile(v, 0.9)'",
]
SMALL = f"windrow aggregate in.csv {SECONDS} --fixed 10s --delay 0s --by k --checkpoint state"


def events(count, seed):
    dice = random.Random(seed)
    for row in range(count):
        when = "never" if dice.random() < 0.001 else row // 100 - int(dice.expovariate(0.7))
        yield when, f"k{dice.randrange(40)}", round(dice.uniform(0, 99), 3)


class Crashes(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("a.csv", "t,k,v\n" + "".join("{},{},{}\n".format(*e) for e in events(90_000, 1)))
        lines = "".join('{{"t":"{}","k":"{}","v":{}}}\n'.format(*e) for e in events(50_000, 2))
        (self.folder / "b.jsonl.gz").write_bytes(gzip.compress(lines.encode(), 1))
        self.dice = random.Random(3)

    def test_text_files_end_up_as_from_an_unbroken_run(self):
        self.shell("windrow assign a.csv --global -o a.parquet")
        kills = rounds = 0
        while kills < KILLS or rounds < len(JOBS):
            job = f"windrow {JOBS[rounds % len(JOBS)]} {SECONDS} --delay 2s --by k --on-error skip"
            files = "-o {0}.csv --late {0}.late.csv --rejects {0}.bad.jsonl --stats {0}.json"
            self.shell(f"{job} {files.format('whole')}")
            kills += self.finish_despite_kills(self.dice, f"{job} {files.format('broken')}")
            for ending in ["csv", "late.csv", "bad.jsonl"]:
                self.shell(f"cmp whole.{ending} broken.{ending} >&2 && rm broken.{ending}")
            self.assertEqual(self.counts("broken.json"), self.counts("whole.json"))
            self.shell("rm broken.json")
            rounds += 1

    def test_parquet_and_compressed_parts_hold_the_same_rows(self):
        job = f"windrow aggregate a.csv {SECONDS} --fixed 10s --delay 2s --by k --on-error skip"
        expected = self.shell(job)[0].splitlines()[1:]
        for ending in ["parquet", "csv.gz"]:
            self.finish_despite_kills(self.dice, f"{job} -o part.{ending}")
            self.assertIn(f"part-000002.{ending}", self.files())
            rows = self.shell(
                f"windrow assign 'part-*.{ending}' --global --start-field s --end-field e"
                " --time-output s"
            )[0]
            self.assertEqual([row.removesuffix(",,") for row in rows.splitlines()[1:]], expected)
        self.assertEqual([name for name in self.files() if name.startswith(".")], [])

    def interrupt(self, options):
        """Stops a run that cannot end, since nobody reads its late rows. Returns its messages."""
        job = f"windrow aggregate a.csv {SECONDS} --sliding 9s/1s --delay 0s --on-error skip"
        process = self.start(f"exec {job} --threads 1 --late - -o out.csv {options}")
        self.next_byte(process.stdout)
        process.send_signal(signal.SIGINT)
        _, err = process.communicate(timeout=PATIENCE_S)
        self.assertEqual(process.returncode, -signal.SIGINT)
        self.assertEqual(self.read("out.csv"), "older")
        return job, err.decode()

    def test_a_signal_leaves_a_checkpoint(self):
        self.write("out.csv", "older")
        job, err = self.interrupt("--checkpoint state")
        self.assertIn("the open windows are in the checkpoint", err)
        self.assertRegex(
            self.shell(f"{job} -o out.csv --checkpoint state")[1], "resuming.*after [1-9]"
        )
        self.assertEqual(self.read("out.csv"), self.shell(job)[0])

    def test_without_a_checkpoint_partial_results_never_look_whole(self):
        self.write("out.csv", "older")
        _, err = self.interrupt("")
        self.assertIn("their results are partial", err)
        self.assertIn("out.csv.partial", err)
        self.assertIn("window_start", self.read("out.csv.partial"))
        self.interrupt("--roll-size 1G")
        self.assertEqual(
            [name for name in self.files() if "-0" in name], ["out-000001.csv.partial"]
        )


class LargeState(ProgramTest):
    """Its keys are too many for a checkpoint's own file, and a chunk of rows changes few of them."""

    def setUp(self):
        super().setUp()
        dice = random.Random(4)
        self.rows = "t,k,id,v\n" + "".join(
            f"{row // 100},{dice.randrange(15_000):080},{dice.randrange(10**6):020},{dice.random()}\n"
            for row in range(50_000)
        )
        self.job = f"windrow aggregate in.csv {SECONDS} --delay 0s --by k --agg 'sum(v)'"

    def test_kills_change_nothing(self):
        self.write("in.csv", self.rows)
        dice = random.Random(5)
        for windows in ["--fixed 400s --dedupe-by id", "--session 200s"]:
            self.shell(f"{self.job} {windows} -o whole.csv")
            self.finish_despite_kills(dice, f"{self.job} {windows} -o broken.csv")
            self.shell("cmp whole.csv broken.csv >&2 && rm broken.csv")

    def test_a_resumed_run_adds_to_the_run_files(self):
        def run_files():
            return {path.name: path.stat() for path in (self.folder / "state").glob("*.run")}

        def follow_until(late_key):
            process = self.start(
                f"exec {self.job} --fixed 1d --follow --checkpoint state --checkpoint-every 1h"
                " --threads 2 -o out.csv --late late.csv"
            )
            self.wait_for_text("late.csv", late_key)
            self.stop(process)

        self.write("in.csv", self.rows + "-90000,first,1,1\n")
        follow_until("first")
        before = run_files()
        self.append("in.csv", f"500,{7:080},1,1\n-90000,second,1,1\n")
        follow_until("second")
        after = run_files()
        self.assertLess(before.keys(), after.keys())
        self.assertGreater(sum(file.st_size for file in before.values()), 10**6)
        self.assertLess(sum(after[name].st_size for name in after.keys() - before.keys()), 200)
        self.assertEqual({file.st_mode & 0o777 for file in after.values()}, {0o600})


class PassedInput(ProgramTest):
    """A job stops at a bad row near the end of its input, and is resumed."""

    JOB = (
        f"aggregate {SECONDS} --fixed 100s --delay 0s --agg 'count(), max(pad)' --checkpoint state"
    )
    SIZE = 40 * 10**6

    def setUp(self):
        super().setUp()
        dice = random.Random(6)
        self.rows = [f"{row},x{dice.randbytes(1000).hex()}\n" for row in range(20_000)]
        self.rows[19_000] = "soon,x\n"
        self.text = "".join(["t,pad\n", *self.rows]).encode()

    def stop_at_bad_row(self, source, content):
        (self.folder / source.split()[0]).write_bytes(content)
        self.shell("rm -rf state out.csv")
        self.shell(f"windrow {self.JOB} {source} -o out.csv --checkpoint-every 1ns", 1)

    def share_read_again(self, name):
        # A shell's counts include those of the children that have ended.
        resume = f"windrow {self.JOB} {name} -o out.csv --on-error skip"
        counts, err = self.shell(f"{resume} && cat /proc/$$/io && true")
        self.assertRegex(err, "resuming.*after [1-9]")
        plain = self.JOB.removesuffix("--checkpoint state")
        self.assertEqual(
            self.read("out.csv"), self.shell(f"windrow {plain} {name} --on-error skip")[0]
        )
        return int(re.findall(r"rchar: (\d+)", counts)[0]) / (self.folder / name).stat().st_size

    def test_is_not_read_again(self):
        members = self.text[:-500_000], self.text[-500_000:]
        packed = b"".join(gzip.compress(member, 1) for member in members)
        for name, content in {"in.csv": self.text, "in.csv.gz": packed}.items():
            with self.subTest(name):
                self.stop_at_bad_row(name, content)
                self.assertLess(self.share_read_again(name), 0.6)

    def test_nor_are_row_groups_and_batches(self):
        dice = random.Random(7)
        times = [*range(280_000), "soon"]
        self.write("in.csv", "t,pad\n" + "".join(f"{t},x{dice.random()}\n" for t in times))
        for name in ["in.parquet", "in.arrow"]:
            with self.subTest(name):
                self.shell(f"""windrow sql "select * from 'in.csv'" --types t=text -o {name}""")
                self.stop_at_bad_row(name, (self.folder / name).read_bytes())
                self.assertLess(self.share_read_again(name), 0.6)

    def test_a_file_that_was_touched_is_checked_in_full(self):
        self.stop_at_bad_row("in.csv", self.text)
        self.shell("printf y | dd of=in.csv bs=1 seek=5000000 conv=notrunc")
        self.assert_refused(f"windrow {self.JOB} in.csv -o out.csv", 1, "has changed")
        (self.folder / "in.csv").write_bytes(self.text)
        self.assertGreater(self.share_read_again("in.csv"), 1)

    def test_the_checksum_of_a_gzip_file_is_still_checked(self):
        packed = bytearray(gzip.compress(self.text, 1))
        packed[-8] ^= 1
        self.stop_at_bad_row("in.csv.gz", packed)
        resume = f"windrow {self.JOB} in.csv.gz -o out.csv --on-error skip"
        self.assert_refused(resume, 1, "resuming", "incorrect data check")

    def test_a_followed_file_is_checked_at_both_ends(self):
        self.stop_at_bad_row("in.csv --follow --on-error fail", self.text)
        resume = f"windrow {self.JOB} in.csv --follow -o out.csv --on-error skip"
        process = self.start(f"exec {resume}")
        self.wait_for_text("out.csv", "19800,19900,100,")
        with open(f"/proc/{process.pid}/io") as counts:
            self.assertLess(int(counts.readline().split()[1]), self.SIZE / 2)
        self.stop(process)
        self.shell("printf y | dd of=in.csv bs=1 seek=39000000 conv=notrunc")
        self.assert_refused(resume, 1, "some of what the checkpoint has read has changed")


class Refusals(ProgramTest):
    def setUp(self):
        """Leaves a run that stopped at a bad row, with a checkpoint not far before it."""
        super().setUp()
        self.rows = "t,k\n" + "".join(f"{row // 100},key{row % 3}\n" for row in range(60_000))
        self.write("in.csv", self.rows + "soon,a\n600,a\n")
        self.shell(f"{SMALL} -o out.csv --checkpoint-every 1ns", 1)

    def refused(self, command, *phrases):
        everything = "find state out* -type f | sort | xargs cksum"
        before = self.shell(everything)
        self.assert_refused(command, 1, *phrases)
        self.assertEqual(self.shell(everything), before)

    def test_another_job(self):
        self.refused(f"{SMALL} -o out.csv --agg 'last(t)'", "another job", "has --agg 'last(t)'")
        self.refused(SMALL.replace("10s", "1m") + " -o out.csv", "had --fixed '10s'", "'1m'")
        self.refused(f"{SMALL} -o out.csv --format jsonl", "it wrote --output as csv text")
        self.refused(f"{SMALL} -o other.csv", "other.csv.unfinished' is gone")

    def test_a_changed_input(self):
        whole = self.read("in.csv")
        for changed, why in [
            (whole.replace("77,key1", "77,key2", 1), "has changed"),
            (whole[:-6], "has changed"),
            (whole + "601,a\n", "has grown"),
        ]:
            self.write("in.csv", changed)
            self.refused(f"{SMALL} -o out.csv", "in.csv", why)
        self.write("in.csv", whole)
        self.write("more.csv", "t,k\n")
        self.refused(f"{SMALL} more.csv -o out.csv", "more.csv was no input")

    def test_what_does_not_make_another_job(self):
        self.shell("cp in.csv moved.csv")
        changed = SMALL.replace("in.csv", "moved.csv").replace("0s --by", "1h --by")
        _, err = self.shell(f"{changed} -o out.csv --threads 3 --on-error skip --rejects bad.csv")
        self.assertRegex(err, "resuming.*after [1-9]")
        self.assertIn("moved.csv,60002,", self.read("bad.csv"))
        plain = SMALL.removesuffix("--checkpoint state")
        self.assertEqual(self.read("out.csv"), self.shell(f"{plain} --on-error skip")[0])

    def test_a_finished_job_is_not_run_again(self):
        self.shell(f"{SMALL} -o out.csv --on-error skip")
        results = self.read("out.csv")
        self.assertIn("finished already", self.shell(f"{SMALL} -o out.csv")[1])
        self.assertEqual(self.read("out.csv"), results)

    def test_a_folder_that_another_process_holds(self):
        self.write("log.csv", "t,k\n1,a\n10,a\n")
        command = SMALL.replace("in.csv", "log.csv --follow") + "2"
        self.next_line(self.start(f"exec {command}").stdout)
        self.refused(command, "another process holds the checkpoint folder 'state2'")

    def test_a_service_does_not_overwrite_results_that_it_does_not_know(self):
        self.write("out.csv", "months of results\n")
        self.refused(f"{SMALL}2 --follow -o out.csv", "knows nothing of")

    def test_a_mistake_binds_no_job_to_the_folder(self):
        service = f"{SMALL}2 --follow -o served.csv"
        self.assert_refused(f"{service} --by typo", 2, "no column 'typo'")
        self.start(f"exec {service}")
        self.wait_for_text("served.csv", "0,10,key0,334")

    def test_wrong_usage(self):
        job = f"windrow aggregate {SECONDS} --fixed 1s"
        for options, phrase in [
            ("- --checkpoint c < in.csv", "standard input cannot be read again"),
            ("<(cat in.csv) --checkpoint c", "cannot be read again"),
            ("in.csv --checkpoint-every 1s", "add --checkpoint DIR"),
            ("in.csv --checkpoint c --checkpoint-every 0s", "above zero"),
            ("in.csv --checkpoint c --plot p.html", "--plot cannot go with --checkpoint"),
            ("in.csv --roll-size 1M", "name it with -o FILE"),
        ]:
            self.assert_refused(f"{job} {options}", 2, phrase)


class Parts(ProgramTest):
    def test_rolled_by_size(self):
        self.write("in.csv", "t\n" + "".join(f"{t}\n" for t in range(1000)))
        job = f"windrow aggregate in.csv {SECONDS} --fixed 1s"
        self.shell(f"mkdir out && {job} -o out/p.csv --roll-size 1K")
        parts = [path.read_text() for path in sorted((self.folder / "out").iterdir())]
        self.assertTrue(all(1024 <= len(part) < 1040 for part in parts[:-1]))
        header, rows = self.shell(job)[0].split("\n", 1)
        self.assertEqual("".join(part.removeprefix(header + "\n") for part in parts), rows)
        _, err = self.shell(f"{job} -o out/p.csv --roll-size 1M")
        self.assertIn(f"begins with 'out/p-{len(parts) + 1:06}.csv'", err)

    def test_rolled_by_time_with_no_further_row(self):
        for name, options in [("a", ""), ("b", "--checkpoint state --checkpoint-every 10ms")]:
            self.write("in.csv", "t\n1\n10\n")
            job = f"windrow aggregate in.csv --follow {SECONDS} --fixed 10s --delay 0s"
            self.start(f"exec {job} -o {name}.jsonl --roll-every 20ms {options}")
            self.wait_for_text(f"{name}-000001.jsonl", '"count":1}\n')

    def test_a_part_appears_only_with_its_checkpoint(self):
        self.write("in.csv", "t,k\n1,a\n10,a\n")
        process = self.start(f"exec {SMALL} --follow -o p.csv --roll-size 1 --checkpoint-every 1h")
        self.wait_for_text(".p-000001.csv.unfinished", "0,10,a,1")
        time.sleep(0.1)
        self.assertNotIn("p-000001.csv", self.files())
        self.stop(process)
        self.assertIn("0,10,a,1", self.read("p-000001.csv"))
