"""Stacks, at every instruction of a small program on each target, and on the guests' recordings."""
import random
import shutil
import struct
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Optional

from harness import CORPUS, DATA, CommandTest, needs_shared, needs_program
from stepping import Mapping, Snapshot, Target, perf_data, step_through

X86_64 = Target("x86_64", "qemu-x86_64", "x86_64-linux-gnu-", "<17Q", [*range(8), *range(16, 24), 8], pc=8, sp=7)
I386 = Target("i686", "qemu-i386", "x86_64-linux-gnu-", "<9I", [0, 2, 3, 1, 7, 6, 4, 5, 8], pc=8, sp=7, flags="-m32")
ARM64 = Target("aarch64", "qemu-aarch64", "aarch64-linux-gnu-", "<33Q", [*range(33)], pc=32, sp=31)
ARM = Target("armv7l", "qemu-arm", "arm-linux-gnueabihf-", "<16I", [*range(16)], pc=15, sp=13, flags="-marm")
THUMB = replace(ARM, flags="-mthumb")
PPC32 = Target("ppc", "qemu-ppc", "powerpc-linux-gnu-", ">34I4xI", [*range(34), 36], pc=32, sp=1)
PPC64 = replace(PPC32, machine="ppc64", qemu="qemu-ppc64", prefix="powerpc64-linux-gnu-", layout=">34Q4xQ")
PPC64LE = replace(PPC64, machine="ppc64le", qemu="qemu-ppc64le", layout="<34Q4xQ", flags="-mlittle-endian -mabi=elfv2")
S390X = Target("s390x", "qemu-s390x", "s390x-linux-gnu-", ">18Q", [32, 33, *range(16)], pc=33, sp=15)
S390X_Z9 = replace(S390X, flags="-march=z9-109")  # parks nothing in floating-point registers
RISCV64 = Target("riscv64", "qemu-riscv64", "riscv64-linux-gnu-", "<8x32Q", [*range(1, 32), 0], pc=0, sp=2)

CALLS = ["leaf", "early", "choosing", "floating", "large", "sized", "outer", "main"]
BARE = "-ffreestanding -nostdlib -e main -Wl,--unresolved-symbols=ignore-all"
EH_FRAME = "-fasynchronous-unwind-tables"
NO_TABLES = f"{BARE} -fno-asynchronous-unwind-tables -fno-unwind-tables"
BARE_EH_FRAME = f"{BARE} {EH_FRAME}"
CHAIN_USER = 2**64 - 512


def up_to_main(stack: list[str]) -> list[str]:
    return stack[:stack.index("main") + 1] if "main" in stack else stack


def true_stack(function: str) -> list[str]:
    return CALLS[CALLS.index(function):]


def is_subsequence(part: list[str], whole: list[str]) -> bool:
    rest = iter(whole)
    return all(name in rest for name in part)


class SteppedTest(CommandTest):
    programs = tempfile.TemporaryDirectory(prefix="crosstrace-test-")
    steps: dict[tuple, tuple[list[Mapping], list[Snapshot]]] = {}

    def step(self, target: Target, flags: str, signal_at: Optional[str] = None) -> tuple[list[Mapping], list[Snapshot]]:
        for tool in (target.prefix + "gcc", target.qemu):
            if not shutil.which(tool):
                self.skipTest(f"{tool} is not installed")
        key = (target.machine, target.flags, flags, signal_at)
        if key not in self.steps:
            program = Path(self.programs.name, f"calls{len(self.steps)}")
            subprocess.run([target.prefix + "gcc", "-O2", "-static", "-fno-pie", *f"{target.flags} {flags}".split(),
                            "-o", program, DATA / "unwind/calls.c"], check=True)
            self.steps[key] = step_through(target, program, "outer", "finished", signal_at)
        return self.steps[key]

    def script(self, recording: bytes, *arguments: str) -> subprocess.CompletedProcess:
        return self.run_command("script", "-F", "ip,sym", "--symfs", "/", "-i", "-", *arguments, stdin=recording)

    def stacks(self, recording: bytes, *arguments: str) -> list[list[str]]:
        samples = self.script(recording, *arguments).stdout.decode().strip().split("\n\n")
        return [up_to_main([line.split()[1].lstrip(".") for line in sample.strip().splitlines()])
                for sample in samples]

    def assert_hides_few_callers(self, stacks: list[list[str]], share_exact: float) -> None:
        """A chain of frames can miss a caller in a prologue or an epilogue, but must invent none."""
        for stack in stacks:
            self.assertTrue(is_subsequence(stack, true_stack(stack[0])), stack)
        self.assertGreater(sum(stack == true_stack(stack[0]) for stack in stacks), share_exact * len(stacks))


