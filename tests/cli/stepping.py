"""Records a sample at every instruction of a program, by stepping through it under qemu-user."""
import re
import socket
import struct
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator, Optional

GDB_SIGUSR1 = 30
PAGE_SIZE = 4096


@dataclass
class Target:
    machine: str  # as uname has it
    qemu: str
    prefix: str  # of its compiler and binutils
    layout: str  # of the registers that the debugger protocol sends, for struct.unpack
    perf_numbers: list[int]  # of those registers
    pc: int
    sp: int
    flags: str = ""

    @property
    def order(self) -> str:
        return self.layout[0]


# Enough for samples that are made up, and not stepped through.
BARE_X86_64 = Target("x86_64", "", "", "<2Q", [7, 8], pc=8, sp=7)


@dataclass
class Snapshot:
    registers: dict[int, int]  # by perf's numbers
    stack: bytes
    chain: tuple[int, ...] = ()


class Debugger:
    """A client of GDB's remote protocol."""

    def __init__(self, connection: socket.socket, target: Target) -> None:
        self.connection, self.target = connection, target
        self.ask("qXfer:features:read:target.xml:0,100")  # qemu then sends registers as `layout` has them

    def ask(self, request: str) -> str:
        self.connection.sendall(f"+${request}#{sum(request.encode()) % 256:02x}".encode())
        reply = b""
        while reply[-3:-2] != b"#":
            piece = self.connection.recv(65536)
            assert piece, f"qemu ended on {request}"
            reply += piece
        return reply[reply.index(b"$") + 1:-3].decode()

    def run_to(self, addresses: tuple[int, ...]) -> None:
        for address in addresses:
            self.ask(f"Z0,{address:x},4")
        self.ask("c")

    def memory(self, start: int, end: int) -> bytes:
        return b"".join(bytes.fromhex(self.ask(f"m{address:x},{min(2048, end - address):x}"))
                        for address in range(start, end, 2048))

    def registers(self) -> dict[int, int]:
        values = struct.unpack_from(self.target.layout, bytes.fromhex(self.ask("g")))
        return dict(zip(self.target.perf_numbers, values))


@contextmanager
def debugging(target: Target, program: Path) -> Iterator[Debugger]:
    address = str(program.with_suffix(".socket"))
    with subprocess.Popen([target.qemu, "-g", address, program]) as qemu, \
            socket.socket(socket.AF_UNIX) as connection:
        try:
            while connection.connect_ex(address):
                assert qemu.poll() is None, "qemu did not start"
                time.sleep(0.002)
            yield Debugger(connection, target)
        finally:
            qemu.kill()


def function_addresses(target: Target, program: Path) -> dict[str, int]:
    """On ppc64 with ELFv1, `name` is a descriptor and `.name` the code."""
    listing = subprocess.check_output([target.prefix + "nm", "--synthetic", program], text=True)
    rows = sorted(re.findall(r"^(\w+) \w (\.?)(\w+)$", listing, re.M), key=lambda row: row[1])
    return {name: int(address, 16) & ~(target.machine == "armv7l") for address, _, name in rows}


def entries(function: int) -> tuple[int, int]:
    """On ppc64 with ELFv2, a call from the same file may skip two instructions."""
    return function, function + 8


@dataclass
class Mapping:
    path: Path
    start: int
    size: int
    offset: int = 0


def code_mappings(program: Path) -> list[Mapping]:
    listing = subprocess.check_output(["readelf", "-lW", program], text=True)
    return [Mapping(program, int(address, 16), int(size, 16), int(offset, 16)) for offset, address, size
            in re.findall(r"LOAD +(\w+) (\w+) \w+ (\w+) \w+ R.E", listing)]


def save_trampoline(debugger: Debugger, program: Path, address: int) -> Mapping:
    """Makes a file of the page that qemu has in place of a vDSO."""
    page, order = address & -PAGE_SIZE, debugger.target.order
    segment = struct.pack(order + "2I6Q", 1, 5, 0, 0, 0, 2 * PAGE_SIZE, 2 * PAGE_SIZE, PAGE_SIZE)
    header = program.read_bytes()[:24] + struct.pack(order + "3QI6H", 0, 64, 0, 0, 64, 56, 1, 0, 0, 0)
    path = program.with_suffix(".trampoline")
    path.write_bytes((header + segment).ljust(PAGE_SIZE, b"\0") + debugger.memory(page, page + PAGE_SIZE))
    return Mapping(path, page - PAGE_SIZE, 2 * PAGE_SIZE)


def step_through(target: Target, program: Path, first: str, last: str,
                 signal_at: Optional[str] = None) -> tuple[list[Mapping], list[Snapshot]]:
    """From the start of one function to the start of another."""
    addresses, mappings, snapshots = function_addresses(target, program), code_mappings(program), []
    signal_address = addresses.get(signal_at)
    with debugging(target, program) as debugger:
        debugger.run_to(entries(addresses[first]))
        top = debugger.registers()[target.sp] + 192  # some targets save registers in the caller's frame
        while (pc := (registers := debugger.registers())[target.pc]) not in entries(addresses[last]):
            snapshots.append(Snapshot(registers, debugger.memory(registers[target.sp], top)))
            if not any(0 <= pc - mapping.start < mapping.size for mapping in mappings):
                mappings.append(save_trampoline(debugger, program, pc))
            debugger.ask(f"vCont;S{GDB_SIGUSR1:02x}" if pc == signal_address else "s")
            signal_address = None if pc == signal_address else signal_address
    return mappings, snapshots


def perf_data(target: Target, mappings: list[Mapping], snapshots: list[Snapshot]) -> bytes:
    """A piped recording, as `perf record --call-graph dwarf` would have made it."""
    def pack(layout: str, *values: int) -> bytes:
        return struct.pack(target.order + layout, *values)

    def padded(content: bytes) -> bytes:
        return content + bytes(-len(content) % 8)

    def record(kind: int, body: bytes) -> bytes:
        return pack("IHH", kind, 2, 8 + len(padded(body))) + padded(body)

    def sample(snapshot: Snapshot) -> bytes:
        values = [value for _, value in sorted(snapshot.registers.items())]
        dump = pack("Q", len(padded(snapshot.stack)))
        if snapshot.stack:
            dump += padded(snapshot.stack) + pack("Q", len(snapshot.stack))
        return record(9, pack("QII", snapshot.registers[target.pc], 1, 1)
                      + pack(f"{1 + len(snapshot.chain)}Q", len(snapshot.chain), *snapshot.chain)
                      + pack(f"{1 + len(values)}Q", 2 if "Q" in target.layout else 1, *values) + dump)

    ip_tid_chain_registers_stack = 0x3023
    mask = sum(1 << number for number in snapshots[0].registers)
    attribute = pack("2I3Q48xQI4x", 1, 96, 0, 1, ip_tid_chain_registers_stack, mask, 8192)
    return b"".join([
        pack("2Q", int.from_bytes(b"PERFILE2", "little"), 16),
        record(64, attribute + pack("Q", 1)),
        record(80, pack("QI", 6, 64) + target.machine.encode().ljust(64, b"\0")),
        *(record(1, pack("2I3Q", 1, 1, mapping.start, mapping.size, mapping.offset) + bytes(mapping.path) + b"\0")
          for mapping in mappings),
        *map(sample, snapshots)])
