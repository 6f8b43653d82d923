#!/usr/bin/env python3
"""Writes a synthetic HiSilicon PTT recording: DMA by four devices, as perf would store it.

usage: ptt_trace.py OUTPUT 4dw|8dw [MIB]      256 MiB by default
"""
import itertools
import random
import struct
import sys
from collections import deque
from collections.abc import Iterable, Iterator

Header = tuple[int, int, int, int]

CHUNK_SIZE = 4 << 20
PMU_TYPE = 25
ROOT_PORT = 0x0080
DEVICES = (0x0100, 0x0101, 0x0200, 0x0300)
AUXTRACE_INFO, AUXTRACE, FINISHED_ROUND = 70, 71, 68


def config(is_8dw: bool, direction: int = 2, types: int = 7, pattern: int = 0) -> int:
    return pattern << 36 | is_8dw << 32 | types << 24 | direction << 20 | 0x80001


def first_word(kind: int, length: int, tag: int) -> int:
    return kind << 24 | (tag >> 9) << 23 | (tag >> 8 & 1) << 19 | length & 0x3ff


def request(kind: int, requester: int, tag: int, address: int, size: int) -> Header:
    """A memory read (kind 0x00) or write (0x40) of whole words."""
    second = requester << 16 | (tag & 0xff) << 8 | (0xff if size > 4 else 0x0f)
    if address >> 32:
        return first_word(kind | 0x20, size // 4, tag), second, address >> 32, address & 0xffffffff
    return first_word(kind, size // 4, tag), second, address, 0


def completion(requester: int, tag: int, size: int, left: int, status: int = 0) -> Header:
    return (first_word(0x4a if size else 0x0a, size // 4, tag),
            ROOT_PORT << 16 | status << 13 | left & 0xfff, requester << 16 | (tag & 0xff) << 8, 0)


def entry(header: Header, time: int, is_8dw: bool) -> bytes:
    if is_8dw:
        return struct.pack("<8I", 0xffffffff, 0, *header, 0, time & 0xffffffff)
    dw0 = header[0]
    summary = (dw0 >> 23 & 0xff) << 24 | (dw0 >> 19 & 1) << 23 | (dw0 >> 16 & 1) << 22
    return struct.pack("<4I", summary | (dw0 & 0x3ff) << 11 | time & 0x7ff, *header[1:])


def recording(chunks: list[bytes], settings: int, order: str = "<") -> Iterator[bytes]:
    """The parts of a perf.data file, in byte order "<" or ">"."""
    def record(kind: int, layout: str, *fields: int) -> bytes:
        return struct.pack(f"{order}IHH{layout}", kind, 0, 8 + struct.calcsize(order + layout), *fields)

    attribute = struct.pack(f"{order}IIQQQ96xQQ", PMU_TYPE, 128, settings, 1, 0x87, 0, 0)
    data, offset = [record(AUXTRACE_INFO, "IIQ", 6, 0, PMU_TYPE)], 0
    for chunk in chunks:
        data += [record(AUXTRACE, "QQQIiII", len(chunk), offset, 0, 0, -1, 0, 0), chunk,
                 record(FINISHED_ROUND, "")]
        offset += len(chunk)
    yield struct.pack(f"{order}9Q32x", int.from_bytes(b"PERFILE2", "little"), 104, len(attribute),
                      104, len(attribute), 104 + len(attribute), sum(map(len, data)), 0, 0)
    yield attribute
    yield from data


def traffic(rng: random.Random) -> Iterator[Header]:
    """Bursts of writes, reads answered in interleaved pieces, doorbells and interrupts."""
    tags = {device: itertools.cycle(range(256, 1024)) for device in DEVICES}
    reads: deque[tuple[int, int, int]] = deque()
    while True:
        device = rng.choice(DEVICES)
        page = 0x20_0000_0000 + (rng.randrange(1 << 18) << 12)
        action = rng.random()
        if action < 0.2:
            yield from (request(0x40, device, 0, page + 256 * i, 256) for i in range(rng.randint(1, 16)))
            yield request(0x40, device, 0, 0x3_0281_0040, 4)
        elif action < 0.3:
            yield request(0x40, ROOT_PORT, 0, 0xe800_1000 + 8 * rng.randrange(8), 4)
        elif len(reads) < 16:
            size = rng.choice((64, 512, 512, 512))
            for i in range(rng.randint(1, 8)):
                tag = next(tags[device])
                reads.append((device, tag, size))
                yield request(0x00, device, tag, page + size * i, size)
        else:
            for _ in range(rng.randint(4, 12)):
                reads.rotate(-rng.randrange(2))
                device, tag, left = reads.popleft()
                size = min(left, 128) if rng.random() > 1e-4 else 0
                yield completion(device, tag, size, left, status=0 if size else 1)
                if 0 < size < left:
                    reads.appendleft((device, tag, left - size))


def chunk_of(headers: Iterable[Header], times: Iterable[int], is_8dw: bool) -> bytes:
    return b"".join(entry(header, time, is_8dw) for header, time in zip(headers, times))


def main() -> None:
    if len(sys.argv) not in (3, 4) or sys.argv[2] not in ("4dw", "8dw"):
        sys.exit(__doc__)
    is_8dw, mib = sys.argv[2] == "8dw", int(sys.argv[3]) if len(sys.argv) == 4 else 256
    rng = random.Random(1)
    headers, times = traffic(rng), itertools.accumulate(iter(lambda: rng.randint(1, 40), None))
    # A few chunks in rotation are quick to make, and still too many for a branch predictor.
    distinct = [chunk_of(itertools.islice(headers, CHUNK_SIZE // (32 if is_8dw else 16)), times, is_8dw)
                for _ in range(4)]
    chunks = list(itertools.islice(itertools.cycle(distinct), max(mib // 4, 1)))
    with open(sys.argv[1], "wb") as output:
        output.writelines(recording(chunks, config(is_8dw)))


if __name__ == "__main__":
    main()
