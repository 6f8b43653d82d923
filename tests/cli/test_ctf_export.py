"""convert --to ctf, judged by babeltrace2. CROSSTRACE_WHOLE_CORPUS=1 tries every corpus input."""
import json
import os
import random
import re
import subprocess
from collections import Counter
from pathlib import Path

from babeltrace_text import parse_event
from harness import CORPUS, DATA, CommandTest, needs_program, needs_shared
from rtems_stream import anchor, header, item

STREAM = DATA / "rtems/v10-be64-basic.rec"
SAMPLE = ["cross/ppc64/sched.perf.data", "rtems/v9-be32-overflow.rec", "rtems/console-two-dumps.log",
          "public/ctf/1.8/meta-variant-reserved-keywords", "public/ctf/2/variable-length-ints",
          "public/ctf/1.8/struct-array-align-elem", "public/ctf/1.8/smalltrace"]
HEADER_FIELDS = ("pid", "tid", "period")


def corpus_inputs() -> list[Path]:
    if not os.environ.get("CROSSTRACE_WHOLE_CORPUS"):
        return [CORPUS / name for name in SAMPLE]
    patterns = ["cross/*/*.data", "cross/*/*.dat", "public/*/*.data", "public/*/*.dat",
                "public/ctf/*/*", "ptt/*.data", "rtems/*.rec", "rtems/*.log"]
    return sorted(path for pattern in patterns for path in CORPUS.glob(pattern))


def canonical(value):
    """Hides what only CTF's notation needs: identifiers, selectors and the structs around them."""
    if isinstance(value, list):
        return [canonical(element) for element in value]
    if isinstance(value, dict):
        members = {re.sub(r"_dupl_\d+$", "", re.sub(r"\W", "_", name)): canonical(member)
                   for name, member in value.items()}
        members = {name: member for name, member in members.items()
                   if not (re.search("_(size|tag)$", name) and name.rsplit("_", 1)[0] in members)}
        return members["value"] if list(members) == ["value"] else members or None
    if isinstance(value, float):
        rounded = float(f"{value:g}")
        return int(rounded) if rounded.is_integer() else rounded
    return int(value) if isinstance(value, bool) else value


def summary(time, cpu, name: str, fields: dict) -> tuple:
    fields = {key: value for key, value in fields.items() if key != "cpu_id" and
              (not key.startswith("perf_") or key[5:] in HEADER_FIELDS)}
    if isinstance(fields.get("code"), str) and fields["code"].startswith("0x"):
        fields["code"] = int(fields["code"], 16)
    return time, cpu, name, json.dumps(canonical(fields), sort_keys=True)


class ExportTest(CommandTest):
    def convert(self, source: Path, *options, status=0) -> Path:
        self.run_command("convert", "--to", "ctf", "-f", "-i", source, "-o", "out", *options,
                         status=status)
        return self.folder / "out"

    def events(self, source: Path, *options) -> list[dict]:
        text = self.output("script", "--json", "-i", source, *options, status=(0, 3))
        return [json.loads(line) for line in text.split("\n")[:-1]]

    def babeltrace(self, trace: Path, *options) -> subprocess.CompletedProcess:
        done = subprocess.run(["babeltrace2", "--no-delta", *options, trace], capture_output=True,
                              env=self.environment)
        self.assertEqual(done.returncode, 0, done.stderr.decode(errors="replace")[-2000:])
        return done

    def read_back(self, trace: Path) -> list[tuple]:
        # In another base, a negative number could not be told from a large one.
        metadata = trace / "metadata"
        metadata.write_bytes(re.sub(rb" base = \d+;", b"", metadata.read_bytes()))
        text = self.babeltrace(trace, "--clock-cycles", "--fields=emf").stdout
        return [parse_event(line) for line in text.decode(errors="backslashreplace").split("\n")[:-1]]

    def write_stream(self, content: bytes) -> Path:
        (self.folder / "made.rec").write_bytes(content)
        return self.folder / "made.rec"


