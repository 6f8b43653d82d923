"""`convert --to perf`"""
import subprocess
from pathlib import Path

from harness import CORPUS, DATA, CommandTest, needs_program, needs_shared

SCHEDULER = DATA / "perf/ppc64-sched.data"
INPUTS = [*sorted((DATA / "perf").glob("*.data")), DATA / "pcie/nvme-8dw.perf.data"]


class ConvertToPerf(CommandTest):
    def convert(self, source: Path, *options, name: str = "out.data", status: int = 0) -> Path:
        self.run_command("convert", "-f", "--to", "perf", "-i", source, "-o", name, *options,
                         status=status)
        return self.folder / name

    def text(self, path: Path, *options, **more) -> str:
        return self.output("script", "--ns", "-i", path, *options, **more)

    def perf(self, *arguments) -> str:
        return subprocess.run(["perf", *map(str, arguments)], check=True, capture_output=True,
                              text=True,
                              env=self.environment).stdout

    def test_every_form_gives_the_same_text(self) -> None:
        for source in INPUTS:
            expected = self.text(source)
            for options in ("--byte-order little", "--byte-order big -z",
                            "--pipe --byte-order little -z"):
                with self.subTest(source=source.name, options=options):
                    self.assertEqual(self.text(self.convert(source, *options.split())), expected)

    def test_to_the_other_order_and_back_changes_nothing(self) -> None:
        for source in INPUTS:
            with self.subTest(source.name):
                big = self.convert(source, "--byte-order", "big", name="big.data")
                little = self.convert(big, "--byte-order", "little", name="little.data")
                again = self.convert(little, "--byte-order", "big")
                self.assertEqual((big.read_bytes()[:8], little.read_bytes()[:8]),
                                 (b"2ELIFREP", b"PERFILE2"))
                views = [["script", "--show-mmap-events", "--show-task-events"], ["evlist", "-v"],
                         ["buildid-list"]]
                for view in views:
                    self.assertEqual(self.output(*view, "-i", again),
                                     self.output(*view, "-i", source))

    def test_filters(self) -> None:
        for source, options in ((SCHEDULER, ["-C", "1"]),
                                (SCHEDULER, ["--filter", "sched_switch: prev_pid == 0"])):
            expected = self.text(source, *options)
            self.assertTrue(0 < len(expected) < len(self.text(source)))
            self.assertEqual(self.text(self.convert(source, *options)), expected)

    def test_for_an_older_perf(self) -> None:
        source = DATA / "perf/ppc64-group.data"
        old = self.convert(source, "--for-perf", "4.19")
        self.assertRegex(self.output("evlist", "-v", "-i", old),
                         r"size: 112,.* read_format: ID\|GROUP, .*comm_exec: 1\n")
        self.assertNotIn("FINISHED_INIT", self.output("report", "--stats", "-i", old))
        self.assertEqual(self.text(old), self.text(source))
        self.convert(source, "--for-perf", "4.19", "-z", status=2)

    def test_a_cut_file_becomes_whole(self) -> None:
        cut = self.folder / "cut.data"
        content = (DATA / "perf/ppc64-pipe-sched.data").read_bytes()
        cut.write_bytes(content[:-1001])
        self.assertIn("sched_switch: prev_comm=", self.text(cut, status=3))
        self.assertEqual(self.text(self.convert(cut, status=3)), self.text(cut, status=3))

    def test_nothing_is_overwritten_unasked(self) -> None:
        existing = self.convert(SCHEDULER)
        content = existing.read_bytes()
        self.assertIn("use -f",
                      self.messages("convert", "-z", "-i", SCHEDULER, "-o", existing, status=1))
        self.convert(existing, "-z", status=2)
        self.assertEqual(existing.read_bytes(), content)

    def test_another_format_is_refused(self) -> None:
        self.assertIn("only a perf.data",
                      self.messages("convert", "-i", DATA / "tracedat/armhf-marker.dat", "-o",
                                    "out.data", status=1))

    @needs_program("perf")
    def test_perf_reads_foreign_tracepoints(self) -> None:
        fields = ["-F", "trace:tid,cpu,time,event,trace"]
        expected = self.text(SCHEDULER, *fields).split()
        for options in "", "-z", "--pipe", "--for-perf 4.4":
            converted = self.convert(SCHEDULER, "--byte-order", "little", "--for-perf", "6.1",
                                     *options.split())
            self.assertEqual(self.perf("script", "--ns", *fields, "-i", converted).split(),
                             expected, options)

    @needs_shared
    def test_stack_dumps_unwind_in_the_other_order(self) -> None:
        for arch, order in ("s390x", "little"), ("x86_64", "big"):
            source = CORPUS / "cross" / arch / "dwarf.perf.data"
            symbols = ["--symfs", source.parent / "symfs"]
            self.assertIn(" main+", self.text(source, *symbols))
            self.assertEqual(self.text(self.convert(source, "--byte-order", order), *symbols),
                             self.text(source, *symbols), arch)
