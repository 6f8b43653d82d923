"""Reading CTF through the command: folders, views, damage, and other producers' traces."""
import json
import re
import struct
import subprocess
from pathlib import Path

from harness import CORPUS, DATA, CommandTest, needs_program, needs_shared, read_text

PUBLIC = CORPUS / "public"
METADATA = """/* CTF 1.8 */
typealias integer { size = 32; } := u32;
typealias integer { size = 64; } := u64;
trace { major = 1; minor = 8; byte_order = be; packet.header := struct { u32 magic; }; };
env { hostname = "%s"; };
clock { name = monotonic; freq = 1000000000; offset_s = %d; absolute = true; };
typealias integer { size = 64; map = clock.monotonic.value; } := stamp;
stream {
    packet.context := struct { u32 content_size; u32 packet_size; u32 events_discarded; u32 cpu_id; };
    event.header := struct { stamp timestamp; };
    event.context := struct { u32 _vtid; string _procname; };
};
event { name = "app:tick"; fields := struct { u32 _count; }; };
"""


def packet(cpu: int, ticks: list, discarded: int = 0) -> bytes:
    """Each tick is (time, tid, name, count)."""
    events = b"".join(struct.pack(">QI", time, tid) + name + b"\0" + struct.pack(">I", count)
                      for time, tid, name, count in ticks)
    bits = 8 * (20 + len(events))
    return struct.pack(">5I", 0xC1FC1FC1, bits, bits, discarded, cpu) + events


