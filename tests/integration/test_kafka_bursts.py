"""Bursts of results that take longer to send than a transaction may stay open."""

from kafka_harness import JOB, KafkaTest, result, row, second_broker


class Bursts(KafkaTest):
    def slow_burst(self, count):
        """Returns the job. Each result waits a tenth of a second for a batch that never fills."""
        source, self.sink = self.topic(), self.topic()
        self.send(source, [*(row(1, f"k{key:03}") for key in range(count)), row(10)])
        slow = ["transaction.timeout.ms=1500", "queue.buffering.max.messages=1", "linger.ms=100"]
        options = " ".join(f"--kafka-option {each}" for each in slow)
        saving = "--checkpoint state --checkpoint-every 50ms"
        return f"{self.url(source)} {JOB} -o {self.url(self.sink)} {saving} {options}"

    def test_a_burst_that_outlasts_the_time_out_gets_a_longer_one(self):
        run = self.serve(self.slow_burst(30))
        self.await_values(self.sink, [result(0, f"k{key:03}") for key in range(30)])
        self.assertIn("outlasted its time-out of 1500 ms", self.stop(run)[1])

    def test_a_burst_that_outlasts_the_longest_time_out_is_an_error(self):
        self.use(second_broker())
        phrases = ["a shorter one is tried", "keep outlasting", "transaction.max.timeout.ms"]
        self.assert_refused(f"windrow aggregate {self.slow_burst(300)}", 1, *phrases)
        self.assertEqual(self.values(self.sink), [])
