"""What both packages take from a finished CMake build."""

import re
import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]


def cache_of(build: Path) -> dict[str, str]:
    text = (build / "CMakeCache.txt").read_text()
    return dict(re.findall(r"^(\w+):\w+=(.*)$", text, re.MULTILINE))


def build_and_output_folders() -> tuple[Path, Path]:
    if len(sys.argv) != 3:
        sys.exit(f"usage: {sys.argv[0]} BUILD_FOLDER OUTPUT_FOLDER")
    return Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve()
