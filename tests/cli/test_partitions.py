"""Results as Hive-style folders. WINDROW_KILLS says how many kills there are."""

import json
import os
import random
import shlex
import signal
from urllib.parse import unquote

from harness import PATIENCE_S, SECONDS, ProgramTest
from pipelines import filtered, fixed, manifest, native
from test_sql_tables import KAFKA, files, table

KILLS = int(os.environ.get("WINDROW_KILLS", "8"))
COUNTS = f"windrow aggregate in.csv {SECONDS} --fixed 10s --by k"
ROWS = "t,k,v\n1,a,1\n2,b,2\n3,a,4\n86401,a,8\n"


class PartitionTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("in.csv", ROWS)

    def tree(self, top="out"):
        found = (self.folder / top).rglob("*")
        return sorted(str(path.relative_to(self.folder / top)) for path in found if path.is_file())

    def partitions(self, top="out", header=1):
        """The lines of each partition's visible parts, in order."""
        lines = {}
        for path in sorted((self.folder / top).rglob("part-*")):
            name = str(path.parent.relative_to(self.folder / top))
            lines.setdefault(name, []).extend(path.read_text().splitlines()[header:])
        return lines


class Flags(PartitionTest):
    def test_columns_and_expressions_name_the_folders(self):
        self.shell(f"""{COUNTS} --partition-by "day=strftime(window_start, '%F'), k" -o out""")
        self.assertEqual(
            self.partitions(header=0),
            {
                "day=1970-01-01/k=a": ["window_start,window_end,count", "0,10,2"],
                "day=1970-01-01/k=b": ["window_start,window_end,count", "0,10,1"],
                "day=1970-01-02/k=a": ["window_start,window_end,count", "86400,86410,1"],
            },
        )
        self.assertEqual([name for name in self.tree() if "/" not in name], ["_SUCCESS"])

    def test_each_format_is_read_back(self):
        for options, ending in [
            ("--format parquet", ".parquet"),
            ("--format parquet --compress zstd", ".parquet"),
            ("--format arrow", ".arrow"),
            ("--format jsonl", ".jsonl"),
            ("--compress gzip", ".csv.gz"),
        ]:
            with self.subTest(options):
                self.shell(f"rm -rf out; {COUNTS} --partition-by k -o out {options}")
                self.assertRegex(self.tree()[1], rf"^k=a/part-[0-9a-f]+-\d+{ending}$")
                query = "SELECT k, sum(count) AS n FROM 'out' GROUP BY k ORDER BY k"
                self.assertEqual(self.shell(f'windrow sql "{query}"')[0], "k,n\na,3\nb,1\n")

    def test_every_kind_of_cell_is_as_in_a_single_file(self):
        aggregates = "collect(v), sum(v / 3), s=sum(cast(v AS DECIMAL(30, 2))), bool_or(v > 2)"
        job = f"{COUNTS} --agg '{aggregates}, none=max(nullif(v, v)), last(k)' --format jsonl"
        self.shell(f"{job} --partition-by all=1 -o out")
        self.assertEqual(self.partitions(header=0), {"all=1": self.shell(job)[0].splitlines()})

    def test_values_are_escaped_and_stay_inside_the_folder(self):
        values = ["a/b", "../c", "..", "/etc", "a=b", "50%", "%2F", "a b+c", "é漢", "a\nb", "c:\\"]
        values += ["null", "__HIVE_DEFAULT_PARTITION__", "*?[", "a\0b"]
        self.write("in.jsonl", "".join(json.dumps({"t": 1, "k": k}) + "\n" for k in values))
        self.shell(f"{COUNTS.replace('.csv', '.jsonl')} --partition-by k -o out --format parquet")
        self.assertEqual(self.files(), ["in.csv", "in.jsonl", "out"])
        names = [name.split("/")[0] for name in self.tree() if name.count("/") == 1]
        self.assertCountEqual([unquote(name.removeprefix("k=")) for name in names], values)
        self.assertIn("k=..%2Fc", names)
        back = self.shell("""windrow sql "SELECT k FROM 'out'" --format jsonl""")[0]
        self.assertCountEqual([json.loads(line)["k"] for line in back.splitlines()], values)

    def test_null_and_empty_text_have_hives_name(self):
        self.write("in.jsonl", '{"t": 1, "k": ""}\n{"t": 2, "k": null}\n')
        _, err = self.shell(f"{COUNTS.replace('.csv', '.jsonl')} --partition-by k -o out")
        self.assertEqual(self.partitions(), {"k=__HIVE_DEFAULT_PARTITION__": ["0,10,1"] * 2})
        self.assertIn("empty text is null", err)

    def test_a_value_too_long_for_a_name_is_a_bad_result(self):
        self.append("in.csv", f"4,{'/' * 90},1\n")
        self.assert_refused(f"{COUNTS} --partition-by k -o out", 1, "too long for a folder")
        self.assertEqual(self.tree(), [])
        self.shell(f"{COUNTS} --partition-by k -o out --on-error skip")
        self.assertEqual(list(self.partitions()), ["k=a", "k=b"])

    def test_many_partitions_need_few_open_files_and_have_one_part_each(self):
        self.write("in.csv", "t,k\n" + "".join(f"{n // 100},{n % 1000}\n" for n in range(3000)))
        self.shell(f"ulimit -n 32; {COUNTS} --delay 0s --partition-by k -o out --threads 4")
        self.assertEqual(len(self.tree()), 1001)
        expected = {f"k={k}": ["0,10,1", "10,20,1", "20,30,1"] for k in range(1000)}
        self.assertEqual(self.partitions(), expected)

    def test_rows_keep_their_order_whether_streamed_or_spilled(self):
        job = """windrow sql "SELECT * FROM 'in.csv'" --types text=text --max-memory 100M"""
        for keys in (3, 6, 40):
            lines = [f"{n},{n % keys},{n:0400}" for n in range(30_000)]
            self.write("in.csv", "n,k,text\n" + "\n".join(lines) + "\n")
            self.shell(f"{job} --threads 3 --partition-by k -o {keys}")
            expected = {
                f"k={k}": [f"{n},{n:0400}" for n in range(k, 30_000, keys)] for k in range(keys)
            }
            self.assertEqual(len(self.tree(str(keys))), keys + 1)
            self.assertTrue(self.partitions(str(keys)) == expected)

    def test_a_busy_partition_takes_the_file_of_an_idle_one(self):
        # Four partitions are streamed, and the fifth has so many rows that the first is ended.
        keys = [k for k in range(4) for _ in range(300)] + [4] * 7000 + [0]
        lines = [f"{n},{k},{n:010000}" for n, k in enumerate(keys)]
        self.write("in.csv", "n,k,text\n" + "\n".join(lines) + "\n")
        job = """windrow sql "SELECT * FROM 'in.csv'" --types text=text --partition-by k"""
        sizes = []
        for threads in "13":
            self.shell(f"{job} --threads {threads} -o {threads}")
            found = self.partitions(threads)
            for k in range(5):
                expected = [f"{n},{n:010000}" for n, key in enumerate(keys) if key == k]
                self.assertTrue(found[f"k={k}"] == expected)
            parts = sorted((self.folder / threads).rglob("part-*"))
            sizes.append([(path.parent.name, path.stat().st_size) for path in parts])
        self.assertEqual([name for name, _ in sizes[0]], ["k=0", "k=0", "k=1", "k=2", "k=3", "k=4"])
        self.assertEqual(sizes[0], sizes[1])

    def test_a_failed_job_removes_the_parts_that_it_had_begun(self):
        lines = [f"{n},a,{n:0400}" for n in range(30_000)]
        self.write("in.csv", "n,k,text\n" + "\n".join(lines) + "\n1,2,3,4,5\n")
        job = """windrow sql "SELECT * FROM 'in.csv'" --types text=text --partition-by k"""
        self.shell(f"{job} --threads 3 -o out", status=1)
        self.assertEqual(self.tree(), [])

    def test_parts_end_at_the_same_rows_on_any_threads(self):
        self.write("in.csv", "t,k\n" + "".join(f"{n},{n % 3}\n" for n in range(60_000)))
        for n in (1, 3):
            self.shell(f"{COUNTS} --delay 0s --partition-by k --roll-size 20K --threads {n} -o {n}")
        one, three = ([self.read(f"{n}/{name}") for name in self.tree(n)] for n in "13")
        self.assertGreater(len(one), 20)
        self.assertTrue(one == three)

    def test_a_folder_with_files_is_added_to_only_on_request(self):
        job = f"{COUNTS} --partition-by k -o out"
        self.shell(job)
        self.assert_refused(job, 1, "has files already", "--append")
        self.shell(f"{job} --append")
        self.assertEqual(self.partitions()["k=b"], ["0,10,1"] * 2)

    def test_mistakes(self):
        for options, phrase in [
            ("--partition-by k", "writes a folder"),
            ("--partition-by k -o in.csv", "in.csv"),
            ("--append -o out", "give --partition-by"),
            ("--partition-by 'k, k' -o out", "named twice"),
            ("--partition-by kk -o out", "'kk'"),
            ("--partition-by 'k=upper(k)' -o out", "choose another name"),
            ("--partition-by 'window_start, window_end, k, count' -o out", "leaves no column"),
        ]:
            with self.subTest(options):
                self.assert_refused(f"{COUNTS} {options}", 2, phrase)
                self.assertEqual(self.tree(), [])


