"""script, -D, --header, evlist, stat report and info, against perf's own text."""
import json
import re
import subprocess

from harness import CORPUS, DATA, CommandTest, needs_program, needs_shared, read_text
from perf_builder import Recording

FIXTURES = DATA / "perf"
SCHED = FIXTURES / "ppc64-sched.data"


def without(pattern, text):
    return [line for line in text.splitlines() if not re.search(pattern, line)]


# The date is the file's own; perf 6.12 prints "(null)" for features that it was built without.
HEADER_NOISE = "captured on|missing features"


class Fixtures(CommandTest):
    def test_dump(self):
        expected = read_text(FIXTURES / "ppc64-group.dump.txt").replace("@group.perf.data", "@ppc64-group.data")
        self.assertEqual(self.output("report", "-D", "-i", "ppc64-group.data", cwd=FIXTURES), expected)

    def test_header(self):
        self.assertEqual(without(HEADER_NOISE, self.output("report", "--header-only", "-i", SCHED)),
                         without(HEADER_NOISE, read_text(FIXTURES / "ppc64-sched.header.txt")))

    def test_stats_and_evlist(self):
        self.assertEqual(self.output("report", "--stats", "-i", SCHED), read_text(FIXTURES / "ppc64-sched.stats.txt"))
        self.assertEqual(without("# Tip", self.output("evlist", "-v", "-i", SCHED)),
                         without("# Tip", read_text(FIXTURES / "ppc64-sched.evlist.txt")))
        self.assertEqual(self.output("evlist", "-g", "-i", FIXTURES / "ppc64-group.data"), "{cpu-clock,page-faults}\n")

    def test_build_ids(self):
        kernel = "b7b38329b2242fdb2fe028d34547bf738d0da3ca"
        self.assertEqual(self.output("buildid-list", "-i", SCHED).split()[1::2], ["[kernel.kallsyms]", "[vdso]"])
        self.assertEqual(self.output("buildid-list", "--with-hits", "-i", SCHED), f"{kernel} [kernel.kallsyms]\n")
        self.assertEqual(self.output("buildid-list", "--kernel", "-i", SCHED), f"{kernel}\n")

    def test_counts(self):
        stat = FIXTURES / "ppc64-stat.data"
        self.assertEqual(self.output("stat", "report", "-i", stat), read_text(FIXTURES / "ppc64-stat.stat.txt"))
        self.assertEqual(self.output("script", "-i", stat), read_text(FIXTURES / "ppc64-stat.script.txt"))
        self.assertIn("holds no counts", self.messages("stat", "report", "-i", SCHED, status=1))

    def test_counts_by_cpu_have_one_line_for_all_threads(self):
        r = Recording(event=(1, 3))
        threads = r.record(73, r.pack("QQ16sQ16s", 2, 7, b"a", 8, b"b"))
        cpus, by_cpu = r.record(74, r.pack("4H", 0, 2, 3, 5)), r.record(75, r.pack("3Q", 1, 0, 0))
        counts = [r.record(76, r.pack("QiiQQQ", 42, cpu, thread, 100 * cpu + thread + 1, 9, 9))
                  for thread in range(2) for cpu in range(2)]
        header = r.magic() + r.pack("Q", 16) + r.record(64, r.attr() + r.pack("Q", 42)) + r.record(80, r.pack("Q", 19))
        recording = b"".join([header, threads, cpus, by_cpu, *counts, r.record(77, r.pack("QQ", 1, 1000))])
        self.assertEqual(re.findall(r"CPU(\d+) +(\d+)", self.output("stat", "report", "-i", "-", stdin=recording)),
                         [("3", "3"), ("5", "203")])

    def test_info(self):
        text = self.output("info", "-i", SCHED)
        for line in ("ppc64, big-endian, 64-bit, 2 CPUs", "0.220848 s, from 3.478042452", "91  sched:sched_switch",
                     "[kernel.kallsyms]  (no symbols)"):
            self.assertIn(line, text)

    def test_json(self):
        first = json.loads(self.output("script", "--json", "-i", SCHED).splitlines()[0])
        self.assertEqual({key: first[key] for key in ("time", "cpu", "pid", "tid", "comm", "event", "period")},
                         dict(time=3478042452, cpu=0, pid=67, tid=67, comm="perf", event="sched:sched_wakeup", period=1))
        self.assertEqual((first["fields"]["comm"], first["fields"]["pid"]), ("migration/0", 19))
        self.assertEqual(first["stack"], [{"ip": "0xc0000000000ba2b4", "dso": "[kernel.kallsyms]"}])

    def test_a_file_and_a_pipe_give_the_same(self):
        for name in ("ppc64-sched.data", "ppc64-pipe-sched.data", "ppc64-zstd.data"):
            self.assertEqual(self.output("script", "-i", "-", stdin=(FIXTURES / name).read_bytes()),
                             self.output("script", "-i", FIXTURES / name))


