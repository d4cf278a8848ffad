"""What every installed windrow must do, in a folder far from the checkout."""

import re
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
VERSION = re.search(r"project\(windrow VERSION (\S+)", (PROJECT / "CMakeLists.txt").read_text())[1]
MAIN_JOB = "--sliding 60s/30s --by sensor --agg 'n=count(), max(celsius)'"
FIRST_RESULT = "2026-03-01T08:59:30Z,2026-03-01T09:00:30Z,attic,1,18.5"


def package_like(pattern):
    [package] = (PROJECT / "build").glob(pattern)
    return package


class Installed:
    """For a TestCase, whose `install` fills `root` and returns the folder of the command."""

    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory())).resolve()
        assert not cls.folder.is_relative_to(PROJECT), "TMPDIR must be outside the checkout"
        shutil.copytree(PROJECT / "examples", cls.folder / "examples")
        cls.root = cls.folder / "root"
        cls.environment = {"PATH": f"{cls.install()}:/usr/bin:/bin", "LANG": "C.UTF-8"}

    @classmethod
    def pip_install(cls, *words):
        """Into a new virtual environment, if there is none yet."""
        if not cls.root.exists():
            subprocess.run([sys.executable, "-m", "venv", "--without-pip", cls.root], check=True)
        pip = [sys.executable, "-m", "pip", "--python", cls.root / "bin/python", "install"]
        subprocess.run(
            [*pip, "--quiet", "--disable-pip-version-check", "--no-compile", *words],
            cwd=cls.folder,
            check=True,
        )
        return cls.root / "bin"

    def shell(self, command):
        done = subprocess.run(
            ["bash", "-e", "-o", "pipefail", "-c", command],
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            check=False,
            text=True,
            timeout=600,
        )
        self.assertEqual(done.returncode, 0, f"{command}\n{done.stdout}{done.stderr}")
        return done.stdout

    def binaries(self):
        """Ours, and those that came with them."""
        found = [
            path
            for pattern in ["**/bin/windrow", "**/libwindrow*", "**/windrow*/**/*.so*"]
            for path in self.root.glob(pattern)
            if not path.is_symlink() and path.read_bytes().startswith(b"\x7fELF")
        ]
        names = {path.name for path in found}
        modules = {
            f"libwindrow_{name}.so"
            for name in ["arrow", "arrow_s3", "curl", "grpc", "pq", "rdkafka"]
        }
        self.assertLessEqual({"windrow", *modules}, names)
        return sorted(set(found))

    def libraries_from_outside(self):
        """All that the loader takes from the machine."""
        listed = self.shell("ldd " + " ".join(f"'{path}'" for path in self.binaries()))
        self.assertNotIn("not found", listed)
        paths = map(Path, re.findall(r"=> (.+) \(0x", listed))
        return {path for path in paths if not path.resolve().is_relative_to(self.root)}

    def test_nothing_leads_back_to_the_build(self):
        for path in self.binaries():
            for search in re.findall(r"PATH\).*\[(.*)\]", self.shell(f"readelf -d '{path}'")):
                for folder in search.split(":"):
                    self.assertTrue(folder.startswith("$ORIGIN"), f"{path}: {search}")
        for library in self.libraries_from_outside():
            self.assertFalse(library.resolve().is_relative_to(PROJECT), library)
        opened = self.shell("LD_DEBUG=files windrow inspect examples/weather.parquet 2>&1")
        self.assertIn("libparquet", opened)
        self.assertNotIn(f"{PROJECT}/", opened)

    def test_version(self):
        self.assertEqual(self.shell("windrow --version"), f"windrow {VERSION}\n")

    def test_main_job_from_csv_and_through_parquet(self):
        direct = self.shell(f"windrow aggregate examples/sensors.csv {MAIN_JOB}")
        self.assertEqual((direct.splitlines()[1], direct.count("\n")), (FIRST_RESULT, 9))
        self.shell("windrow assign examples/sensors.csv --global -o rows.parquet")
        self.assertTrue((self.folder / "rows.parquet").read_bytes().startswith(b"PAR1"))
        self.assertEqual(
            self.shell(f"windrow aggregate rows.parquet --time time {MAIN_JOB}"), direct
        )

    def test_join(self):
        (self.folder / "limits.csv").write_text("sensor,most\nattic,20\ncellar,9.5\n")
        query = """SELECT sensor, count(*) AS n FROM 'examples/sensors.csv' JOIN 'limits.csv'
                   USING (sensor) WHERE celsius > most GROUP BY sensor"""
        self.assertEqual(self.shell(f'windrow sql "{query}"'), "sensor,n\nattic,2\ncellar,1\n")

    def test_s3_module_makes_a_request(self):
        with socket.socket() as closed:
            closed.bind(("127.0.0.1", 0))
            told = self.shell(f"""
                export AWS_EC2_METADATA_DISABLED=true AWS_ACCESS_KEY_ID=a AWS_SECRET_ACCESS_KEY=b
                export AWS_ENDPOINT_URL=http://127.0.0.1:{closed.getsockname()[1]}
                ! windrow inspect s3://lake/a.csv 2>&1""")
        self.assertIn("cannot reach S3", told)

    def test_the_modules_for_avro_and_protobuf_load(self):
        direct = self.shell(f"windrow aggregate examples/sensors.csv {MAIN_JOB}")
        self.shell("windrow assign examples/sensors.csv --global -o rows.avro --compress snappy")
        self.assertEqual(self.shell(f"windrow aggregate rows.avro --time time {MAIN_JOB}"), direct)
        (self.folder / "empty.proto").write_text('syntax = "proto3";')
        job = "windrow inspect kafka://127.0.0.1:1/orders --schema empty.proto"
        self.assertIn("it defines no message", self.shell(f"{job} 2>&1 || true"))

    def test_exit_status_comes_through(self):
        self.assertEqual(self.shell("windrow aggregate --fixd 1m || echo $?"), "2\n")

    def test_webhook_and_postgres_modules_connect(self):
        # A port that is bound and does not listen refuses every connection.
        with socket.socket() as closed:
            closed.bind(("127.0.0.1", 0))
            host = f"127.0.0.1:{closed.getsockname()[1]}"
            for url in [f"http://{host}", f"postgres://{host}/db?table=t"]:
                self.shell(f"""
                    : > told
                    windrow aggregate examples/sensors.csv {MAIN_JOB} -o '{url}' 2> told & job=$!
                    until grep -q 'trying again' told; do kill -0 $job; sleep 0.02; done
                    kill -KILL $job""")

    def test_grpc_module_serves(self):
        self.shell("""
            mkdir sockets
            windrow serve-udf --socket-dir sockets & server=$!
            until [ -S sockets/reduce.sock ] && ls sockets/*info*; do kill -0 $server; sleep 0.02; done
            kill $server
            wait $server""")


class InstalledByPip(Installed):
    def test_module_needs_no_other_package(self):
        # Run first by its name, before the test below brings pyarrow.
        script = """if True:
            import importlib.util, windrow
            assert importlib.util.find_spec("pyarrow") is None
            table = windrow.aggregate("examples/weather.parquet", window=windrow.global_window())
            print(windrow.__version__, len(table), open("/proc/self/maps").read())"""
        printed = self.shell(f"python -c '{script}'")
        self.assertEqual(printed.split()[:2], [VERSION, "1"])
        self.assertIn("libparquet", printed)
        self.assertNotIn(f"{PROJECT}/", printed)

    def test_python_suite(self):
        self.pip_install("-r", PROJECT / "tests/python/requirements.txt")
        self.shell(f"python -B -m unittest discover -s '{PROJECT}/tests/python'")
