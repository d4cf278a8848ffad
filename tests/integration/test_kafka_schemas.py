"""Avro, Protobuf and JSON Schema in topics, with a real registry and without one."""

import importlib.util
import io
import itertools
import json
import os
import random
import shlex
import sys
import time
from datetime import UTC, datetime
from decimal import Decimal

import fastavro
from confluent_kafka.schema_registry import Schema, SchemaReference
from confluent_kafka.schema_registry.json_schema import JSONSerializer
from confluent_kafka.serialization import MessageField
from function_harness import python, udf
from harness import PATIENCE_S, SECONDS
from kafka_harness import JOB, parsed, result, row
from registry_harness import BY_TOPIC, ROW, RegistryTest, record_schema, shared_registry

KILLS = int(os.environ.get("WINDROW_KILLS", "3"))
MILLIS = {"type": "long", "logicalType": "timestamp-millis"}
MONEY = {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}

PLACE_PROTO = 'syntax = "proto3"; package shop; message Place { string city = 1; }'
ORDER_PROTO = """syntax = "proto3";
package shop;
import "place.proto";
import "google/protobuf/timestamp.proto";
message Refund { int64 t = 1; }
message Order {
  enum State { NEW = 0; PAID = 1; }
  google.protobuf.Timestamp at = 1;
  Place place = 2;
  sint32 amount = 3;
  State state = 4;
  repeated string tags = 5;
  map<string, double> rates = 6;
  optional string note = 7;
}
"""
ORDER_COLUMNS = "at, place.city AS city, amount, state, tags, rates.eur AS eur, note"
ORDERS = [
    {"at": "1970-01-01T00:00:01.500Z", "city": "Oslo", "amount": -3, "state": "PAID"}
    | {"tags": ["a", "b"], "eur": 0.5, "note": ""},
    {"at": None, "city": None, "amount": 0, "state": "NEW", "tags": [], "eur": None, "note": None},
]


def bare(schema, value):
    """One record with no header."""
    out = io.BytesIO()
    fastavro.schemaless_writer(out, schema, value)
    return out.getvalue()


def header(schema_id):
    return b"\0" + schema_id.to_bytes(4)


def at(seconds):
    return datetime.fromtimestamp(seconds, UTC)


def pipeline(chains, reading, **vertices):
    """`chains` names vertices in rows, with commas between the rows. `in` is the source."""
    vertices = {"in": {"source": {"file": reading}}} | vertices
    pairs = [pair for chain in chains.split(",") for pair in itertools.pairwise(chain.split())]
    spec = {
        "vertices": [{"name": name} | role for name, role in vertices.items()],
        "edges": [{"from": a, "to": b} for a, b in pairs],
    }
    kind = {"apiVersion": "numaflow.numaproj.io/v1alpha1", "kind": "Pipeline"}
    return json.dumps(kind | {"metadata": {"name": "job"}, "spec": spec})


