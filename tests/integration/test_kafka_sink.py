"""Writing topics, without checkpoints."""

import json
from collections import defaultdict

from harness import SECONDS
from kafka_harness import JOB, KafkaTest, parsed, result, row


class Sink(KafkaTest):
    def test_a_key_keeps_its_partition_and_its_order(self):
        self.write("in.csv", "t,k,v\n" + "".join(f"{i // 9},k{i % 50},{i}\n" for i in range(9000)))
        topic = self.topic(4)
        small_queue = "--kafka-option queue.buffering.max.messages=100"
        self.shell(f"windrow aggregate in.csv {JOB} -o {self.url(topic)} {small_queue}")
        expected, found, partitions = defaultdict(list), defaultdict(list), defaultdict(set)
        for each in self.results(f"in.csv {JOB}"):
            expected[each["k"]].append(each)
        for record in self.records(topic):
            found[record.key().decode()].append(json.loads(record.value()))
            partitions[record.key()].add(record.partition())
        self.assertEqual(found, expected)
        self.assertEqual({len(each) for each in partitions.values()}, {1})
        self.assertEqual(set.union(*partitions.values()), {0, 1, 2, 3})

    def test_keys_and_times(self):
        self.write("in.csv", 't,k,n\n1,"a\nb",7\n')
        for options, key, start in [
            ("", None, "1970-01-01T00:00:00Z"),
            ("--by k --time-output ms", b"a\nb", 0),
            ("--by k,n", b'["a\\nb","7"]', "1970-01-01T00:00:00Z"),
        ]:
            topic = self.topic()
            job = f"--time t --time-format s --fixed 10s {options}"
            self.shell(f"windrow aggregate in.csv {job} -o {self.url(topic)}")
            [record] = self.records(topic)
            self.assertEqual(record.key(), key)
            self.assertEqual(json.loads(record.value())["window_start"], start)

    def test_dates_stay_dates_whatever_the_zones(self):
        self.write("in.csv", "t,day\n1,2024-06-01\n")
        topic = self.topic()
        job = "--global --by day --types day=date --input-tz Asia/Tokyo --tz UTC"
        self.shell(f"windrow aggregate in.csv {job} -o {self.url(topic)}")
        [record] = self.records(topic)
        self.assertEqual(record.key(), b"2024-06-01")
        self.assertEqual(json.loads(record.value())["day"], "2024-06-01")

    def test_late_and_bad_rows(self):
        self.write("in.csv", "t,k,v\n1,a,1\n20,a,1\n2,a,1\nnever,a,1\n")
        for saving in ["", "--checkpoint state"]:
            out, late, rejects = self.topic(), self.topic(), self.topic()
            self.shell(
                f"windrow aggregate in.csv {JOB} --on-error skip {saving} -o {self.url(out)} "
                f"--late {self.url(late)} --rejects {self.url(rejects)}"
            )
            self.assertEqual(self.values(out), [result(0), result(20)])
            self.assertEqual([each["row"] for each in self.values(late)], ["2,a,1"])
            self.assertEqual([each["row"] for each in self.values(rejects)], ["never,a,1"])

    def test_a_result_that_is_too_large_stops_input_that_ends(self):
        self.write("in.csv", f"t,k\n1,{'x' * 2000}\n")
        topic = self.topic(**{"max.message.bytes": "1000"})
        command = f"windrow aggregate in.csv {SECONDS} --fixed 1s --by k -o {self.url(topic)}"
        for saving in ["", "--checkpoint state"]:
            self.assert_refused(f"{command} {saving}", 1, "too large", "max.message.bytes")

    def test_a_service_goes_on_past_results_that_the_topic_would_refuse(self):
        """The others are too many for one batch of that topic."""
        source = self.topic()
        keys = [f"k{number:03}" for number in range(200)]
        self.send(source, [row(1, key) for key in [*keys, "x" * 2000, None]] + [row(10)])
        for saving in ["", "--checkpoint state --checkpoint-every 50ms"]:
            topic = self.topic(**{"max.message.bytes": "1000", "cleanup.policy": "compact"})
            logs = f"--rejects {topic}.jsonl --stats stats.json"
            run = self.serve(f"{self.url(source)} {JOB} -o {self.url(topic)} {logs} {saving}")
            self.await_values(topic, [result(0, key) for key in keys])
            self.stop(run)
            errors = "".join(each["error"] for each in parsed(self.read(f"{topic}.jsonl")))
            self.assertIn("too large for the topic", errors)
            self.assertIn("it has no key", errors)
            self.assertEqual(parsed(self.read("stats.json"))[0]["bad_results"], 2)

    def test_a_result_may_be_as_large_as_its_topic_allows(self):
        key = "x" * 700_000
        self.write("in.csv", f"t,k,v\n1,{key},1\n")
        topic = self.topic(**{"max.message.bytes": "2000000"})
        self.shell(f"windrow aggregate in.csv {JOB} -o {self.url(topic)}")
        self.assertTrue(self.values(topic) == [result(0, key)])