class FrontEnds(PartitionTest):
    def test_a_table_is_partitioned_in_the_declared_order_and_added_to(self):
        columns = "k STRING, v INT, `day` INT"
        sink = files("t", columns, "out", "csv", clauses="PARTITIONED BY (`day`, k)")
        self.write("job.sql", sink + "INSERT INTO t SELECT k, v, floor(t / 86400) FROM 'in.csv'")
        plan, _ = self.shell("windrow check job.sql && windrow run job.sql")
        self.assertIn("name the partitions: day and k", plan)
        expected = {"day=0/k=a": ["1", "4"], "day=0/k=b": ["2"], "day=1/k=a": ["8"]}
        self.assertEqual(self.partitions(header=0), expected)
        self.shell("windrow run job.sql")
        query = shlex.quote(sink + "SELECT k, sum(v) AS v FROM t WHERE `day` = 0 GROUP BY k")
        self.assertEqual(self.shell(f"windrow sql {query}")[0], "k,v\na,10\nb,4\n")

    def test_the_flag_is_for_the_select_and_not_for_an_insert(self):
        script = "INSERT INTO 'all.csv' SELECT k FROM 'in.csv'; SELECT k, v FROM 'in.csv'"
        self.shell(f'windrow sql "{script}" --partition-by k -o out')
        self.assertEqual(self.partitions(), {"k=a": ["1", "4", "8"], "k=b": ["2"]})
        self.assertEqual(self.read("all.csv"), "k\na\nb\na\na\n")

    def test_only_the_file_system_has_partitions(self):
        sink = table("t", "k STRING, v INT", KAFKA, "PARTITIONED BY (k)")
        self.write("job.sql", sink + "INSERT INTO t SELECT k, v FROM 'in.csv'")
        self.assert_refused("windrow check job.sql", 2, "only the connector 'filesystem'")

    def test_a_job_file(self):
        source = {"source": {"file": {"path": "in.csv", "time": "t", "timeFormat": "s"}}}
        by = ["day=strftime(window_start, '%F')", "k"]
        sink = {"sink": {"file": {"path": "out", "partitionBy": by, "timeOutput": "s"}}}
        steps = {"count": native(fixed("10s"), by=["k"]), "many": filtered(where=["count > 1"])}
        self.write("job.yaml", manifest({"in": source, **steps, "out": sink}))
        self.shell("windrow check job.yaml && windrow run job.yaml")
        self.assertEqual(self.partitions(), {"day=1970-01-01/k=a": ["0,10,2"]})

    def test_printed_jobs_write_the_same(self):
        job = f"{COUNTS} --partition-by 'big=count > 1, k' -o out"
        self.shell(f"{job} && mv out flags")
        self.shell(f"{job} --print-pipeline > job.yaml && windrow run job.yaml")
        self.assertEqual(self.partitions(), self.partitions("flags"))
        self.shell(f"rm -r out; {job} --print-sql > job.sh && bash job.sh")
        self.assertEqual(self.partitions(), self.partitions("flags"))


