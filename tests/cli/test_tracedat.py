"""Reading and writing trace.dat, trace-cmd's text layout, and --filter."""
import json
import re
import subprocess

import perf_builder as perf
import tracedat_builder as built
from harness import CORPUS, DATA, CommandTest, needs_program, needs_shared, read_text
from tracedat_builder import PAGE_SIZE, Builder

FIXTURES = DATA / "tracedat"
INSTANCES = FIXTURES / "s390x-instances.dat"
TARGETS = [Builder(big_endian, word_size) for big_endian in (False, True) for word_size in (4, 8)]
ONE = TARGETS[0]


class TracedatTest(CommandTest):
    def script(self, content: bytes, *arguments, status=0) -> str:
        (self.folder / "trace.dat").write_bytes(content)
        return self.output("script", *arguments, status=status)

    def ticks(self, content: bytes, status=0) -> list[tuple]:
        """(time, cpu, n) of each event."""
        events = map(json.loads, self.script(content, "--json", status=status).splitlines())
        return [(event["time"], event.get("cpu"), event["fields"]["n"]) for event in events]


class Text(TracedatTest):
    def test_is_trace_cmds_byte_for_byte(self):
        for expected in sorted(FIXTURES.glob("*.txt*")):
            name, view = expected.name.split(".")[:2]
            flags = ["--raw-fields"] if view == "raw" else []
            with self.subTest(expected.name):
                self.assertEqual(self.output("script", "--ns", *flags, "-i", FIXTURES / f"{name}.dat"),
                                 read_text(expected))

    def test_microseconds_are_rounded_and_latency_flags_spelled(self):
        file = ONE.version_6(ONE.page(1_999_999_500, ONE.tick(0, 1, flags=0x1D, counts=0x12)))
        self.assertEqual(self.script(file), "cpus=1\n         my task-7     [000]     2.000000: tick:                 n is 1\n")
        self.assertIn(" my task-7       0dNH21     2.000000: tick:", self.script(file, "--latency-format"))

    def test_a_stack_is_read_to_its_end_and_named(self):
        for target in TARGETS:
            end = 2**(8 * target.word_size) - 1
            for tail, count in (([end, 0x20], 0), ([0, 0], 0), ([0x20], 4)):
                stack = target.stack(0, 0xC0100010, 0, 0xC0100120, 0x10, *tail, count=count)
                self.assertTrue(self.script(target.version_6(target.page(0, stack))).endswith(
                    "kernel_stack:         \t=> schedule\n\t=> 0x0\n\t=> do_sleep\n\t=> 0x10\n"))

    def test_a_latency_tracers_text_is_passed_on_as_plain_text(self):
        file = ONE.version_6(b"", latency_text=b"# tracer: irqsoff\n  sh-7 \033[2J\n")
        self.assertEqual(self.script(file), "cpus=1\n# tracer: irqsoff\n  sh-7 \\x1b[2J\n")

    def test_a_call_and_its_return_share_a_line_with_any_number_of_threads(self):
        graph = FIXTURES / "s390x-graph.dat"
        self.assertEqual(self.output("script", "--jobs", 1, "-i", graph), self.output("script", "--jobs", 4, "-i", graph))
        self.assertEqual(self.output("script", "--filter", "funcgraph_exit", "-i", graph).count("}\n"),
                         self.output("script", "--json", "-i", graph).count("funcgraph_exit"))


