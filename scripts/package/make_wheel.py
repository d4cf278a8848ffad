"""Makes the wheel: what pip builds, with the libraries that manylinux does not promise."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import files
from pathlib import Path

from cmake_build import PROJECT, build_and_output_folders, cache_of
from licences import copy_licences

# For patchelf, which is installed beside this Python.
ENVIRONMENT = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}


def run_module(*words: str | Path) -> None:
    """Shows what it says only if it fails."""
    done = subprocess.run(
        [sys.executable, "-m", *words], env=ENVIRONMENT, capture_output=True, check=False, text=True
    )
    if done.returncode != 0:
        sys.exit(f"{done.stdout}{done.stderr}{words[0]} failed")


def settings_like(build: Path) -> list[str]:
    """The compiler and flags of that build, so that ccache has all its objects already."""
    cache = cache_of(build)
    kind = cache["CMAKE_BUILD_TYPE"]
    names = [
        "CMAKE_CXX_COMPILER",
        "CMAKE_CXX_FLAGS",
        f"CMAKE_CXX_FLAGS_{kind.upper()}",
        "WINDROW_WERROR",
    ]
    settings = [f"cmake.build-type={kind}", *(f"cmake.define.{n}={cache[n]}" for n in names)]
    return [f"--config-settings={setting}" for setting in settings]


def add_licences(unpacked: Path) -> None:
    [folder] = unpacked.glob("*.dist-info/licenses")
    # auditwheel adds a hash to the name of each library that it brings in.
    names = [re.sub(r"-[0-9a-f]{8}\.", ".", path.name) for path in unpacked.glob("*.libs/*")]
    copy_licences(names, folder / "bundled")
    for file in files("nanobind") or []:
        if file.name == "LICENSE":
            shutil.copyfile(str(file.locate()), folder / "bundled/nanobind.txt")
    for path in unpacked.glob("windrow/lib/windrow/*.txt"):
        prefix = "" if path.name.startswith("librdkafka") else "arrow-"
        shutil.copyfile(path, folder / f"bundled/{prefix}{path.name}")


def main() -> None:
    build, output = build_and_output_folders()
    for old in output.glob("windrow-*.whl"):
        old.unlink()
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        options = ["--verbose", "--no-build-isolation", "--no-deps", *settings_like(build)]
        run_module("pip", "wheel", *options, "--wheel-dir", work / "plain", PROJECT)
        [plain] = work.glob("plain/*")
        run_module("auditwheel", "repair", "-z", "0", "--wheel-dir", work / "whole", plain)
        [whole] = work.glob("whole/*")
        run_module("wheel", "unpack", "--dest", work / "unpacked", whole)
        [unpacked] = work.glob("unpacked/*")
        add_licences(unpacked)
        run_module("wheel", "pack", "--dest-dir", output, unpacked)
    print(f"made {output / whole.name}")


if __name__ == "__main__":
    main()
