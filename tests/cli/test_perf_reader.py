"""The perf.data reader, on recordings that are built for each case."""
import json
import os
import select
import subprocess

import perf_builder as perf
from harness import CORPUS, PROGRAM, CommandTest, needs_shared
from perf_builder import Recording


class ReaderTest(CommandTest):
    def events(self, data, *options, status=0):
        (self.folder / "perf.data").write_bytes(data)
        done = self.run_command("script", "--json", *options, status=status)
        self.said = done.stderr.decode()
        return [json.loads(line) for line in done.stdout.splitlines()]

    def times(self, data, *options, **how):
        return [event["time"] for event in self.events(data, *options, **how)]


class Order(ReaderTest):
    def test_runs_are_merged_and_equal_times_keep_their_order(self):
        for order in "<>":
            r = Recording(order)
            events = self.events(r.file(r.sample(1, 1), r.sample(3, 1), r.sample(2, 2), r.sample(3, 2)))
            self.assertEqual([(e["time"], e["tid"]) for e in events], [(1, 1), (2, 2), (3, 1), (3, 2)])

    def test_a_straggler_is_delivered_where_perf_delivers_it(self):
        r = Recording()
        data = r.file(r.sample(5), r.round(), r.sample(9), r.round(), r.sample(2), r.sample(10), r.round())
        self.assertEqual(self.times(data), [5, 2, 9, 10])

    def test_without_times_on_other_records_the_file_order_stands(self):
        r = Recording(flags=())
        events = self.events(r.file(r.comm(0, 7, b"one"), r.sample(2), r.comm(0, 7, b"two"), r.sample(1)))
        self.assertEqual([(e["time"], e["comm"]) for e in events], [(2, "one"), (1, "two")])

    def test_every_thread_count_gives_the_same_bytes(self):
        r = Recording()
        rounds = [r.sample(n * 100 + i * 7 % 100, i % 5) + (r.round() if i == 99 else b"")
                  for n in range(1, 100) for i in range(100)]
        (self.folder / "perf.data").write_bytes(r.file(*rounds))
        texts = {self.output("script", "--deltatime", "--ns", "--jobs", jobs) for jobs in (1, 2, 7)}
        self.assertEqual([text.count("\n") for text in texts], [9900])

    def test_a_folder_is_ordered_across_its_files(self):
        r = Recording()
        folder = self.folder / "threads"
        folder.mkdir()
        (folder / "data").write_bytes(r.file(r.comm(0, 7, b"job")))
        (folder / "data.0").write_bytes(r.sample(1) + r.sample(4))
        (folder / "data.1").write_bytes(r.compressed(r.sample(2) + r.sample(3), 1000, False))
        self.assertEqual(self.times(b"", "-i", folder), [1, 2, 3, 4])
        (folder / "data.10").write_bytes(r.sample(5))
        (folder / "data.0.orig").write_bytes(r.sample(6))
        self.assertEqual(self.times(b"", "-i", folder, status=3), [1, 2, 3, 4, 5])
        self.assertIn("has data.10 but no data.2", self.said)

    def test_a_pipe_is_printed_before_it_ends(self):
        r = Recording()
        with subprocess.Popen([PROGRAM, "script", "-F", "time", "--ns", "-i", "-"], stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE) as child:
            child.stdin.write(r.pipe(r.sample(1), r.round(), r.sample(2), r.round()))
            child.stdin.flush()
            self.assertTrue(select.select([child.stdout], [], [], 30)[0])
            self.assertEqual(os.read(child.stdout.fileno(), 100).split(), [b"0.000000001:"])


