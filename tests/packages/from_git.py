"""`pip install git+file://...` of the last commit. It compiles everything, so it is run apart."""

import unittest

from installed import PROJECT, InstalledByPip


class FromGit(InstalledByPip, unittest.TestCase):
    @classmethod
    def install(cls):
        return cls.pip_install(f"git+{PROJECT.as_uri()}")
