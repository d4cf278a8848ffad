"""Which column is the time, and times that only the order of rows explains."""

import json
import random
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from harness import ProgramTest

NEW_YORK = "--tz America/New_York"
HOURS = f"--fixed 1h {NEW_YORK} --agg 'sum(v)'"


def night(*clocks):
    """Rows of the night on which New York's clocks went back. Each v is a power of two."""
    return "t,v\n" + "".join(f"2024-11-03 {clock},{2**i}\n" for i, clock in enumerate(clocks))


class TimeTest(ProgramTest):
    def starts(self, options, csv):
        """Each result's start and last cell."""
        return [f"{row.split(',')[0]} {row.split(',')[-1]}" for row in self.rows(options, csv)]

    def refused(self, options, csv, status, *phrases):
        self.write("in.csv", csv)
        self.assert_refused(f"windrow aggregate in.csv {options}", status, *phrases)


class Choosing(TimeTest):
    def test_a_date_and_a_clock_are_one_time(self):
        for options, csv in [
            ("", "Date,v,Time\n2024-06-14,1,09:05:00\n"),
            ("", "day,at\n6/14/2024 0:00,9:05 AM\n"),
            ("", "Datum;Uhrzeit;Dauer\n14.06.2024;09:05;00:30\n"),
            ("--time-format %d/%m/%Y", "Date,Time\n14/06/2024,09:05:00\n"),
            ("--time d,b", "d,a,b\n20240614,08:00,090500\n"),
            ("--time y,m,d,h --time-format '%Y %m %d %H'", "y,m,d,h\n2024,6,14,9\n"),
            ("--where \"Date = '2024-06-14'\"", "Date,Time\n2024-06-14,09:05\n2024-06-15,\n"),
            ("", '{"date": "2024-06-14", "time": "11:05:00+02:00"}\n'),
            ("", "Date,Time,AM/PM,TimeZone\n2024-06-13,11:05,PM,HST\n"),
            ("", "Date,Time,TZ\n2024-06-14,11:05,Europe/Paris\n"),
            ("", "Date,Interval\n2024-06-14,09:00-09:15\n"),
            ("--time d,t --time-format '%F %H%M'", "d,t\n2024-06-14,905\n"),
            ("--time-format excel", "when;v\n45457,378472;1\n"),
        ]:
            with self.subTest(csv):
                self.assertEqual(
                    self.starts(f"--fixed 1h {options}", csv), ["2024-06-14T09:00:00Z 1"]
                )

    def test_a_clock_in_doubt_is_refused_where_it_matters(self):
        for csv in ("date,opens,closes\n2024-06-14,09:00,17:00\n", "date,hour\n2024-06-14,9\n"):
            self.refused("--fixed 1h", csv, 2, "holds only dates", "--time 'date,")
            self.assertEqual(self.starts("--fixed 1d", csv), ["2024-06-14T00:00:00Z 1"])

    def test_a_clock_of_digits_is_known_by_its_name(self):
        for names in ("DATE OCC,TIME OCC", "Delivery Date,Hour Ending", "Date,Time (UTC)"):
            self.refused("--fixed 1h", f"{names}\n2024-06-14,9\n", 2, "holds only dates", names)
            self.assertIn(
                f"--time '{names}'", " ".join(self.shell("windrow inspect in.csv")[0].split())
            )
        csv = "date,response_time\n2024-06-14,9\n"
        self.assertEqual(self.starts("--fixed 1h", csv), ["2024-06-14T00:00:00Z 1"])

    def test_a_short_year_is_never_misread_in_silence(self):
        csv = "when\n2406140905\n"
        self.refused("--fixed 1h", csv, 1, "--time-format '%y%m%d%H%M'")
        self.assertEqual(
            self.starts("--fixed 1h --time-format %y%m%d%H%M", csv), ["2024-06-14T09:00:00Z 1"]
        )
        self.write("in.csv", "when\n17.06.09 10:00\n")
        self.assertIn("day-first", self.shell("windrow agg in.csv --fixed 1h")[1])

    def test_a_number_does_not_stand_in_for_a_time_that_cannot_be_read(self):
        self.refused("--fixed 1h", "when,x\n14. Juni 2024,1718355900\n", 2, "no column plainly")

    def test_a_number_needs_evidence(self):
        for name in ("createdAt", "eventtime", "x"):
            csv = f"{name},bytes\n1718355900,1718355000\n"
            self.assertEqual(self.starts("--fixed 1h", csv), ["2024-06-14T09:00:00Z 1"])
        for csv in ("order_id\n1718355900\n", "x\n1500000000\n2100000000\n"):
            self.refused("--fixed 1h", csv, 2, "no column plainly holds times")
        self.assertEqual(
            self.starts("--fixed 1d", "d,x\n2024-06-14,1718355900\n"), ["2024-06-14T00:00:00Z 1"]
        )

    def test_other_counts_are_named_and_can_be_read(self):
        for value, spelling in [
            ("638539527000000000", "ticks"),
            ("133628295000000000", "filetime"),
            ("45457.378472", "excel"),
        ]:
            csv = f"ts,v\n{value},1\n"
            self.refused("--fixed 5m", csv, 1, f"--time-format {spelling}")
            self.assertEqual(
                self.starts(f"--fixed 5m --time-format {spelling}", csv), ["2024-06-14T09:05:00Z 1"]
            )

    def test_a_row_that_is_dropped_needs_no_time(self):
        csv = "t,k\n,no\n2024-06-14 09:05,yes\nsoon,no\n2024-06-14 09:06,yes\n"
        job = "--time t --fixed 1h --delay 0s --stats stats.json --where"
        self.assertEqual(self.starts(f"{job} \"k = 'yes'\"", csv), ["2024-06-14T09:00:00Z 2"])
        self.assertEqual(json.loads(self.read("stats.json"))["filtered"], 2)
        self.refused(f"{job} \"k = 'no'\"", csv, 1, "line 2", "is empty")
        self.refused(f"{job} \"t > '2024-01-01'\"", csv, 1, "line 4", "soon")

    def test_what_inspect_suggests_runs(self):
        for options, csv, report in [
            ("", "The Date,Time\n2024-06-14,09:05\n", "Event time: 'The Date' and 'Time'"),
            ("--time d,b", "d,a,b\n2024-06-14,08:00,09:05\n", "Range: 2024-06-14T09:05:00Z"),
            ("", "t,v\nDec 31 23:59:00,1\nJan  1 00:01:00,2\n", "(2m)"),
            (NEW_YORK, night("00:30", "01:30", "01:00", "02:00"), "oldest first, so no"),
            (NEW_YORK, night("00:30", "01:30", "02:30"), "--repeated-time earlier"),
        ]:
            with self.subTest(csv):
                self.write("in.csv", csv)
                out, _ = self.shell(f"windrow inspect in.csv {options}")
                self.assertIn(report, out)
                self.assertIn("none bad", out)
                self.shell(out.splitlines()[-1])


