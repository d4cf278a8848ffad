"""The code in docs/python.md, as one session."""

import contextlib
import doctest
import re
import unittest

from samples import PROJECT


class Docs(unittest.TestCase):
    def test_every_block_prints_what_it_shows(self):
        page = PROJECT / "docs" / "python.md"
        blocks = re.findall(r"^```.*?\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
        self.assertGreater(len(blocks), 3)
        for block in blocks:
            self.assertTrue(block.startswith(">>> "), block)
        session = doctest.DocTestParser().get_doctest("\n".join(blocks), {}, page.name, None, 0)
        report = []
        with contextlib.chdir(PROJECT):
            outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(
                session, out=report.append
            )
        self.assertEqual(outcome.failed, 0, "".join(report))
