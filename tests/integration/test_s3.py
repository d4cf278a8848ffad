"""Objects in S3 as inputs and outputs. WINDROW_KILLS says how many kills there are."""

import gzip
import os
import random
import shlex
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

from harness import PATIENCE_S, SECONDS
from pipelines import fixed, manifest, native
from s3_harness import KEY, SECRET, S3Test
from test_sql_tables import files

KILLS = int(os.environ.get("WINDROW_KILLS", "6"))
COUNT = f"windrow aggregate {SECONDS} --fixed 10s --by k"
ROWS = "t,k,v\n1,a,1\n2,b,2\n3,a,4\n11,a,8\n"
COUNTS = "window_start,window_end,k,count\n0,10,a,2\n0,10,b,1\n10,20,a,1\n"


def events(count):
    dice = random.Random(1)
    return "t,k,v\n" + "".join(f"{n // 50},k{dice.randrange(4)},{n}\n" for n in range(count))


def noise(rows):
    """About 1 KB a row that cannot be compressed."""
    dice = random.Random(2)
    return "t,k,v\n" + "".join(f"{n},a,x{dice.randbytes(500).hex()}\n" for n in range(rows))


class Inputs(S3Test):
    def test_each_format(self):
        self.write("in.csv", ROWS)
        self.put("in.csv", ROWS)
        self.put("a b+c%20é.csv.gz", gzip.compress(ROWS.encode()))
        for name in ["in.parquet", "in.arrow", "in.jsonl"]:
            self.shell(f"""windrow sql "SELECT * FROM 'in.csv'" -o {name}""")
            self.put(name, (self.folder / name).read_bytes())
        for name in self.objects():
            with self.subTest(name):
                self.assertEqual(self.shell(f'{COUNT} "$TOP/{name}"'), (COUNTS, ""))
        self.assertIn("in.parquet", self.shell("windrow inspect $TOP/in.parquet")[0])

    def test_folders_and_globs_follow_the_rules_for_files(self):
        names = ["d=1/a.csv", "d=2/b.csv", "d=2/x/c.csv", "top.csv", "_tmp/e.csv", "d=1/.f.csv"]
        for number, name in enumerate(names):
            self.put(f"t/{name}", f"v\n{number}\n")
        self.put("t/_SUCCESS", "")
        self.put("t2/other.csv", "v\n9\n")
        for word, expected in [
            ("t", "0123"),
            ("t/", "0123"),
            ("t/*.csv", "3"),
            ("t/d=*/*.csv", "01"),
            ("t/**/[bc].csv", "12"),
        ]:
            out, _ = self.shell(f"""windrow sql "SELECT v FROM '$TOP/{word}' ORDER BY v" """)
            self.assertEqual("".join(out.split()[1:]), expected, word)
        query = "SELECT d, v FROM '$TOP/t/d=*/*' ORDER BY v"
        self.assertEqual(self.shell(f'windrow sql "{query}"')[0], "d,v\n1,0\n2,1\n")

    def test_a_lookup_table_beside_live_input(self):
        self.put("names.csv", "k,name\na,Ann\nb,Bo\n")
        out, _ = self.shell(f"{COUNT} --lookup $TOP/names.csv --on k --by name", stdin=ROWS)
        self.assertEqual(out.splitlines()[1:], ["0,10,a,Ann,2", "0,10,b,Bo,1", "10,20,a,Ann,1"])

    def test_a_listing_has_more_than_one_page(self):
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda n: self.put(f"{n:04}.csv", f"v\n{n}\n"), range(1050)))
        query = "SELECT count(*) AS n, sum(v) AS total FROM '$TOP/*.csv'"
        self.assertEqual(self.shell(f'windrow sql "{query}"')[0], "n,total\n1050,550725\n")

    def test_only_the_columns_in_use_are_fetched(self):
        self.write("in.csv", noise(12_000))
        self.shell("""windrow sql "SELECT * FROM 'in.csv'" -o in.parquet""")
        self.put("in.parquet", content := (self.folder / "in.parquet").read_bytes())
        relay = self.relay()
        query = "SELECT sum(t) AS n FROM '$TOP/in.parquet'"
        self.assertEqual(self.shell(f'windrow sql "{query}"')[0], "n\n71994000\n")
        self.assertLess(relay.answered, len(content) / 10)
        self.put("in2.parquet", content)
        query = "SELECT sum(length(v)) AS n FROM '$TOP/*.parquet'"
        self.assertEqual(self.shell(f'windrow sql "{query}"')[0], "n\n24024000\n")
        # The sample of the first rows fetches one block of 8 MiB, which the run fetches again.
        self.assertLess(relay.answered, 2 * len(content) + (11 << 20))

    def test_an_object_that_is_replaced_meanwhile_is_an_error(self):
        self.put("in.csv", text := noise(2000))

        def replace(block):
            if b"bytes=65536-" in block:
                self.put("in.csv", text.replace(",a,", ",b,"))

        self.relay(replace)
        self.assert_refused(f"{COUNT} $TOP/in.csv", 1, "in.csv", "replaced")

    def test_a_resume_refuses_an_object_that_has_changed(self):
        self.put("in.csv", ROWS)
        job = f"{COUNT} $TOP/in.csv --checkpoint state -o out.csv"
        self.shell(f"{job} && {job}")
        self.put("in.csv", ROWS.replace("b", "c"))
        self.assert_refused(job, 1, "has changed since the checkpoint")


