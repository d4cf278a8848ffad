"""How the programs of functions are started, found and stopped."""

import json
import os
import shlex
import signal
from pathlib import Path

from function_harness import SESSION_LIST, SINK, FunctionTest, message, python, reduce, udf
from harness import PATIENCE_S

AS_USER = "unshare --user --map-user=1000 --map-group=1000"


def in_namespace(*steps):
    """Runs them as the root of a system in small, whose limits and mounts are its own."""
    return f"unshare --user --map-root-user --mount sh -ec {shlex.quote('; '.join(steps))}"


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


class Programs(FunctionTest):
    def one_session(self):
        self.pipeline("in f out", f=reduce(session={"timeout": "1s"}))
        self.feed(message(1, "x", "a"))

    def assert_one_session(self):
        self.assertEqual(self.results(), [message(1.999, "x/0", "a")])

    def child_of_program(self):
        self.wait_for_text("child", "\n")
        return int(self.read("child"))

    def test_an_ordinary_user_sees_the_rest_of_var_run_and_leaves_nothing(self):
        self.one_session()
        before = os.listdir("/var/run")
        program = f"ls -A /var/run/ >seen; id -u; echo $NUMAFLOW_POD >&2; exec {SESSION_LIST}"
        _, err = self.shell(f"{AS_USER} {self.command(f=program)}")
        self.assert_one_session()
        self.assertIn("[f] 1000\n[f] p-f-0\n", err)
        self.assertEqual(set(self.read("seen").split()), {*before, "numaflow"})
        self.assertCountEqual(os.listdir("/var/run"), before)
        self.assertEqual(os.listdir(self.temporary), [])

    def test_a_folder_that_is_there_is_left_alone(self):
        self.one_session()
        theirs = "/var/run/numaflow/sessionreduce.sock"
        make = f"mount -t tmpfs none /var/run/; mkdir /var/run/numaflow; echo mine >{theirs}"
        command = self.command(f=SESSION_LIST)
        self.assertEqual(self.shell(in_namespace(make, command, f"cat {theirs}"))[0], "mine\n")
        self.assert_one_session()
        refuse = "echo 0 >/proc/sys/user/max_mnt_namespaces"
        self.assert_refused(in_namespace(make, refuse, command), 1, "might disturb the real one")

    def test_without_namespaces_a_program_must_use_the_folder_that_it_is_told(self):
        refuse = "mount -t tmpfs none /var/run/; echo 0 >/proc/sys/user/max_mnt_namespaces"
        self.one_session()
        command = in_namespace(refuse, self.command(f=SESSION_LIST))
        self.assert_refused(command, 1, "before it was ready", "$WINDROW_SOCKET_FOLDER")
        self.one_map("x")
        self.shell(in_namespace(refuse, self.command(f=python("sign") + " $WINDROW_SOCKET_FOLDER")))
        self.assertEqual(self.results(), [message(1, "x f")])

    def test_a_running_program_is_used_by_its_socket_or_folder_and_left_running(self):
        self.one_map("x")
        server = self.start(f"exec {python('shout')} {self.folder}")
        self.wait_for_text("mapper-server-info", "__END__")
        for place in ["batchmap.sock", self.folder]:
            self.shell(self.command(f=f"unix:{place}"))
            self.assertEqual(self.results(), [message(1, "X")])
            (self.folder / "out.jsonl").unlink()
        self.assertIsNone(server.poll())

    def test_programs_that_will_not_serve(self):
        self.one_map("x")
        self.assert_refused(
            self.command(f="no-such-program"), 1, "status 127 before it was ready", "not found"
        )
        self.assert_refused(
            self.command(f=SESSION_LIST), 1, "serves a session reduce, but the vertex needs a map"
        )

    def test_a_program_that_never_starts_is_reported_and_does_not_outlive_a_kill(self):
        self.one_map("x")
        absent = self.start(self.command(f="unix:absent.sock").replace("out.jsonl", "other.jsonl"))
        run = self.start("exec " + self.command(f="trap '' TERM; sleep 600 & echo $! >child; wait"))
        self.assertIn("still waiting for the function", self.next_line(run.stderr))
        child = self.child_of_program()
        self.assertTrue(is_running(child))
        run.kill()
        self.wait_until(lambda: not is_running(child) and not os.listdir(self.temporary))
        self.assertIn(b"cannot connect to 'absent.sock'", absent.communicate(None, PATIENCE_S)[1])
        self.assertEqual(absent.returncode, 1)

    def test_a_child_that_leaves_the_group_does_not_outlive_the_run(self):
        def stray(environment):
            return f"setsid -f {environment} sh -c 'trap \"\" TERM; echo $$ >child; exec sleep 600'"

        self.one_session()
        wait = "until [ -s child ]; do sleep 0.01; done"
        self.shell(self.command(f=f"{stray('env -i')} >/dev/null 2>&1; {wait}; {SESSION_LIST}"))
        child = self.child_of_program()
        self.wait_until(lambda: not is_running(child))

        # Without a mount namespace only its environment tells whose it is.
        (self.folder / "child").unlink()
        refuse = "mount -t tmpfs none /var/run/; echo 0 >/proc/sys/user/max_mnt_namespaces"
        command = "exec " + self.command(f=f"{stray('')}; sleep 600")
        run = self.start("exec " + in_namespace(refuse, command))
        child = self.child_of_program()
        self.assertTrue(is_running(child))
        run.kill()
        self.wait_until(lambda: not is_running(child))

    def test_sigterm_ends_a_run_whose_sink_does_not_answer(self):
        self.pipeline("in out", out=SINK)
        self.feed(message(1, "hang"))
        run = self.start("exec " + self.command("", out=python("store")))
        while "hanging" not in self.next_line(run.stderr):
            pass
        run.terminate()
        self.assertIn(b"the function did not answer", run.communicate(None, PATIENCE_S)[1])
        self.assertEqual(run.returncode, 1)

    def test_ctrl_c_leaves_the_program_until_the_windows_are_drained(self):
        self.pipeline("in f out", "in seen", f=reduce(session={"timeout": "1s"}))
        program = f"sleep 600 & echo $! >child; {SESSION_LIST}"
        run = self.start("exec " + self.command("out", "-", f=program), start_new_session=True)
        run.stdin.write(json.dumps(message(1, "x", "a")).encode() + b"\n")
        run.stdin.flush()
        self.next_line(run.stdout)
        os.killpg(run.pid, signal.SIGINT)
        run.wait(PATIENCE_S)
        self.assert_one_session()
        self.assertFalse(is_running(self.child_of_program()))

    def test_the_command_in_a_manifest_is_run_only_if_asked(self):
        script = f"echo $GREETING >ran; exec {python('sign')}"
        greeting = [{"name": "GREETING", "value": "hello"}]
        self.pipeline("in f out", f=udf(command=["sh", "-c"], args=[script], env=greeting))
        self.feed(message(1, "x"))
        self.assert_refused(self.command(), 2, "--udf f=", "--run-commands")
        self.assertNotIn("ran", self.files())
        self.shell(self.command() + " --run-commands")
        self.assertEqual((self.read("ran"), self.results()), ("hello\n", [message(1, "x f")]))