class RingBuffer(TracedatTest):
    def test_every_kind_of_entry(self):
        for target in TARGETS:
            top = 1 << 60  # absolute stamps have only 59 bits
            page = target.page(top + 100, target.tick(5, 1),
                               target.time(30, 1 << 40), target.tick(1, 2, size=2000),
                               target.entry(29, 10, target.pack("I", 12) + bytes(8)), target.tick(2, 3, size=112),
                               target.time(31, 1 << 50), target.tick(0, 4),
                               target.entry(29, 0), target.tick(0, 5))
            self.assertEqual([(time - top, n) for time, _, n in self.ticks(target.version_6(page))],
                             [(105, 1), (2**40 + 106, 2), (2**40 + 118, 3), (2**50, 4)])

    def test_cpus_are_merged_by_time_in_every_container(self):
        for target in TARGETS:
            first = target.page(10, target.tick(0, 1)) + target.page(30, target.tick(0, 3))
            second = target.page(20, target.tick(0, 2), target.tick(10, 4))
            for file in (target.version_6(first, b"", second), target.version_7({0: first, 2: second}),
                         target.version_7({0: first, 2: second}, compressed=True)):
                self.assertEqual(self.ticks(file), [(10, 0, 1), (20, 2, 2), (30, 0, 3), (30, 2, 4)])

    def test_missed_events(self):
        for target in TARGETS:
            pages = target.page(0, target.tick(0, 1), lost=85) + target.page(9, target.tick(0, 2), lost=0)
            self.assertEqual(self.script(target.version_6(pages)).splitlines()[1::2],
                             ["CPU:0 [85 EVENTS DROPPED]", "CPU:0 [EVENTS DROPPED]"])


class Clocks(TracedatTest):
    def times(self, *options) -> list[int]:
        pages = b"".join(ONE.page(time, ONE.tick(0, 0)) for time in (500, 1500, 2500, 1 << 62))
        return [time for time, _, _ in self.ticks(ONE.version_7({0: pages}, options=options))]

    def test_offsets_add_up_and_unknown_options_are_skipped(self):
        self.assertEqual(self.times((built.DATE, b"0x10\0"), (999, b"new"), (built.OFFSET, b"-100\0"))[0], 16400)

    def test_the_tsc_is_scaled_without_overflow(self):
        self.assertEqual(self.times((built.TSC_SCALE, ONE.pack("IIQ", 3 << 29, 31, 0))), [375, 1125, 1875, 3 << 60])

    def test_a_guest_is_shifted_to_its_hosts_clock(self):
        samples = ONE.pack("II3Q3q3Q", 1, 3, 1000, 2000, 3000, 100, 200, -200, 1, 1, 1)
        self.assertEqual(self.times((built.TIME_SHIFT, ONE.pack("QI", 1, 0) + samples))[:3], [600, 1600, 2700])
        self.assertEqual(self.times((built.TIME_SHIFT, ONE.pack("QI", 1, 1) + samples))[:3], [551, 1650, 2501])

    def test_a_counter_is_not_called_seconds(self):
        file = ONE.version_6(ONE.page(3, ONE.tick(0, 1)), options=[(built.CLOCK, b"local [counter] mono\n\0")])
        self.assertIn("[000]           3: tick:", self.script(file))
        self.assertIn("ticks", self.messages("script"))


