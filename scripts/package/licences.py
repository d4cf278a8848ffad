"""The licences of others' code in a package, from the Debian packages that it came from."""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

# These leave no library to find: they are compiled in.
HEADER_ONLY = [
    "/usr/include/CLI/App.hpp",
    "/usr/include/fast_float",
    "/usr/include/boost/version.hpp",
]
COMMON = Path("/usr/share/common-licenses")


def package_that_has(pattern: str) -> str:
    found = subprocess.run(
        ["dpkg-query", "--search", pattern], capture_output=True, check=False, text=True
    )
    if found.returncode != 0:
        sys.exit(f"no Debian package has {pattern}, so its licence is unknown; build on Debian")
    return re.split("[:,]", found.stdout)[0]


def copy_licences(libraries: Iterable[str], folder: Path) -> None:
    """For what is compiled in, and for the `libraries`, which are file names."""
    patterns = [*HEADER_ONLY, *(f"*/lib*/{name}" for name in libraries)]
    packages = sorted({package_that_has(pattern) for pattern in patterns})
    folder.mkdir(parents=True, exist_ok=True)
    for package in packages:
        text = Path("/usr/share/doc", package, "copyright").read_bytes()
        (folder / f"{package}.txt").write_bytes(text)
        for common in COMMON.iterdir():
            if bytes(common) in text:
                shutil.copyfile(common, folder / common.name)
    line = "${Package}: apt-get source ${source:Package}=${source:Version}\n"
    sources = subprocess.check_output(["dpkg-query", "--show", "-f", line, *packages], text=True)
    (folder / "SOURCES.txt").write_text(f"Where Debian keeps the source of each:\n\n{sources}")
