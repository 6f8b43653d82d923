"""Makes RTEMS record streams of version 10, and console dumps of them."""
import base64
import struct
import textwrap
import zlib

NUMBERS = dict(VERSION=1, FREQUENCY=4, PER_CPU_COUNT=6, PER_CPU_OVERFLOW=8, PROCESSOR=9,
               PROCESSOR_MAXIMUM=10, THREAD_NAME=12, LINE=101, THREAD_CREATE=276, THREAD_SWITCH_IN=305,
               THREAD_SWITCH_OUT=306, UPTIME_HIGH=322, UPTIME_LOW=323, USER_0=512)


def item(name: str, data: int, ticks: int = 0) -> bytes:
    return struct.pack("<II", ticks % 2**22 << 10 | NUMBERS[name], data)


def anchor(seconds: int, ticks: int = 0) -> bytes:
    return item("UPTIME_LOW", 0, ticks) + item("UPTIME_HIGH", seconds, ticks)


def header(processors: int = 1, version: int = 10, frequency: int = 2**20) -> bytes:
    return (struct.pack("<II", 0x11111111, 0x82E14EC1) + item("VERSION", version)
            + item("PROCESSOR_MAXIMUM", processors - 1) + item("PER_CPU_COUNT", 512)
            + item("FREQUENCY", frequency) + item("PROCESSOR", 0))


def dump_lines(stream: bytes, compressed: bool = False) -> list[str]:
    form = "BASE64 ZLIB" if compressed else "BASE64"
    text = base64.b64encode(zlib.compress(stream, 9) if compressed else stream).decode()
    return [f"*** BEGIN OF RECORDS {form} ***", *textwrap.wrap(text, 76), "",
            f"*** END OF RECORDS {form} ***"]
