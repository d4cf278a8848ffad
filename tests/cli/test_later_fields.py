"""`assign` keeps or reports the fields that the first rows of its input lack."""

import json

from harness import ProgramTest

JOB = "--time t --time-format s --time-output s --fixed 10s --delay 0s"
WINDOW = {"window_start": 0, "window_end": 10}
INPUTS = {
    "jsonl": '{"t":1,"a":"x"}\n{"t":2,"a":"y","b":null}\n{"t":3,"a":"z","b":"7"}\n{"t":4,"a":"x"}\n',
    "json": '[{"t":1,"a":"x"},{"t":2,"a":"y"},\n{"b":"7",\n"t":3,"a":"z"},{"t":4,"a":"x"}]',
    "csv": "t,a\n1,x\nt,b,a\n2,,y\n3,7,z\nt,a\n4,x\n",
    "logfmt": "t=1 a=x\nt=2 a=y\nt=3 b=7 a=z\nt=4 a=x\n",
}


class LaterFields(ProgramTest):
    def assign(self, text, options):
        return self.shell(f"windrow assign - {JOB} {options}", stdin=text)

    def test_json_output_has_them(self):
        for name, text in INPUTS.items():
            with self.subTest(name):
                out, err = self.assign(text, f"--input-format {name} --format jsonl")
                rows = [json.loads(line) for line in out.splitlines()]
                self.assertEqual([row.get("b") for row in rows], [None, None, "7", None])
                self.assertEqual(list(rows[2]), ["t", "a", "b", *WINDOW])
                self.assertNotIn("left out", err)

    def test_other_output_names_each_that_it_leaves_out(self):
        for name, text in INPUTS.items():
            with self.subTest(name):
                err = self.assign(text, f"--input-format {name} --format csv")[1]
                self.assertEqual(err.count("the field 'b' is left out"), 1, err)
        self.assertEqual(self.assign('{"t":1}\n{"t":2,"b":null}\n', "--format csv")[1], "")

    def test_they_keep_their_values_and_give_way_to_computed_columns(self):
        text = '{"t":1}\n{"t":2,"n":{"k":[1,"\\""]},"big":12345678901234567890.5,"x":0}\n'
        out = self.assign(text, "--let 'x=t * 2' --format jsonl")[0]
        self.assertEqual(
            out.splitlines()[1],
            '{"t":2,"n":{"k":[1,"\\""]},"big":12345678901234567890.5,"x":4,'
            '"window_start":0,"window_end":10}',
        )

    def serve(self, output):
        return self.start(
            f"exec windrow assign 'in/*' --follow {JOB} -o {output} --checkpoint state"
        )

    def test_a_later_file_of_a_glob_adds_a_column_also_after_a_restart(self):
        self.shell("mkdir in; printf 't,v\\n1,1\\n10,1\\n' > in/a.csv")
        process = self.serve("out.jsonl")
        self.wait_for_text("out.jsonl", '"t":"1"')
        self.write("in/b.csv", "t,v,w\n12,1,9\n20,1,8\n")
        self.append("in/a.csv", "30,1\n")
        self.wait_for_text("out.jsonl", '{"t":"12","v":"1","w":"9","window_start"')
        self.stop(process)
        self.append("in/b.csv", "21,1,7\n30,1,6\n")
        process = self.serve("out.jsonl")
        for row in '{"t":"20","v":"1","w":"8",', '{"t":"21","v":"1","w":"7",':
            self.wait_for_text("out.jsonl", row)
        self.stop(process)

    def test_a_later_file_with_a_schema_is_reported(self):
        self.shell("mkdir in; printf 't,v\\n1,1\\n10,1\\n' > in/a.csv")
        self.shell("windrow sql \"from '-'\" -o b.parquet", stdin="t,v,w\n12,1,9\n")
        process = self.serve("out.csv")
        self.wait_for_text("out.csv", "1,1,0,10")
        self.shell("mv b.parquet in; echo 20,1 >> in/a.csv")
        self.wait_for_text("out.csv", "12.0,1.0,10,20")
        self.assertIn("the field 'w' is left out", self.stop(process)[1])
