"""What the tests of Hop pipelines share."""

from harness import ProgramTest
from hop_files import (
    field,
    listed,
    pipeline,
    transform,
)

BOUNDS = {"start_window_field": "start", "end_window_field": "end"}
EVENTS = "t,k,v\n01,a,1\n12,a,2\n03,b,4\n25,a,8\n04,a,16\n"
TIMESTAMP = transform("BeamTimestamp", field_name="t")


def csv_in(*fields, name="in", **options):
    usual = {"filename": "in.csv", "separator": ",", "enclosure": '"', "header": True}
    return transform("CSVInput", name, fields=listed(*fields), **usual | options)


def beam_out(name="out", **options):
    return transform(
        "BeamOutput", name, **{"output_location": "out", "file_prefix": name} | options
    )


def select(**options):
    return transform("SelectValues", fields=options)


def in_seconds(*names):
    return select(meta=[{"name": name, "conversion_mask": "ss"} for name in names])


def condition(left, function, constant=None, kind="String", **options):
    value = {} if constant is None else {"value": {"type": kind, "text": constant}}
    return {"leftvalue": left, "function": function, **value, **options}


def filter_rows(test, name=None, **targets):
    return transform("FilterRows", name, compare={"condition": test}, **targets)


EVENTS_IN = csv_in(field("t", "Date", "ss"), field("k"), field("v", "Integer"))


class HopTest(ProgramTest):
    def lines(self, csv, *transforms, options="", **layout):
        """What comes of these transforms and a Beam Output after them."""
        self.write("in.csv", csv)
        self.write("p.hpl", pipeline(*transforms, beam_out(), **layout))
        return self.shell(f"windrow run p.hpl --output out=- {options}")[0].splitlines()

    def windowed(self, *transforms):
        return self.lines(EVENTS, EVENTS_IN, TIMESTAMP, *transforms)

    def outputs(self):
        return {path.name: path.read_text() for path in (self.folder / "out").iterdir()}
