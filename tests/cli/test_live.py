"""Pipes that stay open."""

import zlib

from harness import PATIENCE_S, SECONDS, ProgramTest


class Live(ProgramTest):
    def feed(self, process, text):
        process.stdin.write(text.encode())
        process.stdin.flush()

    def test_a_result_comes_when_its_window_closes(self):
        for threads in [1, 4]:
            options = f"{SECONDS} --fixed 10s --delay 0s --by k --threads {threads}"
            process = self.start(f"exec windrow aggregate - {options}")
            self.feed(process, "t,k\n1,a\n2,a\n10,b\n1")
            self.assertEqual(self.next_line(process.stdout), "window_start,window_end,k,count")
            self.assertEqual(self.next_line(process.stdout), "0,10,a,2")
            self.feed(process, "5,b\n3,a\n20,a\n")
            self.assertEqual(self.next_line(process.stdout), "10,20,b,2")
            self.assertIn(
                "line 6: the row at 1970-01-01T00:00:03Z is late", self.next_line(process.stderr)
            )
            self.assertEqual(process.communicate(timeout=PATIENCE_S)[0], b"20,30,a,1\n")

    def test_compressed_results_come_as_promptly(self):
        process = self.start(
            f"exec windrow aggregate {SECONDS} --fixed 10s --delay 0s --compress gzip"
        )
        self.feed(process, "t\n1\n10\n")
        unpacker = zlib.decompressobj(wbits=31)
        text = b""
        while text.count(b"\n") < 2:
            text += unpacker.decompress(self.next_byte(process.stdout))
        self.assertEqual(text, b"window_start,window_end,count\n0,10,1\n")

    def test_a_slow_pipe_is_read_as_the_same_file_would_be(self):
        slowly = "(printf 't;v\\n1;2\\n'; sleep 0.1; printf '2;0,5\\n')"
        out, _ = self.shell(f"{slowly} | windrow aggregate {SECONDS} --fixed 10s --agg 'sum(v)'")
        self.assertEqual(out.splitlines()[1:], ["0,10,2.5"])

    def test_without_a_delay_it_says_why_nothing_comes(self):
        process = self.start(f"exec windrow aggregate - {SECONDS} --fixed 10s")
        self.feed(process, "t\n1\n50\n")
        self.assertIn(
            "without --delay results will come at its end", self.next_line(process.stderr)
        )

    def test_processing_time_closes_windows_with_no_row(self):
        process = self.start("exec windrow aggregate - --processing-time --session 50ms")
        self.feed(process, "k\na\n")
        self.next_line(process.stdout)
        self.assertRegex(self.next_line(process.stdout), r"^20.*Z,20.*Z,1$")

    def test_a_processing_time_trigger_fires_with_no_row(self):
        process = self.start("exec windrow aggregate - --global --trigger 'after(20ms)'")
        self.feed(process, "k\na\nb\n")
        self.next_line(process.stdout)
        self.assertEqual(self.next_line(process.stdout), ",,2,0,early,false")

    def test_a_failed_run_keeps_what_cannot_be_computed_again(self):
        command = f"windrow aggregate - {SECONDS} --fixed 10s --delay 0s -o out.csv"
        _, err = self.shell(command, 1, stdin="t\n1\n10\nsoon\n")
        self.assertEqual(self.files(), ["out.csv.partial"])
        self.assertEqual(self.read("out.csv.partial"), "window_start,window_end,count\n0,10,1\n")
        self.assertIn("out.csv.partial", err)

    def test_a_bad_row_ends_the_run_though_the_pipe_stays_open(self):
        process = self.start(f"exec windrow aggregate - {SECONDS} --fixed 10s --delay 0s")
        self.feed(process, "t\n1\nsoon\n")
        self.assertEqual(process.wait(PATIENCE_S), 1)
