"""A real PostgreSQL server on loopback, for tests and benchmarks. It is Debian's postgresql-15."""

import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path
from typing import IO, Any, Self

HOST = "127.0.0.1"
PROGRAMS = Path("/usr/lib/postgresql/15/bin")
DIE_WITH_US = ["setpriv", "--pdeathsig", "QUIT"] if shutil.which("setpriv") else []
PATIENCE_S = 120


class PostgresServer:
    """It has the default settings, and asks `user` for `password`."""

    def __init__(self) -> None:
        self._temporary = tempfile.TemporaryDirectory(prefix="windrow-postgres-")
        self._folder = Path(self._temporary.name)
        # PostgreSQL does not run as root.
        self._owner = "nobody" if os.geteuid() == 0 else None
        self._process: subprocess.Popen[bytes] | None = None
        with socket.create_server((HOST, 0)) as free:
            self.port = free.getsockname()[1]
        self.user, self.password = "alice", secrets.token_hex(12)
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith("PG")}

    def __enter__(self) -> Self:
        (self._folder / "password").write_text(self.password)
        if self._owner:
            shutil.chown(self._folder, self._owner)
            shutil.chown(self._folder / "password", self._owner)
        options = f"-D data -U {self.user} --pwfile password -A scram-sha-256 -E UTF8 --locale C -N"
        if self._spawn("initdb", *options.split()).wait(PATIENCE_S) != 0:
            raise RuntimeError((self._folder / "log").read_text())
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.crash()
        self._temporary.cleanup()

    def _spawn(self, program: str, *words: str) -> subprocess.Popen[bytes]:
        with (self._folder / "log").open("ab") as log:
            return subprocess.Popen(
                [*DIE_WITH_US, PROGRAMS / program, *words],
                cwd=self._folder,
                env=self.environment,
                user=self._owner,
                stdout=log,
                stderr=log,
            )

    def start(self) -> None:
        where = ["-h", HOST, "-p", str(self.port)]
        self._process = self._spawn("postgres", "-D", "data", "-k", "", *where)
        deadline = time.monotonic() + PATIENCE_S
        while subprocess.call([PROGRAMS / "pg_isready", "-q", *where], env=self.environment) != 0:
            if self._process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError((self._folder / "log").read_text())
            time.sleep(0.02)

    def enable_tls(self, host: str) -> Path:
        """Restarts with a self-signed certificate for `host`, and returns its path."""
        request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
        subprocess.run(
            f"{request} -keyout server.key -out server.crt -subj /CN={host}".split(),
            cwd=self._folder / "data",
            user=self._owner,
            capture_output=True,
            check=True,
        )
        self.run("ALTER SYSTEM SET ssl = on")
        self.crash()
        self.start()
        return self._folder / "data/server.crt"

    def crash(self) -> None:
        """Stops at once, so that the next start must recover from the log."""
        if self._process is not None:
            self._process.send_signal(signal.SIGQUIT)
            self._process.wait(PATIENCE_S)
            self._process = None

    def url(self) -> str:
        return f"postgres://{self.user}:{self.password}@{HOST}:{self.port}/postgres"

    def run(self, statement: str, stdin: IO[bytes] | None = None) -> str:
        return subprocess.check_output(
            [PROGRAMS / "psql", "-XAtq", "-d", self.url(), "-c", statement],
            env=self.environment | {"PGTZ": "UTC", "PGCLIENTENCODING": "UTF8"},
            stdin=stdin,
            text=True,
        ).strip()

    def copy(self, table: str, csv: Path) -> None:
        with csv.open("rb") as rows:
            self.run(f"COPY {table} FROM STDIN (FORMAT csv, HEADER)", rows)

    def rows(self, query: str) -> list[dict[str, Any]]:
        found: list[dict[str, Any]] = json.loads(
            self.run(f"SELECT coalesce(json_agg(q), '[]') FROM ({query}) q")
        )
        return found
