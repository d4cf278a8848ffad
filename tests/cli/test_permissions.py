"""Who may read the state and the outputs."""

import os
import stat
import unittest

from harness import SECONDS
from serving import ServerTest

JOB = f"{SECONDS} --fixed 10s --delay 0s"


class PermissionsTest(ServerTest):
    def mode(self, name):
        return stat.S_IMODE((self.folder / name).stat().st_mode)

    def serve_once(self, options):
        process = self.start(f"umask 0; exec windrow agg http://:0 {JOB} {options}")
        client = self.connect(self.port_told(process))
        self.assertEqual(self.ask(client, "POST", "/", '{"t": 1}').status, 200)
        self.stop(process)

    def assert_private(self, *paths):
        self.assertTrue(any(path.suffix == ".events" for path in paths))
        self.assertTrue(any(path.name.startswith("checkpoint-") for path in paths))
        for path in paths:
            self.assertEqual(self.mode(path), 0o700 if path.is_dir() else 0o600, path)

    def test_state_is_private_also_if_an_earlier_run_left_it_open(self):
        state = self.folder / "state"
        for _ in range(2):
            self.serve_once("--checkpoint state -o out.csv --rejects rejects.csv")
            self.assert_private(state, *state.rglob("*"))
            self.assertEqual((self.mode("out.csv"), self.mode("rejects.csv")), (0o666, 0o666))
            self.write("state/checkpoint-000000000099.pending.damaged", "rows")
            self.write("state/checkpoint.new", "rows")
            self.shell("cp -r state/http-1 state/http-gone; chmod -R go+rX state")

    def test_a_folder_that_holds_other_things_keeps_its_mode(self):
        self.shell("umask 022; mkdir -p d/http-logs; touch d/http-logs/a d/checkpoint-notes.txt")
        self.serve_once("--checkpoint d -o d/out.csv")
        names = ["d", "d/http-logs", "d/http-logs/a", "d/checkpoint-notes.txt", "d/out.csv"]
        self.assertEqual([self.mode(name) for name in names], [0o755, 0o755, 0o644, 0o644, 0o666])
        log = self.folder / "d/http-1"
        self.assert_private(log, *log.iterdir(), *self.folder.glob("d/checkpoint-0*"))

    def replace_output(self, prepare):
        """The status of an output after each way of replacing it."""
        self.write("in.csv", "t\n1\n")
        for run in ["in.csv", "- < in.csv", "in.csv --checkpoint state"]:
            self.write("out.csv", "old")
            self.shell(f"{prepare} out.csv; umask 077; windrow agg {run} {JOB} -o out.csv")
            self.assertIn("0,10,1", self.read("out.csv"))
            yield (self.folder / "out.csv").stat()

    def test_a_replaced_output_keeps_its_mode(self):
        for status in self.replace_output("chmod 664"):
            self.assertEqual(stat.S_IMODE(status.st_mode), 0o664)

    def test_the_unfinished_replacement_of_a_private_output_is_private(self):
        self.write("in.csv", "t\n1\nnever\n")
        run = f"windrow agg in.csv {JOB} --checkpoint state -o out.csv"
        self.shell(f"umask 022; install -m 600 /dev/null out.csv; {run}", 1)
        self.assertEqual(self.mode("out.csv.unfinished"), 0o600)

    @unittest.skipUnless(os.geteuid() == 0, "only root can give a file away")
    def test_a_replaced_output_keeps_its_owner_and_group(self):
        for status in self.replace_output("chown 1234:5678"):
            self.assertEqual((status.st_uid, status.st_gid), (1234, 5678))
