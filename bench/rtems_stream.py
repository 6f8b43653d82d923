#!/usr/bin/env python3
"""Writes an RTEMS record stream of version 10: four busy processors, with work in a random order.

usage: rtems_stream.py OUTPUT [ITEMS]
"""
import random
import sys
from array import array
from dataclasses import dataclass
from pathlib import Path

VERSION, FREQUENCY, PER_CPU_COUNT, PROCESSOR, PROCESSOR_MAXIMUM = 1, 4, 6, 9, 10
THREAD_ID, THREAD_NAME, ARG_0, ARG_1, CALLER, FUNCTION_ENTRY, FUNCTION_EXIT = 11, 12, 22, 23, 35, 63, 64
INTERRUPT_ENTRY, INTERRUPT_EXIT, LINE, STACK_CURRENT, SWITCH_IN, SWITCH_OUT = 71, 72, 101, 299, 305, 306
UPTIME_HIGH, UPTIME_LOW, USER_0 = 322, 323, 512

PROCESSORS = 4
TICKS_PER_SECOND = 100_000_000
ANCHOR_PERIOD = 4_000_000
CHUNK_PERIOD = TICKS_PER_SECOND // 100
THREADS = [0x09010001, *range(0x0A010001, 0x0A010009)]


@dataclass
class Processor:
    ticks: int = TICKS_PER_SECOND
    next_anchor: int = 0
    thread: int = THREADS[0]


class Stream:
    def __init__(self) -> None:
        self.words = array("I", [0x11111111 if sys.byteorder == "little" else 0x33333333, 0x82E14EC1])

    def add(self, ticks: int, *items: tuple[int, int]) -> None:
        for event, data in items:
            self.words.extend((ticks % 2**22 << 10 | event, data))

    def add_work(self, cpu: Processor) -> None:
        cpu.ticks += random.randrange(1, 4000)
        if cpu.ticks >= cpu.next_anchor:
            seconds, fraction = divmod((cpu.ticks << 32) // TICKS_PER_SECOND, 2**32)
            self.add(cpu.ticks, (UPTIME_LOW, fraction), (UPTIME_HIGH, seconds))
            cpu.next_anchor = cpu.ticks + ANCHOR_PERIOD
        kind, code = random.randrange(100), 0x40000000 + 4 * random.randrange(2000)
        if kind < 35:
            previous, cpu.thread = cpu.thread, random.choice(THREADS)
            self.add(cpu.ticks, (SWITCH_OUT, previous), (STACK_CURRENT, 0xC80), (SWITCH_IN, cpu.thread))
        elif kind < 60:
            self.add(cpu.ticks, (INTERRUPT_ENTRY, 27))
            cpu.ticks += 300
            self.add(cpu.ticks, (INTERRUPT_EXIT, 27))
        elif kind < 70:
            self.add(cpu.ticks, (LINE, code), (ARG_0, 1), (ARG_1, 2))
        elif kind < 80:
            self.add(cpu.ticks, (CALLER, code + 8), (FUNCTION_ENTRY, code))
            cpu.ticks += 200
            self.add(cpu.ticks, (FUNCTION_EXIT, code))
        else:
            self.add(cpu.ticks, (USER_0 + kind % 4, kind))


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    word_count = 2 + 2 * int(sys.argv[2] if len(sys.argv) == 3 else 10_000_000)
    random.seed(1)
    stream, cpus, chunk_end = Stream(), [Processor() for _ in range(PROCESSORS)], TICKS_PER_SECOND
    stream.add(0, (VERSION, 10), (PROCESSOR_MAXIMUM, PROCESSORS - 1), (PER_CPU_COUNT, 4096),
               (FREQUENCY, TICKS_PER_SECOND))
    for index, thread in enumerate(THREADS):
        name = f"TSK{index}" if index else "IDLE"
        stream.add(0, (THREAD_ID, thread), (THREAD_NAME, int.from_bytes(name.encode(), "little")))
    while len(stream.words) < word_count:
        chunk_end += CHUNK_PERIOD
        for number, cpu in enumerate(cpus):
            stream.add(0, (PROCESSOR, number))
            while cpu.ticks < chunk_end:
                stream.add_work(cpu)
    Path(sys.argv[1]).write_bytes(stream.words[:word_count].tobytes())


if __name__ == "__main__":
    main()
