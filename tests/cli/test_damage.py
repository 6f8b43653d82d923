"""Every format under cuts and changed bytes; full disks; and paths that name no regular file."""
import json
import os
import random
import shutil
import subprocess
import unittest
from collections import Counter
from functools import partial
from itertools import cycle
from pathlib import Path

import intact_events as intact
from harness import DATA, PROGRAM, CommandTest, needs_program
from perf_builder import Recording

CUT_COUNT, CHANGE_COUNT = 30, 200
CPU_SECONDS, MEMORY_MIB = 10, 1024
FINDING = 99  # the exit status of a sanitizer
HAS_ASAN, HAS_TSAN = (name in PROGRAM.read_bytes() for name in (b"__asan_init", b"__tsan_init"))

SCHED = DATA / "perf/ppc64-sched.data"
TARGETS = "perf ctf tracedat folded svg pprof trace-event sqlite csv".split()


def conversions(*targets: str) -> list[str]:
    return [f"convert -f --to {target} -o out.{target}" for target in targets]


FOR_ANY = ["script", "script --json", "info", "report", "sched latency", "sched timehist", "view -f -o out.html",
           *conversions("ctf", "pprof", "trace-event", "sqlite")]
FOR_TRACEDAT = [*FOR_ANY, *conversions("tracedat")]
FOR_PERF = [*FOR_TRACEDAT, "script -D", "script --header -I", "evlist -v", "pack -f -o out.pack", *conversions("perf", "svg")]
FOR_PTT = ["script", "report -D", "pcie list", "pcie transactions", "pcie stats", *conversions("ctf", "perf")]


class CappedTest(CommandTest):
    def run_capped(self, command: str, *caps: str, **options) -> subprocess.CompletedProcess:
        # A sanitizer reserves terabytes of addresses, so it has to watch its own memory.
        for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"):
            self.environment[name] = f"{os.environ.get(name, '')}:exitcode={FINDING}:hard_rss_limit_mb={MEMORY_MIB}"
        memory = [] if HAS_ASAN or HAS_TSAN else [f"--as={MEMORY_MIB << 20}"]
        return subprocess.run(["prlimit", f"--cpu={CPU_SECONDS}", "--core=0", *memory, *caps, PROGRAM, *command.split()],
                              **{"stdout": subprocess.PIPE, **options}, stderr=subprocess.PIPE, stdin=subprocess.DEVNULL,
                              cwd=self.folder, env=self.environment, timeout=120, text=True, errors="replace")


def time_and_thread(event: dict):
    """A cut perf.data has lost the names and fields of its events, which it stores last."""
    return event["time"], event["tid"], event.get("cpu"), event["stack"][0]["ip"]


def time_and_fields(event: dict):
    """A trace.dat that is cut before its second instance names none."""
    return event.get("time"), event["event"], json.dumps({**event["fields"], "instance": None}, sort_keys=True)


def fields_alone(event: dict):
    """An RTEMS item gets its time from the anchors around it, and a cut may take those."""
    return json.dumps(event["fields"])


