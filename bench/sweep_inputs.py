"""Seeded traces of unusual shapes. Threads, mappings and classes grow with the number of events."""
import itertools
import random
import struct
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import ptt_trace

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/cli"))
from perf_builder import CALLCHAIN, CONTEXT_USER, CPU, IDENTIFIER, KERNEL, USER, USUAL, Recording, padded
from stepping import BARE_X86_64, Snapshot, code_mappings, perf_data
from tracedat_builder import Builder, format_file

RAW, SAMPLE, TRACEPOINT = 1 << 10, 9, 2
TRACING_DATA, BUILD_IDS, HOSTNAME, OS_RELEASE, VERSION, ARCH, CPU_COUNT, CPU_NAME, CPU_ID = range(1, 10)
FIRST_PID, FIRST_CLASS, BASE, LIBRARY_BASE = 100, 300, 1 << 32, 1 << 40
RUN_LENGTH = 40  # of one CPU's events in a round
STACK_DEPTH = 12

TYPES = {"16s": ("char {}[16]", 16, "%s"), "i": ("int {}", 4, "%d"), "q": ("long {}", 8, "%ld")}
WOKEN = {"comm": "16s", "pid": "i", "prio": "i", "target_cpu": "i"}
SCHEDULER = {"sched_waking": WOKEN, "sched_wakeup": WOKEN,
             "sched_switch": {"prev_comm": "16s", "prev_pid": "i", "prev_prio": "i", "prev_state": "q",
                              "next_comm": "16s", "next_pid": "i", "next_prio": "i"}}


class Machine(Recording):
    """A recording with an id for each event on each CPU."""

    def __init__(self, order: str, parts: int, cpus: int) -> None:
        super().__init__(order, USUAL | IDENTIFIER | CPU | parts)
        self.cpus = self.ids_per_event = cpus
        self.rng = random.Random(1)

    def trailer(self, tid: int, time: int) -> bytes:
        return self.pack("iiQI4xQ", tid, tid, time, 0, 1)

    def event(self, index: int, cpu: int, time: int, tid: int, address: int, tail: bytes, mode: int) -> bytes:
        head = self.pack("QQiiQI4xQ", 1 + index * self.cpus + cpu, address, tid, tid, time, cpu, 1)
        return self.record(SAMPLE, head + tail, mode)

    def rounds(self, count: int, event_at: Callable[[int, int], bytes], marked: bool = True) -> Iterator[bytes]:
        """Each CPU's events in a run, as a recorder drains them. `event_at` takes a CPU and a time."""
        for first in range(0, count, self.cpus * RUN_LENGTH):
            numbers = range(first, min(first + self.cpus * RUN_LENGTH, count))
            events = [event_at(number % self.cpus, 10**9 + 1000 * number) for number in numbers]
            yield from (b"".join(events[cpu::self.cpus]) for cpu in range(self.cpus))
            yield self.round() * marked

    def features(self) -> dict[int, bytes]:
        texts = {HOSTNAME: b"sweep", OS_RELEASE: b"6.1", VERSION: b"6.1", CPU_NAME: b"none", CPU_ID: b"none",
                 ARCH: b"x86_64" if self.order == "<" else b"s390x"}
        return {CPU_COUNT: self.pack("II", self.cpus, self.cpus),
                **{number: self.pack("I64s", 64, text) for number, text in texts.items()}}


class TracedMachine(Machine):
    def __init__(self, order: str, cpus: int, classes: dict[str, dict[str, str]]) -> None:
        super().__init__(order, RAW, cpus)
        self.classes = classes
        self.layouts = ["HBBi" + "".join(fields.values()) for fields in classes.values()]

    def attrs(self) -> list[bytes]:
        return [Recording(self.order, self.parts, event=(TRACEPOINT, FIRST_CLASS + index)).attr()
                for index in range(len(self.classes))]

    def hit(self, index: int, cpu: int, time: int, tid: int, *values: object) -> bytes:
        payload = self.pack(self.layouts[index], FIRST_CLASS + index, 0, 0, tid, *values)
        payload += bytes((4 - len(payload)) % 8)
        return self.event(index, cpu, time, tid, 0xffffffff81000000, self.pack("I", len(payload)) + payload, KERNEL)

    def features(self) -> dict[int, bytes]:
        builder = Builder(self.order == ">")
        parts = builder.parts()
        parts[2] = self.pack("I6sI", 1, b"sched", len(self.classes)) + b"".join(
            builder.sized("Q", describe(number, *each)) for number, each in enumerate(self.classes.items(), FIRST_CLASS))
        start = b"\x17\x08Dtracing0.6\0" + self.pack("BBI", builder.big_endian, 8, 4096)
        return {**super().features(), TRACING_DATA: start + b"".join(parts)}


def describe(number: int, name: str, fields: dict[str, str]) -> bytes:
    offsets = itertools.accumulate((TYPES[kind][1] for kind in fields.values()), initial=8)
    lines = [f"\tfield:{TYPES[kind][0].format(field)};\toffset:{offset};\tsize:{TYPES[kind][1]};\tsigned:1;"
             for (field, kind), offset in zip(fields.items(), offsets)]
    text = " ".join(f"{field}={TYPES[kind][2]}" for field, kind in fields.items())
    return format_file(name, number, "\n".join(lines), f'"{text}"' + "".join(f", REC->{field}" for field in fields))