@needs_program("babeltrace2")
class ReadByBabeltrace(ExportTest):
    def assert_same_events(self, source: Path, *options) -> None:
        events = self.events(source, *options)
        # Among events that have a time, the others take that of the event before.
        has_clock = any("time" in event for event in events)
        untimed = {event["event"] for event in events if has_clock and "time" not in event}
        is_perf = source.suffix == ".data"
        want = Counter()
        for event in events:
            fields = event.get("fields", {})
            if is_perf and not event["event"].startswith("pcie:"):
                fields |= {f"perf_{name}": event[name] for name in HEADER_FIELDS if name in event}
            want[summary(event.get("time"), event.get("cpu"), event["event"], fields)] += 1
        for order in ("little", "big"):
            got = Counter()
            trace = self.convert(source, "--byte-order", order, *options, status=(0, 3))
            for time, name, scopes in self.read_back(trace):
                fields = {key: value for scope in scopes for key, value in scope.items()}
                cpu = scopes[0].get("cpu_id") if len(scopes) > 1 else None
                got[summary(None if name in untimed else time, cpu, name, fields)] += 1
            self.assertEqual(list(got - want)[:2], list(want - got)[:2], order)

    @needs_shared
    def test_corpus_has_the_events_of_script_json(self):
        for source in corpus_inputs():
            with self.subTest(str(source.relative_to(CORPUS))):
                self.assert_same_events(source)

    def test_rtems_in_both_forms(self):
        self.assert_same_events(STREAM)
        self.assert_same_events(STREAM, "--raw-fields")

    def test_a_thread_renamed_on_one_cpu_has_that_name_on_the_others(self):
        chance, stream = random.Random(1), header(processors=3)
        for cpu in range(3):
            stream += item("PROCESSOR", cpu) + anchor(1)
            for ticks in sorted(chance.sample(range(cpu + 1, 10**6, 3), 1500)):
                old, new = (0x0a010001 + chance.randrange(4) for _ in range(2))
                if chance.random() < 0.003:
                    stream += item("THREAD_CREATE", new, ticks) + item("THREAD_NAME", 0x41 + ticks % 26)
                stream += item("THREAD_SWITCH_OUT", old, ticks) + item("THREAD_SWITCH_IN", new, ticks)
        source = self.write_stream(stream)
        self.assertGreater(len({event["fields"].get("next_comm") for event in self.events(source)}), 8)
        self.assert_same_events(source)

    def test_raw_items_name_their_event(self):
        text = self.babeltrace(self.convert(STREAM, "--raw-fields")).stdout.decode()
        self.assertIn('{ cpu_id = 0 }, { event = ( "INTERRUPT_ENTRY" : container = 71 ), data = 0x1B }', text)

    def test_a_stream_without_timed_items_is_readable(self):
        source = self.write_stream(header())
        self.assertEqual(self.read_back(self.convert(source)), [])
        self.assertIn("FREQUENCY", [name for _, name, _ in self.read_back(self.convert(source, "--raw-fields"))])

    def test_long_pauses_keep_their_length(self):
        seconds = [1, 5, 9, 14, 100000, 100001]
        source = self.write_stream(header() + b"".join(anchor(s) + item("USER_0", 0) for s in seconds))
        self.assertEqual([time for time, _, _ in self.read_back(self.convert(source))],
                         [s * 10**9 for s in seconds])

    def test_losses_are_discarded_events(self):
        source = self.write_stream(header() + item("PER_CPU_OVERFLOW", 5) + anchor(1) + item("USER_0", 0)
                                   + item("PER_CPU_OVERFLOW", 7) + anchor(3) + item("USER_0", 1))
        warnings = self.babeltrace(self.convert(source), "--clock-seconds").stderr.decode()
        self.assertEqual(re.findall(r"discarded (\d+) events between \[(\d)\.0+\] and \[(\d)\.0+\]", warnings),
                         [("5", "1", "1"), ("7", "1", "3")])

    def test_late_events_keep_their_times(self):
        seconds = [*range(9000, 1000, -5), *range(1000, 0, -4)]
        source = self.write_stream(header() + b"".join(anchor(s) + item("USER_0", s) for s in seconds))
        trace = self.convert(source)
        self.assertEqual([(time, scopes[1]["data"]) for time, _, scopes in self.read_back(trace)],
                         [(s * 10**9, s) for s in reversed(seconds)])
        self.assertEqual(len(list(trace.glob("stream*"))), 2)

    @needs_shared
    @needs_program("perf")
    def test_fields_are_those_of_perf_data_convert(self):
        source = CORPUS / "public/perf/callgraph-3.8.data"
        if subprocess.run(["perf", "data", "convert", "-f", "-i", source, "--to-ctf", self.folder / "peer"],
                          capture_output=True, env=self.environment).returncode:
            self.skipTest("this perf cannot write CTF")
        want, got = (sorted(self.babeltrace(trace).stdout.splitlines())
                     for trace in (self.folder / "peer", self.convert(source)))
        self.assertIn(b"perf_callchain = [ [0] = 0x", want[0])
        self.assertEqual(got, want)


class ReadByCrosstrace(ExportTest):
    def test_both_versions_give_the_same_text(self):
        texts = {self.output("script", "-i", self.convert(STREAM, "--raw-fields", "--ctf-version", version,
                                                          "--byte-order", order))
                 for version in ("1.8", "2") for order in ("big", "little")}
        self.assertEqual(len(texts), 1)
        self.assertIn('"THREAD_SWITCH_IN" : container = 305', texts.pop())

    @needs_shared
    def test_ctf_2_keeps_the_corpus(self):
        for source in corpus_inputs():
            with self.subTest(str(source.relative_to(CORPUS))):
                old, new = ([summary(event.get("time"), event.get("cpu"), event["event"], event.get("fields", {}))
                             for event in self.events(self.convert(source, "--ctf-version", version, status=(0, 3)))]
                            for version in ("1.8", "2"))
                self.assertEqual(new, old)

    def test_packets_are_bounded_and_alike_for_any_number_of_workers(self):
        body = b"".join(item("PROCESSOR", cpu) + anchor(1)
                        + b"".join(item("USER_0" if n % 3 else "LINE", n, 2 * n + cpu) for n in range(45000))
                        for cpu in range(2))
        source = self.write_stream(header(processors=2) + body)
        one, many = ({path.name: path.read_bytes() for path in self.convert(source, "--jobs", jobs).iterdir()}
                     for jobs in (1, 5))
        self.assertTrue(one == many)
        self.assertEqual(sorted(one), ["metadata", "stream_0", "stream_1"])
        self.assertEqual(one["stream_1"].count(bytes.fromhex("c11ffcc1")), 3)
        self.assertEqual(len(self.events(self.folder / "out")), 90000)

    def test_perfs_spelling_and_refusals(self):
        self.run_command("data", "convert", "-i", STREAM, "--to-ctf", "out")
        self.assertIn("exists already", self.messages("data", "convert", "-i", STREAM, "--to-ctf", "out", status=1))
        self.assertIn("1.8", self.messages("convert", "-i", STREAM, "-o", "x.ctf", "--ctf-version", "3", status=2))
        self.assertEqual([path.name for path in self.folder.iterdir()], ["out"])
