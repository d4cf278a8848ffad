"""Random queries on random tables give what DuckDB gives."""

import math
import random
import tempfile
import unittest
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import duckdb
import windrow

SEEDS = 150
START = datetime(2026, 2, 27, 23, 58, tzinfo=UTC)
DISORDER_S = 5


def write_events(path, rng, rows):
    """Rows with a unique `id` and unique times, of which none is more than DISORDER_S behind."""
    times = sorted(rng.sample(range(400_000), rows))
    arrivals = sorted(times, key=lambda ms: ms + rng.randrange(DISORDER_S * 1000))
    lines = ["id,ts,k,v"]
    for number, ms in enumerate(arrivals):
        time = (START + timedelta(milliseconds=ms)).isoformat(timespec="milliseconds")
        key = rng.choice(["a", "b", "c", "d", ""])
        lines.append(f"{number},{time},{key},{rng.choice(['', *range(-3, 12)])}")
    path.write_text("\n".join(lines) + "\n")


class Queries:
    """Each method gives a query with the columns id, ts, k and v, where id and ts are unique."""

    def __init__(self, rng, folder):
        self.rng = rng
        self.folder = folder

    def pick(self, *choices):
        return self.rng.choice(choices)

    def interval(self):
        return f"interval '{self.pick(3, 7, 20, 60, 150)} seconds'"

    def condition(self, of=""):
        return self.pick(
            f"{of}v > {self.rng.randrange(6)}",
            f"{of}k != 'b'",
            f"({of}k is null or {of}v between 2 and 8)",
            f"{of}id % 3 != 0",
        )

    def table(self, depth):
        if depth == 0:
            return f"'{self.folder / self.pick('one.csv', 'two.csv')}'"
        step = self.pick(
            self.filtered, self.looked_up, self.asof, self.semi, self.framed, self.lagged, self.top
        )
        return f"({step(self.table(depth - 1))})"

    def filtered(self, table):
        time = self.pick("ts", f"ts + {self.interval()}", f"ts - {self.interval()}")
        return f"select id, {time} as ts, k, v * 2 as v from {table} where {self.condition()}"

    def looked_up(self, table):
        kind = self.pick("join", "left join")
        names = f"'{self.folder / 'names.csv'}'"
        return f"select id, ts, name as k, v + weight as v from {table} {kind} {names} using (k)"

    def asof(self, table):
        return (
            f"select a.id, a.ts, a.k, b.v from {table} a asof {self.pick('', 'left')} join "
            f"{self.table(0)} b on a.k = b.k and a.ts {self.pick('>', '>=')} b.ts"
        )

    def near(self):
        return f"b.ts between a.ts - {self.interval()} and a.ts + {self.interval()}"

    def semi(self, table):
        return (
            f"select * from {table} a where {self.pick('', 'not')} exists (select 1 from "
            f"{self.table(0)} b where a.k = b.k and {self.near()} and b.v > a.v + 6)"
        )

    def framed(self, table):
        frame = self.pick(
            "",
            f"range between {self.interval()} preceding and current row",
            f"range between {self.interval()} preceding and {self.interval()} following",
            f"rows between {self.rng.randrange(4)} preceding and {self.rng.randrange(3)} following",
        )
        call = self.pick("sum(v)", "max(v)", "count(v)", "count(*) filter (where v > 3)")
        keys = self.pick("", "partition by k")
        return f"select id, ts, k, {call} over ({keys} order by ts {frame}) as v from {table}"

    def lagged(self, table):
        call = self.pick("lag(v)", "lag(v, 2, 0)", "lead(v)", "last_value(v ignore nulls)")
        return f"select id, ts, k, {call} over (partition by k order by ts) as v from {table}"

    def top(self, table):
        return (
            f"select * from {table} qualify {self.pick('row_number', 'rank')}() over (partition by "
            f"time_bucket({self.interval()}, ts) order by v desc, id) <= {self.pick(1, 3)}"
        )

    def grouped(self, table):
        bucket = self.pick(f"time_bucket({self.interval()}, ts)", "date_trunc('minute', ts)")
        return (
            f"select {bucket} as ts, k, sum(v) as v, count(*) as n from {table} group by all "
            f"{self.pick('', 'having count(v) > 1')}"
        )

    def whole(self):
        table = self.table(self.rng.randrange(3))
        other = self.table(self.rng.randrange(2))
        kind = self.pick("join", "left join", "right join", "full join")
        return self.pick(
            f"select * from {table}",
            self.grouped(table),
            self.grouped(f"({self.grouped(table)})"),
            self.grouped(f"(select * from {table} union all select * from {other})"),
            f"select ts, max(n) as n, count(distinct k) as c from ({self.grouped(table)}) group by 1",
            f"select ts, k, v / sum(n) over (partition by ts) as s from ({self.grouped(table)})",
            f"select k, min(v) as low, avg(v) as mean from {table} group by k",
            f"select distinct k, v from {table}",
            f"select count(*) as n, sum(v) as v from {table} where v > {self.pick(3, 1000)}",
            f"select id, v from {table} order by v desc, id limit 7 offset 2",
            f"select id from {table} where v > (select avg(v) from {other})",
            f"select id from {table} where v in (select v + 9 from {other})",
            f"select a.id, b.id as other from {table} a {kind} {other} b on a.k = b.k and "
            f"{self.near()} and {self.condition(self.pick('a.', 'b.'))}",
            f"select a.id, b.id as other from {table} a {kind} {other} b on a.id = b.v "
            f"where {self.condition(self.pick('a.', 'b.'))}",
            f"select a.ts, a.k, a.v, b.n from ({self.grouped(table)}) a {kind} "
            f"({self.grouped(other)}) b on a.ts = b.ts and a.k = b.k",
        )


def plain(cell):
    """Text that passed through a query unread is compared as what it spells."""
    if isinstance(cell, str) and cell[:1] in "-0123456789":
        cell = datetime.fromisoformat(cell) if "T" in cell else float(cell) if cell else None
    if isinstance(cell, datetime):
        cell = cell.timestamp()
    if isinstance(cell, int | float | Decimal):
        return repr(round(float(cell), 6) + 0.0) if math.isfinite(cell) else "None"
    return repr(cell)


def rows_of(table):
    return sorted(tuple(map(plain, row.values())) for row in table.to_pylist())


class RandomQueries(unittest.TestCase):
    def test_equal_duckdb_with_and_without_a_watermark(self):
        peer = duckdb.connect(config={"threads": 1})
        peer.sql("set timezone = 'UTC'")
        with_rows = 0
        for seed in range(SEEDS):
            rng = random.Random(seed)
            with tempfile.TemporaryDirectory() as name:
                folder = Path(name)
                write_events(folder / "one.csv", rng, 120)
                write_events(folder / "two.csv", rng, 60)
                (folder / "names.csv").write_text("k,name,weight\na,b,1\nb,a,2\nc,a,\ne,e,5\n")
                query = Queries(rng, folder).whole()
                with self.subTest(seed=seed, query=query):
                    expected = rows_of(peer.sql(query).to_arrow_table())
                    with_rows += bool(expected)
                    for options in ({}, {"delay": f"{DISORDER_S}s", "threads": 3}):
                        self.assertEqual(rows_of(windrow.sql(query, **options)), expected, options)
        self.assertGreater(with_rows, SEEDS * 0.8)
