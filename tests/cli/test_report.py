"""`report` against perf's own texts, and on inputs that perf cannot read."""
import csv
import re
import shlex
import struct
from collections import Counter

from harness import CORPUS, DATA, CommandTest, needs_shared, read_text
from perf_builder import Recording

FOLDER = DATA / "report"
CALLS = ("-i", FOLDER / "calls.data", "--symfs", FOLDER / "symfs")
GROUP = ("-i", FOLDER / "group.data", "--symfs", FOLDER / "symfs")


def without_tip(text: str) -> str:
    return re.sub(r"(?m)^# \((Tip|Cannot load tips).*\n", "", text)


def rows(text: str) -> list[list[str]]:
    return [line.split() for line in text.splitlines() if line and not line.startswith("#")]


def with_branches(branches: list[tuple[int, int, int]]) -> bytes:
    """A piped recording of one sample, whose branches are (from, to, flags)."""
    def record(kind: int, body: bytes) -> bytes:
        return struct.pack("<IHH", kind, 2, 8 + len(body)) + body

    ip_tid_and_branches = 1 | 2 | 1 << 11
    attr = struct.pack("<IIQQQ", 0, 80, 0, 1, ip_tid_and_branches).ljust(80, b"\0")
    sample = struct.pack("<QIIQ", 0x1000, 7, 7, len(branches))
    sample += b"".join(struct.pack("<QQQ", *branch) for branch in branches)
    return b"PERFILE2" + struct.pack("<Q", 16) + record(64, attr + bytes(8)) + record(9, sample)


class Layout(CommandTest):
    def test_matches_perf_byte_for_byte(self):
        _, *parts = re.split(r"(?m)^\$ (.*)\n", read_text(FOLDER / "expected.txt"))
        self.assertGreater(len(parts), 60)
        for arguments, expected in zip(parts[::2], parts[1::2]):
            with self.subTest(arguments):
                got = self.output("report", "--stdio", "--symfs", "symfs", *shlex.split(arguments),
                                  cwd=FOLDER)
                self.assertEqual(without_tip(got), expected)

    @needs_shared
    def test_matches_perf_on_big_endian_recordings(self):
        folder = CORPUS / "cross/ppc64"
        kallsyms = self.folder / "kallsyms"
        kallsyms.write_text(read_text(folder / "kallsyms"))
        for name in ("sched", "mixed", "group", "callgraph", "precise"):
            with self.subTest(name):
                got = self.output("report", "-n", "--no-children", "-g", "none", "--sort",
                                  "comm,dso,sym", "-i", folder / f"{name}.perf.data",
                                  "--symfs", folder / "symfs", "--kallsyms", kallsyms)
                self.assertEqual(without_tip(got),
                                 without_tip(read_text(folder / f"{name}.report.txt")))

    def test_has_no_colour_in_a_pipe(self):
        self.assertNotIn("\033", self.output("report", *CALLS))

    def test_keeps_names_as_text(self):
        self.assertIn('<a;b "c">\\n', self.output("report", *GROUP, "-s", "comm", "-g", "none"))
        table = self.output("report", *GROUP, "-s", "comm", "-g", "none", "-t", ";", "-q")
        self.assertEqual({len(row) for row in csv.reader(table.split("\n"), delimiter=";") if row},
                         {3})


