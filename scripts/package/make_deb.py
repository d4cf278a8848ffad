"""Makes the .deb: `cmake --install` under /usr, and what dpkg must know of it."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from cmake_build import PROJECT, build_and_output_folders, cache_of
from licences import copy_licences

CONTROL = """\
Package: windrow
Version: {version}
Architecture: {architecture}
Maintainer: The windrow project
Section: utils
Priority: optional
Installed-Size: {kilobytes}
Depends: {depends}, tzdata
Recommends: ca-certificates
Description: {description}
 Fixed, sliding, session and global windows with watermarks and triggers, over
 CSV, JSON, Parquet and Kafka. It holds the program, and the library for C and
 C++ with its headers.
"""


def needed_packages(root: Path, files: list[Path]) -> str:
    """Of the program, the library and the modules, less what the package holds itself."""
    programs = []
    for path in files:
        with path.open("rb") as file:
            if file.read(4) == b"\x7fELF":
                programs.append(path)
    # It runs only in a source package, and takes the folder with DEBIAN in it as one's own.
    (root.parent / "debian").mkdir()
    (root.parent / "debian/control").write_text(
        "Source: windrow\n\nPackage: windrow\nArchitecture: any\n"
    )
    told = subprocess.check_output(
        ["dpkg-shlibdeps", "-O", "--warnings=0", *programs], cwd=root.parent, text=True
    )
    return told.strip().removeprefix("shlibs:Depends=")


def fill(root: Path, build: Path, cache: dict[str, str], architecture: str) -> None:
    install = ["cmake", "--install", str(build), "--prefix", "/usr", "--strip"]
    environment = os.environ | {"DESTDIR": str(root)}
    subprocess.run(install, env=environment, stdout=subprocess.DEVNULL, check=True)
    shutil.copyfile(PROJECT / "LICENSE", root / "usr/share/doc/windrow/copyright")
    copy_licences([], root / "usr/share/doc/windrow/licences")
    subprocess.run(["gzip", "-9n", root / "usr/share/man/man1/windrow.1"], check=True)

    files = [path for path in root.rglob("*") if path.is_file() and not path.is_symlink()]
    (root / "DEBIAN").mkdir()
    (root / "DEBIAN/triggers").write_text("activate-noawait ldconfig\n")
    control = CONTROL.format(
        version=cache["CMAKE_PROJECT_VERSION"],
        architecture=architecture,
        kilobytes=sum(path.stat().st_size for path in files) // 1024,
        depends=needed_packages(root, files),
        description=cache["CMAKE_PROJECT_DESCRIPTION"],
    )
    (root / "DEBIAN/control").write_text(control)


def main() -> None:
    build, output = build_and_output_folders()
    cache = cache_of(build)
    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    package = output / f"windrow_{cache['CMAKE_PROJECT_VERSION']}_{architecture}.deb"
    os.umask(0o022)
    for old in output.glob("windrow_*.deb"):
        old.unlink()
    with tempfile.TemporaryDirectory() as work:
        root = Path(work, "root")
        fill(root, build, cache, architecture)
        subprocess.run(
            ["dpkg-deb", "--root-owner-group", "-Zzstd", "-b", root, package], check=True
        )


if __name__ == "__main__":
    main()