class Services(PartitionTest):
    def test_live_parts_appear_as_they_age(self):
        job = COUNTS.replace("in.csv", "-")
        process = self.start(f"exec {job} --delay 0s --partition-by k --roll-every 50ms -o out")
        process.stdin.write(b"t,k\n1,a\n10,b\n")
        process.stdin.flush()
        self.wait_until(lambda: self.partitions() == {"k=a": ["0,10,1"]})
        self.assertNotIn("_SUCCESS", self.tree())
        process.communicate(timeout=PATIENCE_S)
        self.assertEqual(self.partitions(), {"k=a": ["0,10,1"], "k=b": ["10,20,1"]})
        self.assertIn("_SUCCESS", self.tree())

    def test_a_service_resumes_and_keeps_its_levels(self):
        job = f"{COUNTS} --follow --delay 0s --max-jump off -o out"
        job += " --checkpoint state --checkpoint-every 20ms"
        process = self.start(f"exec {job} --partition-by k")
        self.wait_until(lambda: self.partitions() == {"k=a": ["0,10,2"], "k=b": ["0,10,1"]})
        self.stop(process)
        self.append("in.csv", "86410,b,1\n")
        self.assert_refused(f"{job} --partition-by count --allow-changes", 1, "partitioned by k")
        process = self.start(f"exec {job} --partition-by k")
        self.wait_until(lambda: self.partitions()["k=a"] == ["0,10,2", "86400,86410,1"])
        self.stop(process)

    def test_an_interrupted_job_leaves_nothing_that_looks_whole(self):
        rows = "".join(f"{n - n % 2 * 500},a\n" for n in range(200_000))
        self.write("in.csv", "t,k\n" + rows)
        process = self.start(f"exec {COUNTS} --delay 0s --late - --partition-by k -o out")
        self.next_byte(process.stdout)
        process.send_signal(signal.SIGINT)
        process.communicate(timeout=PATIENCE_S)
        self.assertEqual(process.returncode, -signal.SIGINT)
        self.assertRegex(" ".join(self.tree()), r"^k=a/\.part-\S+\.partial$")


class Crashes(PartitionTest):
    def test_kills_lose_and_repeat_nothing(self):
        dice = random.Random(5)
        rows = "".join(f"{n // 20},k{dice.randrange(9)},{n}\n" for n in range(120_000))
        self.write("in.csv", "t,k,v\n" + rows)
        job = f"{COUNTS} --delay 0s --agg 'sum(v)' --partition-by \"h=hour(window_start), k\""
        self.shell(f"{job} -o whole")
        read = """windrow sql "SELECT h, k, int(sum_v) FROM '{}' ORDER BY h, k, sum_v" """
        expected = self.shell(read.format("whole"))[0]
        kills = rounds = 0
        shapes = ["--roll-size 2K", "--format parquet", "--format parquet --roll-size 4K"]
        while kills < KILLS or rounds < len(shapes):
            kills += self.finish_despite_kills(dice, f"{job} -o out {shapes[rounds % len(shapes)]}")
            self.assertTrue(self.shell(read.format("out"))[0] == expected)
            self.assertEqual([name for name in self.tree() if "/" not in name], ["_SUCCESS"])
            self.shell("rm -r out")
            rounds += 1