def name_of(tid: int) -> bytes:
    return b"task%d" % tid


def profile(count: int, binary: Path, *, order: str = "<", cpus: int = 8, processes: int = 1, libraries: int = 0,
            places: int = 2000, depth: int = STACK_DEPTH, marked: bool = True) -> bytes:
    """Samples at `places` addresses, in `binary` and in each process's libraries, which exist nowhere."""
    machine = Machine(order, CALLCHAIN if depth else 0, cpus)
    rng, code, pids = machine.rng, code_mappings(binary)[0], range(FIRST_PID, FIRST_PID + processes)
    paths = [b"/absent/lib%d.so" % number for number in range(processes + libraries if libraries else 0)]
    records = []
    for pid in pids:
        records += [machine.fork(1, pid, 1), machine.comm(2, pid, name_of(pid)),
                    machine.record(1, machine.pack("iiQQQ", pid, pid, BASE, code.size, code.offset)
                                   + padded(bytes(binary)) + machine.trailer(pid, 3), USER)]
        records += [machine.mmap(3, pid, LIBRARY_BASE + (number << 20), 1 << 20, paths[pid - FIRST_PID + number])
                    for number in range(libraries)]
    addresses = [LIBRARY_BASE + rng.randrange(libraries << 20) if libraries and number % 2 else BASE + rng.randrange(code.size)
                 for number in range(places)]

    def sample(cpu: int, time: int) -> bytes:
        # Callers form a tree in which each place has a few callees, and low places are the hot ones.
        place = int(places * rng.random() ** 3)
        chain = [addresses[place >> level] for level in range(min(depth, place.bit_length() + 1))]
        tail = machine.pack(f"{len(chain) + 2}Q", len(chain) + 1, CONTEXT_USER, *chain) if depth else b""
        return machine.event(0, cpu, time, rng.choice(pids), addresses[place], tail, USER)

    build_ids = b"".join(machine.record(0, machine.pack("i20s4x", -1, rng.randbytes(20)) + padded(path), USER) for path in paths)
    return machine.file(*records, *machine.rounds(count, sample, marked),
                        features=machine.features() | ({BUILD_IDS: build_ids} if paths else {}))


def stack_dumps(count: int, binary: Path) -> bytes:
    """A tenth as many samples, all over `binary`. Every word of a dump could be a return address."""
    rng, mappings = random.Random(1), code_mappings(binary)
    addresses = [mappings[0].start + rng.randrange(mappings[0].size) for _ in range(count // 10)]
    registers = dict.fromkeys([*range(8), *range(16, 24)], BASE)
    return perf_data(BARE_X86_64, mappings, [
        Snapshot({**registers, BARE_X86_64.pc: address}, struct.pack("<64Q", *rng.choices(addresses, k=64)))
        for address in addresses])


def scheduling(count: int, *, order: str = "<", cpus: int) -> bytes:
    """Each CPU in turn wakes the thread that has slept longest, and switches to it."""
    machine = TracedMachine(order, cpus, SCHEDULER)
    tids = range(FIRST_PID, FIRST_PID + 2 * cpus + count // 100)
    running, woken, sleeping = list(tids[:cpus]), [0] * cpus, list(tids[cpus:])
    steps = itertools.count()

    def step(cpu: int, time: int) -> bytes:
        index, tid = next(steps) // cpus % len(SCHEDULER), running[cpu]
        if index == 0:
            woken[cpu] = sleeping.pop(0)
        if index < 2:
            return machine.hit(index, cpu, time, tid, name_of(woken[cpu]), woken[cpu], 120, cpu)
        running[cpu] = woken[cpu]
        sleeping.append(tid)
        return machine.hit(index, cpu, time, tid, name_of(tid), tid, 120, 1, name_of(woken[cpu]), woken[cpu], 120)

    return machine.file(*(machine.comm(1, tid, name_of(tid)) for tid in tids), *machine.rounds(count, step),
                        features=machine.features())


def many_classes(count: int) -> bytes:
    classes = {f"event_{number}": {"bytes": "q", f"value_{number}": "i"} for number in range(2 + count // 125)}
    machine = TracedMachine("<", 8, classes)

    def hit(cpu: int, time: int) -> bytes:
        return machine.hit(machine.rng.randrange(len(classes)), cpu, time, FIRST_PID, 512 << cpu, machine.rng.randrange(4))

    return machine.file(machine.comm(1, FIRST_PID, name_of(FIRST_PID)), *machine.rounds(count, hit),
                        features=machine.features())


def rtems(count: int) -> bytes:
    return subprocess.check_output([sys.executable, Path(__file__).with_name("rtems_stream.py"), "/dev/stdout", str(count)])


def ptt(count: int) -> bytes:
    """From a big-endian host, in pieces of 100 packets."""
    headers = ptt_trace.traffic(random.Random(1))
    chunks = [ptt_trace.chunk_of(itertools.islice(headers, 100), itertools.count(first), True) for first in range(0, count, 100)]
    return b"".join(ptt_trace.recording(chunks, ptt_trace.config(True), ">"))
