"""`record` and `list`, on processes that these tests start."""
import itertools
import os
import re
import resource
import signal
import subprocess
import sys
import time
import unittest
from collections.abc import Callable
from pathlib import Path

from harness import PROGRAM, CommandTest, needs_program

BUSY = ["sh", "-c", "i=0; while [ $i -lt 20000 ]; do i=$((i+1)); done"]
ENDLESS = ["sh", "-c", "while echo > /dev/null; do :; done"]
WRITES = "syscalls:sys_enter_write"


def can_record(event: str) -> bool:
    command = [PROGRAM, "record", "-N", "-o", os.devnull, "-e", event, "true"]
    messages = subprocess.run(command, capture_output=True, text=True).stderr
    return not re.search("permission|perf_event_open|tracefs|no such event", messages)


needs_events = unittest.skipUnless(can_record("cpu-clock"), "perf_event_open is refused")
needs_tracepoints = unittest.skipUnless(can_record(WRITES), "tracepoints cannot be recorded")


def wait_until(condition: Callable[[], bool]) -> None:
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.01)
    raise TimeoutError


class Usage(CommandTest):
    def test_mistakes(self) -> None:
        for arguments, cause in (("-e cycles:ux", "\n  cycles:ux\n          ^"),
                                 ("-F 9 -c 9", "not both"),
                                 ("-m 3X", "number of pages"),
                                 ("--call-graph dwarf,99999", "from 1 to 65528"),
                                 ("--filter x", "after the -e"),
                                 ("-e cs --filter x", "only a tracepoint"),
                                 ("-p one", "not a process id"),
                                 ("--pack -o /dev/null", "needs a regular file"),
                                 ("--off-cpu", "perf has this option")):
            self.assertIn(cause, self.messages("record", *arguments.split(), "true", status=2))
        self.assertEqual(list(self.folder.iterdir()), [])