class Forms(ReaderTest):
    def test_records_that_straddle_compressed_ones(self):
        for order in "<>":
            for padded_form in (False, True):
                r = Recording(order)
                records = b"".join(r.sample(t, ip=t * 2654435761) for t in range(1, 20001))
                data = r.compressed(records, 1001, padded_form)
                self.assertEqual(self.times(r.file(data)), list(range(1, 20001)))
                self.assertEqual(len(self.output("script", "-i", "-", stdin=r.pipe(data)).splitlines()), 20000)

    def test_any_attribute_size(self):
        for size in (64, 72, 136, 144, 176, 400):
            r = Recording(">", attr_size=size, precise=1)
            self.assertEqual(self.times(r.file(r.sample(1))), [1])
            self.assertRegex(self.output("evlist", "-v"), f"size: {size},.*precise_ip: 1,")

    def test_unknown_records_and_features_are_skipped_and_counted(self):
        r = Recording()
        data = r.file(r.sample(1), r.record(40, bytes(24)), r.record(99, bytes(8)), r.sample(2), features={200: b"new"})
        self.assertEqual(self.times(data), [1, 2])
        self.assertIn("skipped 2 records", self.said)
        self.assertRegex(self.output("report", "--stats"), r"UNKNOWN events: +2")
        self.assertIn("unknown features, skipped : 1", self.output("report", "--header-only"))

    def test_filtered_statistics_know_each_samples_name_in_time_order(self):
        r = Recording()
        trace = r.file(r.sample(3), r.sample(4), r.sample(1), r.comm(2, 7, b"late"))
        for arguments, count in (((), 3), (("--comms", "late"), 2)):
            self.assertRegex(self.output("report", "--stats", "-i", "-", *arguments, stdin=trace),
                             rf"stats:\n +SAMPLE events: +{count}\n")

    def test_an_unknown_sample_part_is_not_guessed_at(self):
        r = Recording(parts=perf.USUAL | 1 << 40)
        self.assertEqual(self.times(r.file(r.sample(1, tail=bytes(8))), status=3), [])
        self.assertIn("a bit that this version does not know", self.said)

    def test_deferred_chains_are_joined_by_thread_and_cookie(self):
        for order in "<>":
            r = Recording(order, perf.USUAL | perf.CALLCHAIN, (perf.SAMPLE_ID_ALL, perf.DEFER_CALLCHAIN))
            def waiting(time, tid, cookie):
                return r.sample(time, tid, chain=(perf.CONTEXT_KERNEL, 0xA, perf.CONTEXT_DEFERRED, cookie))
            events = self.events(r.file(waiting(1, 7, 50), waiting(2, 8, 60), waiting(3, 7, 51), waiting(4, 7, 51),
                                        r.deferred_chain(5, 7, 51, (0xB, 0xC))))
            self.assertEqual([(e["time"], [frame["ip"] for frame in e["stack"]]) for e in events],
                             [(1, ["0xa"]), (3, ["0xa", "0xb", "0xc"]), (4, ["0xa", "0xb", "0xc"]), (2, ["0xa"])])

    def test_branch_flags_in_either_byte_order(self):
        for order in "<>":
            r = Recording(order, perf.USUAL | perf.BRANCH_STACK)
            flags = r.bit_field(1, 0, 1) | r.bit_field(300, 4, 16) | r.bit_field(4, 20, 4)
            self.events(r.file(r.sample(1, tail=r.pack("4Q", 1, 0x10, 0x20, flags))))
            self.assertEqual(self.output("script", "-F", "brstack"), " 0x10/0x20/M/-/-/300/CALL/- \n")

    def test_the_closing_count_of_losses_is_not_added_twice(self):
        r = Recording()
        for later_rounds in (b"", r.round(), r.round() + r.sample(3) + r.round()):
            for total in (30, 32):
                data = r.file(r.sample(1), r.lost(2, 30), later_rounds, r.lost_samples(0, total))
                self.assertEqual(self.events(data, "--show-lost-events")[1]["fields"], {"lost": 30})
                self.run_command("convert", "-f", "--to", "perf", "-o", "copy.data")
                for path in ("perf.data", "copy.data"):
                    self.assertRegex(self.output("info", "-i", path), rf"lost +{total} events\n")
                self.assertRegex(self.output("report", "-D"), rf"(?s)lost samples :{total}\n.*LOST_SAMPLES events: +{total}\n")

    def test_a_closing_count_that_only_repeats_is_no_loss(self):
        r = Recording()
        self.events(r.file(r.sample(1), r.lost(2, 30), r.round(), r.sample(3), r.round(), r.lost_samples(0, 30)))
        self.assertEqual([line for line in self.output("script", "--style", "ftrace").splitlines() if "DROPPED" in line],
                         ["[30 EVENTS DROPPED]"])

    @needs_shared
    def test_files_that_perf_refuses(self):
        counts = {"attr144-7.0": 42729, "compressed2-6.16": 7, "pipe-compressed2-dwarf-6.16": 547,
                  "pipe-arm64-zstd-6.5": 8, "pipe-intel-pt-4.14": 11, "simpleperf-callchain-record": 21,
                  "simpleperf-tracepoint": 45}
        for name, count in counts.items():
            self.assertEqual(len(self.events(b"", "-G", "-i", CORPUS / f"public/perf/{name}.data")), count, name)


