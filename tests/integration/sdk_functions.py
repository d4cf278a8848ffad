"""sdk_functions.py NAME [FOLDER] serves a function on pynumaflow, with its files in FOLDER."""

import asyncio
import collections
import os
import sys
import time
from datetime import UTC, datetime, timedelta

from pynumaflow import (
    accumulator,
    batchmapper,
    mapper,
    mapstreamer,
    reducer,
    reducestreamer,
    sinker,
    sourcetransformer,
)

EPOCH = datetime(1970, 1, 1)


def stamp(keys, datum):
    """SECONDS KEY TEXT: the first two become the message's time and key."""
    if datum.value == b"skip":
        return sourcetransformer.Messages(sourcetransformer.Message.to_drop(EPOCH))
    seconds, key, text = datum.value.split(b" ", 2)
    moment = EPOCH + timedelta(seconds=int(seconds))
    return sourcetransformer.Messages(sourcetransformer.Message(text, moment, [key.decode()]))


def sign(keys, datum):
    """Appends the vertex's name, unless the value asks for trouble."""
    if datum.value == b"raise":
        raise ValueError("no such luck")
    if datum.value == b"die":
        print("out of cheese", file=sys.stderr, flush=True)
        os._exit(3)
    name = os.environ["NUMAFLOW_VERTEX_NAME"].encode()
    return mapper.Messages(mapper.Message(datum.value + b" " + name, keys))


async def words(keys, datum):
    if datum.value.startswith(b"slow"):  # so that later messages overtake it
        await asyncio.sleep(0.05)
    for word in datum.value.split():
        yield mapstreamer.Message(word, keys)


async def shout(datums):
    """Answers backwards, drops `drop` and has no answer for `forget`."""
    responses = batchmapper.BatchResponses()
    for datum in reversed([datum async for datum in datums]):
        response = batchmapper.BatchResponse.from_id(datum.id)
        if datum.value == b"drop":
            response.append(batchmapper.Message.to_drop())
        else:
            response.append(batchmapper.Message(datum.value.upper(), datum.keys))
        if datum.value != b"forget":
            responses.append(response)
    return responses


async def total(keys, datums, metadata):
    result = sum([int(datum.value) async for datum in datums])
    start = metadata.interval_window.start.astimezone(UTC).timestamp()
    return reducer.Messages(reducer.Message(f"{result} from {start:.0f}".encode(), keys))


async def running(keys, datums, output, metadata):
    result = 0
    async for datum in datums:
        result += int(datum.value)
        await output.put(reducestreamer.Message(str(result).encode(), keys))


async def in_order(datums, output):
    held = [datum async for datum in datums]
    for datum in sorted(held, key=lambda datum: datum.event_time):
        await output.put(accumulator.Message.from_datum(datum))


tries = collections.Counter()


def reluctant(datum):
    """TAG N: gives that tag, beside an ordinary result, the first N times that it sees the value."""
    tag, refusals = datum.value.decode().split()[:2]
    tries[datum.value] += 1
    results = [(datum.value + b" at %d" % tries[datum.value], [])]
    if tries[datum.value] <= int(refusals):
        results.append((b"", [f"U+005C__{tag}__"]))
    return results


def reluctant_map(keys, datum):
    return mapper.Messages(*(mapper.Message(v, keys, tags) for v, tags in reluctant(datum)))


def reluctant_transformer(keys, datum):
    make = sourcetransformer.Message
    results = (make(value, datum.event_time, keys, tags) for value, tags in reluctant(datum))
    return sourcetransformer.Messages(*results)


def store(datums):
    """Appends values to the file `stored`. `flaky` works at the third try, and `broken` never."""
    responses = sinker.Responses()
    with open("stored", "a") as file:
        for datum in datums:
            value = datum.value.decode()
            tries[datum.id] += 1
            if value == "hang":
                print("hanging", file=sys.stderr, flush=True)
                time.sleep(600)
            if value == "broken" or (value == "flaky" and tries[datum.id] < 3):
                responses.append(sinker.Response.as_failure(datum.id, "disk on fire"))
            elif value == "huge id":
                responses.append(sinker.Response.as_success(datum.id + "9" * 20))
            elif value == "elsewhere":
                responses.append(sinker.Response.as_fallback(datum.id))
            else:
                print(value, file=file)
                responses.append(sinker.Response.as_success(datum.id))
    return responses


SERVERS = {
    stamp: sourcetransformer.SourceTransformServer,
    sign: mapper.MapServer,
    reluctant_map: mapper.MapServer,
    reluctant_transformer: sourcetransformer.SourceTransformServer,
    words: mapstreamer.MapStreamAsyncServer,
    shout: batchmapper.BatchMapAsyncServer,
    total: reducer.ReduceAsyncServer,
    running: reducestreamer.ReduceStreamAsyncServer,
    in_order: accumulator.AccumulatorAsyncServer,
    store: sinker.SinkServer,
}

if __name__ == "__main__":
    function = globals()[sys.argv[1]]
    files = {}
    if folder := sys.argv[2:]:
        socket = {sign: "map.sock", shout: "batchmap.sock"}[function]
        files = {
            "sock_path": f"{folder[0]}/{socket}",
            "server_info_file": f"{folder[0]}/mapper-server-info",
        }
    SERVERS[function](function, **files).start()
