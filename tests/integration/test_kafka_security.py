"""TLS and SASL."""

import base64
import http.server
import json
import threading
import time

from kafka_harness import JOB, KafkaTest, result, row
from pipelines import manifest


class TokenEndpoint(http.server.BaseHTTPRequestHandler):
    """Gives an unsigned token to the client `app` with the secret `right-secret`."""

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        is_known = self.headers["Authorization"] == f"Basic {encoded(b'app:right-secret')}"
        claims = {"sub": "app", "iat": int(time.time()) - 60, "exp": int(time.time()) + 3600}
        parts = (encoded(json.dumps(part).encode()) for part in [{"alg": "none"}, claims])
        token = "".join(f"{part.rstrip('=')}." for part in parts)
        body = json.dumps({"access_token": token} if is_known else {"error": "invalid_client"})
        self.send_response(200 if is_known else 401)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


def encoded(data):
    return base64.urlsafe_b64encode(data).decode()


class Security(KafkaTest):
    def setUp(self):
        super().setUp()
        self.source, self.sink = self.topic(), self.topic()
        self.send(self.source, [row(1)])
        self.write(
            "client.properties",
            "# As for any client\n"
            "security.protocol = SASL_SSL\nsasl.mechanism=PLAIN\n\n"
            f"sasl.username={self.broker.user}\nsasl.password=${{KAFKA_PASSWORD}}\n",
        )
        self.trust = f"--kafka-option ssl.ca.location={self.broker.certificate}"

    def run_with(self, password, options, status):
        """Returns what it said, which, like all that it wrote, is without the password."""
        self.environment["KAFKA_PASSWORD"] = password
        url = f"kafka://{self.broker.secure_address}"
        out, err = self.shell(
            f"windrow aggregate {url}/{self.source} -o {url}/{self.sink} {JOB} "
            f"--kafka-stop latest --kafka-config client.properties {options}",
            status,
        )
        self.assertNotIn(password, out + err)
        for path in self.folder.rglob("*"):
            self.assertFalse(path.is_file() and password.encode() in path.read_bytes(), path)
        return err

    def test_the_right_password_works_and_never_shows(self):
        options = f"{self.trust} --checkpoint state --kafka-option debug=all"
        self.assertIn("librdkafka: ", self.run_with(self.broker.password, options, 0))
        self.assertEqual(self.values(self.sink), [result(0)])

    def test_a_wrong_password_is_an_error(self):
        said = self.run_with("not-the-password", self.trust, 1)
        self.assertIn("Invalid username or password", said)
        self.assertIn("check sasl.mechanism", said)

    def test_a_certificate_that_is_not_trusted_is_an_error(self):
        said = self.run_with(self.broker.password, "", 1)
        self.assertIn("certificate verify failed", said)
        self.assertIn("ssl.ca.location", said)

    def test_the_systems_certificates_are_looked_for(self):
        for name in ["SSL_CERT_FILE", "SSL_CERT_DIR"]:
            self.environment.pop(name, None)
        said = self.run_with(self.broker.password, "--kafka-option debug=security", 1)
        self.assertRegex(said, "default CA certificate location.*/etc/(ssl|pki)/")
        self.environment["SSL_CERT_FILE"] = str(self.broker.certificate)
        self.run_with(self.broker.password, "", 0)

    def test_scram(self):
        options = f"{self.trust} --kafka-option sasl.mechanism=SCRAM-SHA-256"
        self.assertIn("check sasl.mechanism", self.run_with("not-the-password", options, 1))
        self.run_with(self.broker.password, f"{options} --checkpoint state", 0)
        self.assertEqual(self.values(self.sink), [result(0)])

    def token_endpoint(self):
        """Returns its address, and a function that starts it. Until then it refuses connections."""
        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), TokenEndpoint, False)
        self.addCleanup(server.server_close)
        server.server_bind()

        def start():
            server.server_activate()
            threading.Thread(target=server.serve_forever, daemon=True).start()
            self.addCleanup(server.shutdown)

        return f"http://127.0.0.1:{server.server_port}/token", start

    def oidc(self, url):
        properties = ["method=oidc", f"token.endpoint.url={url}", "client.id=app"]
        properties.append("client.secret='${KAFKA_PASSWORD}'")
        options = " ".join(f"--kafka-option sasl.oauthbearer.{each}" for each in properties)
        return f"{self.trust} --kafka-option sasl.mechanism=OAUTHBEARER {options}"

    def test_oidc(self):
        url, start = self.token_endpoint()
        start()
        said = self.run_with("wrong-secret", self.oidc(url), 1)
        self.assertRegex(said, "invalid_client.*client.secret")
        self.run_with("right-secret", self.oidc(url), 0)
        self.assertEqual(self.values(self.sink), [result(0)])

    def test_a_token_endpoint_that_is_away_is_waited_for(self):
        url, start = self.token_endpoint()
        self.environment["KAFKA_PASSWORD"] = "right-secret"
        run = self.serve(
            f"kafka://{self.broker.secure_address}/{self.source} {JOB} --format jsonl "
            f"--kafka-stop latest --kafka-config client.properties {self.oidc(url)}"
        )
        self.assertIn("OAUTHBEARER token", self.await_notice(run, "does not answer"))
        start()
        self.assertEqual(json.loads(self.ending(run, 0)[0]), result(0))

    def test_a_manifest_logs_in_with_scram_and_with_oidc(self):
        url, start = self.token_endpoint()
        start()
        (self.folder / "secrets" / "s").mkdir(parents=True)

        def secret(key, value):
            self.write(f"secrets/s/{key}", value)
            return {"name": "s", "key": key}

        user, password = secret("user", self.broker.user), secret("password", self.broker.password)
        scram = {"scramsha256": {"userSecret": user, "passwordSecret": password}}
        client = {"clientID": secret("id", "app"), "clientSecret": secret("secret", "right-secret")}
        oauth = {"oauth": client | {"tokenEndpoint": url}}
        tls = {"caCertSecret": secret("ca", self.broker.certificate.read_text())}
        common = {"brokers": [self.broker.secure_address], "tls": tls}
        source = {"topic": self.source, "stop": "latest"}
        source["sasl"] = {"mechanism": "SCRAM-SHA-256"} | scram
        sink = {"topic": self.sink, "sasl": {"mechanism": "OAUTHBEARER"} | oauth}
        vertices = {
            "in": {"source": {"kafka": common | source}},
            "out": {"sink": {"kafka": common | sink}},
        }
        self.write("p.yaml", manifest(vertices))
        self.shell("windrow run p.yaml --secrets secrets")
        self.assertEqual(self.values(self.sink), [row(1)])

    def test_a_mechanism_that_cannot_log_in_names_the_cause(self):
        options = f"{self.trust} --kafka-option sasl.mechanism=OAUTHBEARER"
        self.assertIn("has no source of tokens", self.run_with("unused-password", options, 2))
