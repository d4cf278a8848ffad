"""Pipelines, by replay."""

import json
import random
import subprocess

from pipelines import (
    ACCUMULATOR,
    EVERY_VERTEX,
    HTTP,
    LOG,
    NO_DELAY,
    SESSION,
    SLIDING,
    PipelineTest,
    filtered,
    fixed,
    manifest,
    native,
    stock,
)


def disorderly(count, seed):
    dice = random.Random(seed)
    return [
        (row * 1.5 - round(dice.expovariate(0.15), 3), dice.randrange(50), f"k{dice.randrange(4)}")
        for row in range(count)
    ]


class Stock(PipelineTest):
    def test_even_odd_and_a_keyed_sum(self):
        vertices = {
            "atoi": stock("map-even-odd"),
            "sum": stock("reduce-sum", fixed("10s"), keyed=True),
        }
        results = self.replay(
            vertices, [(1, 1), (2, 2), (3, "x"), (4, -5), (10, 4)], "--stats s.json"
        )
        self.assertEqual(results, [(9999, "2", "even"), (9999, "-4", "odd"), (19999, "4", "even")])
        self.assertIn("vertex 'sum': windrow's native sum stands in for quay.io/", self.err)
        stats = json.loads(self.read("s.json"))
        self.assertEqual(
            [stats[name] for name in ["read", "used", "filtered", "results"]], [5, 4, 1, 3]
        )

    def test_the_sum_passes_over_what_is_no_number_and_says_so(self):
        results = self.replay({"sum": stock("reduce-sum", fixed("10s"))}, [(1, 1, "a"), (2, "1.5")])
        self.assertEqual(results, [(9999, "1", "NON_KEYED_STREAM")])
        self.assertIn("1 row of 2 could not be read", self.err)

    def test_the_stream_sum_gives_each_hundred_and_then_the_rest(self):
        window = {"fixed": {"length": "10s", "streaming": True}}
        results = self.replay(
            {"sum": stock("reduce-stream-sum", window)}, [(1, 60), (2, 60), (3, 100)]
        )
        self.assertEqual([value for _, value, _ in results], ["120", "100", "0"])

    def test_sessions_that_touch_stay_apart_and_a_bridge_joins_them(self):
        vertices = {"count": stock("session-counter", SESSION, keyed=True)}
        messages = [
            (0, 1, "a"),
            (15, 1, "a"),
            (8, 1, "a"),
            (15, 1, "a"),
            (0, 1, "a:b"),
            (10, 1, "a:b"),
        ]
        results = self.replay(vertices, messages, watermark={"maxDelay": "1m"})
        self.assertEqual(results, [(9999, "1", "a:b"), (19999, "1", "a:b"), (24999, "4", "a")])

    def test_the_sorter_sorts_two_sources_and_is_never_late_downstream(self):
        vertices = {
            "a": HTTP,
            "b": HTTP,
            "sort": stock("stream-sorter", ACCUMULATOR, keyed=True),
            "out": LOG,
        }
        vertices |= {"count": stock("reduce-counter", fixed("1ms")), "counts": LOG}
        text = manifest(
            vertices, "a>sort b>sort sort>out sort>count count>counts", watermark={"maxDelay": "2m"}
        )
        a, b = disorderly(1500, 1), disorderly(1500, 2)
        _, err = self.shell(self.replay_command(text, ["out", "counts"], a=a, b=b))
        self.assertEqual([m[0] for m in self.messages()], sorted(round(m[0] * 1000) for m in a + b))
        self.assertEqual(sum(int(m[1]) for m in self.messages("counts")), 3000)
        self.assertNotIn("late", err)

    def test_a_strangers_image_of_the_same_name_is_not_stock(self):
        vertex = stock("map-even-odd")
        vertex["udf"]["container"] = {
            "image": "example.org/map-even-odd",
            "command": ["touch", "ran"],
        }
        command = self.replay_command(
            manifest({"src": HTTP, "own": vertex, "out": LOG}), src=[(1, 1)]
        )
        self.assert_refused(command, 2, "p.yaml, line", "--udf own=COMMAND", "--run-commands")
        self.assertEqual(self.files(), ["p.yaml", "src.in"])
        self.assertIn("own: needs its program", self.shell("windrow check p.yaml")[0])


