"""Tables of SQL with Flink's Kafka connector."""

from kafka_harness import KafkaTest, parsed

NEW_YEAR_2020_MS = 1_577_836_800_000


class KafkaTables(KafkaTest):
    def table(self, name, columns, topic, options=""):
        return f"""CREATE TABLE {name} ({columns}) WITH (
            'connector' = 'kafka', 'topic' = '{topic}', 'value.format' = 'json', {options}
            'properties.bootstrap.servers' = '{self.broker.address}');"""

    def four_records(self):
        """They are half a minute apart."""
        topic = self.topic()
        for number in range(4):
            self.send(topic, [{"v": str(number)}], timestamp=NEW_YEAR_2020_MS + 30_000 * number)
        return topic

    def test_from_a_topic_to_a_topic_by_the_records_times(self):
        columns = """v INT, ts TIMESTAMP_LTZ(3) METADATA FROM 'timestamp',
                     `offset` BIGINT METADATA VIRTUAL, WATERMARK FOR ts AS ts"""
        options = "'scan.bounded.mode' = 'latest-offset', 'properties.group.id' = 'tables',"
        results = self.topic()
        self.write(
            "job.sql",
            self.table("source", columns, self.four_records(), options)
            + self.table("sink", "ts TIMESTAMP(0), total BIGINT, newest BIGINT", results)
            + """INSERT INTO sink SELECT window_start, sum(v), max(`offset`)
                 FROM TUMBLE(TABLE source, DESCRIPTOR(ts), INTERVAL '1' MINUTE)
                 GROUP BY window_start, window_end""",
        )
        self.assertEqual(self.shell("windrow run job.sql --checkpoint state")[0], "")
        self.assertEqual(
            self.values(results),
            [
                {"ts": "2020-01-01 00:00:00", "total": 1, "newest": 1},
                {"ts": "2020-01-01 00:01:00", "total": 5, "newest": 3},
            ],
        )

    def test_where_reading_starts_and_stops(self):
        options = f"""'scan.startup.mode' = 'specific-offsets',
            'scan.startup.specific-offsets' = 'partition:0,offset:1',
            'scan.bounded.mode' = 'timestamp',
            'scan.bounded.timestamp-millis' = '{NEW_YEAR_2020_MS + 70_000}',"""
        source = self.table("t", "v INT, absent STRING", self.four_records(), options)
        self.write("job.sql", source + "SELECT v FROM t")
        out, err = self.shell("windrow run job.sql --format jsonl")
        self.assertEqual((parsed(out), err), ([{"v": 1}, {"v": 2}], ""))