class Outputs(S3Test):
    def setUp(self):
        super().setUp()
        self.write("in.csv", ROWS)

    def test_one_object_parts_and_partitions(self):
        for options in [
            "-o $TOP/one.csv",
            "-o $TOP/one.csv.gz",
            "-o $TOP/kept.csv --checkpoint state",
            "-o $TOP/part.csv --roll-size 1",
            "-o $TOP/lake --partition-by k --format parquet",
        ]:
            self.assertEqual(self.shell(f"{COUNT} in.csv {options}")[0], "")
        self.assertEqual(self.get("one.csv").decode(), COUNTS)
        self.assertEqual(gzip.decompress(self.get("one.csv.gz")).decode(), COUNTS)
        self.assertEqual(self.get("kept.csv").decode(), COUNTS)
        self.assertEqual(self.lines_of_parts("part-"), COUNTS.splitlines()[1:])
        self.assertRegex(
            " ".join(self.objects("lake")),
            r"^lake/_SUCCESS lake/k=a/part-\S+\.parquet lake/k=b/part-\S+\.parquet$",
        )
        self.assertEqual(self.shell("ls -A tmp")[0], "")
        again = f"{COUNT} in.csv -o $TOP/lake --partition-by k"
        self.assert_refused(again, 1, "has files already")

    def test_two_jobs_with_one_name_keep_all_their_parts(self):
        self.write("b.csv", "t,k\n0,b\n")
        job = f"exec {COUNT} --delay 0s --roll-size 1 -o $TOP/p.csv"
        first = self.start(job)
        first.stdin.write(b"t,k\n0,a\n10,a\n")
        first.stdin.flush()
        self.wait_until(self.objects)
        self.assertIn("parts of an earlier run", self.shell(f"{job} b.csv")[1])
        first.communicate(timeout=PATIENCE_S)
        self.assertCountEqual(self.lines_of_parts("p-"), ["0,10,a,1", "0,10,b,1", "10,20,a,1"])
        self.assertRegex(self.objects()[-1], r"^p-000002-[0-9a-f]{12}\.csv$")
        self.assert_refused(f"{job} b.csv --checkpoint state", 1, "knows nothing of it")

    def test_escaped_values_come_back(self):
        self.write("in.csv", "t,k\n1,../c\n1,50%\n1,a b\n1,a/b\n1,é\n")
        self.shell(f"{COUNT} in.csv -o $TOP/out --partition-by k --format parquet")
        self.assertEqual(
            [name.split("/")[1] for name in self.objects("out/k")],
            ["k=..%2Fc", "k=50%25", "k=a%20b", "k=a%2Fb", "k=é"],
        )
        out, _ = self.shell("""windrow sql "SELECT k FROM '$TOP/out' ORDER BY k" """)
        self.assertEqual(out, "k\n../c\n50%\na b\na/b\né\n")

    def test_a_failed_job_leaves_the_object_as_it_was(self):
        self.put("out.csv", "older")
        self.append("in.csv", "never,a,1\n")
        self.shell(f"{COUNT} in.csv --delay 0s -o $TOP/out.csv", 1)
        self.assertEqual((self.objects(), self.get("out.csv")), (["out.csv"], b"older"))
        self.assertEqual(self.shell("ls -A tmp")[0], "")

    def test_sql_tables(self):
        self.put("in/a.csv", ROWS.split("\n", 1)[1])
        script = files("a", "t INT, k STRING, v INT", f"{self.top}/in".replace("s3", "s3a"), "csv")
        columns = "k STRING, v INT"
        script += files("b", columns, f"{self.top}/b", "parquet", clauses="PARTITIONED BY (k)")
        script += files("c", columns, f"{self.top}/c", "json")
        inserts = "INSERT INTO b SELECT k, v FROM a; INSERT INTO c SELECT k, v FROM a"
        self.write("job.sql", script + inserts)
        self.shell("windrow check job.sql && windrow run job.sql && windrow run job.sql")
        for name in "bc":
            query = shlex.quote(f"{script} SELECT k, sum(v) AS v FROM {name} GROUP BY k")
            self.assertEqual(self.shell(f"windrow sql {query}")[0], "k,v\na,26\nb,4\n")

    def test_a_job_file_with_its_endpoint(self):
        self.put("in.csv", ROWS)
        source = {"path": f"{self.top}/*.csv", "time": "t", "timeFormat": "s"}
        sink = {"path": f"{self.top}/out", "partitionBy": "k", "timeOutput": "s"}
        vertices = {
            "in": {"source": {"file": source}},
            "count": native(fixed("10s"), by=["k"]),
            "out": {"sink": {"file": sink}},
        }
        unused = self.relay()
        self.write("job.yaml", manifest(vertices, run={"s3Endpoint": self.server.url}))
        self.shell("windrow check job.yaml && windrow run job.yaml")
        self.assertEqual(self.lines_of_parts("out/k=a/"), ["0,10,2", "10,20,1"])
        self.assertEqual(unused.answered, 0)