class EveryInstructionTest(SteppedTest):
    def assert_exact(self, target: Target, flags: str, signal_at: Optional[str] = None, may_stop: int = 0) -> None:
        """Before a jump through a table, code alone does not show the way out: `may_stop` allows for that."""
        with self.subTest(machine=target.machine, flags=f"{target.flags} {flags}"):
            mappings, snapshots = self.step(target, flags, signal_at)
            stacks = self.stacks(perf_data(target, mappings, snapshots))
            self.assertEqual(len(stacks), len(snapshots))
            self.assertLessEqual({*CALLS, *(["handler"] if signal_at else [])}, {stack[0] for stack in stacks})
            stops = set()
            for pc, stack in zip((snapshot.registers[target.pc] for snapshot in snapshots), stacks):
                if stack == ["choosing"]:
                    stops.add(pc)
                elif stack[0] in CALLS:
                    self.assertEqual(stack, true_stack(stack[0]), f"at {pc:#x}")
                else:  # the handler, or the trampoline that it returns to, whatever its name
                    self.assertEqual(stack[1 + (stack[0] == "handler"):], true_stack(signal_at), f"at {pc:#x}")
            self.assertLessEqual(len(stops), may_stop)

    def test_eh_frame(self) -> None:
        for target in (I386, PPC32, PPC64, PPC64LE):
            self.assert_exact(target, BARE_EH_FRAME)

    @needs_program("x86_64-linux-gnu-ld.gold")
    def test_eh_frame_before_its_search_table(self) -> None:
        self.assert_exact(X86_64, f"{BARE_EH_FRAME} -fuse-ld=gold -Wl,--eh-frame-hdr")

    def test_eh_frame_and_signal_frames(self) -> None:
        for target in (X86_64, ARM64, S390X, RISCV64):
            self.assert_exact(target, EH_FRAME, signal_at="leaf")

    def test_debug_frame(self) -> None:
        for target in (X86_64, THUMB):
            self.assert_exact(target, f"{NO_TABLES} -g")

    def test_exidx_and_signal_frames(self) -> None:
        self.assert_exact(THUMB, "-funwind-tables", signal_at="leaf")
        self.assert_exact(ARM, f"{BARE} -funwind-tables", may_stop=1)

    def test_expressions_of_a_realigned_stack(self) -> None:
        self.assert_exact(I386, f"{BARE_EH_FRAME} -mstackrealign -mforce-drap")

    def test_signed_return_addresses(self) -> None:
        flags = f"{BARE_EH_FRAME} -mbranch-protection=pac-ret+leaf"
        self.assertTrue(any(snapshot.registers[30] >> 48 for snapshot in self.step(ARM64, flags)[1]))
        self.assert_exact(ARM64, flags)

    def test_code_without_tables(self) -> None:
        for target in (ARM, THUMB, ARM64, PPC32, PPC64LE, S390X_Z9, RISCV64):
            self.assert_exact(target, NO_TABLES, may_stop=10)

    def test_frame_pointers(self) -> None:
        stacks = self.stacks(perf_data(I386, *self.step(I386, f"{NO_TABLES} -O0")))
        self.assert_hides_few_callers(stacks, share_exact=0.8)


