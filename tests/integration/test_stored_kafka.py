"""Kafka positions and markers that any released version stored must still resume."""

import sys

from harness import PROJECT

sys.path.append(str(PROJECT / "tests" / "stored"))

import kafka_player
import scenarios
import steps


class Replay(kafka_player.KafkaPlayer):
    pass


steps.add_replays(Replay, scenarios.KAFKA)
