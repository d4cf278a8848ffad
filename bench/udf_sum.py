"""udf_sum.py FOLDER sums integers for each key, on Numaflow's Python SDK."""

import sys
from collections.abc import AsyncIterable

from pynumaflow.reducer import Datum, Message, Messages, Metadata, ReduceAsyncServer


async def add_up(keys: list[str], datums: AsyncIterable[Datum], _: Metadata) -> Messages:
    total = 0
    async for datum in datums:
        total += int(datum.value)
    return Messages(Message(str(total).encode(), keys=keys))


if __name__ == "__main__":
    ReduceAsyncServer(
        add_up,
        sock_path=f"{sys.argv[1]}/reduce.sock",
        server_info_file=f"{sys.argv[1]}/reducer-server-info",
    ).start()
