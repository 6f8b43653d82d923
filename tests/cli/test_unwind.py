"""Stacks, at every instruction of a small program on each target, and on the guests' recordings."""
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

from harness import DATA, CommandTest
from stepping import Mapping, Snapshot, Target, perf_data, step_through

X86_64 = Target("x86_64", "qemu-x86_64", "x86_64-linux-gnu-", "<17Q", [*range(8), *range(16, 24), 8], pc=8, sp=7)
I386 = Target("i686", "qemu-i386", "x86_64-linux-gnu-", "<9I", [0, 2, 3, 1, 7, 6, 4, 5, 8], pc=8, sp=7, flags="-m32")
ARM64 = Target("aarch64", "qemu-aarch64", "aarch64-linux-gnu-", "<33Q", [*range(33)], pc=32, sp=31)
ARM = Target("armv7l", "qemu-arm", "arm-linux-gnueabihf-", "<16I", [*range(16)], pc=15, sp=13, flags="-marm")
THUMB = replace(ARM, flags="-mthumb")
PPC32 = Target("ppc", "qemu-ppc", "powerpc-linux-gnu-", ">34I4xI", [*range(34), 36], pc=32, sp=1)
PPC64 = replace(PPC32, machine="ppc64", qemu="qemu-ppc64", prefix="powerpc64-linux-gnu-", layout=">34Q4xQ")
PPC64LE = replace(PPC64, machine="ppc64le", qemu="qemu-ppc64le", layout="<34Q4xQ", flags="-mlittle-endian -mabi=elfv2")
S390X = Target("s390x", "qemu-s390x", "s390x-linux-gnu-", ">18Q", [32, 33, *range(16)], pc=33, sp=15,
               further_registers={35 + index: 16 + index for index in (0, 2, 4, 6)})
RISCV64 = Target("riscv64", "qemu-riscv64", "riscv64-linux-gnu-", "<8x32Q", [*range(1, 32), 0], pc=0, sp=2)

CALLS = ["leaf", "early", "choosing", "floating", "large", "sized", "outer", "main"]
BARE = "-ffreestanding -nostdlib -e main -Wl,--unresolved-symbols=ignore-all"
EH_FRAME = "-fasynchronous-unwind-tables"
NO_TABLES = f"{BARE} -fno-asynchronous-unwind-tables -fno-unwind-tables"


def up_to_main(stack: list[str]) -> list[str]:
    return stack[:stack.index("main") + 1] if "main" in stack else stack


def true_stack(function: str) -> list[str]:
    return CALLS[CALLS.index(function):]


class SteppedTest(CommandTest):
    def step(self, target: Target, flags: str, signal_at=None) -> tuple[list[Mapping], list[Snapshot]]:
        for tool in (target.prefix + "gcc", target.qemu):
            if not shutil.which(tool):
                self.skipTest(f"{tool} is not installed")
        program = Path(self.folder, f"calls{len(list(self.folder.iterdir()))}")
        subprocess.run([target.prefix + "gcc", "-O2", "-static", "-fno-pie", *target.flags.split(), *flags.split(),
                        "-o", program, DATA / "unwind/calls.c"], check=True)
        return step_through(target, program, "outer", "finished", signal_at)

    def stacks(self, recording: bytes, *arguments: str) -> list[list[str]]:
        text = self.output("script", "-F", "ip,sym", "-i", "-", *arguments, stdin=recording)
        return [[line.split()[1].lstrip(".") for line in paragraph.strip().splitlines()]
                for paragraph in text.strip().split("\n\n")]

    def assert_exact(self, target: Target, flags: str, signal_at=None) -> None:
        with self.subTest(machine=target.machine, flags=f"{target.flags} {flags}"):
            mappings, snapshots = self.step(target, flags, signal_at)
            stacks = self.stacks(perf_data(target, mappings, snapshots))
            self.assertEqual(len(stacks), len(snapshots))
            self.assertLessEqual({*CALLS, *(["handler"] if signal_at else [])}, {stack[0] for stack in stacks})
            for snapshot, stack in zip(snapshots, map(up_to_main, stacks)):
                if stack[0] in CALLS:
                    expected = true_stack(stack[0])
                else:  # the handler, or the trampoline that it returns to, whatever its name
                    expected = stack[:1 + (stack[0] == "handler")] + true_stack(signal_at)
                self.assertEqual(stack, expected, f"at {snapshot.registers[target.pc]:#x}")


class EveryInstructionTest(SteppedTest):
    def test_eh_frame(self) -> None:
        for target in (I386, PPC32, PPC64, PPC64LE):
            self.assert_exact(target, f"{BARE} {EH_FRAME}")

    def test_eh_frame_and_signal_frames(self) -> None:
        for target in (X86_64, ARM64, S390X, RISCV64):
            self.assert_exact(target, EH_FRAME, signal_at="leaf")

    def test_debug_frame(self) -> None:
        for target in (X86_64, THUMB):
            self.assert_exact(target, f"{NO_TABLES} -g")

    def test_exidx_and_signal_frames(self) -> None:
        for target in (ARM, THUMB):
            self.assert_exact(target, "-funwind-tables", signal_at="leaf")

    def test_expressions_of_a_realigned_stack(self) -> None:
        self.assert_exact(I386, f"{BARE} {EH_FRAME} -mstackrealign -mforce-drap")

    def test_signed_return_addresses(self) -> None:
        self.assert_exact(ARM64, f"{BARE} {EH_FRAME} -mbranch-protection=pac-ret+leaf")

    def test_code_without_tables(self) -> None:
        for target in (ARM, THUMB, ARM64, PPC32, PPC64, PPC64LE, S390X, RISCV64):
            self.assert_exact(target, NO_TABLES)
