"""`--print-sql` gives a command with the same results as the flags, or says why there is none."""

import random

from harness import ProgramTest

SAME = [
    "aggregate in.csv --fixed 10s",
    "aggregate in.csv --fixed 1m --offset 7s --by k --agg 'v=sum(v), n=count(), v / n' --having 'v > 20'",
    "aggregate in.csv --sliding 30s/10s --by 'k, odd=v % 2' --where 'v > 2 or v = 0' --where \"k != 'it''s'\"",
    "aggregate in.csv --cumulate 1m/20s --start-field from --end-field to --max-field last",
    "aggregate in.csv --fixed 1w --week-start sun --tz Asia/Tokyo --time-output ms",
    "aggregate in.csv --fixed 1mo --by 'Unit Price,from' --agg '\"a $b\"=max(from)'",
    "aggregate in.csv --session 3s --by k --where 'v < 7' --session-extent",
    "aggregate in.csv --session 3s --merge-touching --max-length 10s --by k,from",
    "aggregate in.csv --trailing 5s --by k --agg 'n=count(), mean(v)' --having 'n > 1'",
    "aggregate in.csv --global --by k --agg 'first(v), count(*) filter (where v > 3)'",
    "aggregate in.csv --global --where 'v > 100'",
    "aggregate in.csv --fixed 30s --let 'w=v * 2, v=w + 1' --where 'w > 4' --agg 'sum(v), sum(w)'",
    "aggregate in.csv --fixed 20s --by k --top '1 by count'",
    "aggregate in.csv --fixed 20s --by k --agg 'n=count()' --top '2 by n with ties'",
    "aggregate in.csv --fixed 5s --by k --fill --partial mark --dedupe-by v",
    "aggregate in.csv --fixed 10s --delay 1s --allowed-lateness 5s --panes retracting",
    'aggregate in.csv "it\'s here.csv" --fixed 1m --by k',
    "aggregate 'in.*sv' --fixed 1m --format jsonl --where \"k || '!' = 'a!'\"",
    "aggregate - --time ts --fixed 1m --agg 'max(v)' <in.csv",
    "aggregate in.jsonl --fixed 1m --by user.name",
    "assign in.csv --sliding 20s/10s --let 'w=v + 1' --where 'w > 3'",
    "assign in.csv --session 3s --by k --end-field until",
]

REFUSED = {
    "assign in.csv --fixed 1m --trigger 'count(2)'": "--trigger for assign",
    "aggregate in.csv --trailing 1m --top '1 by count'": "--top for trailing",
    "aggregate in.csv --session 1m --max-length 1h": "add --merge-touching",
    "aggregate - --fixed 1m": "add --time COL",
    "aggregate in.csv --fixed 1m --time ts,k": "several columns",
    "aggregate in.csv in.jsonl --fixed 1m": "one glob",
    "aggregate in.csv --fixed 1m --let v=v%2 --dedupe-by v": "give it the expression",
    "aggregate in.csv --fixed 1m --by kk": "kk",
}


class PrintSql(ProgramTest):
    def setUp(self):
        super().setUp()
        dice = random.Random(1)
        lines = ["ts,k,v,Unit Price,from"]
        for second in sorted(dice.choices(range(3, 117), k=120)):
            second += dice.choice([0, 0, 0, -3])
            key = dice.choice(["a", "b", "it's"])
            time = f"2026-03-01T00:{second // 60:02}:{second % 60:02}Z"
            lines.append(
                f"{time},{key},{dice.randrange(10)},{dice.randrange(2)},{dice.randrange(2)}"
            )
        for name in ["in.csv", "it's here.csv"]:
            self.write(name, "\n".join(lines) + "\n")
        self.write("in.jsonl", '{"at": "2026-03-01T00:00:00Z", "user": {"name": "ada"}}\n')

    def test_the_printed_command_gives_the_same_rows(self):
        for flags in SAME:
            with self.subTest(flags):
                printed = self.shell(f"windrow {flags} --print-sql")[0].rstrip()
                self.assertTrue(printed.startswith("windrow sql "), printed)
                ours = self.shell(f"{printed} <in.csv")[0].splitlines()
                theirs = self.shell(f"windrow {flags}")[0].splitlines()
                self.assertEqual(
                    ours[:1] + sorted(ours[1:]), theirs[:1] + sorted(theirs[1:]), printed
                )

    def test_what_sql_cannot_say_is_refused(self):
        for flags, phrase in REFUSED.items():
            with self.subTest(flags):
                self.assert_refused(f"windrow {flags} --print-sql", 2, "--print-sql: ", phrase)

    def test_it_connects_to_nothing_and_prints_no_password(self):
        flags = "kafka://127.0.0.1:1/orders --time t --fixed 1m --delay 5s --checkpoint state"
        out, _ = self.shell(
            f"windrow aggregate {flags} --kafka-option sasl.password=hunter2 --print-sql"
        )
        self.assertIn(
            "--checkpoint state --kafka-option 'sasl.password=${KAFKA_SASL_PASSWORD}'", out
        )
        self.assertNotIn("state", self.files())
