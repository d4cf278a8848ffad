"""Runs the program as a server on loopback."""

import http.client
import re

from harness import PATIENCE_S, ProgramTest


class ServerTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.environment.pop("WINDROW_HTTP_TOKEN", None)

    def port_told(self, process, words="listening on"):
        while True:
            if found := re.search(
                rf"{words} https?://(?:127.0.0.1|0.0.0.0):(\d+)", self.next_line(process.stderr)
            ):
                return int(found[1])

    def connect(self, port, tls=None):
        if tls:
            client = http.client.HTTPSConnection("127.0.0.1", port, timeout=PATIENCE_S, context=tls)
        else:
            client = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE_S)
        self.addCleanup(client.close)
        return client

    def ask(self, client, method, path, body=None, headers=None):
        """The response, with its body in `text`."""
        client.request(method, path, body, headers or {})
        response = client.getresponse()
        response.text = response.read().decode()
        return response
