"""Keywords, errors and warnings, held to the program's."""

import json
import warnings
from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import windrow
from samples import JOB, ROWS, SENSORS, ModuleTest, program, row

SECOND = timedelta(seconds=1)
SAME_JOBS = {
    "--fixed 30s --offset=-5s": {"window": windrow.fixed(30 * SECOND, offset=-5 * SECOND)},
    "--fixed 1w --week-start sun": {"window": windrow.fixed("1w", week_start="sun")},
    "--sliding 1m/1500ms --partial mark": {
        "window": windrow.sliding(60 * SECOND, 1.5 * SECOND),
        "partial": "mark",
    },
    "--cumulate 1m/20s --by sensor --top=1_by_count": {
        "window": windrow.cumulate("1m", "20s"),
        "by": ["sensor"],
        "top": "1 by count",
    },
    "--session 16s --max-length 40s --merge-touching --session-extent": {
        "window": windrow.session("16s", max_length="40s", merge_touching=True),
        "session_extent": True,
    },
    "--fixed 20s --closed right --fill --stale-after 30s --agg rate(celsius),locf(max(celsius))": {
        "window": windrow.fixed("20s", closed="right"),
        "fill": True,
        "stale_after": "30s",
        "agg": ["rate(celsius)", "locf(max(celsius))"],
    },
    "--session-gap-field celsius": {"window": windrow.session(gap_field="celsius")},
    "--trailing 20s --let f=celsius*2 --agg top=max(f),count() --where f>19 --where f<44": {
        "window": windrow.trailing("20s"),
        "let": {"f": "celsius*2"},
        "agg": ["top=max(f)", "count()"],
        "where": ("f>19", "f<44"),
    },
    "--global --by s=sensor --agg collect(celsius)": {
        "window": windrow.global_window(),
        "by": {"s": "sensor"},
        "agg": "collect(celsius)",
    },
    "--fixed 1d --tz Asia/Tokyo": {"window": windrow.fixed("1d"), "tz": ZoneInfo("Asia/Tokyo")},
    "--fixed 1d --tz=-03:30": {"window": windrow.fixed("1d"), "tz": timezone(-12600 * SECOND)},
    "--fixed 5s --fill --delay 1m --threads 1": {
        "window": windrow.fixed("5s"),
        "fill": True,
        "delay": timedelta(minutes=1),
        "threads": 1,
        "by": None,
    },
}


def comparable(cell):
    if isinstance(cell, str) and cell.startswith("202"):
        cell = datetime.fromisoformat(cell)
    return cell.isoformat() if isinstance(cell, datetime) else cell


class Jobs(ModuleTest):
    def assert_same(self, table, command, flags):
        words = [word.replace("_by_", " by ") for word in flags.split()]
        done = program(command, SENSORS, "--format", "json", *words)
        self.assertEqual(done.returncode, 0, done.stderr)
        ours, theirs = (
            [{name: comparable(cell) for name, cell in each.items()} for each in rows]
            for rows in (table, json.loads(done.stdout))
        )
        self.assertTrue(ours)
        self.assertEqual(ours, theirs)

    def test_keywords_do_what_flags_do(self):
        for flags, keywords in SAME_JOBS.items():
            with self.subTest(flags):
                self.assert_same(windrow.aggregate(SENSORS, **keywords), "aggregate", flags)

    def test_assign(self):
        table = windrow.assign(str(SENSORS), window=windrow.session("25s"), by="sensor")
        self.assert_same(table, "assign", "--session 25s --by sensor")

    def test_every_typed_option_is_one_that_the_library_takes(self):
        for name in windrow.Options.__annotations__:
            with self.subTest(name):
                refusals = 0
                for value in ["x", True]:
                    try:
                        windrow._job.make_job(False, list(windrow._job._settings_of(name, value)))
                    except windrow.UsageError:
                        refusals += 1
                self.assertLess(refusals, 2)

    def test_a_file_with_no_header(self):
        path = self.folder / "bare.csv"
        path.write_text("1;x\n2;y\n")
        keywords = {"window": windrow.global_window(), "delimiter": ";"}
        named = windrow.aggregate(path, columns=["n", "k"], agg={'a "b"': "sum(n)"}, **keywords)
        self.assertEqual(named.to_pydict()['a "b"'], [3])
        self.assertEqual(windrow.aggregate(path, header=False, **keywords).stats.read, 2)

    def test_errors_are_the_programs_in_pythons_words(self):
        keywords = {
            "--fixed": "windrow.fixed()",
            "--header": "header=",
            "--columns": "columns=",
            "--on-error skip": 'on_error="skip"',
        }
        bad = self.folder / "bad.csv"
        bad.write_text("t,v\n2026-01-01,1\n2026-01-02,1,1\n")
        for path, length, by in [(SENSORS, "1x", "sensor"), (SENSORS, "1m", "x"), (bad, "1m", "v")]:
            with self.subTest(length + by):
                done = program("aggregate", path, "--fixed", length, "--by", by)
                kind = {1: windrow.RunError, 2: windrow.UsageError}[done.returncode]
                with self.assertRaises(kind) as caught:
                    windrow.aggregate(path, window=windrow.fixed(length), by=by)
                expected = done.stderr
                for flag, keyword in keywords.items():
                    expected = expected.replace(flag, keyword)
                self.assertEqual(f"windrow: {caught.exception}\n", expected)

    def test_slips_are_named(self):
        with self.assertRaisesRegex(windrow.UsageError, "delay"):
            windrow.aggregate(ROWS, **JOB, dellay="1s")
        with self.assertRaisesRegex(TypeError, "no duration"):
            windrow.fixed(60)
        with self.assertRaisesRegex(TypeError, "no window"):
            windrow.aggregate(ROWS, window="1m")
        with self.assertRaisesRegex(TypeError, "cannot be read as rows"):
            windrow.aggregate(7, **JOB)

    def test_lost_rows_are_a_warning_at_the_callers_line(self):
        path = self.folder / "late.csv"
        path.write_text("t,k,v\n" + "".join(f"{row(s)['t']},a,1\n" for s in [1, 30, 2]))
        for data in [path, [row(1), row(30), row(2)]]:
            with self.assertWarnsRegex(windrow.LostRowsWarning, "1 row of 3 came late") as caught:
                table = windrow.aggregate(data, **JOB, delay="1s", keep_late_rows=True)
            self.assertEqual(caught.filename, __file__)
            self.assertEqual(table.stats, windrow.Stats(read=3, used=2, late=1, results=2))
            self.assertEqual(table.late_rows.to_pydict()["fate"], ["late"])

    def test_notices_are_warnings(self):
        with warnings.catch_warnings(record=True, action="always") as caught:
            windrow.aggregate(SENSORS, window=windrow.sliding("10s", "1m"))
        self.assertEqual([w.category for w in caught], [windrow.Notice, windrow.LostRowsWarning])

    def test_a_table_shows_its_start_and_no_control_characters(self):
        shown = repr(windrow.aggregate([row(s * 10, "\x1b[2J") for s in range(12)], **JOB))
        self.assertNotIn("\x1b", shown)
        self.assertEqual(shown.splitlines()[12:], ["(12 rows, the first 10 shown)"])

    def test_one_version(self):
        self.assertEqual(program("--version").stdout, f"windrow {windrow.__version__}\n")