class MadeTraces(CommandTest):
    def write(self, name: str, *streams: bytes, host: str = "board", offset: int = 3600) -> Path:
        trace = self.folder / name
        trace.mkdir(parents=True)
        (trace / "metadata").write_text(METADATA % (host, offset))
        for number, stream in enumerate(streams):
            (trace / f"stream_{number}").write_bytes(stream)
        return trace

    def two_cpus(self) -> Path:
        return self.write("trace", packet(0, [(1, 7, b"sh", 10), (3, 7, b"ls", 30)]),
                          packet(1, [(2, 8, b"vi", 20)]))

    def counts(self, *arguments, **options) -> list:
        lines = self.output("script", "--json", *arguments, **options).splitlines()
        return [json.loads(line)["fields"]["count"] for line in lines]

    def test_text_is_in_local_time_unless_asked(self):
        trace = self.two_cpus()
        self.environment["TZ"] = "EAST-2"
        rest = ' (+?.?????????) board app:tick: { cpu_id = 0 }, { vtid = 7, procname = "sh" }, { count = 10 }'
        self.assertEqual(self.output("script", "-i", trace).splitlines()[0], "[03:00:00.000000001]" + rest)
        self.assertEqual(self.output("script", "--clock-gmt", "-i", trace).splitlines()[0],
                         "[01:00:00.000000001]" + rest)

    @needs_program("babeltrace2")
    def test_each_clock_option_prints_as_in_babeltrace2(self):
        trace = self.two_cpus()
        for options in (["--clock-gmt"], ["--clock-seconds"], ["--clock-cycles"], ["--no-delta"],
                        ["--clock-cycles", "--no-delta"]):
            theirs = subprocess.check_output(["babeltrace2", *options, trace], env=self.environment)
            self.assertEqual(self.output("script", *options, "-i", trace), theirs.decode())

    def test_filters_see_the_contexts(self):
        trace = self.two_cpus()
        self.assertEqual(self.counts("-i", trace), [10, 20, 30])
        self.assertEqual(self.counts("-i", trace, "--cpu", "1"), [20])
        self.assertEqual(self.counts("-i", trace, "--tid", "7"), [10, 30])
        self.assertEqual(self.counts("-i", trace, "--comms", "ls"), [30])

    def test_the_metadata_file_stands_for_its_folder(self):
        trace = self.two_cpus()
        self.assertEqual(self.counts("-i", trace / "metadata"), [10, 20, 30])
        self.assertEqual(self.counts("-i", "metadata", cwd=trace), [10, 20, 30])

    def test_traces_under_one_folder_merge_by_the_time_of_day(self):
        self.write("all/a/deep", packet(0, [(5, 1, b"a", 2)]), host="late", offset=3601)
        early = self.write("all/b", packet(0, [(9, 2, b"b", 1), (2_000_000_000, 2, b"b", 3)]), host="early")
        (early / "loop").symlink_to("..")
        (early / ".hidden").write_text("no stream")
        text = self.output("script", "--no-delta", "-i", "all")
        self.assertEqual([line.split(" app")[0] for line in text.splitlines()],
                         ["[01:00:00.000000009] early", "[01:00:01.000000005] late", "[01:00:02.000000000] early"])

    def test_a_trace_with_unreadable_metadata_does_not_cost_the_others(self):
        self.write("all/whole", packet(0, [(1, 7, b"sh", 10)]))
        (self.write("all/dead", b"data") / "metadata").write_text("")
        self.assertEqual(self.counts("-i", "all", status=3), [10])
        self.assertIn("all/dead/metadata: it is empty", self.messages("script", "-i", "all/dead", status=1))

    def test_the_chunks_of_a_rotated_session_share_their_classes(self):
        self.write("all/1", packet(0, [(1, 7, b"sh", 10)]))
        with open(self.write("all/2", packet(0, [(2, 7, b"sh", 20)])) / "metadata", "a") as metadata:
            metadata.write('callsite { name = "app:tick"; };')
        self.assertEqual(self.counts("-i", "all"), [10, 20])
        self.assertEqual(self.output("report", "--stdio", "-i", "all").count("app:tick"), 1)

    def test_another_format_prints_in_this_layout(self):
        text = self.output("script", "--style", "babeltrace", "--clock-seconds", "-i", DATA / "perf/ppc64-sched.data")
        self.assertEqual(text.splitlines()[1],
                         '[3.479525454] (+0.001483002) ppc64 sched:sched_switch: { cpu_id = 0 }, { pid = 67, '
                         'tid = 67, procname = "perf", ip = 0xC0000000000BC1B8, period = 1 }, { common_type = 240, '
                         'common_flags = 1, common_preempt_count = 0, common_pid = 67, prev_comm = "perf", '
                         'prev_pid = 67, prev_prio = 120, prev_state = 2, next_comm = "migration/0", '
                         'next_pid = 19, next_prio = 0 }')

    def test_a_folder_without_a_trace_is_refused(self):
        self.assertIn("holds no trace", self.messages("script", "-i", self.folder, status=1))

    def test_a_cut_stream_gives_its_whole_events_and_status_3(self):
        trace = self.write("trace", packet(0, [(1, 7, b"sh", 10), (3, 7, b"sh", 30)])[:-1])
        self.assertEqual(self.counts("-i", trace, status=3), [10])
        self.assertIn("stream_0: offset 0x0: the file ends 57 bytes into a packet of 58",
                      self.messages("script", "-i", trace, status=3))

    def test_discarded_events_are_counted(self):
        trace = self.write("trace", packet(0, [(1, 7, b"sh", 10)]) + packet(0, [(3, 7, b"sh", 30)], discarded=4))
        self.assertIn("the tracer discarded 4 events", self.messages("script", "-i", trace))
        events = map(json.loads, self.output("script", "--json", "--show-lost-events", "-i", trace).splitlines())
        self.assertEqual([event["fields"] for event in events if event["event"] == "lost"], [{"lost": 4}])
        self.assertIn("Total Lost Samples: 4\n", self.output("report", "-i", trace))

    def test_many_streams_merge_the_same_with_any_number_of_threads(self):
        streams = [packet(cpu, [(300 * turn + cpu, cpu, b"sh", 300 * turn + cpu) for turn in range(20)])
                   for cpu in range(300)]
        trace = self.write("trace", *streams)
        self.assertEqual(self.counts("-i", trace), list(range(6000)))
        self.assertEqual(self.output("script", "--jobs", "1", "-i", trace),
                         self.output("script", "--jobs", "4", "-i", trace))

    def test_converted_traces_read_back_in_each_version_and_byte_order(self):
        trace = self.two_cpus()
        for version in ("1.8", "2"):
            for order in ("big", "little"):
                self.output("convert", "--to", "ctf", "--ctf-version", version, "--byte-order", order,
                            "-f", "-i", trace, "-o", "copy")
                self.assertEqual(self.output("script", "-i", "copy"), self.output("script", "-i", trace))


