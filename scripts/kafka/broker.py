"""A real Kafka broker on loopback, for tests and benchmarks. `fetch broker` gets its jars."""

import contextlib
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from base64 import urlsafe_b64encode
from collections.abc import Iterator
from pathlib import Path
from typing import Self

JARS = Path(__file__).resolve().parents[2] / "build" / "kafka"
HOST = "127.0.0.1"
QUICK_START = ["-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"]
DIE_WITH_US = ["setpriv", "--pdeathsig", "KILL"] if shutil.which("setpriv") else []
PATIENCE_S = 120


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server((HOST, 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]


class Broker:
    """One node in KRaft mode. `address` is open to all. `secure_address` needs TLS, with
    `certificate` as the authority, and SASL: PLAIN or SCRAM-SHA-256 with `user` and `password`,
    or OAUTHBEARER with an unsigned token."""

    def __init__(self, java_flags: list[str] = QUICK_START, properties: str = "") -> None:
        self._more_properties = properties
        self._temporary = tempfile.TemporaryDirectory(prefix="windrow-kafka-")
        self._folder = Path(self._temporary.name)
        self._java = ["java", *java_flags, "-cp", f"{JARS}/broker/*"]
        self._process: subprocess.Popen[bytes] | None = None
        self.address, self.secure_address, self._controller = (f"{HOST}:{p}" for p in free_ports(3))
        self.user, self.password = "alice", secrets.token_hex(12)
        self.certificate = self._folder / "certificate.pem"
        self._settings = self._folder / "server.properties"

    def __enter__(self) -> Self:
        self._settings.write_text(self._properties(self._make_key_store()) + self._more_properties)
        cluster = urlsafe_b64encode(b"w" + uuid.uuid4().bytes[1:]).decode().rstrip("=")
        tool = ["kafka.tools.StorageTool", "format", "-t", cluster, "-c", str(self._settings)]
        scram = f"SCRAM-SHA-256=[name={self.user},password={self.password}]"
        self._run([*self._java, *tool, "--add-scram", scram])
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        self._temporary.cleanup()

    def start(self) -> None:
        log = self._folder / "log"
        with log.open("wb") as file:
            self._process = subprocess.Popen(
                [*DIE_WITH_US, *self._java, "kafka.Kafka", str(self._settings)],
                stdout=file,
                stderr=file,
            )
        deadline = time.monotonic() + PATIENCE_S
        while b"Kafka Server started" not in log.read_bytes():
            if self._process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise RuntimeError(f"the broker did not start:\n{log.read_text()[-4000:]}")
            time.sleep(0.1)

    def kill(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()

    def log_of(self, topic: str) -> Path:
        """The file with the records of the topic's first partition."""
        return self._folder / "data" / f"{topic}-0" / f"{0:020}.log"

    @contextlib.contextmanager
    def away(self) -> Iterator[None]:
        """Kills it, and then starts it again with the same data and ports."""
        self.kill()
        try:
            yield
        finally:
            self.start()

    @contextlib.contextmanager
    def frozen(self) -> Iterator[None]:
        """Its connections stay open, but it answers nothing."""
        assert self._process
        self._process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._process.send_signal(signal.SIGCONT)

    def _run(self, command: list[str]) -> None:
        done = subprocess.run(command, check=False, capture_output=True, text=True)
        if done.returncode != 0:
            raise RuntimeError(f"{command[0]} failed:\n{done.stdout}{done.stderr}")

    def _make_key_store(self) -> Path:
        key = self._folder / "key.pem"
        self._run(
            ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2"]
            + ["-subj", f"/CN={HOST}", "-addext", f"subjectAltName=IP:{HOST}"]
            + ["-keyout", str(key), "-out", str(self.certificate)]
        )
        key.write_text(key.read_text() + self.certificate.read_text())
        return key

    def _properties(self, key_store: Path) -> str:
        listeners = f"PLAINTEXT://{self.address},SECURE://{self.secure_address}"
        security = "org.apache.kafka.common.security"
        login = f"{security}.plain.PlainLoginModule"
        bearer = f"{security}.oauthbearer.OAuthBearerLoginModule"
        return f"""
process.roles=broker,controller
node.id=1
log.dirs={self._folder}/data
listeners={listeners},CONTROLLER://{self._controller}
advertised.listeners={listeners}
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SECURE:SASL_SSL,CONTROLLER:PLAINTEXT
controller.listener.names=CONTROLLER
controller.quorum.voters=1@{self._controller}
ssl.keystore.type=PEM
ssl.keystore.location={key_store}
sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,OAUTHBEARER
listener.name.secure.scram-sha-256.sasl.jaas.config={security}.scram.ScramLoginModule required;
listener.name.secure.oauthbearer.sasl.jaas.config={bearer} required unsecuredLoginStringClaim_sub="b";
listener.name.secure.plain.sasl.jaas.config={login} required user_{self.user}="{self.password}";
offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
transaction.state.log.num.partitions=1
transaction.abort.timed.out.transaction.cleanup.interval.ms=500
group.initial.rebalance.delay.ms=0
broker.heartbeat.interval.ms=250
broker.session.timeout.ms=3000
log.cleaner.dedupe.buffer.size=4194304
log.cleaner.backoff.ms=500
log.retention.ms=-1
"""
