"""Avro files, made here byte by byte as the specification says, and the options for schemas."""

import bz2
import json

from harness import SECONDS, ProgramTest

SYNC = bytes(range(16))
JOB = f"{SECONDS} --fixed 10s --by k --agg 'v=sum(v)'"
TOPIC = "kafka://127.0.0.1:1/orders"  # These runs are refused before they connect.


def long(number):
    zigzag, out = number << 1 ^ number >> 63, b""
    while zigzag > 127:
        out += bytes([zigzag & 127 | 128])
        zigzag >>= 7
    return out + bytes([zigzag])


def sized(data):
    return long(len(data)) + data


def record(**fields):
    listed = [{"name": name, "type": kind} for name, kind in fields.items()]
    return json.dumps({"type": "record", "name": "Row", "fields": listed})


def avro_file(schema, *blocks, codec=b"null"):
    entries = [b"avro.schema", schema.encode(), b"avro.codec", codec]
    head = b"Obj\1" + long(2) + b"".join(map(sized, entries)) + long(0) + SYNC
    return head + b"".join(long(len(rows)) + sized(b"".join(rows)) + SYNC for rows in blocks)


def row(t, k, v):
    return long(t) + sized(k) + long(v)


ROW = record(t="long", k="string", v="int")
FILE = avro_file(ROW, [row(1, b"a", 2), row(2, b"a", -5)], [], [row(11, b"b", 1)])
RESULTS = "window_start,window_end,k,v\n0,10,a,-3\n10,20,b,1\n"