class ShortStackTest(SteppedTest):
    def test_a_cut_dump_gives_the_start_of_the_stack(self) -> None:
        for target, flags in ((I386, BARE_EH_FRAME), (PPC64, BARE_EH_FRAME), (THUMB, NO_TABLES)):
            mappings, snapshots = self.step(target, flags)
            deepest = max(snapshots, key=lambda snapshot: len(snapshot.stack))
            cuts = [replace(deepest, stack=deepest.stack[:size]) for size in range(len(deepest.stack))]
            stacks = self.stacks(perf_data(target, mappings, cuts))
            self.assertEqual(stacks, [true_stack(stack[0])[:len(stack)] for stack in stacks])
            self.assertEqual(stacks, sorted(stacks, key=len))
            self.assertEqual((len(stacks[0]), stacks[-1][-1]), (1, "main"))

    def test_the_other_byte_order_gives_the_same_stacks(self) -> None:
        for target, flags in ((ARM, f"{BARE} -funwind-tables"), (PPC32, NO_TABLES), (PPC64, NO_TABLES), (PPC64LE, BARE_EH_FRAME)):
            recording = perf_data(target, *self.step(target, flags))
            converted = self.run_command("convert", "--to", "perf", "--byte-order", "big" if target.order == "<" else "little",
                                         "-i", "-", "-o", "-", stdin=recording).stdout
            self.assertEqual(self.stacks(converted), self.stacks(recording), target.machine)

    def test_max_stack(self) -> None:
        stacks = self.stacks(perf_data(I386, *self.step(I386, BARE_EH_FRAME)), "--max-stack", "3")
        self.assertEqual(stacks, [true_stack(stack[0])[:3] for stack in stacks])

    def test_advice_names_the_cause(self) -> None:
        mappings, snapshots = self.step(I386, BARE_EH_FRAME)
        small_dumps = [replace(snapshot, stack=snapshot.stack[:8]) for snapshot in snapshots]
        lone_leaves = [replace(snapshot, stack=b"", chain=(CHAIN_USER, snapshot.registers[I386.pc]))
                       for snapshot in snapshots]
        missing = [replace(mapping, path=self.folder / "gone") for mapping in mappings]
        for advice, recorded in (("deeper than their stack dumps", (mappings, small_dumps)),
                                 ("have no callers", (mappings, lone_leaves)),
                                 ("binary that was not found", (missing, snapshots)),
                                 ("without unwind information", self.step(I386, NO_TABLES))):
            self.assertIn(advice, self.script(perf_data(I386, *recorded)).stderr.decode())

    def test_damaged_binaries_and_dumps_leave_every_sample(self) -> None:
        chance = random.Random(1)

        def damaged(content: bytes, count: int) -> bytes:
            changed = bytearray(content)
            for _ in range(count):
                changed[chance.randrange(len(changed))] = chance.randrange(256)
            return bytes(changed)

        for target, flags in ((I386, BARE_EH_FRAME), (ARM, f"{BARE} -funwind-tables"), (RISCV64, NO_TABLES)):
            (mapping,), snapshots = self.step(target, flags)
            copy = replace(mapping, path=self.folder / "damaged")
            recording = perf_data(target, [copy], [replace(one, stack=damaged(one.stack, 20)) for one in snapshots])
            for _ in range(5):
                copy.path.write_bytes(damaged(mapping.path.read_bytes(), 60))
                self.assertEqual(self.script(recording).stdout.count(b"\n\n"), len(snapshots))


def stack_word(target: Target, snapshot: Snapshot, address: int) -> int:
    offset = address - snapshot.registers[target.sp]
    return struct.unpack_from(target.order + "Q", snapshot.stack, offset)[0] if 0 <= offset < len(snapshot.stack) - 8 else 0


class RecordedChainTest(SteppedTest):
    """The chains are made here, in the way of each target's kernel."""

    def chain_stacks(self, target: Target, flags: str, start, return_offset: int) -> list[list[str]]:
        mappings, snapshots = self.step(target, flags)
        chained = []
        for snapshot in snapshots:
            callers, frame = start(snapshot)
            while stack_word(target, snapshot, frame):
                callers.append(stack_word(target, snapshot, frame + return_offset) % 2**48)  # without a signature
                frame = stack_word(target, snapshot, frame)
            if callers[-1:] == [0]:  # nothing called main
                callers.pop()
            chained.append(replace(snapshot, stack=b"", chain=(CHAIN_USER, snapshot.registers[target.pc], *callers)))
        return [stack for stack in self.stacks(perf_data(target, mappings, chained)) if stack[0] != "main"]

    def test_powerpc_loses_the_redundant_frame(self) -> None:
        stacks = self.chain_stacks(PPC64, BARE_EH_FRAME, return_offset=16, start=lambda snapshot: (
            [snapshot.registers[36]], stack_word(PPC64, snapshot, snapshot.registers[1])))
        self.assert_hides_few_callers(stacks, share_exact=0.85)

    def test_arm64_gains_the_leafs_caller(self) -> None:
        stacks = self.chain_stacks(ARM64, f"{BARE_EH_FRAME} -mbranch-protection=pac-ret+leaf", return_offset=8,
                                   start=lambda snapshot: ([], snapshot.registers[29]))
        self.assertEqual({tuple(stack) for stack in stacks if stack[0] == "leaf"}, {tuple(CALLS)})
        self.assert_hides_few_callers(stacks, share_exact=0.85)


@needs_shared
class GuestTest(CommandTest):
    def test_the_workloads_stacks_are_whole(self) -> None:
        whole = "leaf_spin level_three level_two level_one walker_thread".split()
        for guest in "x86_64 arm64 armhf ppc64 ppc32 ppc32on64 s390x".split():
            with self.subTest(guest):
                folder = CORPUS / "cross" / guest
                done = self.run_command("script", "-F", "ip,sym", "-i", folder / "dwarf.perf.data", "--symfs", folder / "symfs")
                self.assertNotIn(b"user stacks", done.stderr)
                stacks = [sample.split()[1::2] for sample in done.stdout.decode().split("\n\n")]
                self.assertEqual({tuple(stack[:5]) for stack in stacks if stack[:2] == whole[:2]}, {tuple(whole)})
