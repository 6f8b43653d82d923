"""Counts the events that lie whole in the first bytes of a file, without the help of crosstrace."""
import base64
import re
import struct
import subprocess
import zlib
from itertools import accumulate

SAMPLE, TRACING_DATA, AUXTRACE, COMPRESSED = 9, 66, 71, 81
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
PAGE_SIZE = 4096


def unzstd(data: bytes) -> bytes:
    """The whole blocks of what may be a cut frame."""
    return subprocess.run(["zstd", "-dc"], input=data, capture_output=True).stdout


def split_records(data: bytes, order: str, at: int = 0):
    """The type and the bytes of each record whose fixed part is whole, with what there is of the rest."""
    while at + 8 <= len(data):
        kind, _, size = struct.unpack_from(order + "IHH", data, at)
        if at + size > len(data):
            return
        size += struct.unpack_from(order + {TRACING_DATA: "I", AUXTRACE: "Q"}[kind], data, at + 8)[0] \
            if kind in (TRACING_DATA, AUXTRACE) else 0
        yield kind, data[at:at + size]
        at += size


def perf_order(whole: bytes) -> str:
    return "<" if whole.startswith(b"PERFILE2") else ">"


def perf_records(whole: bytes, cut: int):
    order = perf_order(whole)
    header_size, start, size = struct.unpack_from(order + "Q24xQQ", whole, 8)
    if header_size == 16:
        start, size = 16, len(whole)
    return list(split_records(whole[:min(cut, start + size)], order, start))


def is_between_pipe_records(whole: bytes, cut: int) -> bool:
    return cut - 16 in accumulate(len(record) for _, record in perf_records(whole, len(whole)))


def in_perf(whole: bytes, cut: int) -> int:
    records = perf_records(whole, cut)
    if compressed := b"".join(record[8:] for kind, record in records if kind == COMPRESSED):
        records += split_records(unzstd(compressed), perf_order(whole))
    return sum(kind == SAMPLE for kind, _ in records)


def in_ptt_8dw(whole: bytes, cut: int) -> int:
    chunks = [record[48:] for kind, record in perf_records(whole, cut) if kind == AUXTRACE]
    return sum(any(chunk[at:at + 32]) for chunk in chunks for at in range(0, len(chunk) - 31, 32))


def in_ring_pages(pages: bytes, order: str, word: str) -> int:
    count, header = 0, struct.Struct(order + "Q" + word)
    for start in range(0, len(pages) - header.size, PAGE_SIZE):
        at = start + header.size
        end = min(at + header.unpack_from(pages, start)[1] % 2**30, len(pages))
        while at + 8 <= end:
            first, second = struct.unpack_from(order + "II", pages, at)
            kind = first & 31 if order == "<" else first >> 27
            at += 8 if kind > 29 else 4 + (second if kind in (0, 29) else 4 * kind)
            count += kind < 29 and at <= end
    return count


def tracedat_layout(whole: bytes) -> tuple[str, str]:
    return ">" if whole[12] else "<", "Q" if whole[13] == 8 else "I"


def in_tracedat_6(whole: bytes, cut: int) -> int:
    order, word = tracedat_layout(whole)
    start, = struct.unpack_from(order + "Q", whole, whole.index(b"flyrecord\0") + 10)
    return in_ring_pages(whole[start:cut], order, word)


def in_tracedat_7_zstd(whole: bytes, cut: int) -> int:
    order, word = tracedat_layout(whole)
    count = 0
    for found in re.finditer(re.escape(ZSTD_MAGIC), whole):
        size, content_size = struct.unpack_from(order + "II", whole, found.start() - 8)
        if content_size % PAGE_SIZE == 0 and found.start() + size <= cut:
            count += in_ring_pages(unzstd(whole[found.start():][:size]), order, word)
    return count


def in_written_ctf(whole: bytes, cut: int, times: list[int]) -> int:
    """For a big-endian stream of one packet, whose events begin with 16 bits of id and 32 of time."""
    starts = [whole.rindex(struct.pack(">I", time % 2**32)) - 2 for time in times]
    return sum(end <= cut for end in [*starts[1:], len(whole)])


def in_rtems(whole: bytes, cut: int) -> int:
    item_size = 12 if whole[0] in b"\x22\x44" else 8
    return max(cut - 8, 0) // item_size


def in_rtems_zlib_console(whole: bytes, cut: int) -> int:
    lines = b"".join(re.findall(rb"^([\w+/=]+)\r*\n", whole[whole.index(b"BEGIN OF RECORDS"):cut], re.M))
    stream = zlib.decompressobj().decompress(base64.b64decode(lines))
    return in_rtems(stream, len(stream)) if stream else 0