class RepeatedHour(TimeTest):
    def passes(self, csv, options=""):
        """The sums of the first and the second pass through the hour."""
        sums = dict(row.split() for row in self.starts(f"{HOURS} {options}", csv))
        return [int(sums.get(f"2024-11-03T01:00:00-0{hours}:00", 0)) for hours in (4, 5)]

    def test_the_order_shows_which_is_meant(self):
        for clocks, sums in [
            ("00:30 01:00 01:30 01:00 01:30 02:00", [6, 24]),
            ("02:00 01:30 01:00 01:30 01:00 00:30", [24, 6]),
            ("00:00 01:00 01:00 02:00", [2, 4]),
            ("02:00 01:00 01:00 00:00", [4, 2]),
            ("01:00 01:00 02:00", [1, 2]),
            ("00:00 01:00 01:00 02:00 00:00 01:00 01:00 02:00", [34, 68]),
            ("00:58 01:02 01:01 01:04", [14, 0]),
            ("01:50 01:55 02:00", [0, 3]),
            ("00:59 01:00 00:59 01:30 01:29 01:59 01:00 01:58 01:20 02:00", [186, 320]),
        ]:
            with self.subTest(clocks):
                self.assertEqual(self.passes(night(*clocks.split())), sums)

    def test_it_is_refused_where_the_order_does_not(self):
        for clocks in (
            "01:30",
            "00:30 01:30 02:30",
            "00:00 00:00 01:00 01:00 02:00 02:00",
            "01:00 01:00 02:00 02:00",
            "05:00 01:30 06:00",
        ):
            with self.subTest(clocks):
                self.refused(HOURS, night(*clocks.split()), 1, "came twice", "--repeated-time")
        csv = night("00:30", "01:30", "02:30")
        self.assertEqual(self.passes(csv, "--repeated-time earlier"), [2, 0])
        self.assertEqual(self.passes(csv, "--repeated-time later"), [0, 2])
        self.assertEqual(
            self.passes(night("00:00", "01:00", "01:00"), "--repeated-time later"), [2, 4]
        )

    def test_only_a_choice_that_shows_is_refused(self):
        csv, days = night("00:30", "01:30", "02:30"), f"--fixed 1d {NEW_YORK}"
        self.assertEqual(
            self.starts(f"{days} --by 'hour(t)' --where 'v = 2'", csv),
            ["2024-11-03T00:00:00-04:00 1"],
        )
        self.assertEqual(self.passes(csv, "--where 'v <> 2'"), [0, 0])
        for options in (
            "--agg 'last(v)'",
            "--agg 'max(time(t))'",
            "--where \"t > '2024-11-03T06:00Z'\"",
        ):
            self.refused(f"{days} {options}", csv, 1, "came twice")

    def test_a_zone_in_the_text_has_the_hour_too(self):
        csv = night(*(f"{clock} America/New_York" for clock in ("00:00", "01:00", "01:00")))
        self.assertEqual(self.starts("--fixed 1h --agg 'sum(v)'", csv)[2], "2024-11-03T06:00:00Z 4")

    def test_chunks_far_from_a_clock_change_may_hold_one(self):
        start = datetime(2024, 10, 1, tzinfo=UTC)
        times = [start + timedelta(minutes=20 * i) for i in range(4000)]
        wanted = self.rows(
            HOURS, "t,v\n" + "".join(f"{t:%FT%TZ},{i}\n" for i, t in enumerate(times))
        )
        zone = ZoneInfo("America/New_York")
        rows = [f"{t.astimezone(zone):%F %T},{i},{'x' * 300}\n" for i, t in enumerate(times)]
        for ordered in (rows, rows[::-1]):
            self.assertEqual(self.rows(HOURS, "t,v,padding\n" + "".join(ordered)), wanted)
        rows.insert(1300, "2024-11-03 01:30:00,1,x\n")
        self.refused(HOURS, "t,v,padding\n" + "".join(rows), 1, "line 1302", "came twice")

    def test_other_columns_have_the_hour_too(self):
        csv = "t,closed\n2024-11-03 00:00,2024-11-03 01:30\n"
        options = f"--time t --fixed 1d {NEW_YORK} --types closed=timestamp --agg 'max(closed)'"
        self.refused(options, csv, 1, "'closed'", "came twice")
        self.assertEqual(
            len(self.rows(options.replace("max(closed)", "max(year(closed))"), csv)), 1
        )
        for choice, offset in ("earlier", "-04:00"), ("later", "-05:00"):
            row = self.rows(f"{options} --repeated-time {choice}", csv)[0]
            self.assertEqual(row.split(",")[-1], f"2024-11-03T01:30:00{offset}")

    def test_expressions_have_the_hour_too(self):
        csv = "t,closed\n2024-11-03 00:00,at 2024-11-03 01:30\n"
        options = f"--time t --fixed 1d {NEW_YORK}"
        text = "replace(closed, 'at ', '')"
        for parsed in [
            "strptime(closed, 'at %Y-%m-%d %H:%M')",
            f"to_timestamp({text}, 'yyyy-MM-dd HH:mm')",
            f"time({text})",
            f"try_cast({text} as timestamp)",
        ]:
            latest = f'{options} --agg "max({parsed})"'
            self.refused(latest, csv, 1, "line 2", "came twice", "--repeated-time")
            for choice, offset in ("earlier", "-04:00"), ("later", "-05:00"):
                row = self.rows(f"{latest} --repeated-time {choice}", csv)[0]
                self.assertEqual(row.split(",")[-1], f"2024-11-03T01:30:00{offset}")
            row = self.rows(f'{options} --agg "max(hour({parsed}))"', csv)[0]
            self.assertEqual(row.split(",")[-1], "1")

    def test_chunks_threads_and_pipes_do_not_show(self):
        start, dice = datetime(2024, 11, 3, 4, 30, tzinfo=UTC), random.Random(1)
        times = [start + timedelta(seconds=2 * i + dice.randrange(30)) for i in range(5000)]
        local = [time.astimezone(ZoneInfo("America/New_York")) for time in times]
        wanted = self.rows(
            HOURS, "t,v\n" + "".join(f"{t:%FT%TZ},{i}\n" for i, t in enumerate(times))
        )
        rows = [f"{time:%F %T},{i},{'x' * 200}\n" for i, time in enumerate(local)]
        for ordered in (rows, rows[::-1]):
            self.write("in.csv", "t,v,padding\n" + "".join(ordered))
            for command in (
                "windrow agg in.csv --threads 1",
                "windrow agg in.csv --threads 3",
                "cat in.csv | windrow agg -",
            ):
                self.assertEqual(self.shell(f"{command} {HOURS}")[0].splitlines()[1:], wanted)


