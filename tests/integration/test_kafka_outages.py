"""A broker that goes away, and comes back."""

from kafka_harness import JOB, KafkaTest, result, row

AWAY, BACK = "does not answer", "answers again"


class Outages(KafkaTest):
    def assert_told_once(self, said):
        self.assertEqual((said.count(AWAY), said.count(BACK)), (1, 1), said)

    def test_runs_of_every_kind_outlast_a_restart(self):
        source, plain_out, exact_out, cut_out = (self.topic() for _ in range(4))
        self.send(source, [row(1), row(10)])
        job = f"{self.url(source)} {JOB}"
        runs = [
            self.serve(f"{job} -o {self.url(plain_out)}"),
            self.serve(f"{job} -o {self.url(exact_out)} --checkpoint a --checkpoint-every 50ms"),
        ]
        for topic in (plain_out, exact_out):
            self.await_values(topic, [result(0)])
        # This one's transaction is open when the broker goes, and times out.
        slow = "--checkpoint b --checkpoint-every 3s --kafka-option transaction.timeout.ms=5000"
        cut = self.serve(f"{job} -o {self.url(cut_out)} {slow}")
        self.until(lambda: self.values(cut_out, "read_uncommitted"), "an open transaction")

        with self.broker.away():
            runs.append(newcomer := self.serve(f"{job} --format jsonl"))
            impatient = self.serve(job)
            told = [self.await_notice(run, AWAY) for run in runs]
            self.await_notice(impatient, AWAY)
            self.assertIn("stopped while waiting", self.stop(impatient, 1)[1])

        self.send(source, [row(11), row(20)])
        expected = [result(0), result(10, v=2)]
        self.assertEqual([self.next_result(newcomer) for _ in expected], expected)
        for topic in (plain_out, exact_out, cut_out):
            self.await_values(topic, expected)
        for run, said in zip(runs, told, strict=True):
            self.assert_told_once(said + self.await_notice(run, BACK) + self.stop(run)[1])
        self.stop(cut)

    def test_a_broker_that_hangs_is_not_idle(self):
        """If it were, time would go on while it hangs, and the second row would be late."""
        topic = self.topic()
        job = "--time t --time-format s --time-output s --fixed 2s --delay 0s --idle 1s"
        run = self.serve(f"{self.url(topic)} {job} --agg 'n=count()' --format jsonl")
        self.send(topic, [row(-1), row(0)])
        self.assertEqual(self.next_result(run)["window_end"], 0)
        with self.broker.frozen():
            said = self.await_notice(run, AWAY)  # which takes three seconds
            self.producer.produce(topic, b'{"t": 1}')
        self.send(topic, [row(2)])
        self.assertEqual(self.next_result(run), {"window_start": 0, "window_end": 2, "n": 2})
        self.assert_told_once(said + self.await_notice(run, BACK) + self.stop(run)[1])

    def test_results_wait_for_a_broker_that_hangs(self):
        topic = self.topic()
        run = self.serve(f"- --input-format csv {JOB} -o {self.url(topic)}")
        run.stdin.write(b"t,k,v\n1,a,1\n10,a,2\n")
        run.stdin.flush()
        self.await_values(topic, [result(0)])
        with self.broker.frozen():
            run.stdin.write(b"20,a,3\n")
            run.stdin.flush()
            said = self.await_notice(run, AWAY)
        self.assert_told_once(said + self.ending(run, 0)[1])
        self.assertEqual(self.values(topic), [result(0), result(10, v=2), result(20, v=3)])