class Avro(RegistryTest):
    def test_a_schema_evolves_during_a_run(self):
        topic = self.topic()
        self.send(topic, self.avro(topic, ROW, [row(1), row(2, v=2), row(10)]))
        job = f"{JOB} --agg 'w=sum(w)' --format jsonl"
        run = self.serve(f"{self.url(topic)} {job} {self.with_registry}")
        self.assertEqual(self.next_result(run), result(0, v=3) | {"w": None})
        # The fields move, one is added, one is renamed and one is widened.
        later = record_schema(
            w=("int", {"default": 0}), v="long", key=("string", {"aliases": ["k"]}), t="long"
        )
        self.send(topic, self.avro(topic, later, [{"t": 11, "key": "a", "v": 1 << 40, "w": 7}]))
        self.send(topic, self.avro(topic, ROW, [row(20)]))
        self.assertEqual(self.next_result(run), result(10, v=(1 << 40) + 1) | {"w": 7})
        self.stop(run)

    def test_older_records_get_the_latest_defaults_and_names(self):
        topic = self.topic()
        place = record_schema("Place", city="string")
        first = record_schema(t="long", k="string", place=["null", place])
        place = record_schema("Place", city="string", zip=("int", {"default": 99}))
        latest = record_schema(
            t="long",
            key=("string", {"aliases": ["k"], "default": "none"}),
            place=["null", place],
            w=("int", {"default": 5}),
            price=(MONEY, {"default": "\u0001\u00ff"}),
            rates=({"type": "map", "values": "long"}, {"default": {"eur": 2}}),
            no_default=["null", "int"],
        )
        rows = [{"t": 1, "k": "a", "place": {"city": "Oslo"}}, {"t": 2, "k": "b", "place": None}]
        values = self.avro(topic, first, rows)
        self.send(topic, values, key=values[1])
        new = {"t": 3, "key": "c", "place": None, "w": 0, "price": Decimal(1), "rates": {}}
        self.send(topic, self.avro(topic, latest, [new | {"no_default": 1}]))
        columns = "key, place, place.zip AS zip, w, price, rates.eur AS eur, no_default"
        found = self.select(columns, topic, self.with_registry)
        self.assertEqual(
            [list(each.values()) for each in found],
            [
                ["a", {"city": "Oslo", "zip": 99}, 99, 5, 5.11, 2, None],
                ["b", None, None, 5, 5.11, 2, None],
                ["c", None, None, 0, 1, None, 1],
            ],
        )
        # A key is not resolved against the schema of the values.
        self.assertEqual(self.select("_key AS k", topic, self.with_registry)[0]["k"], rows[1])

    def test_defaults_that_the_login_may_not_read_are_told(self):
        gateway, topic = self.gateway(forbidden="/subjects/"), self.topic()
        self.send(topic, self.avro(topic, ROW, [row(1)]))
        job = f"{self.all_of(topic)} {JOB} --schema-registry {gateway.url} --format jsonl"
        out, err = self.shell(f"windrow aggregate {job}")
        self.assertEqual(parsed(out), [result(0)])
        self.assertIn(f"only if this login may read '{topic}-value'", err)

    def test_a_record_of_bytes_has_no_length(self):
        topic = self.topic()
        self.send(topic, self.avro(topic, {"type": "bytes"}, [b"\x02a", b"plain"]))
        found = self.select("value", topic, self.with_registry)
        self.assertEqual(found, [{"value": "\x02a"}, {"value": "plain"}])

    def test_a_widened_number_fits_typed_output(self):
        topic = self.topic()
        self.send(topic, self.avro(topic, record_schema(v="int"), [{"v": 1}]))
        self.send(topic, self.avro(topic, record_schema(v="long"), [{"v": 1 << 40}]))
        self.shell(
            f"windrow sql \"SELECT v FROM '{self.url(topic)}'\" --kafka-stop latest -o out.avro "
            + self.with_registry
        )
        with (self.folder / "out.avro").open("rb") as file:
            self.assertEqual(list(fastavro.reader(file)), [{"v": 1}, {"v": 1 << 40}])

    def test_a_whole_number_may_become_a_float(self):
        topic = self.topic()
        self.send(topic, self.avro(topic, ROW, [row(1, v=1)]))
        later = record_schema(t="long", k="string", v="double")
        self.send(topic, self.avro(topic, later, [row(2, v=0.5)]))
        found = self.results(f"{self.all_of(topic)} {JOB} {self.with_registry}")
        self.assertEqual(found, [result(0, v=1.5)])

    def test_references_logical_types_and_keys(self):
        topic = self.topic()
        place = json.dumps(record_schema("shop.Place", city="string"))
        self.registry.register_schema(f"{topic}-place", Schema(place, "AVRO"))
        order = record_schema("shop.Order", ts=MILLIS, price=MONEY, place="shop.Place")
        [value] = self.avro(
            topic,
            order,
            [{"ts": at(1.5), "price": Decimal("-19.90"), "place": {"city": "Oslo"}}],
            references=[SchemaReference("shop.Place", f"{topic}-place", 1)],
        )
        [key] = self.avro(topic, record_schema("Key", id="long"), [{"id": 7}], MessageField.KEY)
        self.send(topic, [value], key=key)
        self.assertEqual(
            self.select("ts, price, place.city AS city, _key.id AS id", topic, self.with_registry),
            [{"ts": "1970-01-01T00:00:01.500Z", "price": -19.9, "city": "Oslo", "id": 7}],
        )

    def test_json_schema_avro_and_plain_json_in_one_topic(self):
        topic = self.topic()
        schema = json.dumps(
            {"$schema": "http://json-schema.org/draft-07/schema#", "title": "Row", "type": "object"}
        )
        as_json = JSONSerializer(schema, self.registry, conf=BY_TOPIC)
        self.send(topic, self.serialized(as_json, f"{topic}-json", [row(1, v=1)]))
        self.send(topic, [*self.avro(topic, ROW, [row(2, v=2)]), row(3, v=4)])
        found = self.results(f"{self.all_of(topic)} {JOB} {self.with_registry}")
        self.assertEqual(found, [result(0, v=7)])

    def test_damaged_records_and_unknown_schemas_are_bad_rows(self):
        topic = self.topic()
        [good] = self.avro(topic, ROW, [row(1)])
        self.send(topic, [good, good[:-1], header(999_999) + good[5:], good + b"x", good])
        job = f"{self.all_of(topic)} {JOB} {self.with_registry}"
        self.assert_refused(f"windrow aggregate {job}", 1, "offset 1", "it ends within a value")
        self.assertEqual(
            self.results(f"{job} --on-error skip --rejects bad.jsonl"), [result(0, v=2)]
        )
        self.assertEqual(len(parsed(self.read("bad.jsonl"))), 3)
        self.assertIn("the schema 999999", self.read("bad.jsonl"))

    def test_records_without_their_schema_say_what_to_give(self):
        topic = self.topic()
        self.send(topic, self.avro(topic, ROW, [row(1)]))
        self.assert_refused(f"windrow aggregate {self.all_of(topic)} {JOB}", 1, "--schema-registry")

    def test_a_schema_file_reads_records_with_or_without_headers(self):
        self.write("row.avsc", json.dumps(ROW))
        rows = [row(0, "abcdefg"), row(1, "abcdefg", 2)]  # The first begins with a zero.
        for prefix in (b"", header(12)):
            topic = self.topic()
            self.send(topic, [prefix + bare(ROW, each) for each in rows])
            found = self.results(f"{self.all_of(topic)} {JOB} --schema row.avsc")
            self.assertEqual(found, [result(0, "abcdefg", 3)])
        self.send(topic, [header(13) + bare(ROW, row(2))])
        job = f"windrow aggregate {self.all_of(topic)} {JOB} --schema row.avsc"
        self.assert_refused(job, 1, "several schemas", "--schema-registry")


