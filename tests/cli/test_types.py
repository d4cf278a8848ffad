"""Columns get their types from the bytes in input order, or from --types."""

import array
import fcntl
import json
import os
import random
import subprocess
import termios
import time

from harness import PATIENCE_S, ProgramTest
from pipelines import fixed, manifest, native

T0 = 1_717_200_000  # 2024-06-01
LIVE = "--time t --fixed 10s --delay 0s --on-error skip"


def csv_of(*values):
    return "t,v\n" + "".join(f"{T0 + i},{value}\n" for i, value in enumerate(values))


def jsonl_of(*values):
    """The values are JSON text."""
    return "".join(f'{{"t":{T0 + i},"v":{value}}}\n' for i, value in enumerate(values))


class TypesTest(ProgramTest):
    def results(self, text, options, pipe=False):
        """Each result without its window, from a file or from a pipe."""
        self.write("in.txt", text)
        source = "cat in.txt | windrow aggregate -" if pipe else "windrow aggregate in.txt"
        window = LIVE if pipe else "--time t --global --on-error skip"
        out, _ = self.shell(f"{source} {window} {options} --format jsonl")
        return [list(json.loads(line).values())[2:] for line in out.splitlines()]

    def assert_results(self, text, options, wanted):
        for pipe in [False, True]:
            with self.subTest(text=text, options=options, pipe=pipe):
                # As JSON, since in Python 1 equals both 1.0 and True.
                self.assertEqual(json.dumps(self.results(text, options, pipe)), json.dumps(wanted))

    def assert_job_refused(self, text, options, status, *phrases):
        self.write("in.txt", text)
        self.assert_refused(
            f"windrow aggregate in.txt --time t --global {options}", status, *phrases
        )