class Windows(PipelineTest):
    def test_a_container_and_the_engine_agree(self):
        for window in [fixed("7s"), SLIDING, SESSION, {"sliding": {"length": "2s", "slide": "5s"}}]:
            for rule, lateness in [("window", "0s"), ("window", "4s"), ("event", "4s")]:
                with self.subTest(f"{window}, {rule}, {lateness}"):
                    group_by = {"keyed": True, "allowedLateness": lateness}
                    options = f"--late-by {rule} --late late.csv --stats stats.json"
                    messages = disorderly(300, 3)
                    ours = self.replay(
                        {"v": native(window, group_by=group_by, agg=["n=sum(value)"])},
                        messages,
                        options,
                    )
                    accounts = self.read("late.csv"), self.counts()
                    theirs = self.replay(
                        {"v": stock("reduce-sum", window, **group_by)}, messages, options
                    )
                    self.assertEqual([(t, str(json.loads(v)["n"]), k) for t, v, k in ours], theirs)
                    self.assertEqual(accounts, (self.read("late.csv"), self.counts()))
                    self.assertIn("late,", accounts[0])

    def test_the_two_late_rules(self):
        messages = [(7, 1), (3, 10), (12, 100), (8, 1000), (6, 10000)]
        for rule, lateness, total in [
            ("window", "0s", 11),
            ("event", "0s", 1),
            ("window", "5s", 11011),
            ("event", "5s", 1011),
        ]:
            vertices = {"sum": stock("reduce-sum", fixed("10s"), allowedLateness=lateness)}
            results = self.replay(vertices, messages, f"--late-by {rule}")
            self.assertEqual([value for _, value, _ in results], [str(total), "100"])

    def test_results_are_never_late_downstream(self):
        firsts = [
            native(SLIDING, group_by={"allowedLateness": "3s"}),
            native({"session": {"timeout": "1s", "mergeTouching": True}}),
            native({"session": {"timeout": "1500us"}}),
            native({"trailing": {"length": "5s"}}),
            native(
                fixed("5s"), group_by={"panes": {"allowedLateness": "9s", "trigger": "count(2)"}}
            ),
            native({"global": {}}, group_by={"panes": {"trigger": "every(5s)"}}),
            stock("session-counter", {"session": {"timeout": "1s"}}, keyed=True),
        ]
        messages = [(round(time), *rest) for time, *rest in disorderly(200, 4)]
        for first in firsts:
            with self.subTest(first):
                results = self.replay({"first": first}, messages)
                second = {"first": first, "second": stock("reduce-counter", fixed("1ms"))}
                counts = self.replay(second, messages, "--late-by window")
                self.assertEqual(sum(int(m[1]) for m in counts), len(results))
                self.assertEqual({m[0] for m in counts}, {m[0] for m in results})

    def test_chained_windows(self):
        vertices = {
            "a": stock("reduce-sum", fixed("5s"), keyed=True),
            "b": native(fixed("10s"), agg=["total=sum(value)"]),
            "c": native({"sliding": {"length": "20s", "slide": "10s"}}, agg=["most=max(total)"]),
        }
        results = self.replay(vertices, [(t, t, str(t % 2)) for t in range(20)])
        self.assertEqual(
            [(t, json.loads(v)["most"]) for t, v in results],
            [(9999, 45), (19999, 145), (29999, 145)],
        )


