"""A script that joins two topics into a third."""

from kafka_harness import KafkaTest

SCRIPT = """
CREATE TABLE orders (id INT, t BIGINT, ts AS TO_TIMESTAMP_LTZ(t, 0), WATERMARK FOR ts AS ts)
WITH ({kafka}, 'topic' = '{orders}');
CREATE TABLE payments (id INT, t BIGINT, ts AS TO_TIMESTAMP_LTZ(t, 0), WATERMARK FOR ts AS ts)
WITH ({kafka}, 'topic' = '{payments}');
CREATE TABLE paid (id INT, seconds BIGINT) WITH ({kafka}, 'topic' = '{paid}');

INSERT INTO paid
SELECT o.id, p.t - o.t FROM orders o
JOIN payments p ON o.id = p.id AND p.ts BETWEEN o.ts AND o.ts + INTERVAL '30' SECOND;
"""


class JoinOfTopics(KafkaTest):
    def test_each_result_comes_once_across_a_kill(self):
        orders, payments, paid = self.topic(), self.topic(), self.topic()
        kafka = (
            "'connector' = 'kafka', 'format' = 'json', "
            f"'properties.bootstrap.servers' = '{self.broker.address}'"
        )
        self.write(
            "job.sql", SCRIPT.format(kafka=kafka, orders=orders, payments=payments, paid=paid)
        )

        def pay(ids):
            self.send(payments, [{"id": n, "t": n + 20} for n in ids])

        def serve(interval):
            return self.start(
                f"exec windrow run job.sql --checkpoint state --checkpoint-every {interval}"
            )

        def expected(count):
            return [{"id": n, "seconds": 20} for n in range(count)]

        # The orders from 10 on are only in the checkpoint when the first run stops.
        self.send(orders, [{"id": n, "t": n} for n in range(30)])
        pay(range(10))
        run = serve("50ms")
        self.await_values(paid, expected(10))
        self.stop(run)

        # The second run is killed with results in an open transaction.
        run = serve("10m")
        pay(range(10, 20))
        self.until(lambda: len(self.values(paid, "read_uncommitted")) == 20, "more results")
        run.kill()
        run.wait()
        self.assertEqual(self.values(paid), expected(10))

        pay(range(20, 30))
        run = serve("50ms")
        self.await_values(paid, expected(30))
        self.stop(run)
        self.assertEqual(self.values(paid), expected(30))