class Mistakes(S3Test):
    def test_the_library_is_loaded_only_for_s3(self):
        self.put("in.csv", ROWS)
        self.write("in.csv", ROWS)
        for word, is_loaded in [("in.csv", False), ("$TOP/in.csv", True)]:
            _, err = self.shell(f"LD_DEBUG=files {COUNT} {word} -o out.parquet")
            self.assertEqual("libarrow_s3" in err, is_loaded)

    def test_addresses_and_options(self):
        self.write("in.csv", ROWS)
        self.put("in.csv", ROWS)
        for words, status, phrase in [
            ("$TOP/none.csv", 2, "is no object"),
            ("$TOP/*.json", 2, "no object matches"),
            ("s3://no-such-bucket/a.csv", 1, "NO_SUCH_BUCKET"),
            ("in.csv -o s3://no-such-bucket/a.csv", 1, "NO_SUCH_BUCKET"),
            ("$TOP/../a.csv", 2, "write the key in full"),
            (f"in.csv -o $TOP/{'a' * 1000}", 2, "1,024 bytes"),
            ("$TOP --follow", 2, "read once"),
            ("in.csv -o $TOP/", 2, "is a folder"),
            ("$TOP/in.csv -o $TOP/in.csv", 2, "in.csv"),
            ("in.csv --checkpoint $TOP/state", 2, "not supported"),
            ("in.csv --s3-endpoint localhost", 2, "give a URL"),
        ]:
            with self.subTest(words):
                self.assert_refused(f"{COUNT} {words}", status, phrase)
        self.assertEqual(self.get("in.csv").decode(), ROWS)

    def test_an_endpoint_that_never_answered_is_an_error(self):
        with socket.socket() as closed:
            closed.bind(("127.0.0.1", 0))
            endpoint = f"--s3-endpoint http://127.0.0.1:{closed.getsockname()[1]}"
            self.assert_refused(f"{COUNT} $TOP/in.csv {endpoint}", 1, "cannot reach S3 at")

    def test_secrets_are_in_no_message_and_no_checkpoint(self):
        self.put("in.csv", ROWS)
        job = f"{COUNT} $TOP/in.csv -o $TOP/out --partition-by k --checkpoint state"
        host = self.server.url.removeprefix("http://")
        for command, status in [
            (f"AWS_SECRET_ACCESS_KEY={SECRET}x {job}", 1),
            (f"{job} --s3-endpoint http://{KEY}:{SECRET}@{host}", 2),
            (f"AWS_ENDPOINT_URL=http://{KEY}:{SECRET}@{host} {job}", 2),
            (f"{COUNT} s3://{KEY}:{SECRET}@lake/in.csv", 2),
            (f"{COUNT} $TOP/in.csv -o s3://{KEY}:{SECRET}@lake/out.csv", 2),
            (f"{COUNT} s3://{KEY}:{SECRET}@lake/in.csv --print-pipeline", 2),
            (f"{COUNT} s3://{KEY}:{SECRET}@lake/in.csv --print-sql", 2),
            (f"{job} --s3-endpoint http://{KEY}:{SECRET}@{host} --print-pipeline", 2),
            (f"{job} --s3-endpoint http://{KEY}:{SECRET}@{host} --print-sql", 2),
            (f"{job} --stats stats.json", 0),
            (f"{job} --print-pipeline", 0),
            ("windrow state state", 0),
        ]:
            with self.subTest(command):
                self.assertNotIn(SECRET, "".join(self.shell(command, status)))
        self.shell(f"grep -r -e {SECRET} -e {KEY} state stats.json", 1)