class Choices(CommandTest):
    def lines(self, *options):
        return [" ".join(line.split()) for line in self.output("script", "-i", SCHED, *options).splitlines()]

    def test_fields(self):
        self.assertEqual(self.lines("-F", "-trace,-comm,+pid")[0], "67/67 [000] 3.478042: sched:sched_wakeup:")
        self.assertEqual(self.lines("-F", "sw:ip", "-F", "trace:tid,misc")[0], "67 K")
        self.assertEqual(self.lines("-F", "tid,addr,brstack,weight")[0], "67")

    def test_relative_times(self):
        self.assertEqual(self.lines("-F", "time", "--reltime")[:3], ["0.000000:", "0.001483:", "0.003962:"])
        self.assertEqual(self.lines("-F", "time", "--deltatime")[:3], ["0.000000:", "0.001483:", "0.002479:"])
        self.assertEqual(self.lines("-F", "tid", "--reltime", "--time", "0.001,0.004"), ["67", "19"])

    def test_filters_agree_with_the_unfiltered_events(self):
        events = [json.loads(line) for line in self.lines("--json")]
        start, stop = events[0]["time"], events[-1]["time"]
        cases = {
            ("--cpu", "1"): lambda e: e["cpu"] == 1,
            ("--tid", "19,67-68"): lambda e: e["tid"] in (19, 67, 68),
            ("--pid", "68"): lambda e: e["pid"] == 68,
            ("-c", "lib cruncher,pager"): lambda e: e.get("comm") in ("lib cruncher", "pager"),
            ("--time", "3.5,3.6"): lambda e: 3.5e9 <= e["time"] <= 3.6e9,
            ("--time", "3.5, 3.6"): lambda e: 3.5e9 <= e["time"] <= 3.6e9,
            ("--time", ",3.49 3.69,"): lambda e: not 3.49e9 < e["time"] < 3.69e9,
            ("--time", "50%/2"): lambda e: e["time"] >= (start + stop) / 2,
        }
        for options, keeps in cases.items():
            expected = list(filter(keeps, events))
            self.assertTrue(0 < len(expected) < len(events), options)
            self.assertEqual([json.loads(line) for line in self.lines("--json", *options)], expected, options)

    def test_wrong_usage_says_why(self):
        cases = {("-F", "colour"): "there is no field 'colour'", ("-F", "ipc"): "does not have perf's field",
                 ("-F", "comm,+tid"): "either list", ("--xed",): "perf has this option", ("--bogus",): "unknown",
                 ("--cpu", "x"): "expected numbers", ("--time", "9,1"): "expected START,STOP", ("stray",): "-i",
                 ("--time", "1, 2 3, 4"): "expected START,STOP",
                 ("--json", "-F", "tid"): "cannot be combined", ("--max-stack",): "needs a value"}
        for options, words in cases.items():
            self.assertIn(words, self.messages("script", "-i", SCHED, *options, status=2))


@needs_shared
class Corpus(CommandTest):
    def cases(self, suffix):
        """Those of perf 6.12, whose layout is ours; 6.1's differs in blanks and labels."""
        found = sorted((CORPUS / "cross").glob(f"ppc*/*.{suffix}.txt*"))
        self.assertTrue(found)
        return [(path.parent, path.name.split(".")[0] + ".perf.data", read_text(path)) for path in found]

    def test_dumps(self):
        for folder, name, expected in self.cases("dump"):
            self.assertEqual(without("thread: ", self.output("report", "-D", "-i", name, cwd=folder)),
                             without("thread: ", expected), folder / name)

    def test_headers(self):
        for folder, name, expected in self.cases("header"):
            self.assertEqual(without(HEADER_NOISE, self.output("report", "--header-only", "-i", name, cwd=folder)),
                             without(HEADER_NOISE, expected), folder / name)

    def test_stat_reports(self):
        for path in sorted((CORPUS / "cross").glob("*/stat.stat.txt")):
            self.assertEqual(self.output("stat", "report", "-i", path.with_name("stat.perf.data")).split(),
                             read_text(path).split(), path)


@needs_program("perf")
class InstalledPerf(CommandTest):
    def perf(self, *arguments):
        return subprocess.run(["perf", *arguments], cwd=self.folder, env=self.environment, capture_output=True)

    def test_a_fresh_recording_reads_the_same(self):
        if self.perf("record", "-o", "perf.data", "-e", "cpu-clock:u", "-F", "4000", "--", "sh", "-c",
                     "i=0; while [ $i -lt 30000 ]; do i=$((i + 1)); done").returncode:
            self.skipTest("perf may not record here")
        fields = ("script", "--ns", "-F", "comm,pid,tid,time,period,event,ip,dso")
        self.assertEqual(self.output(*fields).split(), self.perf(*fields).stdout.decode().split())
        self.assertGreater(len(self.output(*fields).splitlines()), 10)
