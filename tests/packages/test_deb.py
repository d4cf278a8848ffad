import re
import subprocess
import unittest

from installed import Installed, package_like


class Deb(Installed, unittest.TestCase):
    @classmethod
    def install(cls):
        cls.package = package_like("windrow_*.deb")
        subprocess.run(["dpkg-deb", "--extract", cls.package, cls.root], check=True)
        return cls.root / "usr/bin"

    def test_depends_has_every_library_that_is_linked(self):
        depends = set(re.split(r"[ ,|\n]+", self.shell(f"dpkg-deb -f '{self.package}' Depends")))
        held = {path.name for path in self.root.rglob("*.so*")}
        dynamic = self.shell("readelf -d " + " ".join(f"'{path}'" for path in self.binaries()))
        linked = set(re.findall(r"NEEDED.*\[(.*)\]", dynamic)) - held
        self.assertTrue(any("grpc" in name for name in linked))
        owners = self.shell("dpkg-query -S " + " ".join(f"'*/lib/*-linux-gnu/{n}'" for n in linked))
        self.assertLessEqual(set(re.findall(r"^[^:]+", owners, re.MULTILINE)), depends)

    def test_has_its_manual_completions_headers_and_licences(self):
        for name in [
            "share/man/man1/windrow.1.gz",
            "share/bash-completion/completions/windrow",
            "share/zsh/vendor-completions/_windrow",
            "share/fish/vendor_completions.d/windrow.fish",
            "share/doc/windrow/copyright",
            "share/doc/windrow/docs/windows.md",
            "share/doc/windrow/licences/libcli11-dev.txt",
            "lib/windrow/LICENSE.txt",
            "lib/libwindrow.so",
            "include/windrow/c.h",
        ]:
            self.assertGreater((self.root / "usr" / name).stat().st_size, 100, name)