@needs_events
class Recording(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.data = self.folder / "perf.data"

    def start(self, *command, **options) -> subprocess.Popen:
        process = subprocess.Popen(list(map(str, command)), cwd=self.folder, env=self.environment,
                                   stderr=subprocess.PIPE, start_new_session=True, **options)
        self.addCleanup(process.communicate)
        self.addCleanup(self.end_group, process)
        return process

    @staticmethod
    def end_group(process: subprocess.Popen) -> None:
        try:
            os.killpg(process.pid, signal.SIGKILL)
        except ProcessLookupError:
            pass

    def wait_for_size(self, size: int) -> None:
        wait_until(lambda: self.data.exists() and self.data.stat().st_size > size)

    def record(self, *arguments) -> int:
        """Returns how many samples the recorder says that it wrote."""
        return int(re.findall(r"\((\d+) samples\)", self.messages("record", "-N", *arguments))[0])

    def lines(self, fields: str, *arguments, **options) -> list[str]:
        text = self.output("script", "-F", fields, *arguments, **options)
        return [" ".join(line.split()) for line in text.splitlines()]

    def test_list(self) -> None:
        self.assertIn(f"  {'page-faults OR faults':50} [Software event]\n",
                      self.output("list", "sw"))
        self.assertEqual(self.output("list", "cpu-cl*").split()[0], "cpu-clock")

    def test_default_event_says_what_it_got(self) -> None:
        messages = self.messages("record", "-N", "true")
        event = self.output("evlist", "-v")
        if event.startswith("cpu-clock"):
            self.assertIn("cpu-clock timer, which is not precise", messages)
            self.assertNotIn("precise_ip", event)
        else:
            self.assertRegex(messages, r"precise level \d of 3 granted")

    def test_status_mode_and_older_file(self) -> None:
        self.data.write_text("older")
        self.assertIn("cannot run", self.messages("record", "-N", "./absent", status=1))
        self.assertEqual(self.data.read_text(), "older")
        self.run_command("record", "-N", "sh", "-c", "exit 7", status=7)
        self.assertEqual(Path(f"{self.data}.old").read_text(), "older")
        self.assertEqual(self.data.stat().st_mode & 0o777, 0o600)
        self.run_command("record", "-N", "sh", "-c", "kill -9 $$", status=137)

    def test_running_out_of_descriptors_leaves_the_older_file(self) -> None:
        self.data.write_text("older")
        for limit in itertools.count(8):
            done = subprocess.run([PROGRAM, "record", "-N", "-e", "cpu-clock:u", "-e", "faults:u", "-e", "cs:u", "true"],
                                  cwd=self.folder, capture_output=True, text=True,
                                  preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (limit, limit)))
            if not re.search("descriptors|Too many open files", done.stderr):
                break
            self.assertEqual(self.data.read_text(), "older", done.stderr)
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_a_replaced_binary_is_in_the_cache(self) -> None:
        program = self.folder / "shell"
        program.write_bytes(Path("/bin/sh").read_bytes())
        program.chmod(0o700)
        self.run_command("record", "-e", "cpu-clock:u", program, *BUSY[1:])
        program.unlink()
        build_id = re.findall(rf"(\w+) {program}", self.output("buildid-list"))[0]
        cached = self.folder / ".debug/.build-id" / build_id[:2] / build_id[2:] / "elf"
        self.assertEqual(cached.read_bytes(), Path("/bin/sh").read_bytes())

    def test_a_pipe_carries_only_the_recording(self) -> None:
        done = self.run_command("record", "-N", "-e", "faults", "-c", "1", "-o", "-", "echo",
                                "hello")
        self.assertIn(b"hello\n", done.stderr)
        self.assertIn("echo", self.lines("comm", "-i", "-", stdin=done.stdout))

    def test_a_running_process_until_it_ends(self) -> None:
        code = "import threading; threading.Thread(target=exec, args=['while 1: 0']).start()"
        busy = self.start(sys.executable, "-c", code)
        wait_until(lambda: len(os.listdir(f"/proc/{busy.pid}/task")) == 2)
        recorder = self.start(PROGRAM, "record", "-N", "-e", "cpu-clock:u", "-p", busy.pid)
        self.wait_for_size(10_000)
        busy.kill()
        self.assertEqual(recorder.wait(60), 0)
        lines = self.lines("comm,pid,tid,ip,dso")
        self.assertRegex(lines[-1], rf"^python\S* {busy.pid}/(?!{busy.pid})\d+ \w+ \(/")

    def test_signals_finish_the_file(self) -> None:
        for number in signal.SIGINT, signal.SIGTERM:
            self.data.unlink(missing_ok=True)
            recorder = self.start(PROGRAM, "record", "-N", "-e", "cpu-clock:u", *ENDLESS)
            self.wait_for_size(8000)
            recorder.send_signal(number)
            self.assertEqual(recorder.wait(60), 128 + signal.SIGTERM)
            self.assertIn("sh", self.lines("comm"))

    def test_a_full_disk_keeps_what_was_written(self) -> None:
        def limit_size() -> None:
            resource.setrlimit(resource.RLIMIT_FSIZE, (9001, 9001))

        recorder = self.start(PROGRAM, "record", "-N", "-e", "cpu-clock:u", *ENDLESS,
                              preexec_fn=limit_size)
        self.assertIn(b"perf.data: cannot write", recorder.communicate(timeout=60)[1])
        self.assertEqual(recorder.returncode, 1)
        self.assertGreater(len(self.lines("comm", status=3)), 100)

    @needs_tracepoints
    def test_a_killed_recording_decodes_and_becomes_whole(self) -> None:
        for compression in [], ["-z"]:
            self.data.unlink(missing_ok=True)
            recorder = self.start(PROGRAM, "record", "-N", *compression, "-e", WRITES, "-c", "20",
                                  *ENDLESS)
            self.wait_for_size(40_000)
            self.end_group(recorder)
            recorder.wait()
            lines = self.lines("comm,event,trace", status=3)
            self.assertRegex(lines[-1], f"sh {WRITES}: fd: 0x00000001, ")
            self.run_command("convert", "-f", "-o", "whole.data", status=3)
            self.assertEqual(self.lines("comm,event,trace", "-i", "whole.data"), lines)

    @needs_tracepoints
    def test_a_filter(self) -> None:
        self.assertEqual(self.record("-e", WRITES, "--filter", "count > 3", "sh", "-c",
                                     "echo a; echo abcd"), 1)
        self.assertIn("sys_enter_write/format",
                      self.messages("record", "-e", WRITES, "--filter", "x>", "true", status=1))

    @needs_tracepoints
    def test_every_loss_is_counted(self) -> None:
        # The recorder is held still to the end, so that the kernel has no chance to report it.
        script = "kill -STOP $PPID; for i in $(seq 3000); do echo; done; kill -CONT $PPID"
        messages = self.messages("record", "-N", "-m", "1", "-e", WRITES, "--filter", "count == 1",
                                 "sh", "-c", script)
        if tuple(map(int, re.findall(r"\d+", os.uname().release)[:2])) < (6, 0):
            self.skipTest("this kernel keeps no count")
        lost, kept = (int(re.findall(pattern, messages)[0]) for pattern in (r"lost (\d+)",
                                                                            r"\((\d+) samples"))
        self.assertTrue(3000 <= lost + kept < 3030, messages)  # forks and mappings are lost too
        self.assertIn("PERF_RECORD_LOST", self.output("script", "--show-lost-events"))

    @needs_program("perf")
    def test_perf_reads_every_sample(self) -> None:
        for options in ("-g -d -W --sample-cpu --switch-events -e cpu-clock,faults",
                        "-z -k mono -e cpu-clock",
                        "--call-graph dwarf,512 -F 500", "-e {cpu-clock,dummy}:S"):
            with self.subTest(options):
                count = self.record(*options.split(), *BUSY)
                text = subprocess.check_output(["perf", "script", "-F", "comm,tid,time,event"],
                                               text=True,
                                               cwd=self.folder, env=self.environment)
                self.assertGreater(count, 0)
                self.assertEqual(len(text.splitlines()), count)
                self.assertEqual(self.lines("comm,tid,time,event"),
                                 [" ".join(line.split()) for line in text.splitlines()])