class Protobuf(RegistryTest):
    def setUp(self):
        super().setUp()
        self.write("place.proto", PLACE_PROTO)
        self.write("order.proto", ORDER_PROTO)
        self.shell(f"{sys.executable} -m grpc_tools.protoc -I. --python_out=. *.proto")
        for name in ("place_pb2", "order_pb2"):
            spec = importlib.util.spec_from_file_location(name, self.folder / f"{name}.py")
            sys.modules[name] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(sys.modules[name])
        order = sys.modules["order_pb2"].Order
        full = order(at=at(1.5), place={"city": "Oslo"}, amount=-3, state="PAID", note="")
        full.tags.extend("ab")
        full.rates["eur"] = 0.5
        self.orders = [full.SerializeToString(), order().SerializeToString()]

    def test_a_registered_message_with_an_import(self):
        topic = self.topic()
        # This registry takes Protobuf only as text, so Confluent's serializer cannot be used.
        self.registry.register_schema(f"{topic}-place", Schema(PLACE_PROTO, "PROTOBUF"))
        imports = [SchemaReference("place.proto", f"{topic}-place", 1)]
        number = self.registry.register_schema(topic, Schema(ORDER_PROTO, "PROTOBUF", imports))
        second_message = b"\x02\x02"
        self.send(topic, [header(number) + second_message + each for each in self.orders])
        self.assertEqual(self.select(ORDER_COLUMNS, topic, self.with_registry), ORDERS)

    def test_message_indexes_count_the_messages_of_the_text(self):
        entry = "message MEntry { option map_entry = true; string key = 1; int32 value = 2; }"
        # Confluent's registry spells out the entries of maps, unless it normalizes the schema.
        for fields, index in [
            ("map<string, int32> m = 1;", 0),
            (f"repeated MEntry m = 1; {entry}", 1),
        ]:
            topic = self.topic()
            text = f'syntax = "proto3"; message A {{ {fields} message B {{ int32 n = 1; }} }}'
            number = self.registry.register_schema(topic, Schema(text, "PROTOBUF"))
            self.send(topic, [header(number) + bytes([4, 0, 2 * index]) + b"\x08\x07"])
            self.assertEqual(self.select("n", topic, self.with_registry), [{"n": 7}])

    def test_the_imports_that_confluent_takes_for_granted(self):
        names = "calendar_period color date datetime dayofweek decimal expr fraction interval "
        names += "latlng money month phone_number postal_address quaternion timeofday"
        topic, text, value, expected = self.topic(), 'syntax = "proto3";', b"", {}
        fields = ""
        for number, name in enumerate(names.split(), 16):
            file = importlib.import_module(f"google.type.{name}_pb2").DESCRIPTOR
            kind = next(iter({**file.message_types_by_name, **file.enum_types_by_name}.values()))
            text += f'import "{file.name}";'
            fields += f"{kind.full_name} f_{name} = {number};"
            if file.enum_types_by_name:
                value += bytes([number << 3 & 127 | 128, number >> 4, kind.values[-1].number])
                expected[f"f_{name}"] = kind.values[-1].name
            else:
                value += bytes([number << 3 & 127 | 130, number >> 4, 0])
                expected[f"f_{name}"] = [field.name for field in kind.fields]
        self.write("all.proto", f"{text} message All {{ {fields} }}")
        self.send(topic, [value])
        [found] = self.select("*", topic, "--schema all.proto")
        found = {name: list(one) if isinstance(one, dict) else one for name, one in found.items()}
        self.assertEqual(found, expected)

    def test_a_short_message_cannot_fill_the_memory(self):
        topic = self.topic()
        fields = "".join(f"int32 field_{n} = {n};" for n in range(1, 100))
        text = f"message A {{ repeated B items = 1; }} message B {{ {fields} }}"
        self.write("wide.proto", f'syntax = "proto3"; {text}')
        self.send(topic, [b"\x0a\x00" * 1000])
        job = f"""windrow sql "FROM '{self.url(topic)}'" --kafka-stop latest --schema wide.proto"""
        self.assert_refused(f"{job} --max-record-size 64K", 1, "bytes as JSON")

    def test_keys_with_a_registry_and_with_a_schema_file(self):
        registered, bare_keys = self.topic(), self.topic()
        key = sys.modules["place_pb2"].Place(city="Oslo").SerializeToString()
        number = self.registry.register_schema(f"{registered}-key", Schema(PLACE_PROTO, "PROTOBUF"))
        first_message = b"\0"
        self.send(registered, [row(1)], key=header(number) + first_message + key)
        self.send(bare_keys, [row(1)], key=key)
        ways = {registered: self.with_registry, bare_keys: "--key-schema place.proto"}
        for topic, options in ways.items():
            found = self.select("t, _key.city AS city", topic, options)
            self.assertEqual(found, [{"t": 1, "city": "Oslo"}])

    def test_a_schema_file_from_flags_and_from_sql(self):
        topic = self.topic()
        self.send(topic, self.orders)
        options = "--schema order.proto --schema-message Order"
        self.assertEqual(self.select(ORDER_COLUMNS, topic, options), ORDERS)
        self.write(
            "job.sql",
            f"""CREATE TABLE orders (amount INT, place ROW<city STRING>) WITH (
              'connector' = 'kafka', 'properties.bootstrap.servers' = '{self.broker.address}',
              'topic' = '{topic}', 'scan.bounded.mode' = 'latest-offset', 'format' = 'protobuf',
              'protobuf.message-class-name' = 'com.shop.OrderOuterClass$Order');
            SELECT amount, place.city FROM orders;""",
        )
        out, _ = self.shell("windrow run job.sql --schema order.proto")
        self.assertEqual(out.splitlines()[1:], ["-3,Oslo", "0,"])

    def test_a_function_gets_the_records_as_json(self):
        """This loads both libprotobuf and its lite runtime, which gRPC's module uses."""
        topic = self.topic()
        self.send(topic, self.orders[:1])
        reading = {"path": self.url(topic), "kafkaStop": "latest"}
        reading |= {"schema": "order.proto", "schemaMessage": "Order"}
        lines = {"sink": {"file": {"path": "out.txt", "lines": True}}}
        self.write("job.yaml", pipeline("in f out", reading, f=udf(), out=lines))
        self.shell(f"windrow run job.yaml --udf {shlex.quote('f=' + python('sign'))}")
        self.assertEqual(json.loads(self.read("out.txt").removesuffix(" f\n"))["amount"], -3)


