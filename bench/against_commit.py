"""Times the five main jobs on the working tree's program and on a commit's, in turns.

Run it on a machine that is doing nothing else.
"""

import argparse
import filecmp
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean

from jobs import SOURCES, WINDOW_JOBS
from tables import heading, row
from timing import Bench

PROJECT = Path(__file__).resolve().parents[1]


def git(*words: str) -> bytes:
    done = subprocess.run(["git", *words], cwd=PROJECT, stdout=subprocess.PIPE, check=False)
    if done.returncode != 0:
        sys.exit(f"git {words[0]} failed")
    return done.stdout


def build_commit(commit: str, folder: Path) -> Path:
    """Returns the commit's program, which is kept for the next comparison."""
    name = git("rev-parse", "--verify", "--end-of-options", f"{commit}^{{commit}}").decode().strip()
    tree = folder / "commits" / name
    program = tree / "build/release/bin/windrow"
    if not program.exists():
        print(f"Building {commit} in {tree}", file=sys.stderr, flush=True)
        tree.mkdir(parents=True, exist_ok=True)
        subprocess.run(["tar", "-x", "-C", tree], input=git("archive", name), check=True)
        subprocess.run(["make", "-C", tree, "setup", "build"], stdout=sys.stderr, check=True)
    return program


def compare(ours: Bench, theirs: Bench, commit: str) -> None:
    heading("job", "input", f"{commit} s", "MB", "working tree s", "MB", "time ratio", "results")
    for title, source in SOURCES.items():
        ratios = []
        for name, job in WINDOW_JOBS.items():
            old, new = ours.race(*(side.command(source, job.flags()) for side in (theirs, ours)))
            ratios.append(new.seconds / old.seconds)
            costs = [(f"{cost.seconds:.2f}", f"{cost.megabytes:.0f}") for cost in (old, new)]
            is_same = filecmp.cmp(ours.ours, theirs.ours, shallow=False)
            results = "same bytes" if is_same else "**differ**"
            row(name, title, *costs[0], *costs[1], f"{ratios[-1]:.2f}", results)
        row("geometric mean", title, "", "", "", "", f"**{geometric_mean(ratios):.2f}**", "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit")
    parser.add_argument("windrow", type=Path, help="the working tree's program")
    parser.add_argument("folder", type=Path, help="for the inputs and the commit, which are kept")
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()

    ours = Bench(args.windrow, args.folder, args.rows, args.runs)
    theirs = Bench(build_commit(args.commit, args.folder), args.folder, args.rows, args.runs)
    theirs.ours = args.folder / "commit.csv"
    print(
        f"{args.rows:,} rows, median of {args.runs}. A ratio above 1 means that the tree is slower."
    )
    compare(ours, theirs, args.commit)
    for side in (ours, theirs):
        side.ours.unlink()


if __name__ == "__main__":
    main()
