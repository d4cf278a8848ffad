"""A map function that gives a message for each word, with the word as its key."""

from pynumaflow.mapper import Datum, MapServer, Message, Messages


def words(keys: list[str], datum: Datum) -> Messages:
    found = datum.value.decode().lower().split()
    return Messages(*(Message(b"{}", keys=[word]) for word in found))


if __name__ == "__main__":
    MapServer(words).start()