class Access(RegistryTest):
    def test_a_login_over_tls_stays_secret(self):
        password = self.environment["REGISTRY_PASSWORD"] = "s3cret/with@marks"
        gateway = self.gateway(login=f"ann:{password}", certificate=self.broker.certificate)
        topic = self.topic()
        self.send(topic, self.avro(topic, ROW, [row(1)]))
        job = f"windrow aggregate {self.all_of(topic)} {JOB} --format jsonl"
        authority = f"--schema-registry-ca {self.broker.certificate}"
        trusting = f"{job} {authority}"
        self.write(
            "client.properties",
            f"schema.registry.url={gateway.url}\nbasic.auth.credentials.source=USER_INFO\n"
            f"basic.auth.user.info=ann:{password}\n",
        )

        def with_login(login):
            return f"--schema-registry '{gateway.url.replace('//', f'//{login}@')}'"

        typed = with_login("ann:s3cret%2Fwith%40marks")
        said = ""
        for number, login in enumerate(
            [with_login("ann:${REGISTRY_PASSWORD}"), typed, "--kafka-config client.properties"]
        ):
            out, err = self.shell(f"{trusting} {login} --checkpoint state{number}")
            self.assertEqual(parsed(out), [result(0)])
            said += err
        for command, status, phrase in [
            (f"{job} {typed}", 1, "--schema-registry-ca"),
            (f"{trusting} {with_login('ann:s3cret-but-wrong')}", 1, "401"),
            (f"{trusting} {typed} --print-pipeline", 0, "ann:${"),
            (f"windrow inspect {self.url(topic)} {typed} {authority}", 0, "Avro"),
        ]:
            told = "".join(self.shell(command, status))
            self.assertIn(phrase, told)
            said += told
        self.assertNotIn("s3cret", said)
        self.shell("grep -r s3cret state0 state1 state2", 1)

    def test_a_registry_that_is_away_makes_no_row_bad_or_late(self):
        gateway, topic, sink = self.gateway(), self.topic(2), self.topic()
        self.send(topic, self.avro(topic, ROW, [row(1), row(10)]))
        self.send(topic, self.avro(topic, ROW, [row(10)]), partition=1)
        gateway.stop()
        run = self.serve(
            f"{self.url(topic)} {JOB} --schema-registry {gateway.url} -o {self.url(sink)} "
            "--format avro --idle 300ms --on-error skip --stats stats.json"
        )
        self.await_notice(run, "trying again")
        gateway.start()
        self.until(lambda: self.records(sink), "the first result")

        gateway.stop()
        later = record_schema(t="long", k="string", v="long")
        self.send(topic, self.avro(topic, later, [row(11, v=5), row(20)]), partition=1)
        self.await_notice(run, "trying again")
        self.send(topic, self.avro(topic, ROW, [row(20)]))
        time.sleep(0.5)  # A partition that waits for a schema must not pass for an idle one.
        gateway.start()
        self.until(lambda: result(10, v=7) in self.avro_values(sink), "the second result")
        self.stop(run)
        self.assertEqual(self.avro_values(sink)[0], result(0))
        self.assertEqual([self.counts()[name] for name in ("late", "rejected")], [0, 0])

    def test_a_run_can_be_stopped_while_the_registry_is_away(self):
        gateway, topic = self.gateway(), self.topic()
        self.send(topic, self.avro(topic, ROW, [row(1)]))
        job = f"{self.all_of(topic)} {JOB} --schema-registry {gateway.url} --checkpoint state"
        gateway.stop()
        run = self.serve(f"{job} --format jsonl")
        self.await_notice(run, "trying again")
        run.terminate()
        self.assertEqual(run.communicate(timeout=PATIENCE_S)[0], b"")
        gateway.start()
        self.assertEqual(self.results(job), [result(0)])


