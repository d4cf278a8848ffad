"""Records the scenarios that a format has no recording of yet.

    record.py PROGRAM FORMAT [NAME...]

PROGRAM is a built bin/windrow that writes FORMAT, with its lib/libwindrow.so. The Kafka scenarios
need the Python of build/venv-integration. No recording is ever replaced.
"""

import os
import shutil
import sys
from pathlib import Path


def main(program, format_number, *names):
    project = Path(__file__).resolve().parents[2]
    sys.path += [
        str(project / each) for each in ["tests/cli", "tests/integration", "scripts/kafka"]
    ]
    os.environ["WINDROW"] = program
    from scenarios import ENGINES, KAFKA, PROGRAMS
    from steps import STORE, Player

    everything = PROGRAMS | ENGINES | KAFKA
    for name in names or everything:
        recording = STORE / f"format-{format_number}" / name
        if recording.exists() or everything[name].since > int(format_number):
            continue
        if name in KAFKA:
            from kafka_player import KafkaPlayer
        player = KafkaPlayer() if name in KAFKA else Player()
        player.setUp()
        try:
            player.begin(name, everything[name], int(format_number))
            player.record()
        except BaseException:
            shutil.rmtree(recording, ignore_errors=True)
            raise
        finally:
            player.doCleanups()
        print("recorded", name)


if __name__ == "__main__":
    main(*sys.argv[1:])