class Years(TimeTest):
    def test_a_log_runs_over_new_year(self):
        rows = ["Dec 31 23:59:59\n", "Jan  1 00:00:01\n"]
        wanted = ["2023-01-01T00:00:00Z 1", "2024-01-01T00:00:00Z 1"]
        self.refused("--fixed 1y", "t\n" + "".join(rows), 1, "has no year", "--year")
        self.assertEqual(self.starts("--fixed 1y --year 2023", "t\n" + "".join(rows)), wanted)
        self.assertEqual(self.starts("--fixed 1y --year 2024", "t\n" + "".join(rows[::-1])), wanted)
        self.write("old.csv", "t\n" + rows[0])
        self.assertEqual(self.starts("old.csv --fixed 1y --year 2024", "t\n" + rows[1]), wanted)

    def test_the_year_and_the_hour_outlast_a_restart(self):
        self.write("app.log", "t,v\nDec 31 23:00:00,1\nMar  1 10:00:00,1\nNov  3 00:59:00,1\n")
        service = f"exec windrow agg app.log --follow --year 2023 {NEW_YORK} --fixed 1m --delay 0s --max-jump off -o out.csv --checkpoint state"
        for minutes, result in [
            ((0, 10, 20, 30, 40, 50, 0, 10), "2024-11-03T01:01:00-05:00,1"),
            ((20, 30), "2024-11-03T01:21:00-05:00,1"),
        ]:
            self.append("app.log", "".join(f"Nov  3 01:{minute:02}:00,1\n" for minute in minutes))
            process = self.start(service)
            self.wait_for_text("out.csv", result)
            self.stop(process)
