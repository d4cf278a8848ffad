"""The statistics and other everyday aggregates, as users write them. The values are DuckDB's."""

from harness import ProgramTest

ROWS = "t,k,y,x,s\n3,a,3,2,007\n1,a,1,,b\n2,a,,4,\n4,a,2,7,b\n5,one,1,2,c\n6,none,,1,\n"
ROWS += "7,flat,1,2,d\n8,flat,1,3,d\n"
EXPECTED = {
    "round(corr(y, x), 9)": ["-1.0", "nan", "", "nan"],
    "covar_samp(y, x)": ["-2.5", "0.0", "", ""],
    "covar_pop(y, x)": ["-1.25", "0.0", "", "0.0"],
    "regr_slope(y, x)": ["-0.2", "0.0", "", "nan"],
    "regr_intercept(y, x)": ["3.4", "1.0", "", ""],
    "round(regr_r2(y, x), 9)": ["1.0", "1.0", "", ""],
    "var_pop(y)": ["0.6666666666666666", "0.0", "", "0.0"],
    "stddev_pop(y)": ["0.816496580927726", "0.0", "", "0.0"],
    "bool_or(y > 1)": ["true", "false", "", "false"],
    "bool_and(y > 0)": ["true", "true", "", "true"],
    "mode(s)": ["b", "d", "", "c"],
    "list_join(histogram(y, [1, 2]), ' ')": ["1 1 1", "2 0 0", "", "1 0 0"],
    "string_agg(s, '+') filter (where x > 1)": ["007+b", "d+d", "", "c"],
}
WANTED = [",".join(cells) for cells in zip(*EXPECTED.values(), strict=True)]
CALLS = ", ".join(f"{call} as c{i}" for i, call in enumerate(EXPECTED))


class Statistics(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("r.csv", ROWS)

    def lines(self, command):
        return self.shell(f"windrow {command}")[0].splitlines()[1:]

    def test_in_flags_a_pipeline_and_sql(self):
        job = f'aggregate r.csv --time t --time-format s --fixed 1m --by k --agg "{CALLS}"'
        self.assertEqual([line.split(",", 3)[3] for line in self.lines(job)], WANTED)
        self.write("job.yaml", self.shell(f"windrow {job} -o out.csv --print-pipeline")[0])
        self.shell("windrow check job.yaml && windrow run job.yaml")
        self.assertEqual(self.read("out.csv").splitlines()[1:], self.lines(job))
        query = f"select {CALLS} from 'r.csv' group by k order by k"
        self.assertEqual(self.lines(f'sql "{query}"'), WANTED)

    def test_over_a_frame(self):
        calls = ["string_agg(s, ' ')", "mode(y)", "bool_or(y > 2)", "covar_pop(y, t)"]
        columns = ", ".join(f"{call} over w" for call in calls)
        frame = "order by t rows 1 preceding"
        self.assertEqual(
            self.lines(f"sql \"select {columns} from 'r.csv' where t < 5 window w as ({frame})\""),
            ["b,1,false,0.0", "b,1,false,0.0", "007,3,true,0.0", "007 b,2,true,-0.25"],
        )

    def test_mode_keeps_the_type_of_its_column(self):
        query = "select mode(cast(y as decimal(5, 2))), mode(float(y)), mode(y) from 'r.csv'"
        self.assertEqual(self.lines(f'sql "{query}"'), ["1.00,1.0,1"])

    def test_mistakes_are_told_the_cure(self):
        for call, phrase in [
            ("histogram(y, [2, 1])", "rising numbers"),
            ("histogram(y, 10)", "as in [10, 100, 1000]"),
            ("histogram(y)", "histogram(x, bounds)"),
            ("string_agg(s, k)", "single quotes"),
            ("string_agg(s, ',' order by y)", "list_sort"),
            ("quantile(y, -0.01)", "from 0 to 1"),
            ("approx_quantile(y, 1.01)", "from 0 to 1"),
            ("top_k(y, 0)", "a whole number"),
            ("top_k(y, 1.5)", "a whole number"),
            ("top_k(y, 1e18)", "a whole number"),
            ("corr(y)", "corr(y, x)"),
        ]:
            with self.subTest(call):
                self.assert_refused(f'windrow aggregate r.csv --global --agg "{call}"', 2, phrase)