class Settings(S3Test):
    def test_credentials_from_a_profile(self):
        self.put("in.csv", ROWS)
        self.write("keys", f"[ann]\naws_access_key_id={KEY}\naws_secret_access_key={SECRET}\n")
        profile = "env -u AWS_ACCESS_KEY_ID -u AWS_SECRET_ACCESS_KEY -u AWS_REGION AWS_PROFILE=ann"
        job = f"{profile} AWS_SHARED_CREDENTIALS_FILE=keys {COUNT} $TOP/in.csv"
        self.assertEqual(self.shell(job), (COUNTS, ""))

    def test_a_certificate_must_be_trusted(self):
        self.put("in.csv", ROWS)
        job = f"{COUNT} $TOP/in.csv -o $TOP/out.csv --s3-endpoint {self.server.secure_url}"
        self.assert_refused(job, 1, "certificate")
        self.shell(f"AWS_CA_BUNDLE={self.server.certificate} {job}")
        self.assertEqual(self.get("out.csv").decode(), COUNTS)


class Outages(S3Test):
    def wait_for_message(self, process, words):
        while words not in self.next_line(process.stderr):
            pass

    def test_a_service_waits_for_a_server_that_goes_away(self):
        self.write("in.csv", "t,k\n0,a\n10,a\n")
        job = f"exec {COUNT} in.csv --follow --delay 0s --checkpoint state --checkpoint-every 50ms"
        job += " --partition-by k -o $TOP/out"
        process = self.start(job)
        expected = [f"{start},{start + 10},1" for start in (0, 10, 20)]
        self.wait_until(lambda: self.lines_of_parts("out") == expected[:1])
        for results, is_killed in [(2, False), (3, True)]:
            self.server.kill()
            try:
                self.append("in.csv", f"{results * 10},a\n")
                self.wait_for_message(process, "trying again")
                if is_killed:
                    process.kill()
                    process.wait()
            finally:
                self.server.start()
            process = self.start(job) if is_killed else process
            self.wait_until(lambda count=results: self.lines_of_parts("out") == expected[:count])
        self.stop(process)
        self.assertEqual(self.lines_of_parts("out"), expected)

    def test_live_results_stay_on_disk_if_the_job_is_stopped_in_an_outage(self):
        is_away = threading.Event()
        self.relay(lambda _: is_away.is_set())
        process = self.start(f"exec {COUNT} --delay 0s --roll-every 10ms -o $TOP/p.csv")
        process.stdin.write(b"t,k\n0,a\n10,b\n")
        process.stdin.flush()
        self.wait_until(self.objects)
        is_away.set()
        process.stdin.write(b"20,c\n")
        process.stdin.flush()
        self.wait_for_message(process, "trying again")
        process.terminate()
        _, err = process.communicate(timeout=PATIENCE_S)
        self.assertEqual(process.returncode, 1)
        self.assertIn(b"what was not uploaded is in", err)
        self.assertIn("10,20,b,1", self.shell("cat tmp/*/.p-*")[0])

    def test_transfers_that_break_off_are_made_again(self):
        self.put("in.csv", text := noise(24_000))
        passed, breaks = [0], [3e6, 3e6 + 1, 33e6, 38e6, 43e6, 52e6]

        def should_break(block):
            passed[0] += len(block)
            return bool(breaks) and passed[0] > breaks[0] and breaks.pop(0)

        self.relay(should_break)
        process = self.start("""windrow sql "SELECT * FROM '$TOP/in.csv'" -o $TOP/out.csv""")
        _, err = process.communicate(timeout=PATIENCE_S)
        self.assertEqual((process.returncode, breaks), (0, []), err)
        self.assertTrue(self.get("out.csv").decode() == text)


class Crashes(S3Test):
    def test_kills_lose_and_repeat_nothing(self):
        self.write("in.csv", text := events(120_000))
        self.put("in.csv", text)
        job = f"{COUNT} --delay 0s --agg 'sum(v)'"
        expected = self.shell(f"{job} in.csv")[0].splitlines()[1:]
        shapes = ["/out --partition-by 'key=k' --roll-size 2K", "/p.csv --roll-size 2K", "/one.csv"]
        dice = random.Random(6)
        kills = rounds = 0
        while kills < KILLS or rounds < len(shapes):
            output = f"-o $TOP/{rounds}{shapes[rounds % len(shapes)]}"
            kills += self.finish_despite_kills(dice, f"{job} $TOP/in.csv {output}")
            self.assertCountEqual(self.lines_of_parts(f"{rounds}/"), expected)
            rounds += 1
