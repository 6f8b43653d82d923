"""Runs the built command for the tests in this folder."""
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("CROSSTRACE", ROOT / "build/crosstrace")).resolve()
DATA = ROOT / "tests/data"
SHARED = ROOT.parent / "shared"
CORPUS = SHARED / "corpus"

needs_shared = unittest.skipUnless(CORPUS.is_dir(), "the shared corpus is absent")


def needs_program(name: str):
    return unittest.skipUnless(shutil.which(name), f"{name} is not installed")


def read_text(path: Path) -> str:
    """An expected text, which may be stored as PATH.zst."""
    if not path.exists():
        path = path.with_name(path.name + ".zst")
    return subprocess.check_output(["zstd", "-dcf", path]).decode(errors="replace")


class CommandTest(unittest.TestCase):
    """Gives each test an empty folder, which is also its home."""

    maxDiff = 4000

    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="crosstrace-test-"))
        self.addCleanup(shutil.rmtree, self.folder)
        self.environment = {**os.environ, "HOME": str(self.folder), "TZ": "UTC", "LC_ALL": "C",
                            "DEBUGINFOD_URLS": ""}

    def run_command(self, *arguments, status=0, stdin=b"", cwd=None) -> subprocess.CompletedProcess:
        """Runs crosstrace and checks its exit status, which may be a tuple of choices."""
        done = subprocess.run([PROGRAM, *map(str, arguments)], input=stdin, capture_output=True,
                              cwd=cwd or self.folder, env=self.environment, timeout=120)
        self.assertIn(done.returncode, status if isinstance(status, tuple) else (status,),
                      f"{arguments}: {done.stderr.decode(errors='replace')}")
        return done

    def output(self, *arguments, **options) -> str:
        return self.run_command(*arguments, **options).stdout.decode()

    def messages(self, *arguments, **options) -> str:
        return self.run_command(*arguments, **options).stderr.decode()
