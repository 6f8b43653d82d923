"""Builds perf.data from a readable description, independently of the C layouts."""
import struct
import subprocess

IP, TID, TIME, ADDR, READ, CALLCHAIN, ID, CPU, PERIOD = (1 << bit for bit in range(9))
RAW, BRANCH_STACK, IDENTIFIER = 1 << 10, 1 << 11, 1 << 16
USUAL = IP | TID | TIME | PERIOD
SAMPLE_ID_ALL, DEFER_CALLCHAIN = 18, 38
KERNEL, USER = 1, 2
CONTEXT_KERNEL, CONTEXT_USER, CONTEXT_DEFERRED = (2**64 - n for n in (128, 512, 640))


def padded(text: bytes, alignment: int = 8) -> bytes:
    return text + bytes(alignment - len(text) % alignment)


class Recording:
    """One event, by default cpu-clock. Each method that is named after a record returns its bytes."""

    ids_per_event = 0  # they count from 1

    def __init__(self, order="<", parts=USUAL, flags=(SAMPLE_ID_ALL,), attr_size=64, precise=0, event=(1, 0), read_format=0) -> None:
        self.order, self.parts, self.flags, self.attr_size, self.precise = order, parts, flags, attr_size, precise
        (self.type, self.config), self.read_format = event, read_format

    def pack(self, layout, *values) -> bytes:
        return struct.pack(self.order + layout, *values)

    def bit_field(self, value, position, width):
        return value << (position if self.order == "<" else 64 - position - width)

    def attr(self) -> bytes:
        flags = sum(self.bit_field(1, bit, 1) for bit in self.flags) | self.bit_field(self.precise, 15, 2)
        return self.pack("IIQQQQQ", self.type, self.attr_size, self.config, 1000, self.parts, self.read_format,
                         flags).ljust(self.attr_size, b"\0")

    def attrs(self) -> list[bytes]:
        return [self.attr()]

    def record(self, kind, body=b"", misc=0) -> bytes:
        return self.pack("IHH", kind, misc, 8 + len(body)) + body

    def trailer(self, tid, time):
        return self.pack("iiQ", tid, tid, time) if SAMPLE_ID_ALL in self.flags else b""

    def sample(self, time, tid=7, ip=0x1000, chain=(), tail=b"", pid=None):
        body = self.pack("QiiQQ", ip, tid if pid is None else pid, tid, time, 1)
        if self.parts & CALLCHAIN:
            body += self.pack(f"Q{len(chain)}Q", len(chain), *chain)
        return self.record(9, body + tail, USER)

    def comm(self, time, tid, name) -> bytes:
        return self.record(3, self.pack("ii", tid, tid) + padded(name) + self.trailer(tid, time))

    def mmap(self, time, tid, start, size, path) -> bytes:
        return self.record(1, self.pack("iiQQQ", tid, tid, start, size, 0) + padded(path) + self.trailer(tid, time), USER)

    def task(self, kind, time, tid, parent):
        return self.record(kind, self.pack("iiiiQ", tid, parent, tid, parent, time) + self.trailer(tid, time))

    def fork(self, time, tid, parent) -> bytes:
        return self.task(7, time, tid, parent)

    def exit(self, time, tid) -> bytes:
        return self.task(4, time, tid, 1)

    def lost(self, time, count):
        return self.record(2, self.pack("QQ", 0, count) + self.trailer(7, time))

    def lost_samples(self, time, count):
        return self.record(13, self.pack("Q", count) + self.trailer(7, time))

    def deferred_chain(self, time, tid, cookie, chain):
        return self.record(22, self.pack(f"QQ{len(chain)}Q", cookie, len(chain), *chain) + self.trailer(tid, time))

    def round(self) -> bytes:
        return self.record(68)

    def compressed(self, records, piece_size, padded_form):
        """One zstd stream, cut into records without regard for what is inside."""
        stream = subprocess.run(["zstd", "-c"], input=records, capture_output=True, check=True).stdout
        pieces = [stream[at:at + piece_size] for at in range(0, len(stream), piece_size)]
        if padded_form:
            return b"".join(self.record(83, self.pack("Q", len(p)) + p + bytes(-len(p) % 8)) for p in pieces)
        return b"".join(self.record(81, piece) for piece in pieces)

    def magic(self):
        return self.pack("Q", int.from_bytes(b"PERFILE2", "little"))

    def pipe(self, *records):
        return self.magic() + self.pack("Q", 16) + self.record(64, self.attr()) + b"".join(records)

    def file(self, *records, finished=True, features=None) -> bytes:
        data, attrs, features = b"".join(records), self.attrs(), features or {}
        id_count, ids_size = len(attrs) * self.ids_per_event, 8 * self.ids_per_event
        ids = self.pack(f"{id_count}Q", *range(1, id_count + 1))
        entries = b"".join(attr + self.pack("QQ", ids_size and 104 + i * ids_size, ids_size) for i, attr in enumerate(attrs))
        start = 104 + len(ids) + len(entries)
        table, contents = b"", b""
        for _, content in sorted(features.items()):
            table += self.pack("QQ", start + len(data) + 16 * len(features) + len(contents), len(content))
            contents += content
        bits = sum(1 << number for number in features)
        header = self.magic() + self.pack("QQQQQQQQ", 104, len(attrs[0]) + 16, 104 + len(ids), len(entries), start,
                                          len(data) if finished else 0, 0, 0)
        header += self.pack("4Q", *(bits >> 64 * i & 2**64 - 1 for i in range(4)))
        return header + ids + entries + data + table + contents
