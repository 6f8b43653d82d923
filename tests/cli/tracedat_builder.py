"""Builds small trace.dat files from trace-cmd's manual pages, sharing no code with the reader."""
import struct
import zlib

PAGE_SIZE = 4096
DATE, STATISTICS, BUFFER, CLOCK, OFFSET, CPU_COUNT, TIME_SHIFT, TSC_SCALE = 1, 2, 3, 4, 7, 8, 12, 14
TICK, STACK = 300, 4
KALLSYMS = b"c0100000 T schedule\nc0100100 T do_sleep\nc0100200 T _end\n"


def format_file(name: str, number: int, fields: str, print_format: str) -> bytes:
    return (f"name: {name}\nID: {number}\nformat:\n"
            "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
            "\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
            "\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;\n"
            "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
            f"{fields}\n\nprint fmt: {print_format}\n").encode()


class Builder:
    def __init__(self, big_endian: bool = False, word_size: int = 8):
        self.big_endian, self.word_size = big_endian, word_size

    def pack(self, layout: str, *values) -> bytes:
        """As struct.pack, with W for the kernel's long."""
        layout = layout.replace("W", "Q" if self.word_size == 8 else "I")
        return struct.pack((">" if self.big_endian else "<") + layout, *values)

    def sized(self, layout: str, content: bytes) -> bytes:
        return self.pack(layout, len(content)) + content

    def entry(self, kind: int, delta: int, body: bytes = b"") -> bytes:
        return self.pack("I", kind << 27 | delta if self.big_endian else delta << 5 | kind) + body

    def event(self, delta: int, payload: bytes) -> bytes:
        if len(payload) > 112:
            return self.entry(0, delta, self.pack("I", len(payload) + 4) + payload)
        return self.entry(len(payload) // 4, delta, payload)

    def tick(self, delta: int, value: int, size: int = 12, flags: int = 0, counts: int = 0, kind: int = TICK) -> bytes:
        return self.event(delta, self.pack("HBBii", kind, flags, counts, 7, value).ljust(size, b"\0"))

    def stack(self, delta: int, *callers: int, count: int = 0) -> bytes:
        return self.event(delta, self.pack(f"HBBii4x{len(callers)}W", STACK, 0, 0, 7, count, *callers))

    def time(self, kind: int, value: int) -> bytes:
        return self.entry(kind, value % 2**27, self.pack("I", value >> 27))

    def page(self, time: int, *entries: bytes, lost=None) -> bytes:
        """`lost` is a count, or 0 for a loss of unknown size."""
        data = b"".join(entries)
        flags = 0 if lost is None else 3 << 30 if lost else 1 << 31
        return (self.pack("QW", time, len(data) | flags) + data + self.pack("W", lost or 0)).ljust(PAGE_SIZE, b"\0")

    def preamble(self, version: int) -> bytes:
        # A 32-bit tool, whatever the kernel is.
        return b"\x17\x08Dtracing%d\0" % version + self.pack("BBI", self.big_endian, 4, PAGE_SIZE)

    def parts(self) -> list[bytes]:
        word = self.word_size
        header_page = ("\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
                       f"\tfield: local_t commit;\toffset:8;\tsize:{word};\tsigned:1;\n"
                       f"\tfield: char data;\toffset:{8 + word};\tsize:{PAGE_SIZE - 8 - word};\tsigned:1;\n")
        stack = format_file("kernel_stack", STACK,
                            "\tfield:int size;\toffset:8;\tsize:4;\tsigned:1;\n"
                            f"\tfield:unsigned long caller[1];\toffset:16;\tsize:{word};\tsigned:0;", '""')
        tick = format_file("tick", TICK, "\tfield:int n;\toffset:8;\tsize:4;\tsigned:1;", '"n is %d", REC->n')
        return [b"header_page\0" + self.sized("Q", header_page.encode()) + b"header_event\0" + self.sized("Q", b""),
                self.pack("I", 1) + self.sized("Q", stack),
                self.pack("I", 1) + b"test\0" + self.pack("I", 1) + self.sized("Q", tick),
                self.sized("I", KALLSYMS), self.sized("I", b""), self.sized("Q", b"7 my task\n")]

    def options(self, options) -> bytes:
        return b"".join(self.pack("H", number) + self.sized("I", content) for number, content in options)

    def version_6(self, *cpus: bytes, options=(), latency_text: bytes = b"") -> bytes:
        file = self.preamble(6) + b"".join(self.parts()) + self.pack("I", len(cpus))
        file += b"options  \0" + self.options(options) + self.pack("H", 0)
        if latency_text:
            return file + b"latency  \0" + latency_text
        file += b"flyrecord\0"
        for cpu, pages in enumerate(cpus):
            file += self.pack("QQ", PAGE_SIZE + sum(map(len, cpus[:cpu])), len(pages))
        return file.ljust(PAGE_SIZE, b"\0") + b"".join(cpus)

    def chunk(self, content: bytes) -> bytes:
        packed = zlib.compress(content)
        return self.pack("II", len(packed), len(content)) + packed

    def version_7(self, cpus: dict[int, bytes], compressed: bool = False, options=()) -> bytes:
        """With compression, each page is a chunk."""
        def section(number: int, content: bytes, is_compressed: bool = False) -> bytes:
            return self.pack("HHI", number, is_compressed, 0) + self.sized("Q", content)

        start = self.preamble(7) + (b"zlib\0" if compressed else b"none\0") + b"1\0"
        body, options = b"", list(options)
        for number, part in enumerate(self.parts(), 16):
            options.append((number, self.pack("Q", len(start) + 8 + len(body))))
            body += section(number, self.chunk(part) if compressed else part, compressed)
        file = start + self.pack("Q", len(start) + 8 + len(body)) + body
        pages_at = len(file) + len(section(0, self.options([*options, (0, bytes(8))])))

        data, table = b"", self.pack("Q", pages_at) + b"\0local\0" + self.pack("II", PAGE_SIZE, len(cpus))
        for cpu, pages in cpus.items():
            data += bytes(-(pages_at + 16 + len(data)) % PAGE_SIZE)
            chunks = [self.chunk(pages[at:at + PAGE_SIZE]) for at in range(0, len(pages), PAGE_SIZE)]
            content = b"".join(chunks) if compressed else pages
            table += self.pack("IQQ", cpu, pages_at + 16 + len(data), len(content))
            data += (self.pack("I", len(chunks)) if compressed else b"") + content
        file += section(0, self.options([*options, (0, self.pack("Q", pages_at + 16 + len(data)))]))
        return file + section(BUFFER, data, compressed) + section(0, self.options([(BUFFER, table), (0, bytes(8))]))