class Avro(ProgramTest):
    def setUp(self):
        super().setUp()
        self.save(FILE)

    def save(self, data, name="in.avro"):
        (self.folder / name).write_bytes(data)

    def test_a_file_is_known_by_its_first_bytes(self):
        for source in ("cat in.avro", "gzip < in.avro"):
            self.assertEqual(self.shell(f"{source} | windrow aggregate - {JOB}")[0], RESULTS)

    def test_files_of_several_schemas_are_one_input(self):
        later = record(v="long", more="boolean", t="long", k="string")
        self.save(avro_file(later, [long(1 << 40) + b"\1" + long(12) + sized(b"b")]), "later.avro")
        out, _ = self.shell(f"windrow aggregate in.avro later.avro {JOB}")
        self.assertEqual(out.splitlines()[-1], f"10,20,b,{(1 << 40) + 1}")

    def test_blocks_of_items_may_state_their_size(self):
        items = long(-2) + sized(long(5) + long(6)) + long(1) + long(7) + long(0)
        self.save(avro_file(record(a={"type": "array", "items": "int"}), [items]))
        out, _ = self.shell("windrow sql \"SELECT a[3] AS last, a FROM 'in.avro'\" --format jsonl")
        self.assertEqual(json.loads(out), {"last": 7, "a": [5, 6, 7]})

    def test_each_codec_gives_the_same_bytes_on_any_threads(self):
        for codec in ("none", "deflate", "snappy", "zstd", "bzip2", "xz"):
            job = f"windrow aggregate in.avro {JOB} --format avro --compress {codec}"
            self.shell(f"{job} --threads 1 > one && {job} --threads 3 -o three && cmp one three")
            self.assertEqual(self.shell("windrow sql \"SELECT * FROM 'one'\"")[0], RESULTS)

    def test_a_damaged_file_is_an_error(self):
        for data, cause in [
            (FILE[:20], "ends within its header"),
            (FILE[:-3], "ends within a block"),
            (FILE[:-1] + b"x", "sync marker"),
            (avro_file(ROW, [long(1) + long(-1)]), "negative"),
            (avro_file(ROW, [row(1, b"a", 1) + b"x"]), "bytes after its last record"),
            (avro_file(ROW, [b"not deflated"], codec=b"deflate"), "cannot be decompressed"),
            (avro_file(ROW, codec=b"lz4"), "'lz4' is not supported"),
            (avro_file(record(t="Time")), "the type 'Time'"),
            (avro_file(ROW) + long(1) + long(1 << 50) + SYNC, "--max-record-size"),
        ]:
            with self.subTest(cause):
                self.save(data)
                self.assert_refused(f"windrow aggregate in.avro {JOB}", 1, "in.avro", cause)

    def test_a_small_file_cannot_fill_the_memory(self):
        nulls = record(a={"type": "array", "items": "null"})
        self.save(avro_file(nulls, [long(10_000_000) + long(0)] * 1000))
        self.assert_refused("windrow sql \"FROM 'in.avro'\"", 1, "a thousand times as large")
        packed = bz2.compress(row(1, bytes(1_000_000), 1))
        self.save(avro_file(ROW, *[[packed]] * 1000, codec=b"bzip2"))
        job = f"windrow aggregate in.avro {JOB} --max-record-size 64K"
        self.assert_refused(job, 1, "a few Avro blocks", "--max-record-size")

    def test_fields_without_a_column_get_their_defaults(self):
        inner = {"type": "record", "name": "Inner", "fields": [{"name": "x", "type": "int"}]}
        inner["fields"].append({"name": "y", "type": "boolean", "default": True})
        money = {"type": "bytes", "logicalType": "decimal", "precision": 4, "scale": 2}
        cases = [
            ("bytes", "\u00ff\u0000", "\\xff00"),
            (money, "\u00ff", -0.01),
            (["null", "float", "string"], "a", "a"),
            ({"type": "enum", "name": "E", "symbols": ["A", "B"]}, "B", "B"),
            ({"type": "map", "values": {"type": "array", "items": "double"}}, *[{"m": [1.5]}] * 2),
            (inner, {"x": 1}, {"x": 1, "y": True}),
        ]
        schema = json.loads(record(k="string"))
        for number, (kind, default, _) in enumerate(cases):
            schema["fields"].append({"name": f"f{number}", "type": kind, "default": default})
        self.write("out.avsc", json.dumps(schema))
        self.shell(
            "windrow sql \"SELECT k FROM 'in.avro' LIMIT 1\" -o out.avro --output-schema out.avsc"
        )
        out, _ = self.shell("windrow sql \"FROM 'out.avro'\" --format jsonl")
        self.assertEqual(list(json.loads(out).values())[1:], [value for *_, value in cases])

    def test_a_given_schema_must_hold_the_results(self):
        job = "windrow sql \"SELECT k, v * 1000000000 AS v FROM 'in.avro'\" -o out.avro"
        for schema, status, cause in [
            (record(k="string"), 2, "no field for the column 'v'"),
            (record(k="string", v="long", w="long"), 2, "no column fills its field 'w'"),
            (record(k="string", v="int"), 1, "does not fit column 'v'"),
            ('{"type": "record"', 2, "not valid JSON"),
        ]:
            self.write("out.avsc", schema)
            self.assert_refused(f"{job} --output-schema out.avsc", status, cause)

    def test_names_that_avro_forbids_are_changed(self):
        self.write("in.csv", "a b,a_b,1st\n1,2,3\n")
        self.shell("windrow sql \"SELECT * FROM 'in.csv'\" -o out.avro")
        out, _ = self.shell("windrow sql \"SELECT * FROM 'out.avro'\"")
        self.assertEqual(out, "a_b_2,a_b,_1st\n1,2,3\n")

    def test_a_declared_table_has_flinks_schema(self):
        table = """CREATE TABLE sums (k STRING NOT NULL, v BIGINT, at TIMESTAMP(3)) WITH (
          'connector' = 'filesystem', 'path' = 'sums', 'format' = 'avro', 'avro.codec' = 'null');"""
        insert = "INSERT INTO sums SELECT k, v, TIMESTAMP '2026-03-01 00:00:00.1239' FROM 'in.avro'"
        self.write("write.sql", f"{table} {insert};")
        self.write("read.sql", f"{table} SELECT * FROM sums WHERE k = 'b';")
        out, _ = self.shell("windrow run write.sql && windrow run read.sql")
        self.assertEqual(out, "k,v,at\nb,1,2026-03-01T00:00:00.123Z\n")
        [part] = (self.folder / "sums").iterdir()
        self.assertIn(
            b'{"name":"k","type":"string"},{"name":"v","type":["null",', part.read_bytes()
        )

    def test_options_that_do_not_fit_are_refused(self):
        self.write("row.avsc", ROW)
        self.write("bad.proto", 'syntax = "proto3";\nmessage A { int32 a }')
        self.write("good.proto", 'syntax = "proto3"; message A { int32 a = 1; }')
        for options, cause in [
            ("in.avro --schema row.avsc", "holds its own schema"),
            ("in.avro --schema-registry http://127.0.0.1:1", "is for a kafka://"),
            ("in.avro --output-schema row.avsc", "--format avro"),
            ("in.avro -o out.csv --compress xz", "only for Avro"),
            (f"in.avro -o {TOPIC} --format avro", "--schema-registry"),
            (f"{TOPIC} --schema-registry 127.0.0.1:1", "such as http://"),
            (f"{TOPIC} --schema-registry http://ann:1/2@127.0.0.1:1", "percent-encode"),
            (f"{TOPIC} --schema none.avsc", "cannot read"),
            (f"{TOPIC} --schema bad.proto", "line 2"),
            (f"{TOPIC} --schema good.proto --schema-message B", "no message 'B'"),
        ]:
            with self.subTest(options):
                self.assert_refused(f"windrow aggregate {options} {JOB}", 2, cause)

    def test_a_printed_job_has_no_password(self):
        for login in (
            "--schema-registry http://ann:s3cret@127.0.0.1:1",
            "--schema-registry http://127.0.0.1:1 --kafka-option basic.auth.user.info=ann:s3cret",
        ):
            said = "".join(self.shell(f"windrow aggregate {TOPIC} {JOB} {login} --print-pipeline"))
            self.assertIn("schemaRegistry", said)
            self.assertNotIn("s3cret", said)
