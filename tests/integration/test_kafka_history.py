"""Topics that are not as a job left them: made anew, truncated, trimmed, compacted or damaged."""

from confluent_kafka import Producer
from harness import PATIENCE_S
from kafka_harness import JOB, KafkaTest, parsed, result, row, second_broker

ANEW = "deleted and made anew"


class History(KafkaTest):
    def job(self, topic):
        return (
            f"{self.url(topic)} {JOB} --checkpoint {topic} --checkpoint-every 50ms "
            f"-o {topic}.jsonl --kafka-option group.id={topic}"
        )

    def read_up_to(self, topic, offset):
        """Returns a run whose checkpoint has come that far."""
        run = self.serve(self.job(topic))
        self.until(lambda: self.committed(topic, topic) == offset, f"offset {offset}")
        return run

    def assert_resume_refused(self, topic, *phrases):
        self.assert_refused(f"windrow aggregate {self.job(topic)}", 1, *phrases)

    def test_a_topic_that_is_made_anew_while_the_job_is_stopped(self):
        """Its first records are the same as before, so only its id tells."""
        topic = self.topic()
        self.send(topic, [row(1)] * 50, timestamp=1000)
        self.stop(self.read_up_to(topic, 50))
        self.make_anew(topic)
        self.send(topic, [row(1)] * 130, timestamp=1000)
        self.assert_resume_refused(topic, f"{topic}[0]", ANEW, "--kafka-start earliest")

    def test_a_topic_that_is_made_anew_under_a_running_job(self):
        shorter, longer = self.topic(), self.topic()
        runs = []
        for topic in (shorter, longer):
            self.send(topic, [row(1)] * 49 + [row(10)])
            runs.append(self.serve(f"{self.url(topic)} {JOB} --format jsonl"))
            self.assertEqual(self.next_result(runs[-1]), result(0, v=49))
        with self.paused(runs[0]), self.paused(runs[1]):
            for topic, count in [(shorter, 5), (longer, 130)]:
                self.make_anew(topic)
                self.send(topic, [row(11)] * count)
        for run in runs:
            self.assertIn(ANEW, self.ending(run, 1)[1])

    def test_logs_that_lose_their_ends(self):
        """They share one restart of the broker, which is slow."""
        stopped, running, short, whole = (self.topic() for _ in range(4))
        sizes = {}
        for topic in (stopped, running, short, whole):
            self.send(topic, [row(1)] * 20)
            sizes[topic] = self.broker.log_of(topic).stat().st_size
            self.send(topic, [row(2)] * 30)
        for topic in (stopped, short):
            self.stop(self.read_up_to(topic, 50))
        run, unharmed = self.read_up_to(running, 50), self.read_up_to(whole, 50)

        with self.paused(run):
            with self.broker.away():
                for topic in (stopped, running, short):
                    with self.broker.log_of(topic).open("r+b") as log:
                        log.truncate(sizes[topic])
            for topic in (stopped, running):
                self.send(topic, [row(3)] * 130, producer=Producer(self.client))
        self.assertIn("truncated", self.ending(run, 1)[1])
        self.assert_resume_refused(stopped, "offset 49 does not hold what the job read")
        self.assert_resume_refused(short, "ends at offset 20, before 50", "truncated")
        self.send(whole, [row(10)], producer=Producer(self.client))
        self.until(lambda: self.committed(whole, whole) == 51, "the run to go on")
        self.stop(unharmed)
        self.assertEqual(parsed(self.read(f"{whole}.jsonl")), [result(0, v=50)])

    def test_a_changed_byte_is_noticed(self):
        topic = self.topic()
        self.send(topic, [row(1, v=1111)])
        with self.broker.log_of(topic).open("r+b") as log:
            log.seek(log.read().index(b'"v": 1111') + 5)
            log.write(b"9")
        options = f"{self.url(topic)} {JOB} --kafka-stop latest"
        self.assert_refused(f"windrow aggregate {options}", 1, "offset 0 are damaged", "CRC32C")
        unchecked = self.results(f"{options} --kafka-option check.crcs=false")
        self.assertEqual(unchecked, [result(0, v=9111)])

    def test_only_a_transactions_marker_was_trimmed(self):
        topic = self.topic()
        producer = Producer(self.client | {"transactional.id": topic})
        producer.init_transactions(PATIENCE_S)
        producer.begin_transaction()
        self.send(topic, [row(1), row(2)], producer=producer)
        producer.commit_transaction(PATIENCE_S)
        self.stop(self.read_up_to(topic, 3))
        self.trim(topic, 3)
        self.send(topic, [row(3), row(10)])
        self.stop(self.read_up_to(topic, 5))
        self.assertEqual(parsed(self.read(f"{topic}.jsonl")), [result(0, v=3)])

    def test_tombstones_are_passed_over(self):
        topic = self.topic()
        self.send(topic, [None, row(1), None, row(2), None], key="k")
        self.assertEqual(
            self.results(f"{self.url(topic)} {JOB} --kafka-stop latest"), [result(0, v=2)]
        )
        self.stop(self.read_up_to(topic, 5))
        self.send(topic, [None, row(10)], key="k")
        self.assertNotIn("bad", self.stop(self.read_up_to(topic, 7))[1])
        self.assertEqual(parsed(self.read(f"{topic}.jsonl")), [result(0, v=2)])

    def test_a_job_resumes_after_compaction_has_removed_its_last_record(self):
        eager = {"cleanup.policy": "compact", "segment.ms": "1", "min.cleanable.dirty.ratio": "0"}
        topic = self.topic(**eager)
        self.send(topic, [row(1)], key="first")
        self.send(topic, [row(2)], key="again")
        self.stop(self.read_up_to(topic, 2))
        self.send(topic, [row(3)], key="again")
        self.send(topic, [row(10)], key="last")
        self.until(lambda: len(self.records(topic)) == 3, "compaction")
        self.stop(self.read_up_to(topic, 4))
        self.assertEqual(parsed(self.read(f"{topic}.jsonl")), [result(0, v=3)])

    def test_a_job_moves_to_another_cluster_only_if_that_has_the_same_records(self):
        copied, other = self.topic(), self.topic()
        for topic in (copied, other):
            self.send(topic, [row(1), row(2)], timestamp=1000)
            self.stop(self.read_up_to(topic, 2))
        self.use(second_broker())
        self.send(self.topic(name=copied), [row(1), row(2), row(3), row(10)], timestamp=1000)
        self.send(self.topic(name=other), [row(1), row(5), row(3), row(10)], timestamp=1000)
        self.stop(self.read_up_to(copied, 4))
        self.assertEqual(parsed(self.read(f"{copied}.jsonl")), [result(0, v=3)])
        self.assert_resume_refused(other, "offset 1 does not hold what the job read")