class Output(RegistryTest):
    def test_results_have_their_types_and_keys(self):
        sink = self.topic()
        self.write("in.csv", "t,k,v\n2026-03-01T00:00:01Z,a,1.5\n2026-03-01T00:00:02Z,a,2\n")
        job = (
            f"in.csv --fixed 1m --by k --agg 'n=count(), sum(v)' -o {self.url(sink)} --format avro"
        )
        self.shell(f"windrow aggregate {job} {self.with_registry}")
        start = datetime(2026, 3, 1, tzinfo=UTC)
        bounds = {"window_start": start, "window_end": start.replace(minute=1)}
        self.assertEqual(self.avro_values(sink), [bounds | {"k": "a", "n": 2, "sum_v": 3.5}])
        self.assertEqual([record.key() for record in self.records(sink)], [b"a"])
        self.assertEqual(self.registry.get_versions(f"{sink}-value"), [1])
        self.assert_refused(f"windrow aggregate {job}", 2, "--schema-registry")

    def test_a_schema_that_the_subject_refuses_is_an_error(self):
        sink = self.topic()
        self.avro(sink, record_schema("windrow.Result", v="string"), [{"v": ""}])
        self.registry.set_compatibility(f"{sink}-value", "BACKWARD")
        self.write("in.csv", "t,k,v\n1,a,1\n")
        job = (
            f"windrow aggregate in.csv {JOB} -o {self.url(sink)} --format avro {self.with_registry}"
        )
        self.assert_refused(job, 1, "409", "--schema-subject")
        self.shell(f"{job} --schema-subject {sink}/sums")
        self.assertEqual(self.avro_values(sink), [result(0)])

    def test_flinks_formats(self):
        source, framed, plain = self.topic(), self.topic(), self.topic()
        values = self.avro(
            source, record_schema(ts=MILLIS, price=MONEY), [{"ts": at(1), "price": Decimal("2.50")}]
        )
        [key] = self.avro(source, record_schema("Key", id="int"), [{"id": 7}], MessageField.KEY)
        self.send(source, values * 2, key=key)
        url = shared_registry().url
        kafka = (
            f"'connector' = 'kafka', 'properties.bootstrap.servers' = '{self.broker.address}', "
            "'scan.bounded.mode' = 'latest-offset'"
        )
        columns = "id INT NOT NULL, last TIMESTAMP(3), total DECIMAL(9, 2)"
        sums = (
            "SELECT k_id, window_time, sum(price) FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), "
            "INTERVAL '10' SECOND)) GROUP BY window_start, window_end, window_time, k_id"
        )
        tables = f"""
            CREATE TABLE orders (k_id INT, ts TIMESTAMP(3), price DECIMAL(9, 2),
              WATERMARK FOR ts AS ts) WITH ({kafka}, 'topic' = '{source}',
              'key.format' = 'avro-confluent', 'key.avro-confluent.url' = '{url}',
              'key.fields' = 'k_id', 'key.fields-prefix' = 'k_',
              'value.format' = 'avro-confluent', 'value.avro-confluent.url' = '{url}',
              'value.fields-include' = 'EXCEPT_KEY');
            CREATE TABLE framed ({columns}) WITH ({kafka}, 'topic' = '{framed}',
              'format' = 'avro-confluent', 'avro-confluent.url' = '{url}');
            CREATE TABLE plain ({columns}) WITH ({kafka}, 'topic' = '{plain}', 'format' = 'avro');
        """
        self.write("job.sql", f"{tables} INSERT INTO framed {sums}; INSERT INTO plain {sums};")
        self.shell("windrow run job.sql")
        expected = {"id": 7, "last": at(9.999), "total": Decimal("5.00")}
        self.assertEqual(self.avro_values(framed), [expected])
        flinks = record_schema(id="int", last=["null", MILLIS], total=["null", MONEY])
        self.assertEqual([one.value() for one in self.records(plain)], [bare(flinks, expected)])
        self.write("back.sql", f"{tables} SELECT id, total FROM plain;")
        self.assertEqual(self.shell("windrow run back.sql")[0], "id,total\n7,5.00\n")

    def test_a_job_file(self):
        source, sink = self.topic(), self.topic()
        self.send(source, self.avro(source, ROW, [row(1), row(2)]))
        self.environment["REGISTRY"] = shared_registry().url
        self.shell(
            f"windrow aggregate {self.all_of(source)} {JOB} -o {self.url(sink)} --format avro "
            "--schema-registry '${REGISTRY}' --print-pipeline > job.yaml && windrow run job.yaml"
        )
        self.assertEqual(self.avro_values(sink), [result(0, v=2)])