class Meaning(CommandTest):
    def test_a_filter_splits_a_row_that_threads_share(self):
        def share(*options):
            text = self.output("report", *CALLS, "-s", "sym", "--no-children", "-g", "none", *options)
            return next(row[0] for row in rows(text) if row[-1] == "hash")

        self.assertEqual((share(), share("-c", "calls"), share("-c", "indexer")),
                         ("49.05%", "29.00%", "20.05%"))

    def test_a_symbol_filter_leaves_out_the_callers_rows(self):
        text = self.output("report", *CALLS, "-S", "hash,parse", "-g", "none")
        self.assertEqual({row[-1] for row in rows(text)}, {"hash", "parse"})

    def test_counts_packets_by_kind_and_requester(self):
        path = DATA / "pcie/nvme-8dw.perf.data"
        packets = csv.DictReader(self.output("pcie", "list", "--csv", "-i", path).splitlines())
        expected = Counter((packet["kind"], packet["requester"]) for packet in packets)
        got = rows(self.output("report", "-n", "-i", path))
        self.assertEqual({(kind, requester): int(count) for _, count, kind, requester in got},
                         expected)

    def test_a_profile_converted_to_ctf_is_still_a_profile(self):
        self.output("convert", "--to", "ctf", *CALLS, "-o", self.folder / "ctf")
        self.assertRegex(self.output("report", "-i", self.folder / "ctf"),
                         "# Children +Self +Command +Shared Object +Symbol")

    def test_counts_branches_and_their_types(self):
        conditional, call, mispredicted, predicted = 1 << 20, 4 << 20, 1, 2
        recording = with_branches([(0x1010, 0x1020, conditional | predicted)] * 2 +
                                  [(0x1030, 0x1000, conditional | mispredicted),
                                   (0x1040, 0x401000, call | predicted)])
        text = self.output("report", "-i", "-", "-s", "mispredict", stdin=recording)
        self.assertEqual(rows(self.output("report", "-i", "-", "-s", "time", stdin=recording))[0],
                         ["100.00%", "N/A"])
        self.assertEqual(rows(text), [["75.00%", "N"], ["25.00%", "Y"], ["COND_FWD:", "50.0%"],
                                      ["COND_BWD:", "25.0%"], ["CROSS_2M:", "25.0%"],
                                      ["COND:", "75.0%"], ["CALL:", "25.0%"]])

    @needs_shared
    def test_weighs_memory_accesses_by_cost(self):
        text = self.output("report", "--mem-mode", "-s", "local_weight,mem,tlb,locked",
                           "-i", CORPUS / "public/perf/pebs-weight-struct-5.17.data")
        self.assertIn("# Total weight : 1725\n", text)
        self.assertEqual(" ".join(rows(text)[0]), "14.43% 249 LFB/MAB hit L1 or L2 hit No")

    @needs_shared
    def test_does_not_depend_on_the_number_of_workers(self):
        for name in ("callgraph-3.8", "raw-callgraph-branch-3.4", "attr144-7.0"):
            texts = {self.output("report", "-i", CORPUS / f"public/perf/{name}.data", "--jobs", jobs)
                     for jobs in (1, 2, 5)}
            self.assertEqual(len(texts), 1, name)

    def test_a_long_table_keeps_its_order_when_workers_share_it(self):
        recording, addresses = Recording(), range(0x1000, 0x1000 + 5000)
        samples = [recording.sample(1, ip=address) for address in addresses]
        (self.folder / "perf.data").write_bytes(recording.file(*samples))
        alone, shared = (self.output("report", "-s", "sym", "--jobs", jobs) for jobs in (1, 2))
        self.assertEqual(sorted(int(row[-1], 16) for row in rows(shared)), list(addresses))
        self.assertEqual(alone, shared)

    @needs_shared
    def test_counts_every_event_of_every_format(self):
        for path in ("public/perf/uprobe-4.9.data", "cross/s390x/v6.trace.dat",
                     "public/ctf/1.8/def-clk-freq", next((CORPUS / "rtems").glob("*.rec"))):
            with self.subTest(path):
                text = self.output("report", "-n", "-i", CORPUS / path, status=(0, 3))
                events = self.output("script", "--json", "-i", CORPUS / path, status=(0, 3))
                self.assertIn("Trace output", text)
                self.assertEqual("perf.data header" in text, str(path).endswith(".data"))
                self.assertEqual(sum(int(row[1]) for row in rows(text)), events.count('"event":'))

    @needs_shared
    def test_sorts_by_fields(self):
        path = CORPUS / "cross/ppc64/sched.perf.data"
        text = self.output("report", "-i", path, "-F", "sample,sched_switch.prev_state",
                           "--filter", "prev_pid > 0")
        script = self.output("script", "-i", path, "--filter", "prev_pid > 0")
        self.assertIn([str(script.count("prev_state=S ")), "S"], rows(text))


class Refusals(CommandTest):
    def test_says_what_is_wrong_with_the_options(self):
        for options, words in (("-s nonsense", "no sort key 'nonsense'; choose from pid, comm"),
                               ("-s mispredict", "needs -b"), ("-g graph,wide", "'wide'"),
                               ("--percent-limit x", "from 0 to 100"), ("-w a", "widths"),
                               ("--time-quantum 0", "such as 100ms"), ("--tui", "perf has")):
            self.assertIn(words, self.messages("report", *CALLS, *options.split(), status=2))

    def test_says_what_the_recording_lacks(self):
        self.assertIn("record with -b", self.messages("report", *CALLS, "-b", status=1))
        self.assertIn("record with -d", self.messages("report", *CALLS, "--mem-mode", status=1))
        self.assertIn("record with -g", self.messages("report", "-i", "-", "-g", status=1,
                                                      stdin=with_branches([])))
        self.assertIn("no samples", self.messages("report", *CALLS, "--time", "0,1"))

    def test_reports_what_is_intact_in_a_cut_file(self):
        cut = self.folder / "cut.data"
        cut.write_bytes((FOLDER / "calls.data").read_bytes()[:20000])
        self.assertIn("indexer", self.output("report", "-i", cut, status=3))