class Damage(TracedatTest):
    STATISTICS = [(built.STATISTICS, b"CPU: %d\nread events: %d\n\0" % pair) for pair in ((0, 0), (1, 2), (3, 1))]
    CPUS = {1: ONE.page(10, ONE.tick(0, 1)) + ONE.page(20, ONE.tick(0, 2)), 3: ONE.page(30, ONE.tick(0, 3))}

    def test_a_cut_page_gives_its_whole_events(self):
        file = ONE.version_6(ONE.page(0, ONE.tick(0, 1), ONE.tick(0, 2)), ONE.page(0, ONE.tick(0, 3)))
        self.assertEqual(self.ticks(file[:PAGE_SIZE + 40], status=3), [(0, 0, 1)])
        self.assertIn("offset 0x1028: the file ends before the data of CPU 0", self.messages("script", status=3))

    def test_version_7_without_its_table_finds_the_cpus_from_their_statistics(self):
        for compressed in (False, True):
            file = ONE.version_7(self.CPUS, compressed, self.STATISTICS)
            self.assertEqual(self.ticks(file[:-40], status=3), [(10, 1, 1), (20, 1, 2), (30, 3, 3)])

    def test_and_without_those_it_names_no_cpu(self):
        self.assertEqual(self.ticks(ONE.version_7(self.CPUS)[:-40], status=3), [(10, None, 1), (20, None, 2), (30, None, 3)])

    def test_damage_costs_only_its_page_or_chunk(self):
        good = ONE.page(9, ONE.tick(0, 1))
        for bad in (ONE.pack("QW", 0, 5000).ljust(PAGE_SIZE, b"\0"), ONE.page(0, ONE.entry(28, 0)),
                    ONE.page(0, ONE.tick(0, 2, kind=77)), ONE.page(0, ONE.event(0, ONE.pack("HH", built.TICK, 0)))):
            self.assertEqual(self.ticks(ONE.version_6(bad + good), status=3), [(9, 0, 1)])
        file = bytearray(ONE.version_7(self.CPUS, compressed=True))
        file[PAGE_SIZE + 20] ^= 0xFF
        self.assertEqual([n for _, _, n in self.ticks(bytes(file), status=3)], [2, 3])

    def test_version_6_finds_its_events_after_a_damaged_size(self):
        file = ONE.version_6(*self.CPUS.values(), options=[(999, b"option")])
        for content in (built.KALLSYMS, b"option\0", ONE.pack("Q", PAGE_SIZE * 3)):
            at = file.index(content) - 2  # in the size before it
            self.assertEqual(self.ticks(file[:at] + b"\1" + file[at + 1:], status=3), [(10, 0, 1), (20, 0, 2), (30, 1, 3)])

    def test_every_cut_of_a_recording_gives_only_its_own_lines(self):
        def lines(text: str) -> set[str]:
            return {line.strip() for line in text.splitlines()}

        content = INSTANCES.read_bytes()
        whole, counts = lines(self.script(content)), []
        for size in range(40, len(content) - 150, len(content) // 30):
            found = lines(self.script(content[:size], status=3))
            self.assertLessEqual(found, whole, size)
            counts.append(len(found))
        self.assertEqual(counts, sorted(counts))
        self.assertEqual(lines(self.script(content[:-150], status=3)), whole)

    def test_an_unknown_version_or_compression_is_refused(self):
        for old, new, advice in ((b"tracing7", b"tracing8", "versions 6 and 7"), (b"none", b"lzma", "neither zstd")):
            self.script(ONE.version_7({}).replace(old, new), status=1)
            self.assertIn(advice, self.messages("script", status=1))

    @needs_shared
    def test_files_that_trace_cmd_cannot_read(self):
        folder = CORPUS / "cross/ppc64"
        self.assertEqual(self.output("script", "-i", folder / "zero-sizes.trace.dat"),
                         self.output("script", "-i", folder / "v7-none.trace.dat"))
        text = self.output("script", "-i", CORPUS / "public/tracedat/x86_64-amdgpu-option8-v6.dat")
        self.assertEqual(set(re.findall(r" \[(\d+)\] +\d+\.\d+: ", text)), {"000", "001", "002", "003"})


class Filter(TracedatTest):
    def test_selects_what_the_same_test_of_the_json_does(self):
        def run(*arguments) -> list[dict]:
            return [json.loads(line) for line in self.output("script", "--json", "-i", INSTANCES, *arguments).splitlines()]

        events = run()
        for expression, test in {
            "sched_switch": lambda e, f: "next_pid" in f,
            "sched/sched_switch: next_pid == 0": lambda e, f: f.get("next_pid") == 0,
            "!timer && !sched:*": lambda e, f: e["event"].startswith("signal:"),
            'event != "sched_switch"': lambda e, f: "next_pid" not in f,
            "next_pid != 0 || cpu & CPUS{1-3} && instance == side":
                lambda e, f: f.get("next_pid") or (e["cpu"] == 1 and f["instance"] == "side"),
            'prev_comm ~ "swapper/*" && !(prev_state & 0x3)':
                lambda e, f: f.get("prev_comm", "").startswith("swapper/") and not f["prev_state"] & 3,
            "comm == workload && hrtimer_start, signal_deliver: common_pid > -1":
                lambda e, f: e["event"].endswith("deliver") or (e["comm"] == "workload" and "expires" in f),
        }.items():
            with self.subTest(expression):
                expected = [event for event in events if test(event, event["fields"])]
                self.assertTrue(0 < len(expected) < len(events))
                self.assertEqual(run("--filter", expression), expected)

    def test_a_field_may_be_compared_with_a_function(self):
        self.assertEqual(self.output("script", "-i", INSTANCES, "--filter", "function.function == tick_sched_timer").count("\n") - 1,
                         self.output("script", "-i", INSTANCES).count("function=tick_sched_timer"))

    def test_mistakes_are_pointed_at(self):
        for expression, message in (("next_pid = 1", 'character 10: expected "=="\n  next_pid = 1\n           ^'),
                                    ("cpu == 0 && nxt_pid == 1", 'character 13: "nxt_pid" is a field of no event'),
                                    ("sched_swatch", "names no event"), ("next_pid == bash", "is a number"),
                                    ("prev_comm > 3", "is text"), ("(" * 500, "limit of 200")):
            self.assertIn(message, self.messages("script", "-i", INSTANCES, "--filter", expression, status=2))


class Writing(TracedatTest):
    def test_a_copy_in_either_byte_order_has_the_same_events(self):
        pages = ONE.page(5, ONE.tick(0, -1), ONE.time(30, 1 << 35), ONE.tick(0, 2, size=3000), ONE.stack(1, 0xC0100010))
        for content in (ONE.version_6(b"", pages + ONE.page(4, ONE.tick(0, 3), lost=9)),
                        (FIXTURES / "s390x-graph.dat").read_bytes()):
            expected = self.script(content, "--ns")
            for order in ("big", "little"):
                self.run_command("convert", "-f", "--byte-order", order, "-o", "copy.dat")
                self.assertEqual(self.output("script", "--ns", "-i", "copy.dat"), expected)

    def test_a_loss_is_marked_once_or_said_to_be_left_out(self):
        r = perf.Recording(parts=perf.USUAL | perf.RAW, event=(2, built.TICK))
        tracing_data = ONE.preamble(6) + b"".join(ONE.parts())
        first, second = (r.sample(time, tail=r.pack("IHBBii", 12, built.TICK, 0, 0, 7, time)) for time in (1, 3))
        for total in (30, 32):
            (self.folder / "perf.data").write_bytes(
                r.file(first, r.lost(2, 30), second, r.round(), r.lost_samples(0, total), features={1: tracing_data}))
            said = self.messages("convert", "-f", "--to", "tracedat", "-i", "perf.data", "-o", "copy.dat")
            self.assertEqual(re.findall(r"\[(.*)EVENTS DROPPED", self.output("script", "-i", "copy.dat")), ["30 "])
            self.assertEqual("left out the losses" in said, total > 30)

    @needs_shared
    @needs_program("trace-cmd")
    def test_trace_cmd_reads_the_tracepoints_of_a_perf_data(self):
        def events(text: str) -> list[str]:
            """Without thread names, of which trace.dat keeps the last, and the peer's known faults."""
            return [line[16:] for line in text.splitlines()[1:] if not re.search("mm_page|timer_start", line)]

        for target in ("x86_64", "ppc64", "s390x"):
            folder = CORPUS / "cross" / target
            (self.folder / "kallsyms").write_text(read_text(folder / "kallsyms"))
            source = ["-i", folder / "mixed.perf.data", "--kallsyms", "kallsyms"]
            self.run_command("convert", "--to", "tracedat", "-f", "-o", "trace.dat", *source)
            theirs = subprocess.check_output(["trace-cmd", "report", "-N", "-t"], cwd=self.folder, text=True)
            self.assertEqual(events(theirs), events(self.output("script", "--ns", "--style", "ftrace", *source)))

    @needs_shared
    def test_samples_alone_are_refused(self):
        source = CORPUS / "cross/x86_64/callgraph.perf.data"
        self.assertIn("no kernel tracepoints", self.messages("convert", "-i", source, "-o", "a.dat", status=1))
        self.assertFalse((self.folder / "a.dat").exists())
