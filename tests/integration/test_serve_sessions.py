"""serve-udf's sessions, called through the client stub of Numaflow's Go SDK."""

import base64
import json

from harness import PROJECT
from serve_harness import FAILURE, SUM, ServeTest

CLIENT = PROJECT / "build/go/bin/session-client"


def at(second):
    return f"1970-01-01T00:00:{second:02}Z"


def session(start, end, key="a"):
    return {"start": at(start), "end": at(end), "slot": "0", "keys": [key]}


def request(event, *sessions, value=None, time=0):
    line = {"operation": {"event": event, "keyedWindows": sessions}}
    if value is not None:
        text = json.dumps(value).encode()
        line["payload"] = {
            "keys": sessions[0]["keys"],
            "value": base64.b64encode(text).decode(),
            "eventTime": at(time),
        }
    return json.dumps(line) + "\n"


def parsed(line):
    """The session, and the result's keys and value if it is no end."""
    response = json.loads(line)
    if response.get("EOF"):
        return response["keyedWindow"], response.get("result")
    result = response["result"]
    return response["keyedWindow"], (result["keys"], json.loads(base64.b64decode(result["value"])))


class Sessions(ServeTest):
    def client(self):
        return f"{CLIENT} {self.sockets}/sessionreduce.sock"

    def responses(self, *requests):
        out, _ = self.shell(self.client(), stdin="".join(requests))
        return [parsed(line) for line in out.splitlines()]

    def test_they_expand_and_merge(self):
        self.serve("--agg 'sum(value), m=median(value), f=first(value)' --time-output s")
        whole, other = session(0, 40), session(5, 15, "b")
        responses = self.responses(
            request("OPEN", session(15, 25), value=1, time=15),
            request("OPEN", other, value=100, time=5),
            request("OPEN", session(0, 10), value=2, time=0),
            request("EXPAND", session(0, 10), session(0, 18), value=4, time=8),
            request("APPEND", session(0, 18), value=8, time=3),
            request("APPEND", session(30, 40), value=16, time=30),
            request("EXPAND", session(15, 25), session(15, 32), value=32, time=22),
            request("MERGE", session(15, 32), session(0, 18), session(30, 40)),
            request("CLOSE", session(0, 18), whole, other),
        )
        names = ["window_start", "window_end", "sum_value", "m", "f"]
        self.assertEqual(
            responses,
            [
                (whole, (["a"], dict(zip(names, [0, 40, 63, 6, 2], strict=True)))),
                (whole, None),
                (other, (["b"], dict(zip(names, [5, 15, 100, 100, 100], strict=True)))),
                (other, None),
            ],
        )

    def test_parts_by_a_column_merge_and_so_do_sessions_that_grow_to_the_same_bounds(self):
        self.serve(f"{SUM} --by page")
        whole = session(0, 20)
        responses = self.responses(
            request("OPEN", whole, value={"page": "x", "value": 1}),
            request("APPEND", whole, value={"page": "y", "value": 2}),
            request("OPEN", session(0, 10), value={"page": "y", "value": 4}),
            request("EXPAND", session(0, 10), whole, value={"page": "z", "value": 8}),
            request("CLOSE", whole),
        )
        self.assertEqual(
            [result for _, result in responses],
            [(["a", "x"], 1), (["a", "y"], 6), (["a", "z"], 8), None],
        )

    def test_a_result_comes_while_the_stream_is_open_and_an_open_session_gives_none(self):
        self.serve(SUM)
        client = self.start(self.client())
        one = session(0, 10)
        for value in [1, 2]:  # the second must not find the first's state
            client.stdin.write((request("OPEN", one, value=value) + request("CLOSE", one)).encode())
            client.stdin.flush()
            self.assertEqual(parsed(self.next_line(client.stdout)), (one, (["a"], value)))
            self.assertEqual(parsed(self.next_line(client.stdout)), (one, None))
        self.assertEqual(self.responses(request("OPEN", one, value=4)), [])
        self.assertIn("1 window still open, holding 1 message", self.next_line(self.server.stderr))

    def test_a_session_whose_state_is_missing_fails_the_stream(self):
        self.serve(SUM)
        for event in ["EXPAND", "MERGE"]:
            _, err = self.shell(self.client(), 1, request(event, session(0, 10), session(0, 20)))
            self.assertIn(f"code = Internal desc = {FAILURE}", err)
            self.assertIn("a session that is not open", err)
