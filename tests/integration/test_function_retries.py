"""Messages that a map or a transformer fails or nacks."""

import json

from function_harness import FunctionTest, message, python, udf
from harness import PATIENCE_S


class Retries(FunctionTest):
    def test_a_refused_message_is_given_again_and_keeps_its_place(self):
        self.pipeline("in f out", source={"transformer": udf()["udf"]}, f=udf())
        self.feed(*(message(1, value) for value in ["FAIL 2", "NACK 1", "FAIL 0"]))
        functions = {"in": python("reluctant_transformer"), "f": python("reluctant_map")}
        _, err = self.shell(self.command(**functions))
        expected = ["FAIL 2 at 3 at 3", "NACK 1 at 2 at 2", "FAIL 0 at 1 at 1"]
        self.assertEqual(self.results(), [message(1, value) for value in expected])
        self.assertIn("trying 2 messages again", err)

    def test_after_the_last_try_it_is_a_bad_row(self):
        def run(on_failure, status):
            strategy = {"backoff": {"steps": 3}, "onFailure": on_failure}
            self.pipeline("in f out", f={"udf": udf()["udf"] | {"retryStrategy": strategy}})
            return self.shell(self.command(f=python("reluctant_map")), status)[1]

        self.feed(*(message(1, value) for value in ["FAIL 2", "FAIL 3", "FAIL 0"]))
        self.assertIn("message 2: the function refused the message 3 times", run("retry", 1))
        self.assertIn("1 row of 3", run("drop", 0))
        self.assertEqual(self.results(), [message(1, "FAIL 2 at 3"), message(1, "FAIL 0 at 1")])

    def test_a_service_tries_until_it_is_stopped(self):
        self.pipeline("in f out", f=udf())
        run = self.start("exec " + self.command("", "-", f=python("reluctant_map")))
        run.stdin.write(json.dumps(message(1, "NACK 1000")).encode() + b"\n")
        run.stdin.flush()
        while "trying 1 message again" not in self.next_line(run.stderr):
            pass
        run.terminate()
        run.wait(PATIENCE_S)
        self.assertIn(b"stopped while the function still refused a message", run.stderr.read())
        self.assertEqual((run.returncode, run.stdout.read()), (1, b""))
