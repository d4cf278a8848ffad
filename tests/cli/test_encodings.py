"""Text that is not in UTF-8."""

import gzip
import json

from harness import SECONDS, ProgramTest
from hop_files import field, pipeline
from hop_harness import beam_out, csv_in

JOB = f"windrow aggregate {SECONDS} --fixed 10s --delay 0s --by город"
TEXT = "t,город\n1,Москва\n2,Тверь\n3,Москва\n"
RESULTS = ["0,10,Москва,2", "0,10,Тверь,1"]


class Encodings(ProgramTest):
    def add(self, name, data):
        with (self.folder / name).open("ab") as file:
            file.write(data)

    def results(self, command):
        return self.shell(command)[0].splitlines()[1:]

    def test_files_pipes_and_compression(self):
        self.add("a.csv", TEXT.encode("cp1251"))
        self.add("b.csv.gz", gzip.compress(TEXT.encode("utf-16-be")))
        self.add("marked.csv", TEXT.encode("utf-16"))
        for command in [
            f"{JOB} a.csv --encoding windows-1251",
            f"cat a.csv | {JOB} --encoding CP1251",
            f"{JOB} b.csv.gz --encoding utf-16be",
            f"{JOB} marked.csv",
            f"{JOB} marked.csv --encoding windows-1251",
        ]:
            self.assertEqual(self.results(command), RESULTS, command)
        self.assertIn("Москва", self.shell("windrow inspect a.csv --encoding cp1251")[0])

    def test_rejects_in_json_are_valid_whatever_the_bytes(self):
        self.add("a.csv", "t,город\n1,a\n2,é".encode() + b"\xff\xd0\n")
        self.shell(f"{JOB} a.csv --on-error skip --rejects bad.jsonl")
        self.assertEqual(json.loads(self.read("bad.jsonl"))["row"], r"2,é\xff\xd0")

    def test_nothing_is_guessed(self):
        self.add("header.csv", TEXT.encode("cp1251"))
        self.add("unmarked.csv", TEXT.encode("utf-16-le"))
        self.add("rows.csv", "t,k\n2024-06-01,Москва\n".encode("cp1251"))
        self.add("rows.jsonl", '{"t":"2024-06-01","k":"Москва"}\n'.encode("cp1251"))
        for name in "header.csv", "unmarked.csv", "rows.csv", "rows.jsonl":
            self.assert_refused(f"windrow aggregate {name} --fixed 1d", 1, name, "--encoding")
        for name in "klingon", "''", "latin1//IGNORE":
            self.assert_refused(f"{JOB} rows.csv --encoding {name}", 2, "is not an encoding")

    def test_a_job_file_and_hop_name_it(self):
        self.add("in.csv", TEXT.encode("koi8-r"))
        self.shell(f"{JOB} in.csv --encoding koi8-r --print-pipeline > p.yaml")
        self.assertIn("encoding: koi8-r", self.read("p.yaml"))
        self.assertIn("Тверь", self.shell("windrow run p.yaml")[0])
        source = csv_in(field("t", "Integer"), field("k", "String"), encoding="KOI8-R")
        self.write("p.hpl", pipeline(source, beam_out()))
        self.assertIn("Тверь", self.shell("windrow run p.hpl && cat out/*")[0])

    def test_a_followed_file_is_resumed_within_a_character(self):
        for encoding, cut in ("utf-16-be", 7), ("cp932", 4):
            self.shell("rm -rf ./*")
            name = encoding.replace("-be", "be")
            service = f"exec {JOB} in.csv --encoding {name} --follow -o out.csv --checkpoint state"
            later = "11,Тверь\n20,Тверь\n".encode(encoding)
            self.add("in.csv", f"{TEXT}10,Тверь\n".encode(encoding) + later[:cut])
            process = self.start(service)
            self.wait_for_text("out.csv", RESULTS[1])
            self.stop(process)
            self.add("in.csv", later[cut:])
            process = self.start(service)
            self.wait_for_text("out.csv", "10,20,")
            self.stop(process)
            self.assertEqual(self.read("out.csv").splitlines()[1:], [*RESULTS, "10,20,Тверь,2"])

    def test_it_may_be_added_to_a_checkpoint_but_not_changed(self):
        job = f"windrow aggregate {SECONDS} --fixed 10s --delay 0s --by k in.csv --follow"
        job += " -o out.csv --checkpoint state"
        self.add("in.csv", "t,k\n1,a\n2,Größenmaß\n10,a\n".encode("cp1252"))
        process = self.start(f"exec {job}")
        self.wait_for_text("out.csv", "0,10,a,1")
        self.assertIn("--encoding", self.stop(process)[1])
        self.add("in.csv", "11,€\n20,a\n".encode("cp1252"))
        process = self.start(f"exec {job} --encoding cp1252")
        self.wait_for_text("out.csv", "10,20,€,1")
        self.stop(process)
        self.assertEqual(
            self.read("out.csv").splitlines()[1:], ["0,10,a,1", "10,20,a,1", "10,20,€,1"]
        )
        self.assert_refused(f"{job} --encoding cp1251", 1, "it had --encoding 'cp1252'")