def details_of(text: str) -> list:
    """The events in babeltrace2's details text, as (nanoseconds or None, name, values without their commas)."""
    events = []
    for block in text.split("\n\n"):
        if name := re.search(r"^Event `(.*)` \(Class ID.*", block, re.M):
            time = re.search(r"([\d,]+) ns from origin", block)
            values = re.findall(r"^    +[^:\n]+:(?: (.*))?$", block[name.end():], re.M)
            events.append((time and int(time[1].replace(",", "")), name[1],
                           [value.replace(",", "") for value in values
                            if value and not re.match("Length |Empty$", value)]))
    return events


def number_of(text: str):
    return float(text) if "." in text else int(text.replace(":", ""), 0)


def leaves(value) -> list:
    if isinstance(value, (dict, list)):
        return [leaf for item in (value.values() if isinstance(value, dict) else value) for leaf in leaves(item)]
    return [] if value == "" else [value]


@needs_shared
class PublicTraces(CommandTest):
    def test_text_is_babeltrace2s(self):
        for expected in sorted(PUBLIC.glob("expected/ctf/*/*.text.txt*")):
            name = expected.name.split(".text")[0]
            twins = [PUBLIC / "ctf" / version / name for version in {expected.parent.name, "2"}]
            for trace in filter(Path.is_dir, twins):
                with self.subTest(trace):
                    self.assertTrue(self.output("script", "-i", trace) == read_text(expected))

    def test_ctf2_values_agree_with_the_details(self):
        for expected in sorted(PUBLIC.glob("expected/ctf/2/*.details.txt*")):
            trace = PUBLIC / "ctf/2" / expected.name.split(".details")[0]
            lines = zip(self.output("script", "--json", "-i", trace).splitlines(),
                        self.output("script", "--clock-seconds", "-i", trace).splitlines())
            for (line, text), (time, name, values) in zip(lines, details_of(read_text(expected)), strict=True):
                event, seconds = json.loads(line), re.match(r"\[(\d+)\.(\d+)]", text)
                event["fields"].pop("cpu_id", None)
                self.assertEqual((seconds and int(seconds[1] + seconds[2]), event["event"]), (time, name))
                for ours, theirs in zip(leaves(event["fields"]), values, strict=True):
                    self.assertEqual(ours.replace(",", "") if isinstance(ours, str) else ours,
                                     theirs if isinstance(ours, str) else number_of(theirs))

    def test_traces_that_babeltrace2_fails_on_are_read_whole(self):
        for name, count in (("def-clk-freq", 2), ("meta-ctx-sequence", 0), ("kernel-time-backwards", 85729)):
            self.assertEqual(self.output("script", "-i", PUBLIC / "ctf/1.8" / name).count("\n"), count)

    def test_packets_that_overlap_in_time_are_noted(self):
        self.assertIn("channel0_0: offset 0x40000: time steps back by 1698 ns",
                      self.messages("script", "-i", PUBLIC / "ctf/1.8/kernel-time-backwards"))

    def test_variable_length_integers(self):
        fields = json.loads(self.output("script", "--json", "-i", PUBLIC / "ctf/2/variable-length-ints"))["fields"]
        self.assertEqual((fields["vu2"], fields["vu10"], fields["vi2"], fields["vi10c"]),
                         (177, 2**64 - 1, -156, -2**63))
