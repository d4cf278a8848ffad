"""The `windrow` command: the program that the package holds takes this process over."""

import os
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "bin", "windrow")
    os.execv(program, [program, *sys.argv[1:]])


if __name__ == "__main__":
    main()
