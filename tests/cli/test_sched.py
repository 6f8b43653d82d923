"""`sched latency`, `sched timehist` and `convert --to trace-event`."""
import collections
import json
import random
import re

from harness import CORPUS, DATA, CommandTest, needs_shared, read_text
from perf_builder import Recording
from sched_builder import DO_SLEEP, IN_IO, PREEMPTED, SCHEDULE, SLEEPING, Machine

RECORDED = DATA / "sched/ppc64-record.data"
RTEMS = DATA / "rtems/v10-be64-basic.rec"
Row = collections.namedtuple("Row", "run_time count average longest rest")


def without_run_time(table: str) -> list[str]:
    return [re.sub(r"\|[ \d.]+ ms \|", "|", line, count=1) for line in table.splitlines()]


def simulate(seed: int, cpu_count: int, thread_count: int, steps: int):
    """A random scheduler's trace, and each thread's true delays and run time."""
    choose = random.Random(seed)
    machine, time = Machine(cpu_count), 1000
    running, since = [0] * cpu_count, [0] * cpu_count
    asleep, ready = list(range(1, thread_count + 1)), {}
    delays, run_times = collections.defaultdict(list), collections.Counter()

    def switch(cpu, following, state):
        machine.switch(time, cpu, running[cpu], following, state)
        if following:
            delays[following].append(time - ready.pop(following))
        if running[cpu]:
            run_times[running[cpu]] += time - since[cpu]
            if state == PREEMPTED:
                ready[running[cpu]] = time
            else:
                asleep.append(running[cpu])
        running[cpu], since[cpu] = following, time

    for _ in range(steps):
        time += choose.randrange(1, 50)
        cpu = choose.randrange(cpu_count)
        if asleep and choose.random() < 0.4:
            tid = asleep.pop(choose.randrange(len(asleep)))
            machine.wake(time, cpu, running[cpu], tid)
            ready[tid] = time
        elif ready:
            switch(cpu, choose.choice(list(ready)), choose.choice([SLEEPING, IN_IO, PREEMPTED]))
    for cpu in range(cpu_count):
        if running[cpu]:
            switch(cpu, 0, SLEEPING)
    return machine, delays, run_times


class SchedTest(CommandTest):
    def path(self, source):
        if not isinstance(source, Machine):
            return source
        (self.folder / "made.dat").write_bytes(source.file())
        return "made.dat"

    def rows(self, source, *flags) -> dict[str, Row]:
        """Cells are numbers, or None for a dash."""
        rows = {}
        for line in self.output("sched", "latency", "-i", self.path(source), *flags).splitlines():
            if "| avg:" in line:
                task, *cells = line.split("|")
                words = [cell.split(":")[-1].split()[0] for cell in cells]
                numbers = [None if word == "-" else float(word) for word in words]
                rows[task.strip()] = Row(*numbers[:4], numbers[4:])
        return rows

    def history(self, source, *flags) -> list[str]:
        text = self.output("sched", "timehist", "-i", self.path(source), *flags)
        return [" ".join(line.split()) for line in text.splitlines()[3:]]

    def export(self, source, *flags) -> list[dict]:
        """The events, each with the name of its track."""
        text = self.output("convert", "--to", "trace-event", "-o", "-", "-i", self.path(source), *flags)
        events = json.loads(text)["traceEvents"]
        tracks = {(e["pid"], e["tid"]): e["args"]["name"] for e in events if e["name"] == "thread_name"}
        return [{**e, "track": tracks.get((e["pid"], e["tid"]))} for e in events if e["ph"] != "M"]

    def slices(self, source, *categories) -> list[tuple]:
        return [(e["track"], e["name"], e["ts"], e["ts"] + e["dur"]) + ("unfinished",) * ("unfinished" in e["args"])
                for e in self.export(source) if e["cat"] in categories]


class AgainstPerf(SchedTest):
    def test_latency(self):
        for path, flags, expected in [(RECORDED, [], "ppc64-record"),
                                      (DATA / "perf/ppc64-sched.data", ["-p", "-s", "max"], "ppc64-sched")]:
            self.assertEqual(without_run_time(self.output("sched", "latency", "-i", path, *flags)),
                             without_run_time(read_text(DATA / f"sched/{expected}.latency.txt")))

    def test_timehist(self):
        ours = self.output("sched", "timehist", "-wnV", "--state", "--show-prio", "-i", RECORDED).splitlines()
        perfs = read_text(DATA / "sched/ppc64-record.timehist.txt").splitlines()
        self.assertEqual(len(ours), len(perfs))
        # perf forgets the name and the wait of a thread that is exiting, and renames workers.
        pairs = [pair for pair in zip(ours, perfs) if not re.search(r" :-?\d+\[|kworker", pair[1])]
        self.assertGreater(len(pairs), 0.8 * len(perfs))
        for line, expected in pairs:
            self.assertEqual(line.replace("     - ", " 0.000 "), expected)

    def test_a_first_wait_that_lowers_an_average_is_pointed_out(self):
        self.assertIn("average is too low in 4", self.messages("sched", "latency", "-i", DATA / "perf/ppc64-sched.data"))


