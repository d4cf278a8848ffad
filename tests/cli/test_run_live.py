"""Pipelines with Numaflow's http and generator sources."""

import json
import socket
import ssl
import time

from pipelines import HTTP, LOG, PipelineTest, fixed, manifest, native, stock

SUM = stock("reduce-sum", fixed("10s"), keyed=True)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Http(PipelineTest):
    def serve(self, text, options="--listen http://:0"):
        self.write("p.yaml", text)
        self.process = self.start(f"exec windrow run p.yaml {options}")
        self.port = self.port_told(self.process)
        self.client = self.connect(self.port)

    def post(self, vertex, second, body, **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        headers["X-Numaflow-Event-Time"] = str(second * 1000)
        return self.ask(self.client, "POST", f"/vertices/{vertex}", body, headers)

    def test_the_route_the_headers_and_the_log(self):
        self.serve(manifest({"in": HTTP, "out": LOG}))
        answer = self.post("in", 60, "a\nb", x_numaflow_keys="k1, ,k2", x_numaflow_id="7", Own="x")
        self.assertEqual(
            (answer.status, json.loads(answer.text)),
            (200, {"message": "Data received successfully", "id": "7"}),
        )
        line = self.next_line(self.process.stdout)
        self.assertRegex(
            line,
            r"^\(out\) Payload - a\\nb Keys - k1,k2 EventTime - 60000 Headers - .*own: x, .* ID - 7$",
        )
        self.assertNotIn("event-time", line)
        drawn = json.loads(self.post("in", 61, "").text)["id"]
        self.assertRegex(
            drawn, r"^[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$"
        )

    def test_statuses(self):
        self.shell("mkdir -p secrets/web && echo sesame > secrets/web/token")
        source = {"source": {"http": {"auth": {"token": {"name": "web", "key": "token"}}}}}
        self.serve(manifest({"in": source, "out": LOG}), "--listen http://:0 --secrets secrets")
        self.assert_refused("windrow run p.yaml", 2, "DIR/web/token")
        token = {"Authorization": "Bearer sesame"}
        for method, path, headers, status in [
            ("GET", "/health", {}, 200),
            ("POST", "/vertices/in", {}, 401),
            ("POST", "/vertices/other", token, 404),
            ("POST", "/vertices/in", token | {"x-numaflow-event-time": "noon"}, 400),
            ("POST", "/vertices/in", token, 200),
        ]:
            self.assertEqual(
                self.ask(self.connect(self.port), method, path, None, headers).status, status
            )
        self.assertNotIn("sesame", "".join(self.stop(self.process)))

    def test_headers_stay_as_they_were_sent(self):
        self.serve(manifest({"in": HTTP, "out": LOG}))
        self.post("in", 1, "1", x_numaflow_keys="a%2Cb+c", x_numaflow_id="%41", own="100%25")
        self.assertRegex(
            self.next_line(self.process.stdout), r"Keys - a%2Cb\+c .*own: 100%25, .* ID - %41$"
        )

    def test_a_message_above_the_record_size_is_refused(self):
        self.serve(manifest({"in": HTTP, "out": LOG}, run={"maxRecordSize": "1K"}))
        statuses = [self.post("in", 1, "x" * size).status for size in [1025, 1024]]
        self.assertEqual(statuses, [413, 200])

    def test_other_machines_need_a_token_for_each_source_or_an_option(self):
        self.shell("mkdir -p secrets/web && echo sesame > secrets/web/token")
        guarded = {"source": {"http": {"auth": {"token": {"name": "web", "key": "token"}}}}}
        options = "--listen http://0.0.0.0:0 --secrets secrets"
        self.serve(manifest({"a": guarded, "out": LOG}), options)
        self.assertEqual(self.post("a", 1, "1").status, 401)
        both = manifest({"a": guarded, "b": HTTP, "out": LOG}, "a>out b>out")
        self.serve(both, f"{options} --http-allow-anonymous")
        self.assertEqual([self.post(name, 1, "1").status for name in "ab"], [401, 200])
        self.assert_refused(f"windrow run p.yaml {options}", 2, "vertex 'b'", "auth.token")

    def test_an_id_that_is_in_flight(self):
        self.serve(manifest({"in": HTTP, "out": LOG}))
        slow = self.connect(self.port)

        def is_held():
            slow.close()
            slow.putrequest("POST", "/vertices/in")
            slow.putheader("x-numaflow-id", "7")
            slow.putheader("Content-Length", "1")
            slow.endheaders()
            time.sleep(0.02)
            self.client = self.connect(self.port)
            return self.post("in", 1, "1", x_numaflow_id="7").status == 409

        self.wait_until(is_held)
        slow.send(b"1")
        self.assertEqual(slow.getresponse().status, 200)
        self.client = self.connect(self.port)
        self.assertEqual(self.post("in", 1, "1", x_numaflow_id="7").status, 200)

    def test_two_sources_share_the_manifests_ports(self):
        ports = {"https": free_port(), "http": free_port()}
        source = {"source": {"http": {"ports": ports}}}
        self.serve(
            manifest({"a": source, "b": source, "sum": SUM, "out": LOG}, "a>sum b>sum sum>out"), ""
        )
        trusting = ssl.create_default_context()
        trusting.check_hostname = False
        trusting.verify_mode = ssl.CERT_NONE
        for vertex, client in [
            ("a", self.connect(ports["https"], trusting)),
            ("b", self.connect(ports["http"])),
        ]:
            self.client = client
            self.assertEqual(
                [self.post(vertex, second, "2").status for second in [1, 10]], [200, 200]
            )
        self.assertIn("Payload - 4 Keys -  EventTime - 9999", self.next_line(self.process.stdout))

    def test_idle_sources_let_the_last_window_close(self):
        steps = {
            "threshold": "50ms",
            "incrementBy": "50ms",
            "stepInterval": "10ms",
            "initSourceDelay": "60ms",
        }
        for watermark in [{"idleSource": steps}, {"idle": "50ms"}]:
            vertices = {
                "a": HTTP,
                "silent": HTTP,
                "sum": stock("reduce-sum", fixed("100ms")),
                "out": LOG,
            }
            self.serve(manifest(vertices, "a>sum silent>sum sum>out", watermark=watermark))
            self.post("a", 1, "5")
            self.assertIn("Payload - 5 ", self.next_line(self.process.stdout))
            self.post("a", 600, "6")  # time did not jump to now
            self.assertIn("Payload - 6 ", self.next_line(self.process.stdout))

    def test_an_acknowledged_message_outlives_a_kill(self):
        text = manifest({"in": HTTP, "sum": SUM, "out": LOG})
        options = "--listen http://:0 --checkpoint state --output out=out.jsonl"
        self.serve(text, options)
        self.post("in", 1, "1", x_numaflow_keys="k")
        self.process.kill()
        self.process.wait()
        self.serve(text, options)
        self.post("in", 2, "2", x_numaflow_keys="k")
        self.stop(self.process)
        self.serve(text, options)
        self.post("in", 10, "4")
        self.wait_for_text("out.jsonl", "\n")
        self.assertEqual(self.messages(), [(9999, "3", "k")])


class Generator(PipelineTest):
    def test_its_messages(self):
        generator = {
            "rpu": 7,
            "duration": "5ms",
            "keyCount": 3,
            "msgSize": 10,
            "value": 4,
            "limit": 7,
        }
        self.write("p.yaml", manifest({"in": {"source": {"generator": generator}}, "out": LOG}))
        self.shell("windrow run p.yaml --output out=out.jsonl")
        self.assertEqual([m[2] for m in self.messages()], [f"key-{n % 3}" for n in range(7)])
        value = json.loads(self.messages()[0][1])
        self.assertEqual((value["value"], len(value["padding"])), (4, 2))

    def test_it_runs_until_it_is_stopped(self):
        source = {"source": {"generator": {"rpu": 2, "duration": "5ms", "value": 3}}}
        vertices = {"in": source, "n": native(fixed("50ms"), agg=["mean(value)"]), "out": LOG}
        self.write("p.yaml", manifest(vertices))
        process = self.start("exec windrow run p.yaml")
        self.assertIn('"mean_value":3.0}', self.next_line(process.stdout))
        self.assertIn("partial", self.stop(process)[1])