class Edges(PipelineTest):
    def test_tag_conditions(self):
        tagger = filtered(tags=["if(value % 2 = 0, 'two')", "if(value % 3 = 0, 'three')"])
        sinks = {"any": LOG, "both": LOG, "neither": LOG, "all": LOG}
        edges = (
            "src>tag tag>any:or:two,three tag>both:and:two,three tag>neither:not:two,three tag>all"
        )
        text = manifest({"src": HTTP, "tag": tagger, **sinks}, edges)
        self.shell(self.replay_command(text, sinks, src=[(n, n) for n in range(1, 7)]))
        values = {name: "".join(m[1] for m in self.messages(name)) for name in sinks}
        self.assertEqual(values, {"any": "2346", "both": "6", "neither": "15", "all": "123456"})

    def test_a_diamond_is_as_if_each_message_went_through_alone(self):
        total = stock("reduce-sum", SLIDING, keyed=True)
        messages = disorderly(3000, 5)
        straight = self.replay({"sum": total}, messages)
        self.assertIn("came late", self.err)
        halves = {"low": filtered(where=["value < 25"]), "high": filtered(where=["value >= 25"])}
        text = manifest(
            {"src": HTTP, **halves, "sum": total, "out": LOG},
            "src>low src>high low>sum high>sum sum>out",
            watermark=NO_DELAY,
        )
        self.shell(self.replay_command(text, src=messages))
        self.assertEqual(self.messages(), straight)

    def test_the_slower_source_holds_the_watermark(self):
        text = manifest(
            {"a": HTTP, "b": HTTP, "sum": stock("reduce-sum", fixed("10s")), "out": LOG},
            "a>sum b>sum sum>out",
            watermark=NO_DELAY,
        )
        self.shell(self.replay_command(text, a=[(1, 1), (100, 2)], b=[(2, 4)]))
        self.assertEqual([value for _, value, _ in self.messages()], ["5", "2"])


