"""The jobs whose state is stored, with the input that they had before and after it.

Recordings depend on these, so never change a scenario or its rows: add another, with `since`. Each
is cut where its state matters, so that the rows after the cut show any field that a loader lost.
"""

import gzip
import json
from dataclasses import replace
from datetime import datetime, timedelta

import hop_files as hop
from harness import SECONDS
from library import push
from pipelines import EVERY_VERTEX, filtered, fixed, lines_of, manifest, native, stock
from steps import Scenario, Step, append, fail_at_bad_row, finish, rename, serve

HEADER = "t,k,v,w,n\n"


def row(number):
    """Up to 8s out of order. The key `rare` has gaps, and `gone` has no row after the cut."""
    time = 1000 + 2 * number - number * 7 % 9
    key = "rare" if number % 7 == 3 else "a key that is long" if number % 3 == 0 else "a"
    key = "gone" if number in (5, 22, 25) else key
    fraction = "" if number % 8 == 5 else number * 37 % 11 / 4 - 0.5
    return f"{time},{key},{fraction},w{number * 5 % 13},{number * 29 % 17 - 3}\n"


# Both sides of the cut have a row that is bad, one that is filtered, and one that is late. Right
# after the cut come rows that are late or not by just the watermark, and ties with earlier rows.
BEFORE = [*map(row, range(20)), ",a,1.0,w0,1\n", "1036,skip,,,\n", "960,a,1.5,old,1\n"]
BEFORE += [*map(row, range(20, 30)), "1057,a,9.25,tie,40\n"]
MIDDLE = [f"{time},a,0.75,late{time},2\n" for time in (1001, 1038, 1047, 1052)]
MIDDLE += ["1057,a,9.25,tied,40\n", ",a,2.0,w1,2\n", *map(row, range(30, 38))]
AFTER = [*map(row, range(38, 46)), "1140,skip,,,\n"]
ROWS = (BEFORE, MIDDLE, AFTER)

PLAIN = "count(), count(v), count_if(n > 5), sum(v), sum(n), min(v), max(w), max(n), mean(v),"
PLAIN += " stddev(v), variance(n), first(w), last(w), b=last(n > 5), arg_min(w, v), arg_max(w, n),"
PLAIN += " first_time(), last_time(), span(), max_gap()"
HOLISTIC = "median(v), quantile(n, 0.9), approx_quantile(v * 100.5, 0.5), count_distinct(w),"
HOLISTIC += " approx_count_distinct(w), top_k(w, 2), collect(n)"
STATISTICS = "corr(v, n), regr_intercept(v, n), var_pop(v), bool_or(n > 12), bool_and(n > -2),"
STATISTICS += " mode(w), string_agg(w), histogram(n, [0, 5])"
SERIES = "increase(n), rate(v), time_weighted_mean(v), locf(collect(w)), interpolate(mean(v)),"
SERIES += " window_funnel(interval '9 seconds', n > 5, n < 5)"
ACROSS_EDGES = "--closed right --fill --stale-after 40s"
ALL = f"--agg '{PLAIN}, {HOLISTIC}'"
FEW = "--agg 'sum(n), collect(w)'"
KEYED = "--by k --where \"k != 'skip'\" --delay 3s"
LOGS = "--late late.jsonl --rejects rejects.jsonl"
EARLY = "--trigger 'watermark(early=any(count(4), every(7s)), late=count(2))'"
NESTED = (
    "--trigger 'sequence(count(2), all(count(3), after(9s)), until(repeat(count(2)), every(25s)))'"
)


def followed(command, rows=ROWS, name="in.csv", header=HEADER, output="-o out.csv"):
    """Stops twice, so the state that a resumed run saves is loaded too, on other threads."""
    steps, count = [], 0
    for lines, threads in zip(rows, [2, 3, 1], strict=False):
        text = "".join(lines) if steps else header + "".join(lines)
        count += sum('"marker"' not in line for line in lines)
        steps += [append(name, text), serve(threads, rows_total=count)]
    return Scenario(f"{command} {name} --follow {output} {LOGS}", steps[:2], steps[2:])


def windows(options, **how):
    return followed(f"aggregate {SECONDS} {KEYED} {options}", **how)


