"""Inputs with very many columns."""

import csv
import json

from harness import SECONDS, ProgramTest

ROWS = 600


class Wide(ProgramTest):
    def test_rows_with_fields_of_their_own_keep_them_in_any_window(self):
        rows = [{"t": t, f"f{t}": t} | ({"f0": "x"} if t % 7 == 1 else {}) for t in range(ROWS)]
        self.write("in.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
        for window, length in ("--fixed 7s", 7), ("--fixed 1h", 3600):
            out, _ = self.shell(f"windrow assign in.jsonl {SECONDS} {window} --format csv")
            found = [
                {name: cell for name, cell in row.items() if cell and name != "window_end"}
                for row in csv.DictReader(out.splitlines())
            ]
            expected = [row | {"window_start": row["t"] // length * length} for row in rows]
            self.assertEqual(found, [{k: str(v) for k, v in row.items()} for row in expected])

    def test_a_field_that_only_late_rows_have_calls_for_no_warning(self):
        self.write("in.jsonl", ('{"t":1}'.ljust(200) + "\n") * 2000 + '{"t":2,"late":3}\n')
        out, err = self.shell(f"windrow assign in.jsonl {SECONDS} --fixed 1s --format csv")
        self.assertEqual((out.splitlines()[-1], err), ("2,3,2,3", ""))

    def test_each_of_many_columns_keeps_its_place(self):
        header = ",".join(["t", *(f"c{number}" for number in range(2000))])
        row = ",".join("" if number % 5 > 2 else str(number) for number in range(2001))
        self.write("in.csv", f"{header}\n{row}\n")
        out, _ = self.shell(f"windrow assign in.csv {SECONDS} --fixed 1s")
        self.assertEqual(out, f"{header},window_start,window_end\n{row},0,1\n")