@needs_program("zstd")
@unittest.skipIf(HAS_TSAN, "thousands of slow starts, on files too small to keep two threads busy")
class DamagedInput(CappedTest):
    def use(self, fixture: Path) -> None:
        self.victim = Path(shutil.copy(fixture, self.folder / "input"))

    def use_ctf(self, version: str, name: str) -> None:
        shutil.rmtree(self.folder / "input", ignore_errors=True)
        self.run_command("convert", "--to", "ctf", "--ctf-version", version, "-i", SCHED, "-o", "input")
        (self.folder / "input/stream_0").unlink()
        self.victim = self.folder / "input" / name

    def read(self, options: str = "") -> tuple[subprocess.CompletedProcess, list[dict]]:
        done = self.run_capped(f"script --json {options} -i input")
        return done, [json.loads(line) for line in done.stdout.splitlines()]

    def assert_survived(self, done: subprocess.CompletedProcess, statuses=(0, 1, 2, 3)) -> None:
        self.assertIn(done.returncode, statuses, f"{done.args}: {done.stderr}")
        self.assertTrue(done.stderr or not done.returncode, f"{done.args} gave no reason")

    def check_cuts(self, commands, count_intact, identify=time_and_fields, options="", is_undetectable=lambda cut: False):
        whole = self.victim.read_bytes()
        done, events = self.read(options)
        self.assert_survived(done, (0,))
        self.assertEqual(len(events), count_intact(whole, len(whole)))
        recorded = Counter(map(identify, events))
        for number, command in zip(range(1, CUT_COUNT + 1), cycle(commands)):
            cut = len(whole) * number // (CUT_COUNT + 1)
            with self.subTest(cut=cut):
                self.victim.write_bytes(whole[:cut])
                done, events = self.read(options)
                self.assert_survived(done, (0,) if is_undetectable(cut) else (3,) if events else (1, 3))
                self.assertFalse(Counter(map(identify, events)) - recorded, "invented")
                self.assertGreaterEqual(len(events), count_intact(whole, cut), done.stderr)
                self.assert_survived(self.run_capped(f"{command} -i input"), (0, 1, 2) if is_undetectable(cut) else (1, 2, 3))
        self.victim.write_bytes(whole)

    def check_changes(self, commands, count=CHANGE_COUNT):
        whole, chance = self.victim.read_bytes(), random.Random(1)
        # Much of a file can be the zeros that pad its pages.
        places = [at for at in range(len(whole)) if any(whole[at:at + 8])]
        for _, command in zip(range(count), cycle(commands)):
            at = chance.choice(places)
            value = chance.choice([value for value in (0, 0x7F, 0x80, 0xFF, whole[at] ^ 1 << chance.randrange(8)) if value != whole[at]])
            with self.subTest(at=at, value=value):
                self.victim.write_bytes(whole[:at] + bytes([value]) + whole[at + 1:])
                self.assert_survived(self.run_capped(f"{command} -i input"))

    def check(self, commands, count_intact, **options):
        self.check_cuts(commands, count_intact, **options)
        self.check_changes(commands)

    def test_perf_file(self):
        self.use(SCHED)
        self.check(FOR_PERF, intact.in_perf, identify=time_and_thread)

    def test_perf_pipe(self):
        self.use(DATA / "perf/ppc64-pipe-sched.data")
        whole = self.victim.read_bytes()
        self.check(FOR_PERF, intact.in_perf, is_undetectable=partial(intact.is_between_pipe_records, whole))

    def test_perf_zstd(self):
        self.use(DATA / "perf/ppc64-zstd.data")
        self.check(FOR_PERF, intact.in_perf, identify=time_and_thread)

    def test_packed_stack_dumps(self):
        self.run_command("pack", "-i", DATA / "report/dwarf.data", "--symfs", DATA / "report/symfs", "-o", "input")
        self.victim = self.folder / "input"
        self.check(FOR_PERF, intact.in_perf, identify=lambda event: (event["time"], event["tid"]))

    def test_ptt(self):
        self.use(DATA / "pcie/nvme-8dw.perf.data")
        self.check(FOR_PTT, intact.in_ptt_8dw)

    def test_tracedat_6(self):
        self.use(DATA / "tracedat/armhf-marker.dat")
        self.check(FOR_TRACEDAT, intact.in_tracedat_6)

    def test_tracedat_7(self):
        self.use(DATA / "tracedat/s390x-instances.dat")
        self.check(FOR_TRACEDAT, intact.in_tracedat_7_zstd)

    def check_ctf(self, version: str):
        self.use_ctf(version, "stream_1")
        times = [event["time"] for event in self.read()[1]]
        self.check_cuts(FOR_ANY, partial(intact.in_written_ctf, times=times))
        self.check_changes(FOR_ANY, CHANGE_COUNT // 2)
        self.use_ctf(version, "metadata")
        self.check_changes(FOR_ANY, CHANGE_COUNT // 2)

    def test_ctf_1_8(self):
        self.check_ctf("1.8")

    def test_ctf_2(self):
        self.check_ctf("2")

    def test_rtems_stream(self):
        self.use(DATA / "rtems/v10-be64-basic.rec")
        self.check(FOR_ANY, intact.in_rtems, identify=fields_alone, options="--raw-fields",
                   is_undetectable=lambda cut: cut % 12 == 8)  # between two items

    def test_rtems_console(self):
        self.use(DATA / "rtems/console.log")
        end = self.victim.read_bytes().index(b"*** FATAL")
        self.check(FOR_ANY, intact.in_rtems_zlib_console, identify=fields_alone, options="--raw-fields",
                   is_undetectable=lambda cut: cut >= end)


class FullDisk(CappedTest):
    def setUp(self):
        super().setUp()
        for name, fixture in dict(sched=SCHED, ptt=DATA / "pcie/nvme-8dw.perf.data", counts=DATA / "perf/ppc64-stat.data").items():
            shutil.copy(fixture, self.folder / name)
        self.inputs = sorted(os.listdir(self.folder))

    def assert_failed(self, done: subprocess.CompletedProcess, cause: str) -> None:
        self.assertEqual(done.returncode, 1, f"{done.args}: {done.stderr}")
        self.assertRegex(done.stderr, cause, done.args)
        self.assertEqual(sorted(os.listdir(self.folder)), self.inputs, done.args)

    def test_standard_output(self):
        commands = ["script", "script --json", "script -D", "info", "evlist", "buildid-list", "report", "report --stats",
                    "sched latency", "sched timehist", "sql", "sql VALUES(1)", "pack -o -", "view -o -",
                    *(f"convert --to {target} -o -" for target in TARGETS if target != "ctf")]
        for command in [*(f"{command} -i sched" for command in commands), "stat report -i counts", "list", "--help",
                        *(f"pcie {view} -i ptt" for view in ("list", "transactions", "stats")),
                        "pcie decode 60000001 0100000f 000000ff ffffe000"]:
            with self.subTest(command), open("/dev/full", "w") as full:
                self.assert_failed(self.run_capped(command, stdout=full), "standard output: cannot write: No space left")

    # A cap on the size of files fails a write as a full disk does, and needs no privilege.
    @unittest.skipIf(HAS_TSAN, "its runtime writes a file of its own at the start")
    def test_a_file_that_fills_up_is_removed(self):
        for command in ["pack -o out", "view -o out", *(f"convert --to {target} -o out" for target in TARGETS)]:
            self.run_command(*command.split(), "-i", "sched")
            out = self.folder / "out"
            size = max(file.stat().st_size for file in (out.iterdir() if out.is_dir() else [out]))
            shutil.rmtree(out) if out.is_dir() else out.unlink()
            for room in (0, size // 2, size - 1):
                with self.subTest(command, room=room):
                    self.assert_failed(self.run_capped(f"{command} -i sched", f"--fsize={room}"), "(out.*|temporary file.*): cannot write: File too large")

    @unittest.skipIf(HAS_TSAN, "its runtime writes a file of its own at the start")
    def test_a_database_that_fills_up_says_where_to_make_room(self):
        self.assert_failed(self.run_capped("convert --to sqlite -o out -i sched", "--fsize=50000"), "out: .*; make room .* -o")
        query = "CREATE/**/TABLE/**/large(x);INSERT/**/INTO/**/large/**/VALUES(zeroblob(40000000))"
        self.assert_failed(self.run_capped(f"sql -i sched {query}", "--fsize=50000"),
                           "the temporary database: cannot write: File too large; .*TMPDIR")


class SpecialFiles(CappedTest):
    """Opening the FIFO would block for ever, and reading the device would never end."""

    def each_kind_at(self, name: str):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        for make in (os.mkfifo, partial(os.symlink, "/dev/zero")):
            path.unlink(missing_ok=True)
            make(path)
            yield path

    def check_mapping(self, path: bytes, options: str = "") -> None:
        r = Recording()
        (self.folder / "perf.data").write_bytes(r.file(r.mmap(1, 7, 0x1000, 0x1000, path), r.sample(2)))
        for command in ("script", "report", "pack -f -o out"):
            done = self.run_capped(f"{command} {options}")
            self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn("[unknown]", self.output("script", "-i", "out"))

    def test_a_mapped_binary(self):
        for path in self.each_kind_at("special"):
            self.check_mapping(bytes(path))
            self.check_mapping(b"/special", "--symfs .")

    def test_the_symbols_of_generated_code(self):
        for _ in self.each_kind_at("tmp/perf-7.map"):
            self.check_mapping(b"//anon", "--symfs .")
        for _ in self.each_kind_at("jit-7.dump"):
            self.check_mapping(b"/jit-7.dump", "--symfs .")

    def test_the_files_of_a_ctf_folder(self):
        self.run_command("convert", "--to", "ctf", "-i", SCHED, "-o", "ctf")
        whole = self.output("script", "-i", "ctf")
        for _ in self.each_kind_at("ctf/stream_2"):
            self.assertEqual(self.run_capped("script -i ctf").stdout, whole)
        for _ in self.each_kind_at("ctf/metadata"):
            self.assertEqual(self.run_capped("script -i ctf").returncode, 1)
