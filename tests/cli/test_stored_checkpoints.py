"""Checkpoints that earlier versions wrote must resume.

tests/checkpoints has a folder for each format. With a new format, run this file as a program to
add its folder. Never change one that is there, nor the jobs and rows below; add jobs.
"""

import re
import shutil
import time

from harness import PROJECT, SECONDS, ProgramTest
from pipelines import EVERY_VERTEX, lines_of

STORE = PROJECT / "tests" / "checkpoints"
FORMAT = re.search(
    r"kCheckpointFormat = (\d+)", (PROJECT / "src/base/saved_bytes.h").read_text()
)[1]

PLAIN = "count(), count(v), count_if(v > 5), sum(v), min(v), max(w), mean(v), stddev(v),"
PLAIN += " variance(v), first(w), last(v), arg_min(w, v), arg_max(v, w), max_gap()"
HOLISTIC = "median(v), quantile(v, 0.9), approx_quantile(v, 0.5), count_distinct(w),"
HOLISTIC += " approx_count_distinct(w), top_k(w, 2), collect(v)"
ALL = f"--agg '{PLAIN}, {HOLISTIC}'"
TRIGGER = "watermark(early=any(count(3), after(4s), every(7s)), late=count(1))"
JOBS = {
    "sliding": f"aggregate --sliding 30s/10s {ALL} --fill --partial mark",
    "cumulate": "aggregate --cumulate 40s/20s --agg 'sum(v)' --dedupe-by w --max-jump 1000h",
    "session": f"aggregate --session 9s {ALL} --session-extent",
    "capped": "aggregate --session 9s --max-length 20s --agg 'sum(v)'",
    "trailing": "aggregate --trailing 15s --agg 'sum(v), median(v)'",
    "triggered": f"aggregate --session 9s --trigger '{TRIGGER}' --clock-field t"
    " --allowed-lateness 5s --panes retracting --agg 'sum(v), top_k(w, 1)'",
    "assign": "assign --fixed 30s",
}
ROWS = [
    f"{row - row * 7 % 5},{'a' if row % 3 else 'a key that is long'},{row * 37 % 11 / 4},w{row % 13}\n"
    for row in range(0, 100, 2)
]
BEFORE = "t,k,v,w\n" + "".join(ROWS[:27])
AFTER = "".join(ROWS[27:]) + "9999,end,0,\n"
# Stops at the bad row in its second file.
BATCH = f"windrow aggregate in.csv more.jsonl {SECONDS} --global --by k {ALL}"
# Likewise, once both sources have had a turn.
GRAPH = "windrow run p.yaml --input a=a.in --input b=b.in --output out=out.jsonl"
MESSAGES = [(row / 12 - row * 7 % 5, row % 2, f"k{row % 3}") for row in range(1100)]


def command_of(job):
    return f"windrow {JOBS[job]} in.csv {SECONDS} --delay 3s --by k --where \"k != 'end'\""


def service_of(job):
    output = "-o out.csv --roll-size 300" if job == "assign" else "-o out.csv"
    return f"exec {command_of(job)} --follow {output} --checkpoint state"


class Stored(ProgramTest):
    def write_batch_inputs(self):
        self.write("in.csv", BEFORE)
        self.write("more.jsonl", '{"t": "soon"}\n{"t": 70, "k": "a", "v": 1, "w": "x"}\n')
        self.write("p.yaml", EVERY_VERTEX)
        self.write("a.in", lines_of(MESSAGES))
        self.write("b.in", lines_of(MESSAGES[:1050]) + "bad\n" + lines_of(MESSAGES[1050:]))

    def resume_graph(self):
        self.shell(f"mkdir whole && cp p.yaml *.in whole && cd whole && {GRAPH} --on-error skip")
        _, err = self.shell(f"{GRAPH} --on-error skip --checkpoint state")
        self.assertIn("resuming from the checkpoint, after 2,124 rows", err)
        self.shell("cmp out.jsonl whole/out.jsonl && cmp table.csv whole/table.csv && rm -r whole")

    def results(self):
        files = [self.read(name) for name in self.files() if re.fullmatch(r"out.*csv", name)]
        return [row for text in files for row in text.splitlines()[1:]]

    def resume(self, folder):
        self.shell("rm -rf state out* .out*")
        shutil.copytree(folder, self.folder, dirs_exist_ok=True)
        self.write_batch_inputs()
        if folder.name == "graph":
            self.resume_graph()
            return
        if folder.name == "batch":
            expected = self.shell(f"{BATCH} --on-error skip")[0].splitlines()[1:]
            _, err = self.shell(f"{BATCH} --on-error skip -o out.csv --checkpoint state")
        else:
            self.write("in.csv", BEFORE + AFTER)
            expected = self.shell(command_of(folder.name))[0].splitlines()[1:]
            process = self.start(service_of(folder.name) + " --threads 3")
            self.wait_until(lambda: expected[-1] in self.shell("cat out* .out* || true")[0])
            _, err = self.stop(process)
        self.assertIn("resuming from the checkpoint, after 27 rows", err)
        self.assertEqual(self.results(), expected)

    def test_every_format_resumes(self):
        for number in range(1, int(FORMAT) + 1):
            folders = sorted((STORE / f"format-{number}").iterdir())
            self.assertGreater(len(folders), 7)
            for folder in folders:
                with self.subTest(f"format {number}, {folder.name}"):
                    self.resume(folder)

    def store(self, job):
        self.write_batch_inputs()
        if job == "batch":
            self.shell(f"{BATCH} -o out.csv --checkpoint state --checkpoint-every 1ns", 1)
        elif job == "graph":
            self.shell(f"{GRAPH} --checkpoint state --checkpoint-every 1ns", 1)
        else:
            process = self.start(service_of(job) + " --threads 2")
            time.sleep(1)
            self.stop(process)
        self.shell("rm in.csv more.jsonl p.yaml *.in; ls state/* | head -n -1 | xargs rm")
        shutil.copytree(self.folder, STORE / f"format-{FORMAT}" / job)


if __name__ == "__main__":
    for name in [*JOBS, "batch", "graph"]:
        if not (STORE / f"format-{FORMAT}" / name).exists():
            maker = Stored()
            maker.setUp()
            maker.store(name)
            maker.doCleanups()
