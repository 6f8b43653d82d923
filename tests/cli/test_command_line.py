"""What all commands share: help, exit statuses, terminals and outputs."""
import gzip
import os
import pty
import re
import signal
import subprocess
import time

from harness import DATA, PROGRAM, CommandTest
from perf_builder import Recording
from sched_builder import Machine

SCHED = DATA / "perf/ppc64-sched.data"


class CommandLine(CommandTest):
    def test_every_command_has_help_with_examples(self):
        names = re.findall(r"^  (\S+(?: \S+)?)  ", self.output("--help"), re.M)
        self.assertIn("pcie list", names)
        for name in names:
            self.assertRegex(self.output(*name.split(), "--help"), f"(?s)Usage: crosstrace {name} .*Examples:.*crosstrace ")

    def test_statuses(self):
        self.assertIn("not a command", self.messages("frobnicate", status=2))
        self.assertIn("`crosstrace --help`", self.messages("--frobnicate", status=2))
        self.assertIn("no perf.data or trace.dat", subprocess.run(
            [PROGRAM, "script"], cwd=self.folder, stdin=subprocess.DEVNULL, capture_output=True, text=True).stderr)
        self.assertIn("gone: cannot open: No such file", self.messages("script", "-i", "gone", status=1))

    def test_misplaced_and_lacking_options_are_named(self):
        self.assertIn("options follow", self.messages("sched", "-i", SCHED, "latency", status=2))
        self.assertIn("perf has this option", self.messages("script", "--itrace=i", status=2))
        for command in (["pack"], ["convert", "--to", "perf"]):
            self.assertIn("keeps the recorded times",
                          self.messages(*command, "-i", SCHED, "--time-offset", "1", "-o", "out", status=2))

    def test_each_option_of_perf_is_taken_or_refused_by_name(self):
        for line in (DATA / "perf/options-6.12.list").read_text().splitlines()[1:]:
            name, options = line.split(": ")
            lacking = self.output(*name.split(), "--help").partition("crosstrace lacks:")[2].split()
            for option in {*options.split(), *lacking}:
                said = self.messages(*name.split(), "--help", option, status=(0, 2))
                self.assertNotIn("unknown or ambiguous", said)
                self.assertEqual("perf has this option" in said, option in lacking, f"{name} {option}")

    def test_so_is_its_opposite(self):
        for words in ("report --no-source", "record --no-period", "record --bpf-event", "record --no-timestamp"):
            self.assertIn("perf has this option", self.messages(*words.split(), "true", status=2))
        report = ("report", "-i", DATA / "report/calls.data")
        self.assertEqual(self.output(*report, "--no-call-graph"), self.output(*report, "-g", "none"))
        self.assertNotEqual(self.output(*report, "--no-call-graph"), self.output(*report))

    def test_a_mistake_in_a_filter_is_marked_on_one_line(self):
        self.assertIn('\n  comm == "é" &&\\n\\tbogus == 1\n' + " " * 20 + "^\n",
                      self.messages("script", "-i", SCHED, "--filter", 'comm == "é" &&\n\tbogus == 1', status=2))

    def test_a_compressed_trace_is_recognised(self):
        self.assertIn("through zcat", self.messages("script", "-i", "-", stdin=gzip.compress(SCHED.read_bytes()), status=1))

    def test_a_big_endian_recording_is_not_pasted_text(self):
        self.assertIn("is a recording", self.messages("pcie", "decode", "-i", SCHED, status=1))

    def test_filters_that_leave_nothing_say_so(self):
        self.assertIn("left out every event; `crosstrace info`", self.messages("script", "-i", SCHED, "--time", "0,0.1"))
        self.assertIn("left out every event", self.messages("report", "--stats", "-i", SCHED, "-c", "nobody"))
        self.assertNotIn("left out", self.messages("script", "-i", SCHED, "-C", "0"))
        machine = Machine()
        machine.switch(1, 0, 7, 8)
        self.assertIn("use --tid", self.messages("script", "-i", "-", "--pid", "7", stdin=machine.file()))

    def test_the_offset_of_a_lone_input_moves_its_time_of_day(self):
        def first_second(*options):
            text = self.output("script", "-i", SCHED, *options, "--clock-seconds")
            return int(text[1:text.index(".")])

        self.assertEqual(first_second("--time-offset", "5"), first_second() + 5)

    def test_a_terminal_gets_no_binary_output(self):
        for command in (["record", "-o", "-", "true"], ["convert", "-i", SCHED, "--to", "pprof", "-o", "-"]):
            ours, theirs = pty.openpty()
            done = subprocess.run([PROGRAM, *command], stdout=theirs, stderr=subprocess.PIPE, timeout=60)
            os.close(ours)
            os.close(theirs)
            self.assertEqual(done.returncode, 2)
            self.assertIn(b"not text", done.stderr)

    def test_help_on_a_full_disk_is_an_error(self):
        with open("/dev/full", "wb") as full:
            self.assertEqual(subprocess.run([PROGRAM, "--help"], stdout=full, stderr=subprocess.PIPE).returncode, 1)

    def test_a_closed_pipe_ends_quietly(self):
        reader, writer = os.pipe()
        os.close(reader)
        done = subprocess.run([PROGRAM, "script", "-i", SCHED], stdout=writer, stderr=subprocess.PIPE)
        os.close(writer)
        self.assertEqual((done.returncode, done.stderr), (0, b""))

    def test_a_full_disk_is_an_error(self):
        with open("/dev/full", "wb") as full:
            done = subprocess.run([PROGRAM, "script", "-i", SCHED], stdout=full, stderr=subprocess.PIPE, text=True)
        self.assertEqual(done.returncode, 1)
        self.assertIn("standard output: cannot write: No space left", done.stderr)

    def test_only_a_terminal_gets_the_pager(self):
        self.environment["PAGER"] = "cat > paged"
        self.assertIn("sched_switch", self.output("evlist", "-i", SCHED))
        self.assertFalse((self.folder / "paged").exists())
        controller, terminal = pty.openpty()
        subprocess.run([PROGRAM, "evlist", "-i", SCHED], stdout=terminal, cwd=self.folder, env=self.environment, check=True)
        os.close(terminal)
        os.close(controller)
        self.assertEqual((self.folder / "paged").read_text(), self.output("evlist", "-i", SCHED))

    def test_an_output_replaces_nothing_unasked(self):
        (self.folder / "in.data").write_bytes(SCHED.read_bytes())
        (self.folder / "out.folded").write_text("mine")
        self.assertIn("use -f", self.messages("convert", "-i", "in.data", "-o", "out.folded", status=1))
        self.assertIn("never overwritten", self.messages("convert", "-f", "--to", "folded", "-i", "in.data",
                                                         "-o", "./in.data", status=2))
        self.assertEqual((self.folder / "out.folded").read_text(), "mine")
        self.assertEqual((self.folder / "in.data").read_bytes(), SCHED.read_bytes())

    def test_an_output_that_is_a_link_stays_one(self):
        (self.folder / "target").write_text("old")
        (self.folder / "link.csv").symlink_to("target")
        self.run_command("convert", "-f", "-i", SCHED, "-o", "link.csv")
        self.assertTrue((self.folder / "link.csv").is_symlink())
        self.assertIn("sched_switch", (self.folder / "target").read_text())

    def test_an_interrupted_conversion_leaves_nothing(self):
        r = Recording()
        for name in ("ctf", "folded"):
            with subprocess.Popen([PROGRAM, "convert", "--to", name, "-i", "-", "-o", "out"], cwd=self.folder,
                                  stdin=subprocess.PIPE) as child:
                child.stdin.write(r.pipe(r.sample(1)))
                child.stdin.flush()
                while not os.listdir(self.folder) and child.poll() is None:
                    time.sleep(0.01)
                child.terminate()
                self.assertEqual(child.wait(), -signal.SIGTERM)
            self.assertEqual(os.listdir(self.folder), [])

    def test_a_conversion_under_nohup_survives_a_hang_up(self):
        r = Recording()
        with subprocess.Popen(["nohup", PROGRAM, "convert", "--to", "folded", "-i", "-", "-o", "out"], cwd=self.folder,
                              stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
            child.stdin.write(r.pipe(r.sample(1)))
            child.stdin.flush()
            while not os.listdir(self.folder) and child.poll() is None:
                time.sleep(0.01)
            child.send_signal(signal.SIGHUP)
            child.communicate(r.sample(2) * 100000)
        self.assertEqual((child.returncode, os.listdir(self.folder)), (0, ["out"]))

    def test_a_file_that_shrinks_is_reported(self):
        r = Recording()
        path = self.folder / "perf.data"
        path.write_bytes(r.file(*(r.sample(t) for t in range(1, 100000))))
        with subprocess.Popen([PROGRAM, "script", "-i", path], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
            child.stdout.read(1)
            os.truncate(path, 200)
            _, said = child.communicate()
        self.assertEqual(child.returncode, 1)
        self.assertIn(b"shrank", said)