class Inferred(TypesTest):
    def test_placeholders_and_bad_rows_settle_nothing(self):
        extremes = "--agg 'min(v), max(v)'"
        for first in [["-", "-", "-"], ["?", "--", "unknown"], ["", "NA", "#DIV/0!"]]:
            self.assert_results(csv_of(*first, 10, 9), extremes, [[9, 10]])
        self.assert_results(csv_of("-", "b", "a"), "--agg 'max(v)'", [["b"]])
        self.assert_results(f"t,v\n{T0},\ns,kg\ns,kg\n{T0},9\n{T0},10\n", extremes, [[9, 10]])

    def test_a_stray_first_time_costs_no_other_row(self):
        for first in ["soon", 5]:
            text = f"t,v\n{first},1\n"
            text += "".join(f"{T0}00{i},1\n" for i in range(3))
            self.assertEqual(self.results(text, "--header", pipe=True), [[3]])

    def test_dates_are_compared_as_times(self):
        latest = "--agg 'max(v)'"
        self.assert_results(csv_of("12/31/2023", "01/15/2024"), latest, [["2024-01-15T00:00:00Z"]])
        self.assert_results(csv_of("02/03/2024", "13/02/2024"), latest, [["2024-03-02T00:00:00Z"]])
        self.assert_results(csv_of("9 Jan 2024", "1 Feb 2024"), latest, [["2024-02-01T00:00:00Z"]])
        zoned = csv_of("2024-01-01T12:00:00+09:00", "2024-01-01T05:00:00Z")
        self.assert_results(zoned, latest, [["2024-01-01T05:00:00Z"]])
        self.assert_results(csv_of("2023-12-31", "2024-01-15"), latest, [["2024-01-15"]])

    def test_what_has_no_plain_order_is_refused_with_a_cure_that_works(self):
        for values, cure, wanted in [
            (["9.5 kg", "120.0 kg"], "float(regexp_replace(v, '[^0-9.-]', '', 'g'))", 120.0),
            (["01/02/2024", "02/01/2024"], "strptime(v, '%d/%m/%Y')", "2024-02-01T00:00:00Z"),
        ]:
            self.assert_job_refused(csv_of(*values), "--agg 'max(v)'", 1, cure)
            self.assert_results(csv_of(*values), f'--agg "max({cure})"', [[wanted]])
        self.assert_results(csv_of("9.5 kg", "1 kg"), "--agg 'count_if(v = v)'", [[2]])

    def test_amounts_in_one_currency_are_numbers(self):
        prices = csv_of("$9.50", "$120.00", "-$1.25")
        self.assert_results(prices, "--agg 'min(v), max(v)'", [[-1.25, 120.0]])
        self.assert_results(prices, "--agg 'sum(v)'", [[128.25]])
        self.assert_job_refused(
            csv_of("$9.50", "£1"), "--agg 'max(v)'", 1, "line 3", "not a number"
        )

    def test_versions_and_long_ids_stay_apart(self):
        distinct = "--agg 'count_distinct(v), approx_count_distinct(v)'"
        ids = [f"1234567890123456789{digit}" for digit in "0120"]
        for values, count in [
            (["2.1", "2.10", "2.1"], 2),
            (["2.10", "2.1", "2.10"], 2),
            (ids, 3),
            ([id * 3 for id in ids], 3),
            (["1", "1.0", "NA", "2"], 2),
        ]:
            self.assert_results(csv_of(*values), distinct, [[count, count]])
        self.assertEqual(
            self.results(csv_of("2.1", "2.10.1", "2.20"), "--agg 'last(v)'"), [["2.20"]]
        )
        late = csv_of(*["2.1"] * 1500, "2.10")
        self.assertEqual(self.results(late, distinct), [[2, 2]])
        self.assert_results(csv_of("2.50", "2.50", "2.55"), "--agg 'top_k(v, 2)'", [[[2.5, 2.55]]])

    def test_equal_json_keys_are_one_key_in_the_form_of_the_first(self):
        for values, wanted in [
            (["200", '"200"', "200.0", '"0200"'], [["0200", 1], [200, 3]]),
            (["null", '"200"', "200"], [[None, 1], ["200", 2]]),
            (["0.0", "-0.0", "0"], [[0.0, 3]]),
            (["true", '"true"'], [[True, 2]]),
        ]:
            self.assert_results(jsonl_of(*values), "--by v", wanted)
        self.assert_results(csv_of(0.2, -0.2), "--by 'round(float(v))'", [[0.0, 2]])

    def test_uses_are_checked_before_the_first_row(self):
        self.assert_job_refused(csv_of(1), "--agg 'hour(sum(v))'", 2, "a time is needed")
        self.assert_job_refused(csv_of(1), "--agg 'abs(collect(v))'", 2, "list(number)")
        self.assert_job_refused(csv_of("2024-06-01"), "--agg 'sum(v)'", 2, "a number is needed")


class Declared(TypesTest):
    def test_a_declared_type_holds_for_every_use(self):
        self.assert_results(
            csv_of(10, 9), "--types v=text --agg 'max(v), sum(int(v))'", [["9", 19]]
        )
        self.assert_results(csv_of("007", 7), "--types V=int8 --by v", [[7, 2]])
        self.assert_results(jsonl_of(1, '"1"'), "--types v=text --by v", [["1", 2]])
        self.assert_results(csv_of("yes", "0"), "--types v=boolean --agg 'first(v)'", [[True]])
        self.assertEqual(
            self.rows("--global --types 'v=decimal(18,2)' --agg 'sum(v)'", csv_of("10.1", "20.2")),
            [",,30.30"],
        )

    def test_a_value_that_does_not_fit_is_a_bad_row(self):
        for value, type in [("1.005", "decimal(18,2)"), ("128", "int8"), ("1.5", "int64")]:
            options = f"--types 'v={type}' --agg 'first(v)'"
            self.assert_job_refused(csv_of(1, value), options, 1, "line 3", value, type, "wider")

    def test_mistakes_are_refused(self):
        for types, phrase in [
            ("w=text", "no column 'w'"),
            ("v=txt", "'txt' is not a type"),
            ("v", "NAME=TYPE"),
            ("v=decimal(40,2)", "1 to 38 digits"),
            ("v=text, v=int64", "two types"),
            ("v=text", "declared as text"),
        ]:
            self.assert_job_refused(csv_of(1), f"--types '{types}' --agg 'sum(v)'", 2, phrase)

    def test_spaces_around_a_whole_record_get_no_warning(self):
        self.write("in.jsonl", '{"_value": " a", "k": " b"}\n')
        _, err = self.shell("windrow agg in.jsonl --global --by k --agg 'max(length(_value))'")
        self.assertIn("column 'k' has text such as ' b'", err)
        self.assertNotIn("_value", err)

    def test_inspect_and_check_show_the_schema(self):
        self.write("in.csv", f"t,v,unit price,k\n{T0},1,2.5,a\n")
        schema = 't=timestamp, v=int64, "unit price"=number, k=text'
        self.assertIn(f"Schema: {schema}\n", self.shell("windrow inspect in.csv")[0])
        self.shell(f"windrow assign in.csv --global --types '{schema}'")

        source = {"path": "in.csv", "time": "t", "types": "v=decimal(9,2)"}
        vertices = {
            "in": {"source": {"file": source}},
            "sum": native(fixed("10s"), by=["k"], agg=["count(), sum(v), mean(v), s=sum(v * v)"]),
            "out": {"sink": {"file": {"path": "out.csv"}}},
        }
        self.write("p.yaml", manifest(vertices))
        self.assertIn(
            "  1. scan: in\n"
            "     t=timestamp, k=text, v=decimal(9,2)\n"
            "  2. window of 1: sum\n"
            "     window_start=timestamp, window_end=timestamp, k=text, count=int64,"
            " sum_v=decimal(38,2), mean_v=float64, s=decimal(38,4)\n",
            self.shell("windrow check p.yaml")[0],
        )


