"""Runs serve-udf, with its sockets in the test's folder."""

from harness import ProgramTest

SUM = "--agg 'sum(value)' --bare"
FAILURE = "UDF_EXECUTION_ERROR(udf): "


class ServeTest(ProgramTest):
    def serve(self, options, folder="run"):
        self.sockets = self.folder / folder
        self.server = self.start(f"exec windrow serve-udf --socket-dir '{folder}' {options}")
        self.assertIn("serving reduce", self.next_line(self.server.stderr))