class Native(PipelineTest):
    def test_what_a_filter_can_change(self):
        message = [(1, '{"id": "007", "at": {"s": 5}, "n": 1}', "k")]
        for fields, expected in [
            ({"let": ["n=n+1, m=at.s"]}, (1000, '{"id":"007","at":{"s":5},"n":2,"m":5}', "k")),
            ({"select": ["id", "key=_key"]}, (1000, '{"id":"007","key":"k"}', "k")),
            ({"value": "id || '!'", "keys": ["n, id"]}, (1000, "007!", "1", "007")),
            ({"time": "from_epoch(at.s)", "value": "length(_value)"}, (5000, "37", "k")),
        ]:
            results = self.replay({"f": filtered(**fields)}, message, watermark={"disabled": True})
            self.assertEqual(results, [expected])

    def test_a_files_times_are_read_whenever_a_window_goes_by_them(self):
        self.write("in.csv", "ts,v\n1700000011,late\n1700000001,early\n")
        source = {
            "source": {"file": {"path": "in.csv"}, "transformer": {"filter": {"where": "true"}}}
        }
        for window, end in [(fixed("1m"), 1700000039999), ({"global": {}}, 1700000011000)]:
            vertices = {"in": source, "w": native(window, agg=["first(v)"]), "out": LOG}
            self.shell(self.replay_command(manifest(vertices, watermark={"disabled": True})))
            [(time, value)] = self.messages()
            self.assertEqual((time, json.loads(value)["first_v"]), (end, "early"))

    def test_file_sinks_write_only_what_their_format_can_say(self):
        sinks = {name: {"sink": {"file": {"path": f"out.{name}"}}} for name in ["jsonl", "csv"]}
        text = manifest({"src": HTTP, **sinks}, "src>jsonl src>csv:or:never")
        self.shell(self.replay_command(text, [], src=[(1, "{oops"), (2, '{\r\n"a": 1}')]))
        self.assertEqual(self.read("out.jsonl"), '{"value":"{oops"}\n{"a":1}\n')
        self.assertEqual(self.read("out.csv"), "")

    def test_the_delay_can_be_given_anew(self):
        vertices = {"sum": stock("reduce-sum", fixed("10s"))}
        results = self.replay(vertices, [(11, 1), (1, 2)], "--delay 5s")
        self.assertEqual([value for _, value, _ in results], ["2", "1"])

    def test_keys_come_through_whole(self):
        vertices = {"n": native(fixed("1m"), group_by={"keyed": True})}
        keys = [("a:b", "c"), ("a", "b:c"), ('["a","b:c"]',), ()]
        results = self.replay(vertices, [(1, 1, *key) for key in keys])
        self.assertCountEqual([result[2:] for result in results], keys)

    def test_files_in_and_out_with_a_second_window(self):
        self.write("in.csv", "ts,k,v\n1700000000,007,1\n1700000001,b,2\n1700000060,b,5\n")
        vertices = {
            "in": {"source": {"file": {"path": "in.csv"}}},
            "sums": native(fixed("1m"), by=["k"], agg=["v=sum(v)"]),
            "most": native(fixed("1h"), agg=["max(v), first(k)"]),
            "table": {"sink": {"file": {"path": "sums.csv", "timeOutput": "s"}}},
            "rows": {"sink": {"file": {"path": "most.jsonl"}}},
        }
        self.write("p.yaml", manifest(vertices, "in>sums sums>table sums>most most>rows"))
        self.shell("windrow run p.yaml")
        self.assertEqual(
            self.read("sums.csv").splitlines(),
            [
                "window_start,window_end,k,v",
                "1699999980,1700000040,007,1",
                "1699999980,1700000040,b,2",
                "1700000040,1700000100,b,5",
            ],
        )
        most = json.loads(self.read("most.jsonl"))
        self.assertEqual(
            (most["window_start"], most["max_v"], most["first_k"]),
            ("2023-11-14T22:00:00Z", 5, "007"),
        )

    def test_a_files_spelling_holds_downstream(self):
        self.write("in.csv", "ts;paid;v\n01/02/2024 10:00;01/02/2024 11:00;1.500\n")
        spelling = {"decimal": "comma", "timeFormat": "%d/%m/%Y %H:%M", "inputTz": "Europe/Berlin"}
        vertices = {
            "in": {"source": {"file": {"path": "in.csv", "time": "ts", **spelling}}},
            "f": filtered(value="(v + 0) || ' at ' || time(paid)"),
            "out": LOG,
        }
        self.shell(self.replay_command(manifest(vertices)))
        self.assertEqual(self.messages(), [(1706778000000, "1500 at 2024-02-01T10:00:00Z")])

    def test_lines_in_and_out(self):
        self.write("in.txt", 'a;"1\r\n\n{b;2')
        vertices = {
            "in": {"source": {"file": {"path": "in.txt", "lines": True}}},
            "cut": filtered(value="split_part(_value, ';', 1)"),
            "out": {"sink": {"file": {"path": "out.txt", "lines": True, "firstLine": "names"}}},
        }
        self.write("p.yaml", manifest(vertices))
        self.shell("windrow run p.yaml")
        self.assertEqual(self.read("out.txt"), "names\na\n\n{b\n")

    def test_a_field_that_a_table_cannot_take_is_told(self):
        text = manifest({"src": HTTP, "out": {"sink": {"file": {"path": "out.csv"}}}})
        _, err = self.shell(self.replay_command(text, [], src=[(1, '{"a": 1}'), (2, '{"b": 2}')]))
        self.assertIn("the field 'b' is not passed on", err)


