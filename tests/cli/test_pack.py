"""Recordings that carry their symbols."""
import re
import struct
import subprocess
from pathlib import Path

from harness import CORPUS, DATA, needs_program, needs_shared
from symbol_cases import INLINED_CALLS, SymbolTest

FOOTER_SIZE = 16
CALLS = [name for name, _ in INLINED_CALLS]


class PackTest(SymbolTest):
    def pack(self, *arguments) -> bytes:
        self.run_command("pack", "-f", "-o", "packed.data", *arguments)
        return (self.folder / "packed.data").read_bytes()

    def callers(self) -> list[str]:
        return re.findall(r"^\s*\w+ (\w+)", self.output("script", "-F", "ip,sym", "-i", "packed.data"), re.M)

    def test_the_first_version_of_the_format_is_read(self):
        self.assertEqual(self.inlined_calls("-i", DATA / "symbols/packed-v1.data"), INLINED_CALLS)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_inlined_calls_always_travel_and_lines_on_request(self):
        self.record_stack_in_inner(self.build("root/a.so"), path=Path("/a.so"))
        self.pack("--symfs", "root")
        self.assertEqual(self.callers(), CALLS)
        self.assertEqual(self.inlined_calls("-i", "packed.data"), [])
        self.assertEqual(self.inlined_calls("-i", "packed.data", "--symfs", "root"), INLINED_CALLS)
        self.pack("--symfs", "root", "--lines")
        self.assertEqual(self.inlined_calls("-i", "packed.data"), INLINED_CALLS)

    def test_the_recording_is_kept_as_it_is_and_packing_again_adds_nothing(self):
        self.record_in(library := self.build(), "private_function")
        packed = self.pack()
        self.assertTrue(packed.startswith(self.trace.read_bytes()))
        library.unlink()
        self.trace.write_bytes(packed)
        self.assertEqual(self.pack(), packed)
        self.assertEqual(self.callers(), ["private_function"])

    def test_a_binary_that_was_not_hit_is_left_out(self):
        self.record_in(self.build())
        self.assertNotIn(b"libshapes", self.pack()[self.trace.stat().st_size:])

    def test_damage_or_a_later_version_costs_only_the_names(self):
        self.record_in(library := self.build(), "holder")
        packed, start = self.pack(), self.trace.stat().st_size
        library.unlink()
        for offset, cause in ((start + 8, "later crosstrace"), (start + 20, "damaged"),
                              (len(packed) - FOOTER_SIZE - 30, "libshapes.so are left out"),
                              (len(packed) - FOOTER_SIZE, "damaged")):
            self.trace.write_bytes(packed[:offset] + struct.pack("B", packed[offset] ^ 0x40) + packed[offset + 1:])
            done = self.run_command("script", "-F", "ip,sym", status=3)
            self.assertIn(cause, done.stderr.decode())
            self.assertEqual(done.stdout.split()[1:], [b"[unknown]"])

    def test_a_cut_in_the_pack_is_damage_and_keeps_its_whole_modules(self):
        self.record_in(library := self.build(), "holder")
        packed, start = self.pack(), self.trace.stat().st_size
        library.unlink()
        for cut, name in ((start + 3, b"[unknown]"), (start + 60, b"[unknown]"), (len(packed) - FOOTER_SIZE, b"holder"), (len(packed) - 1, b"holder")):
            self.trace.write_bytes(packed[:cut])
            done = self.run_command("script", "-F", "ip,sym", status=3)
            self.assertIn("the file is cut short", done.stderr.decode())
            self.assertEqual(done.stdout.split()[1:], [name])

    @needs_program("perf")
    def test_perf_reads_the_samples(self):
        recording = DATA / "report/calls.data"
        self.pack("-i", recording, "--symfs", DATA / "report/symfs")
        original, packed = (subprocess.run(["perf", "script", "-F", "tid,time", "-i", path], env=self.environment,
                                           capture_output=True).stdout for path in (recording, self.folder / "packed.data"))
        if not original:
            self.skipTest("this perf does not read the recording itself")
        self.assertEqual(packed, original)

    @needs_shared
    def test_each_guests_recordings_give_the_same_text(self):
        for guest in sorted(path.parent for path in CORPUS.glob("cross/*/symfs")):
            files = ["--symfs", guest / "symfs", "--kallsyms", guest / "kallsyms.zst"]
            for name in ("dwarf", "pipe") if guest.name == "ppc64" else ("dwarf",):
                with self.subTest(guest=guest.name, recording=name):
                    recording = guest / f"{name}.perf.data"
                    self.pack("-i", recording, *files)
                    self.assertEqual(self.output("script", "-i", "packed.data"),
                                     self.output("script", "-i", recording, *files))
