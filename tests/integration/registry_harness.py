"""Tests that share one real schema registry, and write and read records with Confluent's client."""

import atexit
import contextlib
import functools
import http.client
import http.server
import json
import ssl
import threading
from base64 import b64encode

from broker import HOST, free_ports
from confluent_kafka.schema_registry import Schema, SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from harness import PATIENCE_S
from kafka_harness import KafkaTest
from registry import API, Registry


@functools.cache
def shared_registry():
    """Started by the first test that needs it."""
    stack = contextlib.ExitStack()
    atexit.register(stack.close)
    return stack.enter_context(Registry())


def record_schema(name="Row", **fields):
    """Each field is a type, or a pair of a type and the field's other attributes."""
    pairs = {key: one if isinstance(one, tuple) else (one, {}) for key, one in fields.items()}
    listed = [{"name": key, "type": kind, **more} for key, (kind, more) in pairs.items()]
    return {"type": "record", "name": name, "fields": listed}


ROW = record_schema(t="long", k="string", v="int")
# By default the client first asks for a topic's subject, which only Confluent's registry answers.
BY_TOPIC = {"subject.name.strategy.type": "TOPIC"}


class Gateway:
    """Stands before the registry, as a proxy does in production. It may ask for a login and use
    TLS, and it can go away while the registry keeps its schemas."""

    def __init__(self, login=None, certificate=None, forbidden=None):
        [self.port] = free_ports(1)
        self.url = f"{'https' if certificate else 'http'}://{HOST}:{self.port}{API}"
        self.login, self.certificate, self.server = login, certificate, None
        self.forbidden = forbidden

    def start(self):
        wanted = self.login and f"Basic {b64encode(self.login.encode()).decode()}"
        forbidden = self.forbidden

        class Handler(http.server.BaseHTTPRequestHandler):
            def relay(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                status, answer = 401, b'{"error_code": 401, "message": "Unauthorized"}'
                if forbidden and forbidden in self.path:
                    status, answer = 403, b'{"error_code": 40301, "message": "Forbidden"}'
                elif not wanted or self.headers.get("Authorization") == wanted:
                    behind = http.client.HTTPConnection(HOST, shared_registry().port, PATIENCE_S)
                    with contextlib.closing(behind):
                        kind = {"Content-Type": self.headers["Content-Type"]}
                        behind.request(self.command, self.path, body, kind)
                        response = behind.getresponse()
                        status, answer = response.status, response.read()
                self.send_response(status)
                self.end_headers()
                self.wfile.write(answer)

            do_GET = do_POST = relay

            def log_message(self, *_):
                pass

        self.server = http.server.HTTPServer((HOST, self.port), Handler)
        if self.certificate:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(self.certificate, self.certificate.with_name("key.pem"))
            self.server.socket = tls.wrap_socket(self.server.socket, server_side=True)
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self):
        if self.server:
            self.server.shutdown()
            self.server.server_close()
        self.server = None


class RegistryTest(KafkaTest):
    def setUp(self):
        super().setUp()
        self.registry = SchemaRegistryClient({"url": shared_registry().url})
        self.addCleanup(self.registry.__exit__, None, None, None)
        self.with_registry = f"--schema-registry {shared_registry().url}"

    def gateway(self, **settings):
        gateway = Gateway(**settings)
        self.addCleanup(gateway.stop)
        gateway.start()
        return gateway

    def all_of(self, topic):
        return f"{self.url(topic)} --kafka-stop latest"

    def serialized(self, serializer, topic, rows, field=MessageField.VALUE):
        return [serializer(each, SerializationContext(topic, field)) for each in rows]

    def avro(self, topic, schema, rows, field=MessageField.VALUE, references=()):
        """Registers the schema, and returns the rows in Confluent's wire format."""
        given = Schema(json.dumps(schema), "AVRO", list(references))
        serializer = AvroSerializer(self.registry, given, conf=BY_TOPIC)
        return self.serialized(serializer, topic, rows, field)

    def avro_values(self, topic):
        read = AvroDeserializer(self.registry, conf=BY_TOPIC)
        context = SerializationContext(topic, MessageField.VALUE)
        return [read(record.value(), context) for record in self.records(topic)]

    def select(self, columns, topic, options):
        query = f"SELECT {columns} FROM '{self.url(topic)}'"
        out, _ = self.shell(f'windrow sql "{query}" --kafka-stop latest --format jsonl {options}')
        return [json.loads(line) for line in out.splitlines()]