class Pipelines(RegistryTest):
    def test_a_job_file_with_several_sinks(self):
        source, sink = self.topic(), self.topic()
        self.send(source, self.avro(source, ROW, [row(1), row(2)]))
        registry = {"schemaRegistry": shared_registry().url}
        reading = {"path": self.url(source), "kafkaStop": "latest"} | registry
        writing = {"path": self.url(sink), "format": "avro"} | registry
        sinks = {"topic": writing, "file": {"path": "out.avro"}}
        roles = {name: {"sink": {"file": file}} for name, file in sinks.items()}
        self.write("job.yaml", pipeline("in topic, in file", reading, **roles))
        self.shell("windrow run job.yaml")
        self.assertEqual(self.avro_values(sink), [row(1), row(2)])
        with (self.folder / "out.avro").open("rb") as file:
            self.assertEqual(list(fastavro.reader(file)), [row(1), row(2)])


class Crashes(RegistryTest):
    def test_no_avro_result_is_lost_or_repeated(self):
        seed = random.randrange(1 << 32)
        dice = random.Random(seed)
        source, sink, count = self.topic(), self.topic(), 1000
        rows = [row(i // 20, f"k{dice.randrange(9)}", i) for i in range((KILLS + 1) * count)]
        values = self.avro(source, ROW, rows)
        job = f"{SECONDS} --sliding 6s/2s --by k --agg 'n=count(), v=sum(v)' --delay 0s"
        options = (
            f"{self.url(source)} {job} --kafka-stop {source}:0={len(rows)} -o {self.url(sink)} "
            f"--format avro {self.with_registry} --checkpoint state --checkpoint-every 20ms"
        )
        for kill in range(KILLS):
            written = self.end_offsets(sink)
            run = self.serve(f"{options} --threads {dice.randint(1, 3)}")
            part = values[kill * count : (kill + 1) * count]
            self.send(source, part[: count // 2])
            self.until(lambda old=written: self.end_offsets(sink) > old + 2, "it to write")
            self.send(source, part[count // 2 :])
            time.sleep(dice.random() / 20)
            run.kill()
            self.ending(run, -9)
        self.send(source, values[KILLS * count :])
        self.shell(f"windrow aggregate {options}")

        self.write("in.jsonl", "".join(json.dumps(each) + "\n" for each in rows))
        self.until(lambda: self.has_no_open_transaction(sink), "the last commit to show")
        self.assertEqual(self.avro_values(sink), self.results(f"in.jsonl {job}"), f"seed {seed}")
