"""docs/limits.md agrees with the source, and input past a limit is met with the limit's name."""
import re
import unittest

import tracedat_builder as built
from harness import ROOT, CommandTest
from perf_builder import READ, USUAL, Recording

UNITS = {None: 1, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30}


class Document(unittest.TestCase):
    source = "".join(path.read_text() for path in (ROOT / "src").rglob("*.[ch]"))
    listed = dict(re.findall(r"^\| `(\w+)` \| (.+?) \|", (ROOT / "docs/limits.md").read_text(), re.M))
    # A sum of three limits, and two that depend on the host.
    IN_WORDS = ("CTF_MAX_SLOTS", "MAX_BACKLOG_SIZE", "UNPACKED_SIZE_LIMIT")

    def value_of(self, name: str) -> int:
        if name == "UINT16_MAX":
            return 2**16 - 1
        definition, = re.findall(rf"^#define {name} +(.+?)(?: *//.*)?$", self.source, re.M)
        plain = re.sub(r"\(\w+_t\)|UINT\d+_C|(?<=\d)U", "", definition)
        return eval(re.sub(r"[A-Z]\w+", lambda found: str(self.value_of(found[0])), plain))

    def test_each_value_is_the_constant(self):
        for name in self.listed.keys() - self.IN_WORDS:
            number, unit = re.fullmatch(r"([\d,]+)(?: (\w+))?", self.listed[name]).groups()
            self.assertEqual(int(number.replace(",", "")) * UNITS[unit], self.value_of(name), name)

    def test_each_limit_that_a_message_names_is_listed(self):
        named = set(re.findall(r'[" ]\(?(\w*MAX_[A-Z_]+|[A-Z_]+_LIMIT)(?:"|\)[^"\n]*"[,;)\n])', self.source))
        self.assertIn("CTF_MAX_NESTING", named)
        self.assertLessEqual(named, self.listed.keys())


class Messages(CommandTest):
    def said_of(self, content: bytes, *arguments, status=0) -> str:
        (self.folder / "input").write_bytes(content)
        return self.messages("script", "-i", "input", *arguments, status=status)

    def test_a_print_format(self):
        one = built.Builder()
        parts = one.parts()
        for limit, argument in dict(MAX_EXPRESSION_DEPTH="(" * 300 + "REC->n" + ")" * 300, MAX_TERM_WEIGHT="REC->n+" * 2000 + "1",
                                    MAX_PRINT_FORMAT_SIZE="REC->n+" * 40000 + "1").items():
            file = built.format_file("tick", built.TICK, "", f'"%d", {argument}'.replace("REC->n", "REC->common_pid"))
            one.parts = lambda: [*parts[:2], one.pack("I", 1) + b"test\0" + one.pack("I", 1) + one.sized("Q", file), *parts[3:]]
            self.assertIn(f"test:tick is past a limit ({limit})", self.said_of(one.version_7({0: one.page(0, one.tick(0, 1))})))

    def test_counters_in_a_sample(self):
        r = Recording(parts=USUAL | READ, read_format=0b1100)  # a group, with ids
        fitting, excess = (r.file(r.sample(1, tail=r.pack("Q", count) + bytes(16 * count))) for count in (1024, 1025))
        self.assertEqual(self.said_of(fitting), "")
        self.assertIn("(BATCH_CAPACITY)", self.said_of(excess, status=3))

    def test_nesting_in_ctf_2(self):
        (self.folder / "metadata").write_text("\x1e" + "[" * 1000)
        self.assertIn("(CTF_MAX_NESTING)", self.messages("script", "-i", ".", status=1))

    def test_nesting_in_a_filter(self):
        self.assertIn("(MAX_FILTER_DEPTH)", self.said_of(Recording().file(), "--filter", "(" * 300 + "cpu == 1", status=2))