def ending(command, files, resumed_with=""):
    """A job over files that end, one of which has a bad row."""
    writes = [append(name, data) for name, data in files.items()]
    return Scenario(command, [*writes, fail_at_bad_row()], [finish(resumed_with)])


def as_json(lines):
    def value(cell):
        return json.loads(cell) if cell[0] in "-0123456789" else cell

    rows = (zip("tkvwn", line.strip().split(","), strict=True) for line in lines)
    return [json.dumps({name: value(cell) for name, cell in each if cell}) + "\n" for each in rows]


def at(times, key="a"):
    return [f"{time},{key},0.5,w,{time % 7}\n" for time in times]


def local_times(first, count):
    """Day first and with decimal commas, every five hours around a change of the clocks."""
    times = (datetime(2021, 3, 27) + timedelta(hours=5 * n) for n in range(first, first + count))
    return [f"{time:%d/%m/%Y %H:%M};{time.hour},25\n" for time in times]


def long_rows(count, step, lag=0):
    """Wide enough to be read in several chunks, and with a bad row near the end."""
    rows = [
        f"{1000 + n * step // 100 - (lag if n % 211 == 0 else 0)},k{n % 2},0.25,{'w' * 200},{n}\n"
        for n in range(count)
    ]
    rows[-20] = "soon,k0,0.25,w,1\n"
    return rows


def replayed(count, lag, start=1000):
    return [(start + n / 12 - n * 7 % 5 * lag, n % 2, f"k{n % 3}") for n in range(count)]


def with_bad_line(messages):
    return lines_of(messages[:-50]) + "bad\n" + lines_of(messages[-50:])


def posts(lines, path="/events"):
    return [(path, "".join(as_json(lines[first : first + 5]))) for first in range(0, len(lines), 5)]


def messages(times):
    def headers(time):
        return {
            "x-numaflow-event-time": str(time * 1000),
            "x-numaflow-keys": f"k{time % 2},x",
            "x-numaflow-id": f"id{time}",
        }

    return [("/vertices/in", str(time % 100), headers(time)) for time in times]


def file_sink(path, **fields):
    return {"sink": {"file": {"path": path, **fields}}}


def file_source(**fields):
    return {"source": {"file": {"path": "in.csv", "time": "t", "timeFormat": "s", **fields}}}


SUMS = f"aggregate {SECONDS} --fixed 20s --by k --agg 'count(), sum(n)'"
SQL_QUERIES = {
    "interval-join": "select a.w, b.n from 'in.csv' a full join 'in.csv' b on a.k = b.k and"
    " time(b.t) between time(a.t) + interval '3s' and time(a.t) + interval '9s' and a.n > b.n",
    "asof-join": "select a.w, b.n from 'in.csv' a asof join 'in.csv' b on a.k = b.k and a.t > b.t",
    "over": "select w, lag(n) over by_key, sum(n) over (by_key range interval '20s' preceding)"
    " from 'in.csv' window by_key as (partition by k order by t)",
    "top": "select time_bucket(interval '20s', t) as b, k, sum(n) as s from 'in.csv' group by all"
    " qualify rank() over (partition by b order by s desc) <= 2 order by b, k limit 100",
}
# Sums that lose digits or pass 64 bits on the way, and more values than a sketch counts exactly.
EXTREMES = (
    ["1001,a,1e16,x,9000000000000000000\n"] * 3 + [f"1002,a,1.0,w{n},1\n" for n in range(1501)],
    ["1003,a,-1e16,x,-9000000000000000000\n"] * 3 + at([1100]),
)
# The hundredth row that is far ahead comes after the cut, and makes the row behind it late.
JUMP = (at([1001, 1012]) + at(range(1200, 1260)), at(range(1260, 1300)) + at([1013, 1340]))
MARKED = (
    ['{"t": 1001, "c": 5, "m": 990}\n', '{"t": 1012, "c": 6}\n', '{"m": 1011, "marker": 1}\n'],
    ['{"t": 1002, "c": 1}\n', '{"t": 1025, "c": 2}\n', '{"t": 1013, "c": 9}\n'],
    ['{"t": 1026, "c": 10}\n', '{"t": 1027, "c": 11}\n', '{"t": 1050, "c": 12, "m": 1050}\n'],
)
NUMBERS = [f'{{"t": 1001, "id": {2**64 - 1}, "v": {v}}}\n' for v in ("2.25", "2.0", "0.1")]
# Keys and values of every kind, and times in milliseconds that no option names.
KINDS = [1, 2.5, "text", True, None, {"x": [1]}]
TYPED = [
    json.dumps({"t": 1_600_000_000_000 + n * 900, "o": {"k": KINDS[n % 6]}, "v": KINDS[n % 5]})
    + "\n"
    for n in range(36)
]
TWO_STAGES = manifest(
    {
        "in": file_source(follow=True),
        "kept": filtered(let=["d=n * 2"], where=["k != 'skip'"]),
        "visits": native({"session": {"timeout": "6s"}}, by="k", agg=["d=sum(d)", "last(w)"]),
        "most": native(fixed("30s"), agg=["max(d)", "count()"]),
        "out": file_sink("out.csv", timeOutput="s"),
        "each": file_sink("visits.jsonl", timeOutput="s"),
    },
    "in>kept kept>visits visits>most most>out visits>each",
    watermark={"maxDelay": "3s"},
)
HOP_STEPS = [
    hop.kafka_in(),
    hop.window("Sliding", 40, every=20),
    hop.group_by(["key"], ("COUNT_ANY",), ("COUNT_DISTINCT", "message")),
    hop.transform("BeamOutput", "out", output_location="out", file_prefix="out", windowed=True),
]

