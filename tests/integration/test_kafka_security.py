"""TLS and SASL."""

from kafka_harness import JOB, KafkaTest, result, row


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
