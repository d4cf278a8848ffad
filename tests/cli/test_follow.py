"""Files that grow, inputs that fall idle, and runs that are told to stop."""

import os
import time

from harness import PATIENCE_S, SECONDS, ProgramTest

JOB = f"windrow aggregate {SECONDS} --fixed 10s --delay 0s"
SERVICE = f"{JOB} app.log --follow --agg 'collect(t)' -o out.csv --checkpoint state"


class Follow(ProgramTest):
    def serve(self):
        return self.start(f"exec {SERVICE} --rejects bad.csv")

    def test_a_row_counts_only_when_its_line_is_whole(self):
        self.write("app.log", "")
        process = self.start(f"exec {JOB} app.log --follow")
        self.append("app.log", '{"t": 1}\n{"t": 10}\n{"t": 2')
        self.next_line(process.stdout)
        self.assertEqual(self.next_line(process.stdout), "0,10,1")
        self.append("app.log", "5}\n")
        self.assertEqual(self.next_line(process.stdout), "10,20,1")
        out, err = self.stop(process)
        self.assertEqual(out, "20,30,1\n")
        self.assertIn("their results are partial", err)

    def test_renamed_with_a_header_of_its_own(self):
        self.write("app.log", "t,k\n1,a\n10,a\n")
        self.serve()
        self.wait_for_text("out.csv", "0,10,[1]")
        self.shell("mv app.log app.log.1; touch app.log; sleep 0.1; echo 11,a >> app.log.1")
        self.append("app.log", "k,t\nb,12\nb,soon\nb,20\n")
        self.wait_for_text("out.csv", '10,20,"[10,11,12]"')
        self.assertIn("app.log,3,", self.read("bad.csv"))

    def test_copied_and_emptied_between_two_looks(self):
        self.write("app.log", "t\n1\n10\n")
        process = self.serve()
        self.wait_for_text("out.csv", "0,10,[1]")
        self.shell(
            f"kill -STOP {process.pid}; echo 11 >> app.log; cp app.log app.log.1;"
            f" printf 't\\n12\\n13\\n14\\n20\\n' > app.log; kill -CONT {process.pid}"
        )
        self.wait_for_text("out.csv", '10,20,"[10,11,12,13,14]"')

    def test_emptied_under_a_writer_that_neither_appends_nor_writes_a_header(self):
        with (self.folder / "app.log").open("w", buffering=1) as log:
            log.write("t,k\n1,a\n10,a\n")
            process = self.serve()
            self.wait_for_text("out.csv", "0,10,[1]")
            self.shell("cp app.log app.log.1; truncate -s0 app.log")
            log.write("20,a\n")
            self.wait_for_text("out.csv", "10,20,[10]")
            self.stop(process)
            log.write("30,a\n")
        self.serve()
        self.wait_for_text("out.csv", "20,30,[20]")

    def test_copied_and_emptied_while_the_checkpoint_has_read_nothing(self):
        self.write("app.log", "t\n1\n10\n")
        process = self.serve()
        self.wait_for_text("out.csv", "0,10,[1]")
        process.kill()
        process.wait()
        self.shell("sleep 0.02; cp app.log app.log.1; printf 't\\n20\\n' > app.log")
        self.serve()
        self.wait_for_text("out.csv", "0,10,[1]\n10,20,[10]")

    def test_a_backup_or_a_longer_copy_is_not_read_again(self):
        self.write("app.log", "t\n1\n10\n")
        self.serve()
        self.wait_for_text("out.csv", "0,10,[1]")
        self.shell("(cat app.log; echo 20) > new; mv new app.log")
        self.wait_for_text("out.csv", "10,20,[10]")
        self.shell("sleep 0.02; cp app.log app.log.20310929; mv app.log app.log.1")
        self.write("app.log", "t\n30\n")
        self.wait_for_text("out.csv", "20,30,[20]")

    def test_the_unit_of_times_is_not_told_from_a_banner(self):
        self.write("app.log", '{"message": "starting"}\n')
        process = self.start("exec windrow agg app.log --follow --time t --fixed 1s --delay 0s")
        time.sleep(0.2)
        self.append("app.log", '{"t": 1700000000}\n{"t": 1700000001}\n')
        self.next_line(process.stdout)
        self.assertIn("2023-11-14T22:13:20Z", self.next_line(process.stdout))

    def test_another_output_is_not_emptied(self):
        self.write("app.log", "t\n1\n")
        process = self.start(f"exec {SERVICE}")
        self.wait_until(lambda: "out.csv" in self.files())
        self.stop(process)
        self.write("other.csv", "precious")
        self.assert_refused(SERVICE.replace("out.csv", "other.csv"), 1, "knows nothing of")
        self.assertEqual(self.read("other.csv"), "precious")

    def test_emptied_with_no_copy_is_told(self):
        self.write("app.log", "t\n1\n10\n")
        process = self.serve()
        self.wait_for_text("out.csv", "0,10,[1]")
        self.write("app.log", "t\n20\n")
        self.wait_for_text("out.csv", "10,20,[10]")
        self.assertIn("was emptied, and no copy lies beside it", self.stop(process)[1])

    def stop_at_ten(self):
        self.write("app.log.1", "t\n-5\n")  # from before the job
        self.write("app.log", "t\n1\n10\n")
        process = self.serve()
        self.wait_for_text("out.csv", "0,10,[1]")
        self.assertIn("the open windows are in the checkpoint", self.stop(process)[1])

    def test_rotated_twice_while_stopped(self):
        self.stop_at_ten()
        self.shell(
            "echo 11 >> app.log; mv app.log.1 app.log.3; mv app.log app.log.2;"
            " printf 't\\n12\\n' > app.log.1; printf 't\\n13\\n20\\n' > app.log"
        )
        self.serve()
        self.wait_for_text("out.csv", "10,20,")
        self.assertEqual(
            self.read("out.csv").splitlines()[1:], ["0,10,[1]", '10,20,"[10,11,12,13]"']
        )

    def test_times_are_read_as_before_the_stop(self):
        self.write("app.log", "t\n25/01/2024\n26/01/2024\n")
        job = "windrow agg app.log --follow --fixed 1d --delay 0s --max-jump off"
        job += " -o out.csv --checkpoint state"
        process = self.start(f"exec {job}")
        self.wait_for_text("out.csv", "2024-01-25")
        self.stop(process)
        self.append("app.log", "01/02/2024\n02/02/2024\n")
        self.start(f"exec {job}")
        self.wait_for_text("out.csv", "2024-02-01T00:00:00Z,2024-02-02T00:00:00Z,1")

    def test_wrong_usage(self):
        self.write("app.log", "t\n1\n")
        self.shell("gzip -k app.log")
        for options, phrase in [
            ("app.log --follow --fixed 1s", "--delay 5s"),
            ("app.log.gz --follow --fixed 1s --delay 0s", "name one beside it"),
            ("app.log --follow --global", "--trigger"),
            ("- --follow --fixed 1s --delay 0s", "no plain text file"),
            ("app.log --fixed 1s --idle 1s", "--idle needs --delay"),
        ]:
            self.assert_refused(f"windrow aggregate {SECONDS} {options}", 2, phrase)