# Jobs of the program that need no broker.
PROGRAMS = {
    # Window kinds and aggregates.
    "fixed": windows(f"--fixed 25s --offset 3s {ALL} --partial mark"),
    "sliding": windows(f"--sliding 30s/10s {ALL}"),
    "sliding-uneven": windows(f"--sliding 25s/10s {FEW} --partial drop"),
    "sliding-holes": windows(f"--sliding 7s/10s {FEW}"),
    "cumulate": windows(f"--cumulate 40s/10s {FEW}"),
    "session": windows(f"--session 9s {ALL} --session-extent"),
    "session-gaps": windows(f"--session 6s --session-gap-field 'n + 4' --merge-touching {FEW}"),
    "session-capped": windows(f"--session 9s --max-length 20s {FEW} --session-extent"),
    "trailing": windows("--trailing 15s --agg 'sum(n), max(v), median(v), count_distinct(w)'"),
    "global": windows(f"--global --trigger 'any(count(7), every(40s))' {ALL}"),
    "calendar": followed(
        "aggregate --time t --tz Europe/Berlin --sliding 2d/1d --delay 1h --max-jump 1000h"
        " --agg 'count(), sum(v)'",
        (local_times(0, 25), local_times(25, 12)),
        header="t;v\n",
    ),
    "extremes": windows(
        "--fixed 20s --agg 'sum(v), sum(n), approx_count_distinct(w)'", rows=EXTREMES
    ),
    "ties": windows(
        "--fixed 20s --agg 'arg_min(w, v), arg_max(w, v), sum(v), collect(n)'",
        rows=(["1010,a,1.250,later,1\n"], ["1008,a,1.250,earlier,2\n", "1030,skip,,,\n"]),
    ),
    # Numbers that format 1 held as floats or text, and that come again as decimals.
    "numbers": followed(
        f"aggregate {SECONDS} --fixed 10s --delay 0s --by 'id, b=round(v)' --agg 'sum(v), max(v),"
        " count_distinct(v), approx_count_distinct(v), top_k(v, 2), count_if(v = 0.1)'",
        (NUMBERS, NUMBERS, ['{"t": 1020, "id": 1, "v": 1}\n']),
        name="in.jsonl",
        header="",
        output="-o out.csv",
    ),
    "typed": followed(
        "aggregate --time t --fixed 10s --delay 0s --by o.k --agg 'first(o), collect(v)'",
        (TYPED[:20], TYPED[20:]),
        name="in.jsonl",
        header="",
        output="-o out.jsonl",
    ),
    "assign": followed(f"assign {SECONDS} {KEYED} --sliding 20s/10s"),
    "assign-sessions": followed(f"assign {SECONDS} {KEYED} --session 9s"),
    # Triggers, panes and lateness.
    "lateness": windows(f"--fixed 10s --allowed-lateness 15s {FEW}"),
    "discarding": windows(
        f"--sliding 20s/10s {EARLY} --allowed-lateness 15s --panes discarding {FEW}"
    ),
    "retracting": windows(f"--session 5s {EARLY} --allowed-lateness 15s --panes retracting {FEW}"),
    "partial-panes": windows("--fixed 90s --trigger 'count(4)' --panes retracting --partial mark"),
    "nested-triggers": windows(f"--fixed 45s {NESTED} --clock-field t {FEW}"),
    "markers": followed(
        f"aggregate {SECONDS} --fixed 10s --watermark-field m --clock-field c --trigger 'after(4s)'",
        MARKED,
        name="in.jsonl",
        header="",
    ),
    # What else is kept between rows.
    "fill": windows(f"--sliding 10s/5s --fill {FEW}"),
    "fill-for": windows(f"--fixed 5s --fill-for 17s {FEW}"),
    "fill-for-quiet-keys": windows(
        "--fixed 5s --fill-for 27s", rows=(at([1001]) + at([1012], "b"), at([1060], "c"))
    ),
    "top": windows("--sliding 20s/10s --agg 's=sum(n)' --having 's > 0' --top '2 by s'"),
    "dedupe": windows(f"--fixed 30s --dedupe-by w {FEW}"),
    "max-jump": windows("--fixed 20s --max-jump 1m", rows=JUMP),
    # Followed files.
    "two-logs": Scenario(
        f"{SUMS} a.csv b.jsonl --follow --delay 0s -o out.csv",
        [
            append("a.csv", HEADER + "".join(at([1001, 1030, 1065]))),
            append("b.jsonl", "".join(as_json(at([1002, 1025], "b")))),
            serve(2, rows_total=5),
        ],
        [append("b.jsonl", "".join(as_json(at([1003, 1031, 1090], "b")))), serve(1, rows_total=8)],
    ),
    "idle": Scenario(
        f"aggregate {SECONDS} --fixed 10m a.csv b.csv --follow --delay 0s --idle 50ms -o out.csv",
        [
            append("a.csv", HEADER + "".join(at([1001, 1300]))),
            append("b.csv", HEADER + "".join(at([1002]))),
            serve(2, rows_total=3, results_total=1),
        ],
        [append("a.csv", "".join(at([1700, 1900]))), serve(3, rows_total=5, results_total=2)],
    ),
    **{
        name: Scenario(
            f"aggregate {SECONDS} --fixed 10m a.csv --by k --follow --delay 0s --idle 50ms{options}"
            " -o out.csv",
            [
                append("a.csv", HEADER + "1199.8,a,,,\n1199.9,b,,,\n"),
                serve(2, rows_total=2, results_total=2),
            ],
            [append("a.csv", "1199.95,a,,,\n1300,a,,,\n"), serve(3, rows_total=4, results_total=3)],
            since=2,
        )
        for name, options in [("paused", ""), ("paused-panes", " --allowed-lateness 1m")]
    },
    **{
        f"sql-{name}": Scenario(
            f'sql "{query}" --follow --delay 10s --time-format s -o out.csv {LOGS}',
            [append("in.csv", HEADER + "".join(map(row, range(30)))), serve(2, rows_total=30)],
            [append("in.csv", "".join(map(row, range(30, 60)))), serve(3, rows_total=60)],
            since=2,
        )
        for name, query in SQL_QUERIES.items()
    },
    "series": replace(windows(f'--sliding 20s/10s {ACROSS_EDGES} --agg "{SERIES}"'), since=2),
    "statistics": replace(windows(f"--session 12s --agg '{STATISTICS}'"), since=2),
    "unsettled": Scenario(
        "aggregate in.csv --follow --time t --fixed 10s --delay 0s --agg 'ln(sum(v))'"
        f" -o out.csv {LOGS}",
        [
            append("in.csv", 't,v\n1700000000,"1,234"\n'),
            serve(2, rows_total=1),
        ],
        [
            append("in.csv", '1700000001,"1,5"\n1700000010,0\n1700000020,1\n'),
            serve(3, rows_total=4, results_total=1, bad_results_total=1),
        ],
        since=2,
    ),
    "rotated": Scenario(
        f"{SUMS} in.csv --follow --delay 3s -o out.csv {LOGS}",
        [append("in.csv", HEADER + "".join(BEFORE)), serve(2, rows_total=len(BEFORE))],
        [
            append("in.csv", "".join(MIDDLE[:7])),
            rename("in.csv", "in.csv.2"),
            append("in.csv.1", HEADER + "".join(MIDDLE[7:])),
            append("in.csv", "".join(AFTER)),
            serve(3, rows_total=sum(map(len, ROWS))),
        ],
    ),
    "rotated-no-header": Scenario(
        f"{SUMS} in.csv --follow --delay 0s -o out.csv",
        [
            append("in.csv", HEADER + "".join(at([1001, 1021]))),
            serve(2, rows_total=2),
            rename("in.csv", "in.csv.1"),
            append("in.csv", "".join(at([1022, 1041]))),
            serve(2, rows_total=4),
        ],
        [append("in.csv", "".join(at([1042, 1061]))), serve(1, rows_total=6)],
    ),
    "crash-before-any-result": Scenario(
        f"{SUMS} in.csv --follow --delay 0s -o out.csv",
        [
            append("in.csv", HEADER + "".join(at([1001, 1021]))),
            serve(2, crash="at once", results_total=1),
        ],
        [append("in.csv", "".join(at([1022, 1041]))), serve(1, rows_total=4)],
    ),
    "glob": Scenario(
        f"{SUMS} '*.log' --follow --delay 0s -o out.csv",
        [
            append("a.log", HEADER + "".join(at([1001, 1021]))),
            append("b.log", HEADER + "".join(at([1002], "b"))),
            serve(2, rows_total=3),
        ],
        [
            append("a.log", "".join(at([1022]))),
            rename("a.log", "a.log.1"),
            append("a.log", HEADER + "".join(at([1023, 1061]))),
            append("b.log", "".join(at([1062], "b"))),
            append("c.log", HEADER + "".join(at([1003, 1063], "c"))),
            serve(1, rows_total=9),
        ],
        since=2,
    ),
    "before-any-row": Scenario(
        f"{SUMS} in.csv --follow --delay 0s -o out.csv",
        [append("in.csv", ""), serve(2)],
        [
            append("in.csv", HEADER + "".join(at([1001, 1021]))),
            rename("in.csv", "in.csv.1"),
            append("in.csv", HEADER + "".join(at([1022, 1041]))),
            serve(1, rows_total=4),
        ],
    ),
    # Files that end.
    "files": ending(
        f"aggregate {SECONDS} in.csv.gz more.jsonl --global --by k {ALL} -o out.json",
        {
            "in.csv.gz": gzip.compress(
                (HEADER + "".join(map(row, range(30)))).encode(), 0, mtime=0
            ),
            "more.jsonl": '{"t": 1070, "n": "many"}\n' + "".join(as_json(map(row, range(30, 38)))),
        },
    ),
    "turns": ending(
        f"{SUMS} a.csv b.csv --delay 2s -o out.csv",
        {
            "a.csv": HEADER + "".join(long_rows(6000, 3, lag=45)),
            "b.csv": HEADER + "".join(long_rows(9000, 3, lag=25)[:-20]),
        },
        resumed_with=LOGS,
    ),
    "turn-half-over": ending(
        f"aggregate {SECONDS} --fixed 20s a.csv b.csv --delay 0s -o out.csv",
        {
            "a.csv": HEADER
            + "".join(long_rows(3000, 3, lag=25) + long_rows(6000, 3, lag=25)[3000:-20]),
            "b.csv": HEADER + "".join(long_rows(5000, 4, lag=35)[:-20]),
        },
        resumed_with=LOGS,
    ),
    # No good row comes after the cut, so only the checkpoint knows where the rows ended.
    "end-of-input": ending(
        f"{SUMS} in.csv bad.csv --fill --partial mark -o out.csv",
        {
            "in.csv": HEADER + "".join(at([1001], "b") + at([1021, 1065])),
            "bad.csv": HEADER + ",a,0.5,w,1\n",
        },
    ),
    "json-array": ending(
        f"{SUMS} in.json -o out.csv",
        {"in.json": "[" + ",".join(as_json(long_rows(6000, 1))) + "]"},
    ),
    "finished": Scenario(
        f"{SUMS} in.csv -o out.csv",
        [append("in.csv", HEADER + "".join(AFTER)), finish(saying="")],
        [finish(saying="finished already")],
    ),
    # Parts. A stop ends a part, so it takes a crash to leave one open.
    "parts": Scenario(
        f"{SUMS} in.csv --follow --delay 0s -o out.csv --roll-size 1M",
        [
            append("in.csv", HEADER + "".join(at([1001, 1021]))),
            serve(2, rows_total=2),
            append("in.csv", "".join(at([1022, 1041]))),
            serve(2, crash="after a checkpoint", rows_total=4),
        ],
        [append("in.csv", "".join(at([1042, 1061]))), serve(1, rows_total=6)],
    ),
    "parts-gzip": windows(f"--fixed 10s {FEW}", output="-o out.csv.gz"),
    "parts-parquet": windows("--fixed 10s --agg 'sum(n), mean(v)'", output="-o out.parquet"),
    # The checkpoint holds the rows of the open parts.
    "partitions": Scenario(
        f"{SUMS} in.csv --follow --delay 0s -o out --partition-by k --roll-every 1h",
        [
            append("in.csv", HEADER + "".join(at([1001, 1002], "b") + at([1003, 1021, 1041]))),
            serve(2, crash="after a checkpoint", rows_total=5),
        ],
        [append("in.csv", "".join(at([1042], "b") + at([1061]))), serve(1, rows_total=7)],
        since=2,
    ),
    # The log of HTTP events. The second run is killed, so only the log has what it was sent.
    "http": Scenario(
        f"aggregate http://:0/events {SECONDS} {KEYED} --fixed 20s -o out.csv {LOGS}"
        " --agg 'sum(n), collect(_offset), count_if(year(_timestamp) > 2020)'",
        [
            serve(2, posts(BEFORE), rows_total=len(BEFORE)),
            serve(2, posts(MIDDLE), crash="at once", rows_total=len(BEFORE + MIDDLE)),
        ],
        [serve(3, posts(AFTER), rows_total=sum(map(len, ROWS)))],
    ),
    "http-messages": Scenario(
        "run p.yaml --listen http://:0 --output out=out.jsonl",
        [
            append(
                "p.yaml",
                manifest(
                    {
                        "in": {"source": {"http": {}}},
                        "sum": stock("reduce-sum", fixed("10s"), keyed=True),
                        "out": {"sink": {"log": {}}},
                    }
                ),
            ),
            serve(1, messages([1001, 1012, 1013]), input_watermark_timestamp_seconds=1013),
            serve(1, messages([1014, 1021]), "at once", input_watermark_timestamp_seconds=1021),
        ],
        [serve(1, messages([1022, 1040]), input_watermark_timestamp_seconds=1040)],
    ),
    # Job files and graphs.
    "job-file": ending(
        "run p.yaml",
        {
            "p.yaml": manifest(
                {
                    "in": file_source(),
                    "sums": native(fixed("20s"), by="k", agg=["sum(n)"]),
                    "out": file_sink("out.csv"),
                }
            ),
            "in.csv": HEADER + "".join(long_rows(6000, 2)),
        },
    ),
    "graph": ending(
        "run p.yaml --input a=a.in --input b=b.in --output out=out.jsonl",
        {
            "p.yaml": EVERY_VERTEX,
            "a.in": lines_of(replayed(1100, lag=2)),
            "b.in": with_bad_line(replayed(1100, lag=2)),
        },
    ),
    # Here a time that is lost and becomes 0 lies ahead of all rows.
    "graph-before-1970": ending(
        "run p.yaml --input a=a.in --input b=b.in --output out=out.jsonl",
        {
            "p.yaml": EVERY_VERTEX,
            "a.in": with_bad_line(replayed(1100, lag=2, start=-1000)),
            "b.in": with_bad_line(replayed(1100, lag=2, start=-1000)),
        },
    ),
    "graph-followed": Scenario(
        f"run p.yaml {LOGS}",
        [
            append("p.yaml", TWO_STAGES),
            append("in.csv", HEADER + "".join(BEFORE)),
            serve(1, input_watermark_timestamp_seconds=1054),
        ],
        [
            append("in.csv", "".join(MIDDLE + AFTER)),
            serve(1, input_watermark_timestamp_seconds=1137),
        ],
    ),
    "hop": ending(
        "run p.hpl --input in=in.jsonl",
        {
            "p.hpl": hop.pipeline(*HOP_STEPS),
            "in.jsonl": with_bad_line(
                [(1000 + n // 70, f"{n // 500:0200}", f"k{n % 2}") for n in range(5000)]
            ),
        },
    ),
}


def engine(command, watermarks=(None, None), **how):
    steps = [push(BEFORE, watermarks[0], **how), push(MIDDLE, watermarks[1], **how)]
    options = f"{command} --time t {KEYED} --on-error skip"
    return Scenario(options, steps[:1], [*steps[1:], push(AFTER, is_last=True, **how)])


# The library's engines, on their own and as Flink and Spark host them.
ENGINES = {
    "engine-sliding": engine(f"aggregate --sliding 30s/15s {ALL} --partial mark"),
    "engine-retracting": engine(f"aggregate --session 5s {EARLY} --panes retracting {FEW}"),
    "engine-assign": engine("assign --fixed 20s --dedupe-by w"),
    "engine-before-any-row": Scenario(
        "aggregate --fixed 10s --time t --delay 3s --on-error skip",
        [push([], 1045)],
        [push(MIDDLE, is_last=True)],
    ),
    "hosted-sliding": engine(f"aggregate --sliding 30s/15s {ALL}", (1051, 1065), is_hosted=True),
    "hosted-sessions": engine(
        f"aggregate --session 5s --allowed-lateness 10s {FEW}", (1051, 1065), is_hosted=True
    ),
}


def send(partition, times):
    """Each record has its time in its value and as its timestamp."""

    def do(test):
        for time in times:
            value = {"t": time, "k": f"p{partition}", "n": time % 7}
            test.send(test.source, [value], partition, key=f"p{partition}", timestamp=time * 1000)

    return Step(do)


def on_kafka(command, before=(), **waits):
    """The first partition has no record after the cut, so its stored watermark counts."""
    first, second = ({name: values[run] for name, values in waits.items()} for run in range(2))
    return Scenario(
        command,
        [*before, send(0, [1001, 1030, 1065]), send(1, [1002, 1025]), serve(2, **first)],
        [send(1, [1003, 1031, 1090]), serve(1, **second)],
    )


KAFKA_SUMS = (
    f"{SUMS} --agg 'collect(_offset)' --delay 0s kafka://$BROKER/$IN -o kafka://$BROKER/$OUT"
)
HOP_ON_KAFKA = hop.pipeline(
    hop.kafka_in(
        group_id="stored",
        use_create_time=True,
        config_options=hop.kafka_config({"auto.offset.reset": "earliest"}),
    ),
    hop.json_input("message", hop.field("n", "Integer", path="$.n")),
    hop.window("Fixed", 20),
    hop.group_by(["key"], ("SUM", "n")),
    hop.json_output("key", "SUM"),
    hop.kafka_out("key", "json"),
)

# Jobs from topic to topic.
KAFKA = {
    "kafka": on_kafka(KAFKA_SUMS, rows_total=(5, 8)),
    # One partition has reached its stop before the cut, and the other reaches it after.
    "kafka-stop": Scenario(
        f"{KAFKA_SUMS} --kafka-stop $IN:0=3,$IN:1=4",
        [
            send(0, [1001, 1030, 1065]),
            send(1, [1002, 1025]),
            serve(2, crash="after a checkpoint", rows_total=5),
        ],
        [send(0, [1066]), send(1, [1031, 1090, 1091]), finish()],
    ),
    "kafka-hop": on_kafka(
        "run p.hpl --param BROKER=$BROKER --param IN=$IN --param OUT=$OUT",
        [append("p.hpl", HOP_ON_KAFKA)],
        input_watermark_timestamp_seconds=(1065 + 1025, 1065 + 1090),
    ),
}