class Threads(ReaderTest):
    def test_names_follow_forks_and_outlive_exits(self):
        r = Recording()
        self.events(r.file(r.comm(1, 7, b"shell"), r.fork(2, 8, 7), r.sample(3, 8), r.comm(4, 8, b"job"),
                           r.exit(5, 8), r.sample(6, 8), r.sample(7, -1, pid=8), r.sample(8, 9), r.sample(9, 0)))
        self.assertEqual(self.output("script", "-F", "comm").split(), ["shell", "job", ":-1", ":9", "swapper"])

    def test_a_sample_sees_the_mappings_of_its_own_time(self):
        r = Recording()
        events = self.events(r.file(r.mmap(1, 7, 0x1000, 0x1000, b"/old"), r.fork(2, 8, 7), r.sample(3),
                                    r.mmap(4, 7, 0x1000, 0x100, b"/new"), r.sample(5), r.sample(6, 8),
                                    r.sample(7, ip=0x1800)))
        self.assertEqual([e["stack"][0]["dso"] for e in events], ["/old", "/new", "/old", "/old"])

    def test_a_sample_has_its_place_in_the_ftrace_style(self):
        r = Recording()
        (self.folder / "perf.data").write_bytes(r.file(r.mmap(1, 7, 0x1000, 0x1000, b"/absent"), r.sample(2)))
        self.assertIn(" 1000 [unknown] (/absent)\n", self.output("script", "--style", "ftrace"))

    def test_a_binary_that_is_absent_still_has_offsets(self):
        r = Recording()
        (self.folder / "perf.data").write_bytes(r.file(r.mmap(1, 7, 0x1000, 0x1000, b"/absent"), r.sample(2, ip=0x1234)))
        self.assertIn("(/absent+0x234)", self.output("script", "-F", "+dsoff"))
        self.assertIn("absent[234]", self.output("script", "-F", "ip,srcline"))

    def test_hostile_names_stay_text(self):
        r = Recording()
        events = self.events(r.file(r.comm(1, 7, b"a\n\x1b[2J\xff"), r.sample(2)))
        self.assertEqual(events[0]["comm"], "a\n\x1b[2J\\xff")
        self.assertEqual(self.output("script", "-F", "comm").strip(), r"a\n\x1b[2J\xff")

    def test_a_path_that_names_a_fifo_is_not_opened(self):
        os.mkfifo(self.folder / "fifo")
        r = Recording()
        events = self.events(r.file(r.mmap(1, 7, 0x1000, 0x1000, bytes(self.folder / "fifo")), r.sample(2)))
        self.assertNotIn("symbol", events[0]["stack"][0])