class AgainstTheTruth(SchedTest):
    def test_delays_run_times_and_percentiles(self):
        for seed, cpu_count, thread_count in [(1, 1, 3), (2, 4, 20), (3, 256, 2000)]:
            machine, delays, run_times = simulate(seed, cpu_count, thread_count, 6000)
            rows = self.rows(machine, "--percentiles")
            self.assertEqual(len(rows), len(delays))
            for tid, own in delays.items():
                row, ranked = rows[f"t{tid}:{tid}"], sorted(own)
                self.assertEqual((row.run_time, row.count, row.longest), (run_times[tid] / 1000, len(own), max(own) / 1000))
                self.assertAlmostEqual(row.average, sum(own) / len(own) / 1000, delta=0.001)
                for percent, shown in zip((50, 90, 99), row.rest):
                    exact = ranked[-(-len(own) * percent // 100) - 1] / 1000
                    self.assertAlmostEqual(shown, exact, delta=0.001 + exact / 1000)

    def test_histogram(self):
        machine, delays, _ = simulate(4, 2, 8, 2000)
        text = self.output("sched", "latency", "--histogram", "--tid", "3", "-i", self.path(machine))
        shown = {int(low): int(count) for low, count in re.findall(r"(\d+) - +\d+ \| +([1-9]\d*) \|#", text)}
        self.assertEqual(shown, collections.Counter(1 << delay.bit_length() - 1 for delay in delays[3]))

    def test_summary_and_export_have_the_same_run_times(self):
        machine, delays, run_times = simulate(5, 3, 9, 3000)
        summary = re.findall(r"\[(\d+)\] +- +(\d+) +([\d.]+)", self.output("sched", "timehist", "-s", "-i", self.path(machine)))
        self.assertEqual({int(tid): (int(count), float(time)) for tid, count, time in summary},
                         {tid: (len(delays[tid]), time / 1000) for tid, time in run_times.items()})
        on_cpus, waiting = collections.Counter(), collections.defaultdict(list)
        for event in self.export(machine):
            if event["track"].startswith("CPU") and event["cat"] == "sched":
                on_cpus[event["args"]["tid"]] += event["dur"]
            elif event["name"] == "Runnable":
                waiting[event["tid"]].append(event["dur"])
        self.assertEqual((on_cpus, waiting), (run_times, delays))

    def test_any_number_of_jobs_gives_the_same_text(self):
        path = self.path(simulate(6, 4, 30, 8000)[0])
        for command in ["sched", "timehist", "-Sw"], ["convert", "--to", "trace-event", "-o", "-"]:
            self.assertEqual(*(self.output(*command, "-i", path, "--jobs", jobs) for jobs in (1, 5)))


class Meaning(SchedTest):
    def two_runs(self) -> Machine:
        machine = Machine()
        machine.wake(1000, 0, 0, 5)
        machine.wake(1100, 0, 0, 5, name="sched_wakeup")
        machine.switch(1300, 0, 0, 5)
        machine.switch(2000, 0, 5, 0, IN_IO)
        machine.wake(5000, 0, 0, 5)
        machine.add(5100, 0, 0, "sched_migrate_task", b"t5", 5, 0, 1)
        machine.switch(5500, 1, 0, 5)
        machine.switch(6500, 1, 5, 0, PREEMPTED)
        return machine

    def test_columns(self):
        self.assertEqual(self.history(self.two_runs(), "--tid", "5", "-wM", "--state"), [
            "0.001000 [0000] swapper awakened: t5[5]",
            "0.002000 [0000] t5[5] - 0.300 0.700 D",
            "0.005000 [0000] swapper awakened: t5[5]",
            "0.005100 [0000] swapper migrated: t5[5] cpu 0 => 1",
            "0.006500 [0001] t5[5] 3.500 0.500 1.000 R"])
        self.assertIn("t5[5] - 2 1.700 0.000 3.500 0.000 0.800", self.history(self.two_runs(), "-s", "--state"))
        self.assertIn("t5[5] - 2 1.700 0.700 0.850 1.000 17.65 1", self.history(self.two_runs(), "-s"))

    def test_a_filter_does_not_hide_what_came_before(self):
        for flags in ["-C", "1"], ["--time", "0.0052,"]:
            self.assertEqual(self.rows(self.two_runs(), *flags)["t5:5"][:4], (1.0, 1, 0.5, 0.5))

    def test_nothing_spans_a_loss(self):
        machine = Machine()
        machine.switch(500, 0, 6, 0)
        machine.switch(1000, 0, 0, 5)
        machine.wake(1200, 0, 5, 6)
        machine.lose(0, 9)
        machine.switch(8000, 0, 5, 6)
        machine.switch(9000, 0, 6, 0)
        self.assertEqual(self.history(machine)[2:], ["0.008000 lost 9 events on cpu 0", "0.008000 [0000] t5[5] - - -",
                                                     "0.009000 [0000] t6[6] - - 1.000"])
        self.assertEqual([each for each in self.slices(machine, "sched") if each[0] == "CPU 0"],
                         [("CPU 0", "t5", 1000, 1200, "unfinished"), ("CPU 0", "t6", 8000, 9000)])
        self.assertIn("lost in 1 place", self.messages("sched", "latency", "-i", "made.dat"))

    def test_a_per_task_recording_invents_nothing_about_others(self):
        machine = Machine()
        machine.switch(1000, 0, 5, 0)
        machine.wake(2000, 0, 5, 8, target=1)  # and it runs there, unseen
        machine.wake(2100, 0, 5, 9, target=0)
        machine.switch(2400, 0, 5, 9)
        machine.switch(7000, 0, 5, 8)
        machine.add(9000, 0, 5, "mark", 1)
        self.assertEqual({task: (row.run_time, row.longest) for task, row in self.rows(machine).items()},
                         {"t5:5": (None, None), "t8:8": (None, None), "t9:9": (None, 0.3)})
        self.assertEqual(self.slices(machine, "sched"), [("t9", "Runnable", 2100, 2400)])
        self.assertIn("2 of 3 runs have no recorded start", self.messages("sched", "latency", "-i", "made.dat"))

    def test_switch_records_need_no_cpu(self):
        recording = Recording()
        halves = [recording.record(14, recording.trailer(7, time * 1000), misc=is_out << 13)
                  for time, is_out in [(1000, 0), (1500, 1), (4000, 0), (4250, 1)]]
        (self.folder / "made.data").write_bytes(recording.file(*halves))
        self.assertEqual(self.history("made.data"), ["0.001500 [ -] :7[7] - - 0.500", "0.004250 [ -] :7[7] 2.500 - 0.250"])

    def test_an_id_that_is_used_again_is_another_thread(self):
        machine = self.two_runs()
        machine.wake(7000, 0, 0, 5, name="sched_wakeup_new")
        machine.switch(7100, 0, 0, 5)
        machine.switch(7200, 0, 5, 0)
        self.assertEqual(self.history(machine)[-1], "0.007200 [0000] t5[5] - 0.100 0.100")
        self.assertEqual(list(self.rows(machine)), ["t5:(2)"])

    def test_missing_events_are_named(self):
        self.assertIn("-e sched:sched_switch", self.messages("sched", "latency", "-i", DATA / "perf/ppc64-zstd.data", status=1))
        self.assertEqual(self.output("sched", "timehist", "-i", DATA / "perf/ppc64-zstd.data", status=1), "")
        switches = DATA / "perf/ppc64-switch.data"
        self.assertIn("-e sched:sched_waking", self.messages("sched", "latency", "-i", switches))
        self.assertEqual(self.rows(switches)["pager:161"][:4], (19.813, None, None, None))

    def test_usage(self):
        self.assertIn("runtime", self.messages("sched", "latency", "-s", "size", "-i", RECORDED, status=2))
        self.assertIn("--idle-hist", self.messages("sched", "timehist", "--idle-hist", "-i", RECORDED, status=2))

    def test_names_stay_text(self):
        machine = Machine(names={5: b'a"\n\x1b\xff</script>'})
        machine.switch(1000, 0, 0, 5)
        machine.switch(2000, 0, 5, 0)
        self.assertEqual(list(self.rows(machine)), [r'a"\n\x1b\xff</script>:5'])
        self.assertIn(r'a"\n\x1b\xff</script>[5]', self.history(machine)[1])
        self.assertIn(("CPU 0", 'a"\n\x1b\\xff</script>', 1000, 2000), self.slices(machine, "sched"))


class Formats(SchedTest):
    def as_ctf(self, path):
        self.run_command("convert", "-f", "--to", "ctf", "-i", path, "-o", "ctf")
        return "ctf"

    def test_our_ctf_gives_the_same_times(self):
        for path in RECORDED, RTEMS:
            self.assertEqual(*({task.split(":")[-1]: row for task, row in self.rows(each, "-p").items()}
                               for each in (path, self.as_ctf(path))))

    def test_rtems_has_no_states_priorities_or_delays(self):
        for path in RTEMS, self.as_ctf(RTEMS):
            lines = [line for line in self.history(path, "--state", "--show-prio") if "<idle>" not in line]
            self.assertGreater(len(lines), 5)
            for line in lines:
                self.assertRegex(line, r"\] - [-\d.]+ - [-\d.]+ \?$")
            self.assertEqual(collections.Counter(e["cat"] for e in self.export(path) if e["cat"] in ("irq", "function")),
                             {"irq": 9, "function": 1})

    def test_merged_inputs_are_machines_of_their_own(self):
        (self.folder / "other.data").write_bytes(RECORDED.read_bytes())
        both = ["-i", RECORDED, "-i", "other.data", "--time-offset", "0"]
        alone = self.output("sched", "latency", "-i", RECORDED)
        self.assertEqual(self.output("sched", "latency", *both), f"\n# {RECORDED}\n{alone}\n# other.data\n{alone}")
        counts = collections.Counter(event["pid"] for event in self.export(*both[1:]))
        self.assertEqual([counts[pid] for pid in (1, 2, 3)], [counts[pid] for pid in (4, 5, 6)])

    @needs_shared
    def test_lttng(self):
        traces = CORPUS / "public/ctf/1.8"
        self.assertEqual(self.history(traces / "lttng-tracefile-rotation/kernel", "--tid", "31407")[0],
                         "23364.367847 [0002] lttng-consumerd[31407] - 0.004 0.102")
        entries = self.output("script", "--json", "-i", traces / "ust-cyg-profile-fast").count(":func_entry")
        self.assertEqual(len(self.slices(traces / "ust-cyg-profile-fast", "function")), entries)


class Spans(SchedTest):
    def test_interrupts_nest_on_their_cpu(self):
        machine = Machine()
        machine.add(10, 0, 5, "irq_handler_exit", 3)
        machine.add(20, 0, 5, "softirq_entry", 3)
        machine.add(25, 1, 0, "irq_handler_entry", 27, b"eth0")
        machine.add(30, 0, 5, "irq_handler_entry", 27, b"eth0")
        machine.add(40, 0, 5, "irq_handler_exit", 27)
        machine.add(50, 0, 5, "softirq_exit", 3)
        machine.add(60, 1, 0, "irq_handler_entry", 27, b"eth0")
        machine.add(70, 1, 0, "irq_handler_exit", 27)
        self.assertEqual(self.slices(machine, "irq", "softirq"), [
            ("CPU 0 interrupts", "irq 27 eth0", 30, 40), ("CPU 0 interrupts", "softirq NET_RX", 20, 50),
            ("CPU 1 interrupts", "irq 27 eth0", 25, 25, "unfinished"), ("CPU 1 interrupts", "irq 27 eth0", 60, 70)])

    def test_calls_follow_their_thread_and_end_at_a_loss(self):
        machine = Machine()
        machine.add(10, 0, 5, "funcgraph_entry", DO_SLEEP)
        machine.add(20, 0, 5, "funcgraph_entry", SCHEDULE)
        machine.switch(30, 0, 5, 0)
        machine.add(50, 1, 5, "funcgraph_exit", SCHEDULE)
        machine.lose(1, 4)
        machine.add(90, 1, 5, "funcgraph_exit", DO_SLEEP)
        self.assertEqual(self.slices(machine, "function"), [("t5", "schedule", 20, 50), ("t5", "do_sleep", 10, 50, "unfinished")])

    def test_runs_do_not_overlap_as_doubles(self):
        ends = {}
        for event in self.export(RECORDED):
            if event["cat"] == "sched":
                track = event["pid"], event["tid"]
                self.assertLessEqual(ends.get(track, 0), event["ts"])
                ends[track] = event["ts"] + event["dur"]
        self.assertGreater(len(ends), 10)

    def test_other_events_are_instants_with_their_fields(self):
        machine = Machine()
        machine.add(10, 1, 0, "mark", -7)
        self.assertEqual([(e["track"], e["ph"], e["name"], e["ts"], e["args"]) for e in self.export(machine)],
                         [("CPU 1 events", "i", "test:mark", 10, {"n": -7})])