class Pauses(ProgramTest):
    TIMES = (
        lambda second: T0 + second,
        lambda second: (T0 + second) * 1000,
        lambda second: f"{10 + second // 10}/06/2024 12:00:{second % 60:02}",
    )
    VALUES = (
        ["9", "10", "2.5", "-3"],
        ["9", "10", "1,234", "1,5"],
        ["12/31/2023", "01/15/2024", "02/03/2024"],
        ["2.1", "2.10", "2.9"],
        ["b", "a", "1984"],
    )
    STRAYS = ("-", "?", "", "NA", "oops", "007")

    def random_input(self, dice):
        spell, values, is_json = (
            dice.choice(self.TIMES),
            dice.choice(self.VALUES),
            dice.random() < 0.5,
        )
        lines = [] if is_json else ["t,k,v"]
        for row in range(15):
            stray = 0.6 if row < 3 else 0.1
            t = dice.choice(["soon", 5]) if dice.random() < stray / 3 else spell(3 * row)
            v = dice.choice(self.STRAYS if dice.random() < stray else values)
            k = dice.choice([200, "200", 404, "x"])
            lines.append(json.dumps({"t": t, "k": k, "v": v}) if is_json else f'{t},{k},"{v}"')
        return "".join(line + "\n" for line in lines).encode()

    def outcome(self, data, cuts, options, job="aggregate - --time t --header --by k"):
        """Runs a job whose input pauses at `cuts`, each time until windrow has read what came."""
        job += " --fixed 10s --delay 0s --max-jump off --on-error skip"
        process = self.start(
            f"exec windrow {job} {options} --rejects bad.jsonl >out 2>err",
            stdin=subprocess.PIPE,
        )
        unread = array.array("i", [0])

        def has_read():
            fcntl.ioctl(process.stdin, termios.FIONREAD, unread)
            return unread[0] == 0 or process.poll() is not None

        try:
            for start, end in zip([0, *cuts], [*cuts, len(data)], strict=True):
                os.write(process.stdin.fileno(), data[start:end])
                self.wait_until(has_read)
                time.sleep(0.01)  # This is the pause under test. Nothing depends on its length.
        except BrokenPipeError:
            pass  # The job was refused, which the status shows.
        process.stdin.close()
        status = process.wait(PATIENCE_S)
        out = (self.folder / "out").read_bytes()
        if "arrows" in options:  # The first message of a stream is its schema.
            return status, out[: 8 + int.from_bytes(out[4:8], "little")]
        return (status, out, self.read("bad.jsonl")) if status == 0 else (status,)

    def test_pauses_anywhere_in_a_pipe_change_no_type_and_no_result(self):
        with_results = 0
        for seed in range(16):
            dice = random.Random(seed)
            data = self.random_input(dice)
            aggregates = dice.choice(["min(v), max(v)", "sum(v)", "first(v), count_distinct(v)"])
            options = f"--agg '{aggregates}' --format {'arrows' if seed % 4 == 0 else 'jsonl'}"
            whole = self.outcome(data, [], f"{options} --threads 1")
            with_results += whole[0] == 0 and whole[1] != b""
            line_ends = [at + 1 for at, byte in enumerate(data) if byte == ord("\n")]
            for cuts in [line_ends[:5], sorted(dice.sample(range(1, len(data)), 6))]:
                with self.subTest(seed=seed, cuts=cuts, data=data):
                    self.assertEqual(self.outcome(data, cuts, f"{options} --threads 3"), whole)
        self.assertGreater(with_results, 10)

    def random_layout(self, dice):
        """Rows whose header, delimiter, fields and time column all have to be inferred."""
        is_json, mark = dice.random() < 0.5, dice.choice(",;|")
        lines = dice.choice(
            [[], [], ["Report"], ["Report", "Made by Ann"], ["Site,Oslo", "Floor,4"]]
        )
        if not is_json and dice.random() < 0.7:
            lines.append(mark.join(["t", "seen", "v"]))
        for row in range(8):
            t = "" if row == 0 and dice.random() < 0.3 else T0 + 3 * row
            seen = T0 if row > dice.choice([1, 2]) else ""
            v = dice.choice(["a", 5, "2.5"])
            fields = {"t": t, "v": v} | ({"seen": seen} if seen else {})
            lines.append(json.dumps(fields) if is_json else f"{t}{mark}{seen}{mark}{v}")
        end = dice.choice(["\n", "\r\n"])
        return "".join(line + end for line in lines).encode()

    def test_pauses_anywhere_in_a_pipe_change_no_header_no_field_and_no_time_column(self):
        with_results = 0
        for seed in range(16):
            dice = random.Random(seed)
            data = self.random_layout(dice)
            whole = self.outcome(data, [], "--format jsonl", "assign -")
            with_results += whole[0] == 0 and whole[1].count(b"\n") >= 7
            line_ends = [at + 1 for at, byte in enumerate(data) if byte == ord("\n")]
            for cuts in [line_ends[:5], sorted(dice.sample(range(1, 70), 5))]:
                with self.subTest(seed=seed, cuts=cuts, data=data):
                    self.assertEqual(self.outcome(data, cuts, "--format jsonl", "assign -"), whole)
        self.assertGreater(with_results, 10)

    def test_a_header_under_titles_is_waited_for(self):
        data = f"Site,Oslo\nFloor,4\nt,k,v\n{T0},a,1\n".encode()
        out = self.outcome(data, [10, 18, 24], "--format csv", "assign -")[1]
        self.assertTrue(out.startswith(f"t,k,v,window_start,window_end\n{T0},a,1,".encode()), out)

    def test_assign_passes_on_the_fields_of_the_first_row_and_those_that_are_declared(self):
        data = f'{{"t":{T0}}}\n{{"t":{T0},"a":1,"b":2}}\n'.encode()
        out = self.outcome(data, [], "--format csv --types b=int64", "assign -")[1]
        rows = [line.split(",")[:-2] for line in out.decode().splitlines()]
        self.assertEqual(rows, [["t", "b"], [str(T0), ""], [str(T0), "2"]])
        self.assertIn("the field 'a' is left out", self.read("err"))
        self.assertNotIn("'b'", self.read("err"))

    def test_extremes_are_numbers_in_typed_output_whatever_comes_first(self):
        def schema(first):
            data = f"t,k,v\n{T0},a,{first}\n{T0},a,9.5\n".encode()
            return self.outcome(data, [], "--agg 'min(v), max(v)' --format arrows")

        self.assertEqual(schema("-"), schema(1.5))
        self.assertEqual(schema(""), schema(1.5))
        self.assertEqual(schema("oops"), schema(1.5))
        self.assertEqual(schema(1.5)[0], 0)

    def test_stray_words_decide_no_extreme_and_text_keeps_its_numerals(self):
        def extremes(values, is_json):
            rows = [{"t": T0, "k": row, "v": v} for row, v in enumerate(values)]
            lines = [json.dumps(r) if is_json else "{t},{k},{v}".format(**r) for r in rows]
            data = "".join(f"{line}\n" for line in ([] if is_json else ["t,k,v"]) + lines)
            options = "--agg 'min(v), max(v), arg_max(k, v)' --format jsonl"
            out = self.outcome(data.encode(), [], options, "aggregate - --time t")[1]
            return list(json.loads(out).values())[2:]

        for values, wanted in [
            (["oops", 9, 10], [9, 10, 2]),
            (["oops", "again", "more", 9, 10, 8, 7], [7, 10, 4]),
            (["b", "c", 1984, "a"], ["1984", "c", 1]),
            (["b", 1984, "c", "a"], ["1984", "c", 2]),
            (
                ["oops", "12/31/2023", "01/15/2024"],
                ["2023-12-31T00:00:00Z", "2024-01-15T00:00:00Z", 2],
            ),
        ]:
            for is_json in False, True:
                with self.subTest(values=values, is_json=is_json):
                    self.assertEqual(extremes(values, is_json), wanted)

    def test_a_word_before_numbers_or_dates_is_not_passed_over_in_silence(self):
        job = "cat in.csv | windrow aggregate - --time t --fixed 1m --delay 0s --agg 'max(v)'"
        for values in ["apple", 5, 7], ["apple", 5], ["soon", "12/31/2023", "01/15/2024"]:
            self.write("in.csv", csv_of(*values))
            self.assert_refused(job, 1, "line 3", f"'{values[1]}'", "--types 'v=number'")
            self.assertIn("has both words and", self.shell(f"{job} --on-error skip")[1])
        self.assertTrue(self.shell(f"{job} --types v=text")[0].endswith(",soon\n"))

    def test_a_numeral_among_words_costs_a_service_no_word(self):
        values = ["b", 1984, "c", "d", "a", "e"]
        self.write(
            "in.csv",
            "t,v\n" + "".join(f"{60 * (i // 2)},{v}\n" for i, v in enumerate(values)) + "180,f\n",
        )
        process = self.start(
            "exec windrow agg in.csv --follow --time t --time-format s --time-output s"
            " --fixed 1m --delay 0s --agg 'count(), max(v)' -o out.csv --checkpoint state"
        )
        self.wait_for_text("out.csv", "60,120,2,d\n120,180,2,e\n")
        messages = self.stop(process)[1]
        self.assertNotIn("bad row", messages)
        self.assertIn("both words and numbers", messages)

    def test_a_stream_has_the_types_of_its_first_result_however_soon_the_next_comes(self):
        def schema(second):
            data = f"t,k,v\n{T0},a,\n{T0 + 10},a,{second}\n{T0 + 20},a,\n".encode()
            return self.outcome(data, [], "--agg 'last(v), collect(v)' --format arrows")

        self.assertEqual(schema(1.5), schema(""))
        self.assertEqual(schema(1.5)[0], 0)

    def test_a_pipe_whose_results_come_at_its_end_is_waited_for(self):
        rows = """echo '{"v":"oops"}'; sleep 0.3; echo '{"v":9}'; echo '{"v":10}'"""
        job = "windrow aggregate - --global --agg 'max(v)' --on-error skip"
        self.assertEqual(self.shell(f"({rows}) | {job}")[0].splitlines()[1], ",,10")

    def test_the_first_result_does_not_wait_for_a_sample(self):
        process = self.start(
            f"exec windrow aggregate - {LIVE} --agg 'min(v), max(v), first(w)'"
            " --format jsonl --time-output s 2>err",
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        rows = [(0, "-"), (1, 10), (2, 9), (10, 1)]
        text = "t,v,w\n" + "".join(f"{T0 + second},{value},\n" for second, value in rows)
        os.write(process.stdin.fileno(), text.encode())
        result = json.loads(self.next_line(process.stdout))
        self.assertEqual(list(result.values()), [T0, T0 + 10, 9, 10, None])
