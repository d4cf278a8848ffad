"""Writes small manifests, and replays messages through them."""

import json

from serving import ServerTest

STOCK = "quay.io/numaio/numaflow-go/{}:stable"
HTTP = {"source": {"http": {}}}
LOG = {"sink": {"log": {}}}
# Over files that end, a pipeline has a watermark only if it asks for one.
NO_DELAY = {"maxDelay": "0s"}
SLIDING = {"sliding": {"length": "10s", "slide": "3s"}}
SESSION = {"session": {"timeout": "10s"}}
ACCUMULATOR = {"accumulator": {"timeout": "10s"}}


def stock(name, window=None, **group_by):
    udf = {"container": {"image": STOCK.format(name)}}
    if window:
        udf["groupBy"] = {"window": window, "storage": {"emptyDir": {}}, **group_by}
    return {"udf": udf}


def native(window, kind="aggregate", group_by=None, **fields):
    return {"udf": {kind: fields, "groupBy": {"window": window, **(group_by or {})}}}


def filtered(**fields):
    return {"udf": {"filter": fields}}


def fixed(length):
    return {"fixed": {"length": length}}


def manifest(vertices, edges=None, **spec):
    """An edge is `a>b` or `a>b:OPERATOR:TAG,TAG`. Without any, the vertices stand in a row."""
    names = list(vertices)
    links = []
    for edge in edges.split() if edges else map("{}>{}".format, names, names[1:]):
        ends, *condition = edge.split(":")
        links.append(dict(zip(["from", "to"], ends.split(">"), strict=True)))
        if condition:
            tags = {"operator": condition[0], "values": condition[1].split(",")}
            links[-1]["conditions"] = {"tags": tags}
    spec |= {"vertices": [{"name": n} | v for n, v in vertices.items()], "edges": links}
    head = {"apiVersion": "numaflow.numaproj.io/v1alpha1", "kind": "Pipeline"}
    return json.dumps(head | {"metadata": {"name": "test"}, "spec": spec}, indent=1)


def lines_of(messages):
    """A message is its time in seconds, its value, and its keys if it has any."""
    return "".join(
        json.dumps(
            {"event_time": round(time * 1000), "value": str(value)}
            | ({"keys": keys} if keys else {})
        )
        + "\n"
        for time, value, *keys in messages
    )


# A stored checkpoint is of this pipeline, so it must stay as it is.
EVERY_VERTEX = manifest(
    {
        "a": HTTP,
        "b": HTTP,
        "sort": stock("stream-sorter", ACCUMULATOR, keyed=True),
        "twice": filtered(value="value * 2"),
        "sum": stock("reduce-stream-sum", SLIDING, keyed=True, allowedLateness="2s"),
        "visits": stock("session-counter", {"session": {"timeout": "4s"}}, keyed=True),
        "most": native(fixed("1m"), group_by={"keyed": True}, agg=["median(value)"]),
        "out": LOG,
        "table": {"sink": {"file": {"path": "table.csv", "timeOutput": "ms"}}},
    },
    "a>sort b>sort sort>twice twice>sum a>visits sum>most visits>most sum>out most>out most>table",
    watermark={"maxDelay": "5s"},
)


class PipelineTest(ServerTest):
    def messages(self, name="out"):
        """Each is its time in milliseconds, its value and its keys."""
        rows = map(json.loads, self.read(f"{name}.jsonl").splitlines())
        return [(row["event_time"], row["value"], *row["keys"]) for row in rows]

    def replay_command(self, text, outputs=("out",), **inputs):
        self.write("p.yaml", text)
        for name, messages in inputs.items():
            self.write(f"{name}.in", lines_of(messages))
        options = [f"--input {name}={name}.in" for name in inputs]
        options += [f"--output {name}={name}.jsonl" for name in outputs]
        return " ".join(["windrow run p.yaml", *options])

    def replay(self, vertices, messages, options="", **spec):
        """Through `vertices` in a row. Standard error is kept in `self.err`."""
        text = manifest({"src": HTTP, **vertices, "out": LOG}, **{"watermark": NO_DELAY} | spec)
        _, self.err = self.shell(f"{self.replay_command(text, src=messages)} {options}")
        return self.messages()
