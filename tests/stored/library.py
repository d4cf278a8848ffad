"""Steps that drive the library's engines through its C interface, which every version keeps."""

import ctypes
import functools
import itertools
import shlex
import struct
from ctypes import POINTER, byref, c_char_p, c_int64, c_size_t, c_uint64, c_void_p

from harness import PROGRAM
from steps import COUNTS, Step

TABLES = ["results", "late", "rejected"]
# The columns of the rows, with their formats in Arrow's C data interface.
COLUMNS = {"t": "tss:UTC", "k": "u", "v": "g", "w": "u", "n": "l"}
RELEASE = ctypes.CFUNCTYPE(None, c_void_p)
KEEP = RELEASE(lambda _: None)


class Schema(ctypes.Structure):
    _fields_ = (
        *[(name, c_char_p) for name in ["format", "name", "metadata"]],
        *[(name, c_int64) for name in ["flags", "n_children"]],
        *[("children", POINTER(c_void_p)), ("dictionary", c_void_p)],
        *[("release", RELEASE), ("private_data", c_void_p)],
    )


class Array(ctypes.Structure):
    _fields_ = (
        *[
            (name, c_int64)
            for name in ["length", "null_count", "offset", "n_buffers", "n_children"]
        ],
        *[("buffers", POINTER(c_char_p)), ("children", POINTER(c_void_p))],
        *[("dictionary", c_void_p), ("release", RELEASE), ("private_data", c_void_p)],
    )


def node(kind, children=(), **fields):
    addresses = (c_void_p * len(children))(*map(ctypes.addressof, children))
    made = kind(n_children=len(children), children=addresses, release=KEEP, **fields)
    made.kept_alive = children
    return made


def array(length, buffers, children=(), null_count=0):
    pointers = (c_char_p * len(buffers))(*buffers)
    sizes = {"length": length, "null_count": null_count, "n_buffers": len(buffers)}
    return node(Array, children, buffers=pointers, **sizes)


def column(form, cells):
    """From cells of text, of which the empty ones are null."""
    valid = sum(1 << row for row, cell in enumerate(cells) if cell).to_bytes(len(cells), "little")
    if form == "u":
        ends = itertools.accumulate(map(len, cells), initial=0)
        data = [struct.pack(f"{len(cells) + 1}i", *ends), "".join(cells).encode()]
    else:
        code, number = ("d", float) if form == "g" else ("q", int)
        data = [struct.pack(f"{len(cells)}{code}", *(number(cell or 0) for cell in cells))]
    return array(len(cells), [valid, *data], null_count=cells.count(""))


SCHEMA = node(
    Schema,
    [node(Schema, format=f.encode(), name=name.encode(), flags=2) for name, f in COLUMNS.items()],
    format=b"+s",
    name=b"",
)


@functools.cache
def library():
    return ctypes.CDLL(PROGRAM.parents[1] / "lib" / "libwindrow.so")


def call(name, *arguments):
    function = library()[f"windrow_{name}"]
    function.restype = c_void_p
    if error := function(*arguments):
        library().windrow_error_message.restype = c_char_p
        raise AssertionError(library().windrow_error_message(c_void_p(error)).decode())


def new(test, kind, name, *arguments):
    made = c_void_p()
    call(name, *arguments, byref(made))
    test.addCleanup(library()[f"windrow_{kind}_free"], made)
    return made


def open_engine(test, is_hosted):
    """Of the scenario's command, in which every option has a value. It loads the saved state."""
    command, *words = (word.encode() for word in shlex.split(test.scenario.command))
    job = new(test, "job", "job_new", command)
    for option, value in zip(words[::2], words[1::2], strict=True):
        call("job_set", job, option.removeprefix(b"--"), value)
    for table in ["late", "rejected"]:
        call("job_keep", job, TABLES.index(table))
    path = test.folder / "state" / "engine"
    saved = path.read_bytes() if path.exists() else None
    size = c_size_t(len(saved or b""))
    if is_hosted:
        hosted = new(test, "hosted", "hosted_new", job, byref(SCHEMA))
        return new(test, "engine", "hosted_engine", hosted, saved, size)
    if saved:
        return new(test, "engine", "engine_load", job, saved, size)
    return new(test, "engine", "engine_new", job)


def bytes_from(name, *arguments):
    data, size = c_void_p(), c_size_t()
    call(name, *arguments, byref(data), byref(size))
    return ctypes.string_at(data, size.value)


def write_outputs(test, engine):
    class Style(ctypes.Structure):
        _fields_ = (("format", c_char_p), ("time_output", c_char_p), ("guard", ctypes.c_int))

    for table, name in enumerate(["out.csv", "late.jsonl", "rejects.jsonl"]):
        style = Style(name.partition(".")[2].encode(), b"s")
        lines = bytes_from("engine_take_lines", engine, table, byref(style), 1)
        test.write(name, lines.decode())
    counts = {name: c_uint64() for name in COUNTS if name != "markers"}
    for name, count in counts.items():
        call("engine_stat", engine, name.encode(), byref(count))
    test.write("counts", "".join(f"{name} {count.value}\n" for name, count in counts.items()))


def push(lines, watermark=None, is_hosted=False, is_last=False):
    """Pushes lines of CSV. The engine is then saved with its results untaken, or else finished."""

    def do(test):
        engine = open_engine(test, is_hosted)
        if lines:
            cells = zip(*(line.strip().split(",") for line in lines), strict=True)
            columns = list(map(column, COLUMNS.values(), cells))
            call("engine_push", engine, byref(SCHEMA), byref(array(len(lines), [None], columns)))
        if watermark:
            call("engine_advance", engine, c_int64(watermark * 10**9))
        if is_last:
            call("engine_finish", engine)
            write_outputs(test, engine)
        else:
            (test.folder / "state").mkdir(exist_ok=True)
            (test.folder / "state" / "engine").write_bytes(bytes_from("engine_save", engine))

    return Step(do, True)