class Damage(ReaderTest):
    def setUp(self):
        super().setUp()
        self.r = Recording(">")
        self.samples = [self.r.sample(time) for time in range(1, 21)]

    def test_a_killed_recording(self):
        self.assertEqual(self.times(self.r.file(*self.samples, finished=False), status=3), list(range(1, 21)))
        self.assertIn("was not finished", self.said)

    def test_every_cut_gives_the_whole_records_before_it(self):
        data = self.r.file(*self.samples)
        start = len(data) - 40 * 20
        for cut in range(start, len(data), 17):
            self.assertEqual(self.times(data[:cut], status=3), list(range(1, (cut - start) // 40 + 1)))
            self.assertIn("offset 0x", self.said)

    def test_a_zeroed_stretch_is_stepped_over(self):
        self.samples[5:8] = [bytes(120)]
        self.assertEqual(self.times(self.r.file(*self.samples), status=3), [1, 2, 3, 4, 5, *range(9, 21)])

    def test_a_wrong_size_swallows_no_other_record(self):
        for size in (0, 12, 32, 80, 400, 60000):
            samples = list(self.samples)
            samples[5] = samples[5][:6] + self.r.pack("H", size) + samples[5][8:]
            self.assertEqual(self.times(self.r.file(*samples), status=3), [1, 2, 3, 4, 5, *range(7, 21)], size)

    def test_a_count_of_cpus_that_the_topology_lacks_costs_nothing_to_convert(self):
        r = Recording()
        topology, cpus = r.record(80, r.pack("Q4I", 13, 0, 0, 0, 0)), r.record(80, r.pack("QII", 7, 2**32 - 1, 1))
        self.run_command("convert", "--to", "perf", "--byte-order", "big", "-i", "-", "-o", "big.data",
                         stdin=r.pipe(topology, cpus, r.sample(1)))
        self.assertLess((self.folder / "big.data").stat().st_size, 4096)

    def test_a_cut_pipe(self):
        done = self.run_command("script", "-i", "-", stdin=self.r.pipe(*self.samples)[:-3], status=3)
        self.assertEqual(done.stdout.count(b"\n"), 19)

    def test_what_is_no_trace_gets_one_line(self):
        for content in (b"", b"hello\n", bytes(5000), self.r.file()[:50]):
            self.events(content, status=1)
            self.assertEqual(self.said.count("\n"), 1, self.said)
            self.assertIn("perf.data: ", self.said)


class Merging(ReaderTest):
    def write(self, name, times, time_of_day=None):
        r = Recording(flags=(perf.SAMPLE_ID_ALL, 25) if time_of_day else (perf.SAMPLE_ID_ALL,), attr_size=96)
        data = bytearray(r.file(r.comm(0, 7, name.encode()), *map(r.sample, times),
                                features={29: r.pack("IIQQ", 1, 1, time_of_day, 0)} if time_of_day else None))
        data[104 + 92] = bool(time_of_day)  # CLOCK_MONOTONIC
        (self.folder / name).write_bytes(data)

    def test_clocks_that_nothing_relates_are_refused(self):
        self.write("a", [1])
        self.write("b", [2])
        self.assertIn("--time-offset", self.messages("script", "-i", "a", "-i", "b", status=2))

    def test_an_offset_places_an_input_and_each_keeps_its_threads(self):
        self.write("a", range(10, 60000, 10))
        self.write("b", range(10, 60000, 10))
        events = self.events(b"", "-i", "a", "-i", "b", "--time-offset", "0.000000005")
        self.assertEqual([e["time"] for e in events], list(range(10, 60000, 5)))
        self.assertEqual({(e["source"], e["comm"], e["time"] % 10) for e in events}, {("a", "a", 0), ("b", "b", 5)})

    def test_clock_data_relates_inputs(self):
        self.write("a", [1, 100], time_of_day=1050)
        self.write("b", [60], time_of_day=1000)
        self.assertEqual([(e["source"], e["time"]) for e in self.events(b"", "-i", "a", "-i", "b")],
                         [("a", 51), ("b", 60), ("a", 150)])
