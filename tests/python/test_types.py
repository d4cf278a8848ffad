"""Parquet and Arrow keep their types and values on the way through the program."""

import json
import os
import random
import struct
import subprocess
import tempfile
import unittest
from decimal import Decimal
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

PROGRAM = os.environ.get("WINDROW") or "windrow"
# Only so that a fault cannot hang the tests.
PATIENCE_S = 120
ENDINGS = ["parquet", "arrow", "arrows"]
ASSIGN = ["assign", "--global", "--processing-time"]

PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
YEAR_1, YEAR_10000 = -62135596800, 253402300800
# New York's clocks skipped the first reading and showed the second twice.
SKIPPED, REPEATED = 1710037800, 1730597400
# Samoa skipped the first day, and Sao Paulo the midnight of the second.
DAYS = [15338, 17839, 0, -1, YEAR_1 // 86400, YEAR_10000 // 86400 - 1, -(2**31), 2**31 - 1]
FLOATS = [0.0, -0.0, 0.1, 7.038531e-26, 1e-45, 3e38, float("nan"), float("inf"), float("-inf")]
TEXTS = ["", "a", "007", "NaN", "null", " é\n", '"\\', "\\x41", "2024-01-01", "=1+1", "\0", "[1]"]
JSONS = ['{"a": [1, 2.50]}', "[]", "null", "1.10", "7", '"x"', '"\\u0041"', "true", "{\n}"]


def random_type(dice, depth=0):
    unit = dice.choice(list(PER_SECOND))
    digits = dice.choice([1, 9, 18, 19, 38])
    leaves = [
        pa.bool_(),
        dice.choice([pa.int8(), pa.int16(), pa.int32(), pa.int64()]),
        dice.choice([pa.uint8(), pa.uint16(), pa.uint32(), pa.uint64()]),
        dice.choice([pa.float32(), pa.float64()]),
        pa.decimal128(digits, dice.randint(0, digits)),
        pa.decimal256(76, dice.choice([0, 20, 60])),
        pa.string(),
        pa.binary(),
        pa.json_(),
        pa.date32(),
        pa.time32(unit) if unit in ("s", "ms") else pa.time64(unit),
        pa.timestamp(unit),
        pa.timestamp(unit, dice.choice(["UTC", "Asia/Tokyo", "+05:30"])),
        pa.duration(unit),
        pa.null(),
    ]
    if depth == 3 or dice.random() < 0.7:
        return dice.choice(leaves)
    inner = [random_type(dice, depth + 1) for _ in range(3)]
    members = list(zip(["a", 'b "c"', "A"], inner[: dice.randint(1, 3)], strict=False))
    key = dice.choice(leaves[:-1])
    return dice.choice([pa.list_(inner[0]), pa.struct(members), pa.map_(key, inner[0])])


def between(dice, low, high):
    return dice.choice(
        [low, high, dice.randint(low, high), max(low, min(high, dice.randint(-9, 9)))]
    )


def random_leaf(dice, kind):
    types = pa.types
    if types.is_integer(kind):
        low = -(2 ** (kind.bit_width - 1)) if types.is_signed_integer(kind) else 0
        return between(dice, low, low + 2**kind.bit_width - 1)
    if types.is_floating(kind):
        code = "f" if kind.bit_width == 32 else "d"
        return dice.choice([*FLOATS, *struct.unpack(code, dice.randbytes(kind.byte_width)) * 4])
    if types.is_decimal(kind):
        most = 10**kind.precision - 1
        return Decimal(f"{between(dice, -most, most)}e-{kind.scale}")
    if types.is_time(kind):
        return between(dice, 0, 86400 * PER_SECOND[kind.unit] - 1)
    if types.is_timestamp(kind) or types.is_duration(kind):
        # Parquet holds seconds as milliseconds.
        most = 2**63 // (1000 if kind.unit == "s" else 1)
        counts = [s * PER_SECOND[kind.unit] for s in (SKIPPED, REPEATED, YEAR_1, YEAR_10000 - 1)]
        return dice.choice([between(dice, -most, most - 1), *(n for n in counts if abs(n) < most)])
    return dice.choice(
        {
            pa.bool_(): [True, False],
            pa.string(): TEXTS,
            pa.binary(): [*map(str.encode, TEXTS), b"\xff", dice.randbytes(5)],
            pa.date32(): DAYS,
            pa.null(): [None],
        }[kind]
    )


def random_array(dice, kind, size, nulls=0.2):
    gaps = [dice.random() < nulls for _ in range(size)]
    mask = pa.array(gaps, pa.bool_())
    if kind == pa.json_():
        texts = pa.array([None if gap else dice.choice(JSONS) for gap in gaps], pa.string())
        return pa.ExtensionArray.from_storage(kind, texts)
    if pa.types.is_struct(kind):
        members = [random_array(dice, member.type, size) for member in kind]
        return pa.StructArray.from_arrays(members, fields=list(kind), mask=mask)
    if not pa.types.is_nested(kind):
        return pa.array([None if gap else random_leaf(dice, kind) for gap in gaps], kind)
    ends = [0]
    for gap in gaps:
        ends.append(ends[-1] + (0 if gap else dice.randint(0, 3)))
    offsets = pa.array(ends, pa.int32())
    if pa.types.is_map(kind):
        keys = random_array(dice, kind.key_type, ends[-1], nulls=0)
        items = random_array(dice, kind.item_type, ends[-1])
        return pa.MapArray.from_arrays(offsets, keys, items, mask=mask)
    return pa.ListArray.from_arrays(
        offsets, random_array(dice, kind.value_type, ends[-1]), mask=mask
    )


def exact(cell):
    """A scalar as something that compares, even a NaN or a time that Python cannot hold."""
    kind = cell.type
    if not cell.is_valid:
        return None
    if pa.types.is_struct(kind):
        return [exact(cell[i]) for i in range(kind.num_fields)]
    if pa.types.is_nested(kind):
        return [exact(item) for item in cell.values]
    return cell.value if pa.types.is_temporal(kind) else repr(cell.as_py())


def write(table, path):
    if path.suffix == ".parquet":
        pq.write_table(table, path)
        return
    begin = pa.ipc.new_file if path.suffix == ".arrow" else pa.ipc.new_stream
    with begin(path, table.schema) as writer:
        writer.write_table(table, max_chunksize=7)


def read(path):
    if path.suffix == ".parquet":
        return pq.ParquetFile(path).read()
    return (pa.ipc.open_file if path.suffix == ".arrow" else pa.ipc.open_stream)(path).read_all()


class Types(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def windrow(self, *arguments, status=0, **options):
        run = subprocess.run(
            [PROGRAM, *arguments],
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=PATIENCE_S,
            check=False,
            **options,
        )
        self.assertEqual(run.returncode, status, run.stderr)
        return run

    def assert_same(self, given, expected):
        self.assertEqual(given.type, expected.type)
        self.assertEqual([*map(exact, given)], [*map(exact, expected)], given.type)

    def test_assign_keeps_every_type_and_value(self):
        zones = ["UTC", "America/New_York", "Pacific/Apia", "America/Sao_Paulo"]
        for seed in range(24):
            dice = random.Random(seed)
            rows = 0 if seed < 3 else 20
            columns = {f"c{i}": random_array(dice, random_type(dice), rows) for i in range(16)}
            source, target = (self.folder / f"{name}.{ENDINGS[seed % 3]}" for name in "ab")
            write(pa.table(columns), source)
            options = ["--input-tz", zones[seed % 4], "--tz", dice.choice(zones)]
            with self.subTest(seed=seed):
                self.windrow(*ASSIGN, source, *options, "-o", target)
                before, after = read(source), read(target)
                for name in columns:
                    self.assert_same(after[name], before[name])

    def test_keys_and_aggregates_that_give_a_value_keep_its_type(self):
        columns = {
            "small": pa.array([3, 1, 3], pa.int8()),
            "huge": pa.array([2**64 - 1, 1, 2**64 - 1], pa.uint64()),
            "single": pa.array([0.3, 0.1, 0.3], pa.float32()),
            "price": pa.array(map(Decimal, ["3.10", "1.00", "3.10"]), pa.decimal128(9, 2)),
            "day": pa.array([3, 1, 3], pa.date32()),
            "clock": pa.array([3, 1, 3], pa.time32("ms")),
            "local": pa.array([3, 1, 3], pa.timestamp("ns")),
            "wait": pa.array([3, 1, 3], pa.duration("ns")),
            "bytes": pa.array([b"\xff", b"\xfe", b"\xff"]),
            "items": pa.array([[3], [1], [3]], pa.list_(pa.int16())),
            "place": pa.array([{"x": 3}, {"x": 1}, {"x": 3}]),
            "tags": pa.array([[(3, "c")], [(1, "a")], [(3, "c")]], pa.map_(pa.int8(), pa.string())),
        }
        write(pa.table(columns), self.folder / "a.parquet")
        job = ["aggregate", "a.parquet", "--global", "--processing-time", "--tz", "Asia/Tokyo"]
        for name, column in columns.items():
            calls = f"first=first({name}), all=collect({name}), top=top_k({name}, 1)"
            if not pa.types.is_nested(column.type):
                calls += f", least=min({name})"
            with self.subTest(name):
                self.windrow(*job, "--agg", calls, "-o", "b.arrow")
                results = read(self.folder / "b.arrow")
                self.assert_same(results["first"], column[:1])
                self.assert_same(results["all"][0].values, column)
                self.assert_same(results["top"][0].values, column[:1])
                if "least" in results.column_names:
                    self.assert_same(results["least"], column[1:2])
        self.windrow(*job, "--by", ", ".join(columns), "-o", "b.arrow")
        results = read(self.folder / "b.arrow").sort_by("count")
        for name, column in columns.items():
            self.assert_same(results[name], column[1:])

    def test_nan_is_null_except_where_it_is_passed_on(self):
        write(pa.table({"v": [1.0, float("nan"), None]}), self.folder / "a.parquet")
        job = ["aggregate", "a.parquet", "--global", "--processing-time", "--format", "jsonl"]
        result = json.loads(self.windrow(*job, "--agg", "n=count(v), m=max(v), s=sum(v)").stdout)
        self.assertEqual([result[name] for name in "nms"], [1, 1.0, 1.0])
        self.assertEqual(len(self.windrow(*job, "--by", "v").stdout.splitlines()), 2)

    def test_a_skipped_local_time_is_still_a_time(self):
        times = pa.array([SKIPPED * 1000, 0], pa.timestamp("ms"))
        write(pa.table({"t": times}), self.folder / "a.parquet")
        job = "aggregate a.parquet --fixed 1d --time t --input-tz America/New_York --agg m=max(t)"
        lines = self.windrow(*job.split(), "--format", "jsonl").stdout.splitlines()
        self.assertEqual(json.loads(lines[-1])["m"], "2024-03-10T07:30:00Z")

    def test_text_shows_dates_as_dates(self):
        days = pa.array([19875, YEAR_10000 // 86400 - 1], pa.date32())
        documents = pa.ExtensionArray.from_storage(pa.json_(), pa.array(['{\n"a": 1}', "7"]))
        write(pa.table({"d": days, "j": documents}), self.folder / "a.parquet")
        zones = ["--input-tz", "Asia/Tokyo", "--tz", "America/New_York"]
        lines = self.windrow(*ASSIGN, "a.parquet", *zones, "--format", "jsonl").stdout.splitlines()
        self.assertEqual(
            [(row["d"], row["j"]) for row in map(json.loads, lines)],
            [("2024-06-01", {"a": 1}), ("9999-12-31", 7)],
        )

    def test_all_parts_have_one_schema_and_so_has_an_empty_result(self):
        (self.folder / "a.csv").write_text(
            "t,k,v\n2026-01-01T00:00:00Z,a,2\n2026-01-01T00:01:00Z,,\n2026-01-01T00:02:00Z,a,2.4\n"
        )
        job = ["aggregate", "a.csv", "--fixed", "1m", "--by", "k", "--agg", "s=sum(v), count()"]
        self.windrow(*job, "-o", "part.parquet", "--roll-size", "1")
        self.windrow(*job, "-o", "none.parquet", "--having", "s < 0")
        parts = [read(path) for path in sorted(self.folder.glob("*.parquet"))]
        bound = pa.timestamp("us", "UTC")
        self.assertEqual([len(part) for part in parts], [0, 1, 1, 1])
        for part in parts:
            self.assertEqual(
                part.schema.types, [bound, bound, pa.string(), pa.float64(), pa.int64()]
            )
        self.assertEqual(pa.concat_tables(parts)["s"].to_pylist(), [2.0, None, 2.4])

    def test_a_value_that_its_type_cannot_hold_is_a_bad_result(self):
        rows = [f"2026-01-01T00:00:00Z,{v}" for v in [0.5] * 2000]
        rows.append(f"2026-01-01T00:01:00Z,{2**53 + 1}")
        (self.folder / "a.csv").write_text("\n".join(["t,v", *rows]))
        job = ["aggregate", "a.csv", "--fixed", "1m", "--agg", "m=max(v)", "-o", "b.parquet"]
        self.assertRegex(self.windrow(*job, status=1).stderr, "9007199254740993.*--types")
        self.assertFalse((self.folder / "b.parquet").exists())
        self.windrow(*job, "--on-error", "skip")
        self.assertEqual(read(self.folder / "b.parquet")["m"].to_pylist(), [0.5])

    def test_times_get_the_unit_that_they_need(self):
        def types_for(time, *options):
            (self.folder / "a.csv").write_text(f"t\n{time}\n")
            self.windrow("aggregate", "a.csv", "--agg", "last_time()", *options, "-o", "b.arrow")
            return read(self.folder / "b.arrow").schema.types

        micros, nanos = pa.timestamp("us", "UTC"), pa.timestamp("ns", "UTC")
        coarse, fine = "2026-01-01T00:00:00.500Z", "2026-01-01T00:00:00.123456789Z"
        self.assertEqual(types_for(coarse, "--session", "1m"), [micros] * 3)
        self.assertEqual(types_for(fine, "--session", "1m"), [nanos] * 3)
        self.assertEqual(types_for(fine, "--fixed", "1m"), [micros, micros, nanos])
        self.assertEqual(types_for(coarse, "--fixed", "5ns")[:2], [nanos] * 2)
        self.assertEqual(
            types_for(coarse, "--session", "1m", "--time-output", "ms"), [pa.int64()] * 3
        )
        self.assertEqual(
            types_for(coarse, "--fixed", "1m", "--time-output", "s"),
            [pa.int64(), pa.int64(), pa.decimal128(19, 9)],
        )

    def test_polars_and_pyarrow_read_every_zone(self):
        (self.folder / "a.jsonl").write_text('{"t": "2026-01-01T00:00:00Z", "o": {"a": 1}}\n')
        posix = "CET-1CEST,M3.5.0,M10.5.0/3"
        for zone, stored in [
            ("+05:30", "UTC"),
            ("-03:00", "-03:00"),
            ("Europe/Paris", "Europe/Paris"),
            ("local", "UTC"),
        ]:
            with self.subTest(zone):
                job = ["assign", "a.jsonl", "--fixed", "1m", f"--tz={zone}", "-o", "b.parquet"]
                self.windrow(*job, env={**os.environ, "TZ": posix})
                starts = read(self.folder / "b.parquet")["window_start"]
                self.assertEqual((starts.type.tz, starts[0].value), (stored, 1767225600 * 10**6))
                frame = pl.read_parquet(self.folder / "b.parquet")
                self.assertEqual(frame["window_start"][0].timestamp(), 1767225600)
                self.assertEqual(frame["o"][0], '{"a":1}')

    def test_a_stream_gives_results_while_its_input_is_open(self):
        job = [PROGRAM, "aggregate", "-", "--time", "t", "--fixed", "1m", "--delay", "0s"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(
            ["timeout", str(PATIENCE_S), *job, "--format", "arrows"], **pipes
        ) as run:
            run.stdin.write(b'{"t": "2026-01-01T00:00:00Z"}\n{"t": "2026-01-01T00:01:00Z"}\n')
            run.stdin.flush()
            batches = pa.ipc.open_stream(run.stdout)
            self.assertEqual(batches.read_next_batch()["count"].to_pylist(), [1])
            run.stdin.close()
            self.assertEqual(len(batches.read_all()), 1)
