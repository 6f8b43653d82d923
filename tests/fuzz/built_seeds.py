"""Adds small files from the tests' builders to a folder of seeds: most changes to them hit a structure."""
import json
import shutil
import struct
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import rtems_stream as rtems
import test_unwind as unwind
import tracedat_builder as tracedat
from harness import DATA
from perf_builder import CALLCHAIN, USUAL, Recording
from stepping import perf_data, step_through


def perf_files() -> list[bytes]:
    files = []
    for order in "<>":
        r = Recording(order, USUAL | CALLCHAIN)
        records = [r.comm(1, 7, b"sh"), r.mmap(2, 7, 0x1000, 0x1000, b"/bin/sh"), r.fork(3, 8, 7), r.round(),
                   r.sample(5, 8, chain=(0x1000, 0x1010)), r.lost(4, 2), r.lost_samples(6, 1),
                   r.deferred_chain(7, 8, 1, (0x1020,)), r.exit(8, 8)]
        files += [r.file(*records), r.pipe(*records)]
    return files


def tracedat_files() -> list[bytes]:
    b = tracedat.Builder()
    page = b.page(10, b.tick(0, 1), b.stack(1, 0x1000, 0x2000), b.time(30, 5), b.tick(2, 3), lost=4)
    without_table_of_cpus = b.version_7({0: page})[:-40]
    return [b.version_6(page), b.version_7({0: page}), b.version_7({0: page}, compressed=True), without_table_of_cpus]


def rtems_files() -> list[bytes]:
    stream = rtems.header(2) + rtems.anchor(1) + rtems.item("USER_0", 1, 5) + rtems.item("PROCESSOR", 1) + rtems.anchor(2)
    return [stream, "\n".join(rtems.dump_lines(stream)).encode()]


def recording_with_binary(target, flags: str) -> bytes:
    """A few stack dumps and the program that they are of, as any_file.c takes them."""
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "calls")
        subprocess.run([target.prefix + "gcc", "-O2", "-static", "-fno-pie", "-Wl,-z,max-page-size=4096,-z,noseparate-code",
                        *f"{target.flags} {flags}".split(), "-o", program, DATA / "unwind/calls.c"], check=True)
        (mapping,), snapshots = step_through(target, program, "outer", "finished")
        few = [replace(snapshot, stack=snapshot.stack[:1024]) for snapshot in snapshots[::len(snapshots) // 8]]
        return perf_data(target, [replace(mapping, path=Path("/100"))], few) + b"\0BINARY\0" + program.read_bytes()


def unwinding_files() -> list[bytes]:
    builds = [(unwind.I386, f"{unwind.BARE_EH_FRAME} -mstackrealign -mforce-drap"), (unwind.PPC32, f"{unwind.NO_TABLES} -g"),
              (unwind.ARM, f"{unwind.BARE} -funwind-tables"),
              *((target, unwind.NO_TABLES) for target in (unwind.THUMB, unwind.ARM64, unwind.PPC64, unwind.S390X, unwind.RISCV64))]
    return [recording_with_binary(target, flags) for target, flags in builds
            if shutil.which(target.prefix + "gcc") and shutil.which(target.qemu)]


def ctf_2_with_every_kind_of_field() -> bytes:
    def fixed(kind: str, bits: int = 8, **more) -> dict:
        return {"type": f"fixed-length-{kind}", "length": bits, "byte-order": "little-endian", **more}

    length, selector = ({f"{use}-field-location": {"path": ["n"]}} for use in ("length", "selector"))
    members = [fixed("signed-integer", mappings={"one": [[1, 1]]}), fixed("boolean"), fixed("bit-map", flags={"low": [[0, 0]]}),
               fixed("floating-point-number", 16), {"type": "variable-length-signed-integer"}, {"type": "null-terminated-string"},
               {"type": "dynamic-length-string", **length}, {"type": "static-length-blob", "length": 1},
               {"type": "dynamic-length-array", "element-field-class": "u8", **length},
               {"type": "optional", "field-class": "u8", "selector-field-ranges": [[1, 1]], **selector},
               {"type": "variant", "options": [{"selector-field-ranges": [[0, 255]], "field-class": "u8"}], **selector}]
    payload = {"type": "structure", "member-classes": [{"name": "n", "field-class": "u8"}, *(
        {"name": f"m{number}", "field-class": member} for number, member in enumerate(members))]}
    return "\x1e".join(map(json.dumps, [{"type": "field-class-alias", "name": "u8", "field-class": fixed("unsigned-integer")},
                                        {"type": "data-stream-class"},
                                        {"type": "event-record-class", "name": "e", "payload-field-class": payload}])).encode()


def ctf_streams() -> bytes:
    """Two packets for the metadata in ctf_stream.c, each with an event of each class."""
    def packet(cpu: int) -> bytes:
        # Each event has an id and a time, a thread and its name, and then these.
        payloads = [b"\7", b"\1\1x" + bytes(8), b"\1s\0", b"\5\1" + struct.pack(">Q", 0x1000)]
        events = b"".join(struct.pack("<HB", time << 3 | time, 7) + b"a\0" + fields for time, fields in enumerate(payloads))
        bits = 8 * (17 + len(events))
        return struct.pack("<I2B3H5B", 0xC1FC1FC1, 0, cpu, 0, bits, bits, 0, 0, cpu, 1, 9) + events

    return packet(0) + packet(1)


def jitdump() -> bytes:
    load, move, lines = range(3)
    records = {lines: struct.pack("<3Q2I", 64, 1, 64, 7, 0) + b"a.js\0",
               load: struct.pack("<2I4Q", 7, 7, 64, 64, 16, 1) + b"f\0",
               move: struct.pack("<2I5Q", 7, 7, 128, 64, 128, 16, 1)}
    return struct.pack("<6I2Q", 0x4A695444, 1, 40, 62, 0, 7, 0, 0) + b"".join(
        struct.pack("<2IQ", kind, 16 + len(body), 1) + body for kind, body in records.items())


for target, files in {"any_file.perf": perf_files(), "any_file.tracedat": tracedat_files(),
                      "any_file.rtems": rtems_files(), "any_file.unwind": unwinding_files(),
                      "ctf_json": [ctf_2_with_every_kind_of_field()], "ctf_stream": [ctf_streams()],
                      "symbol_files": [jitdump()]}.items():
    for number, content in enumerate(files):
        Path(sys.argv[1], target).mkdir(exist_ok=True)
        Path(sys.argv[1], target, f"built-{number}").write_bytes(content)
