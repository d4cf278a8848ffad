"""Other projects build against the library, outside the checkout. Their code is docs/library.md."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["WINDROW_BUILD"]).resolve()
BLOCKS = re.findall(
    r"^```(\w*)\n(.*?)^```", (PROJECT / "docs/library.md").read_text(), re.MULTILINE | re.DOTALL
)
(CMAKE_LISTS,) = (text for language, text in BLOCKS if language == "cmake")
# Each is followed by what it prints.
PROGRAMS = [
    (f"example{place}" if place else "first", language, text, BLOCKS[place + 1][1])
    for place, (language, text) in enumerate(BLOCKS)
    if language not in ("cmake", "text")
]
STRICT = "-Wall -Wextra -Wpedantic -Werror"


class Library(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        shutil.copytree(PROJECT / "examples", self.folder / "examples")

    def call(self, *command):
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def build_and_run(self, name, lists, programs, *options):
        source, build = self.folder / name, self.folder / name / "build"
        source.mkdir()
        for target, language, text, _ in programs:
            (source / f"{target}.{language}").write_text(text)
            if f"add_executable({target} " not in lists:
                lists += f"add_executable({target} {target}.{language})\n"
                lists += f"target_link_libraries({target} PRIVATE windrow::windrow)\n"
        (source / "CMakeLists.txt").write_text(lists)
        self.call("cmake", "-G", "Ninja", "-S", source, "-B", build, *options)
        self.call("cmake", "--build", build, "--parallel", os.environ.get("JOBS", "2"))
        for target, _, _, shown in programs:
            self.assertEqual(self.call(build / target), shown)
        return build

    def test_installed(self):
        prefix = self.folder / "prefix"
        self.call("cmake", "--install", BUILD, "--prefix", self.folder / "elsewhere")
        (self.folder / "elsewhere").rename(prefix)
        found = f"-DCMAKE_PREFIX_PATH={prefix}"
        in_c = [program for program in PROGRAMS if program[1] == "c"]
        in_cpp = [program for program in PROGRAMS if program not in in_c]
        self.assertTrue(in_c and in_cpp)
        self.assertLess(len(in_cpp[0][2].splitlines()), 20)

        # The module for Parquet is found from the library, wherever the program is.
        parquet = '#include <windrow/windrow.h>\nint main() { return windrow::run(windrow::Job().global(), {"examples/weather.parquet"}).stats.used == 0; }'
        in_cpp.append(("parquet", "cpp", parquet, ""))
        build = self.build_and_run("cpp", CMAKE_LISTS, in_cpp, found, f"-DCMAKE_CXX_FLAGS={STRICT}")
        lists = CMAKE_LISTS.split("add_executable")[0].replace("CXX", "C")
        self.build_and_run("c", lists, in_c, found, f"-DCMAKE_C_FLAGS=-std=c99 {STRICT}")

        needed = self.call("ldd", build / "first")
        self.assertIn(f"libwindrow.so.1 => {prefix}/lib/", needed)
        self.assertNotRegex(needed, r"lib(arrow|parquet|rdkafka|grpc|protobuf|yaml|ssl|crypto)")
        symbols = self.call("nm", "-DC", "--defined-only", "-j", prefix / "lib/libwindrow.so")
        public = r"WINDROW_1$|windrow_|((typeinfo( name)?|vtable) for )?windrow::v1::"
        self.assertEqual([name for name in symbols.splitlines() if not re.match(public, name)], [])
        for name in re.findall(r"(windrow_\w+)\(", (prefix / "include/windrow/c.h").read_text()):
            self.assertIn(f"{name}@@WINDROW_1\n", symbols)

    def test_as_a_subdirectory(self):
        added = f'add_subdirectory("{PROJECT}" windrow)'
        lists = CMAKE_LISTS.replace("find_package(windrow REQUIRED)", added)
        build = self.build_and_run("own", lists, PROGRAMS[:1])
        sought = re.findall(
            r"^\w[^:\n]*(?=:)", (build / "CMakeCache.txt").read_text(), re.MULTILINE
        )
        self.assertIn("fmt_DIR", sought)
        unwanted = r"(?i)kafka|grpc|proto|arrow|^parquet|cli11|yaml|openssl"
        self.assertEqual([name for name in sought if re.search(unwanted, name)], [])
        commands = self.call("ninja", "-C", build, "-t", "commands", "first").splitlines()
        (ours,) = (line for line in commands if re.search(r" -o CMakeFiles/first\.dir/", line))
        self.assertNotRegex(ours, r" -W| -ffp|ccache|/src ")
