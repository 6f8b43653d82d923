"""Small libraries, and recordings that have samples at chosen places in them."""
import os
import re
import shutil
import subprocess
from pathlib import Path

from harness import DATA, CommandTest
from perf_builder import KERNEL, USER, Recording, padded
from stepping import BARE_X86_64, Mapping, Snapshot, perf_data

SOURCE = DATA / "symbols/shapes.c"
BASE = 0x10000000
BUILD_ID = bytes(range(1, 21))
HAS_BUILD_ID = 1 << 14
HOSTNAME, OS_RELEASE = 3, 4


def run(*command, cwd=None) -> str:
    return subprocess.check_output([*map(str, command)], text=True, cwd=cwd)


def address_of(library: Path, name: str) -> int:
    """Where BASE puts the function, since these libraries' addresses are their file offsets."""
    return BASE + int(re.search(rf"(\w+) +\d+ FUNC .* {name}\n", run("readelf", "-sW", library))[1], 16)


def line_of(marker: str) -> int:
    return next(number for number, line in enumerate(SOURCE.read_text().splitlines(), 1) if line.endswith(marker))


INLINED_CALLS = [(name, f"shapes.c:{line_of('in ' + name)}") for name in ("inner", "outer", "holder")]


class MappedRecording(Recording):
    def mapping(self, path, start=BASE, size=1 << 20, offset=0, build_id=None, inode=0, mode=USER, time=0):
        identity = self.pack("B3x20s", len(build_id), build_id) if build_id else self.pack("8xQ8x", inode)
        pid, executable = 7 if mode == USER else -1, 5
        body = self.pack("iiQQQ", pid, pid, start, size, offset) + identity + self.pack("II", executable, 2)
        return self.record(10, body + padded(os.fsencode(path)) + self.trailer(pid, time),
                           mode | (HAS_BUILD_ID if build_id else 0))

    def kernel(self, text: int, build_id=None):
        return self.mapping("[kernel.kallsyms]_text", text, 0x1000, text, build_id, mode=KERNEL)

    def samples(self, *addresses, mode=USER, time=1):
        return b"".join(self.record(9, self.sample(time, ip=address)[8:], mode) for address in addresses)

    def made_on(self, hostname: str):
        """The features of a recording that was made on a machine with this kernel."""
        return {number: self.pack("I", 128) + text.encode().ljust(128, b"\0")
                for number, text in ((HOSTNAME, hostname), (OS_RELEASE, os.uname().release))}


class SymbolTest(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.recording = MappedRecording()
        self.trace = self.folder / "perf.data"

    def need(self, *programs: str) -> None:
        for program in programs:
            if not shutil.which(program):
                self.skipTest(f"{program} is not installed")

    def build(self, name="libshapes.so", flags="", compiler="x86_64-linux-gnu-gcc", build_id=BUILD_ID) -> Path:
        self.need(compiler, "readelf")
        library = self.folder / name
        library.parent.mkdir(parents=True, exist_ok=True)
        run(compiler, "-O2", "-g", "-shared", "-fPIC", "-nostdlib", *flags.split(), SOURCE, "-o", library,
            "-Wl,--build-id=" + (f"0x{build_id.hex()}" if build_id else "none"), cwd=library.parent)
        return library

    def write(self, *records, features=None) -> None:
        self.trace.write_bytes(self.recording.file(*records, features=features))

    def record_in(self, library: Path, *names: str, path=None, **identity) -> None:
        self.write(self.recording.mapping(path or library, **(identity or {"build_id": BUILD_ID})),
                   self.recording.samples(*(address_of(library, name) for name in names)))

    def names(self, *arguments, fields="sym") -> list[str]:
        text = self.output("script", "-F", f"ip,{fields}", *arguments)
        return [line.split(maxsplit=1)[1] for line in text.splitlines()]

    def record_stack_in_inner(self, library: Path, path=None) -> None:
        """The first instruction of `holder` is that of `inner`, which `outer` calls."""
        target = BARE_X86_64
        snapshot = Snapshot({target.sp: 0x7000, target.pc: address_of(library, "holder")}, bytes(8))
        self.trace.write_bytes(perf_data(target, [Mapping(path or library, BASE, 1 << 20)], [snapshot]))

    def inlined_calls(self, *arguments) -> list[tuple[str, str]]:
        return re.findall(r"(\w+)\s+(shapes.c:\d+)", self.output("script", "-F", "ip,sym,srcline", *arguments))