class Mistakes(PipelineTest):
    def setUp(self):
        super().setUp()
        text = manifest({"src": HTTP, "sum": native(fixed("1s"), agg=["sum(value)"]), "out": LOG})
        self.command = self.replay_command(text, src=[])

    def test_bad_messages_are_named(self):
        for line, phrase in [
            ('{"value": "1"}', "src.in, line 2: it has no event_time"),
            ('{"event_time": 1}', "it has no value"),
            ('{"event_time": 1, "value": "1", "keys": [1]}', "no list of strings"),
            ("1,2", "not valid JSON"),
            ('{"event_time": 1, "value": "x"}', "vertex 'sum', message 2: column 'value'"),
        ]:
            self.write("src.in", f'{{"event_time": 1, "value": "1"}}\n{line}\n')
            self.assert_refused(self.command, 1, phrase)
            self.assertNotIn("out.jsonl", self.files())
            self.shell(f"{self.command} --on-error skip --rejects bad.csv && rm out.jsonl")
            self.assertEqual(len(self.read("bad.csv").splitlines()), 2)

    def test_wrong_usage(self):
        for options, phrase in [
            ("--input scr=x", "did you mean 'src'"),
            ("--input src=x", "twice"),
            ("--output out", "VERTEX=FILE"),
            ("--udf sum=true", "no vertex with a container"),
            ("--late src.in", "is also an input"),
        ]:
            self.assert_refused(f"{self.command} {options}", 2, phrase)

    def test_what_would_go_wrong_in_silence(self):
        for vertex, phrase in [
            (filtered(where="kk = 1"), "no row has the field 'kk'"),
            (filtered(time="from_epoch(k)"), "the watermark would not follow"),
            (stock("reduce-sum", {"global": {}}), "a container takes only"),
        ]:
            command = self.replay_command(
                manifest({"src": HTTP, "v": vertex, "out": LOG}), src=[(1, '{"k": 1}')]
            )
            self.assert_refused(command, 2, phrase)

    def test_a_slide_above_the_length_is_told_once(self):
        gaps = native({"sliding": {"length": "1s", "slide": "2s"}})
        self.replay({"count": gaps}, [(0, 1)])
        self.assertEqual(self.err.count("the slide, 2s, is above"), 1)
        self.write("in.csv", "t\n2026-01-01\n")
        self.shell("windrow aggregate in.csv --sliding 1s/2s --print-pipeline > flags.yaml")
        for command in ["run", "check"]:
            _, said = self.shell(f"windrow {command} flags.yaml")
            self.assertEqual(said.count("the slide, 2s, is above"), 1)

    def test_what_cannot_be_run_can_be_replaced(self):
        nats = {"source": {"nats": {"url": "nats", "subject": "s", "queue": "q"}}}
        command = self.replay_command(manifest({"src": nats, "out": LOG}), src=[(1, "a")])
        self.assert_refused("windrow run p.yaml", 2, "p.yaml, line", "nats")
        self.shell(command)
        self.assertEqual(self.messages(), [(1000, "a")])


class Checkpoints(PipelineTest):
    def test_killed_runs_end_with_the_files_of_an_unbroken_one(self):
        command = self.replay_command(EVERY_VERTEX, a=disorderly(12_000, 6), b=disorderly(9000, 7))
        command += " --late late.csv --stats stats.json"
        names = ["out.jsonl", "table.csv", "late.csv"]
        self.shell(command)
        unbroken = [self.read(name) for name in names], self.counts()
        self.shell(f"rm {' '.join(names)} stats.json")
        resumed, patience_s = 0, 0.02
        while True:
            process = self.start(f"exec {command} --checkpoint state --checkpoint-every 1ns")
            try:
                process.wait(patience_s)
            except subprocess.TimeoutExpired:
                process.kill()
            err = process.communicate()[1]
            resumed += b"resuming" in err and b"after 0 rows" not in err
            if process.returncode >= 0:
                break
            patience_s *= 1.2
        self.assertEqual(process.returncode, 0, err)
        self.assertGreater(resumed, 0)
        self.assertEqual(([self.read(name) for name in names], self.counts()), unbroken)

    def test_another_pipeline_is_refused(self):
        self.shell(self.replay_command(EVERY_VERTEX, a=[], b=[]) + " --checkpoint state")
        for old, new, phrase in [
            ("median", "max", "vertex 'most', it had --agg"),
            ('"4s"', '"3s"', "visits"),
        ]:
            command = self.replay_command(EVERY_VERTEX.replace(old, new), a=[], b=[])
            self.assert_refused(f"{command} --checkpoint state", 1, "another job", phrase)