class Idle(ProgramTest):
    def test_a_quiet_input_holds_the_watermark_and_is_named(self):
        self.write("busy.csv", "t\n1\n50\n")
        self.write("quiet.csv", "t\n2\n")
        process = self.start(f"exec {JOB} busy.csv quiet.csv --follow --warn-after 100ms")
        while "quiet.csv holds the watermark at 1970-01-01T00:00:02Z" not in (
            line := self.next_line(process.stderr)
        ):
            self.assertIn("no result for", line)
        self.assertIn("--idle", line)

    def test_an_input_that_never_had_a_row_stops_holding_it(self):
        self.write("busy.csv", "t\n1\n50\n")
        self.write("quiet.csv", "")
        os.mkfifo(self.folder / "pipe")
        for inputs in ["quiet.csv busy.csv --follow", "pipe busy.csv"]:
            process = self.start(f"exec {JOB} {inputs} --idle 50ms")
            self.next_line(process.stdout)
            self.assertEqual(self.next_line(process.stdout), "0,10,1")

    def test_the_last_window_comes_but_time_does_not_jump(self):
        process = self.start(f"exec {JOB.replace('10s', '1h')} - --idle 20ms")
        process.stdin.write(b"t\n3599.9\n")
        process.stdin.flush()
        self.next_line(process.stdout)
        self.assertEqual(self.next_line(process.stdout), "0,3600,1")
        out, err = process.communicate(b"3700\n")
        self.assertEqual((out, err), (b"3600,7200,1\n", b""))

    def test_a_slow_sink_makes_no_row_late(self):
        rows = 400_000
        self.write("a.csv", "t\n" + "".join(f"{t / 1000}\n" for t in range(rows)))
        job = f"windrow agg a.csv --follow {SECONDS} --fixed 1ms --delay 0s --idle 10ms"
        process = self.start(f"exec {job} --on-late fail")
        self.next_line(process.stdout)
        time.sleep(0.5)
        self.assertEqual({next(process.stdout)[-3:] for _ in range(rows - 5)}, {b",1\n"})

    def test_a_signal_while_a_first_row_is_not_whole(self):
        self.write("app.log", 't,k\n1,"a\n')
        for source in ["app.log --follow", "-"]:
            process = self.start(f"exec {JOB} {source} --warn-after 100ms")
            process.stdin.write(b"t,k\n")
            process.stdin.flush()
            self.assertIn("no row has come yet", self.next_line(process.stderr))
            process.terminate()
            self.assertEqual(process.wait(PATIENCE_S), 0)

    def test_a_signal_before_the_first_row(self):
        self.write("app.log", "")
        process = self.start(f"exec {JOB} app.log --follow --warn-after 1ms")
        self.assertIn("no row has come yet", self.next_line(process.stderr))
        self.assertIn("stopped before the first row", self.stop(process)[1])
