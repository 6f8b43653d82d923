"""RTEMS record streams: files, console logs and live capture."""
import csv
import json
import re
import signal
import socket
import struct
import subprocess
import zlib
from pathlib import Path

from harness import CORPUS, DATA, PROGRAM, CommandTest, needs_program, needs_shared
from rtems_stream import anchor, dump_lines, header, item

BASIC = DATA / "rtems/v10-be64-basic.rec"
BOOKKEEPING = re.compile(r"\b(VERSION\w*|PROCESSOR\w*|PER_CPU_\w+|FREQUENCY|ARCH|MULTILIB|BSP|TOOLS"
                         r"|THREAD_(ID|NAME)|UPTIME_\w+)\b")


class RtemsTest(CommandTest):
    def items(self, content: bytes, status=0) -> list[dict]:
        done = self.run_command("script", "--json", "--raw-fields", "-i", "-", stdin=content, status=status)
        self.said = done.stderr.decode()
        return [json.loads(line) for line in done.stdout.splitlines()]


class Streams(RtemsTest):
    @needs_shared
    def test_times_are_the_simulated_ones(self):
        for truth in sorted((CORPUS / "rtems").glob("*.truth.tsv")):
            if re.search("noanchor|v9-be32-overflow", truth.name):
                continue
            with self.subTest(truth.name):
                rows = csv.DictReader(truth.read_text().splitlines(), delimiter="\t")
                want = [(int(r["cpu"]), r["name"], int(r["data"], 16), int(r["ns"])) for r in rows]
                got = [(e.get("cpu"), e["event"], e["fields"]["data"], e.get("time"))
                       for e in self.items(Path(str(truth).replace(".truth.tsv", ".rec")).read_bytes())]
                want, got = (sorted((row for row in side if not BOOKKEEPING.match(row[1])), key=lambda row: row[0])
                             for side in (want, got))
                self.assertEqual([row[:3] for row in got], [row[:3] for row in want])
                self.assertLessEqual(max(abs(a[3] - b[3]) for a, b in zip(want, got)), 1)

    def assert_ctf_is_the_tools(self, expected: Path) -> None:
        source = Path(str(expected).replace(".babeltrace.txt", ".rec"))
        self.run_command("convert", "-f", "-i", source, "-o", "out.ctf")
        text = subprocess.run(["babeltrace2", "--clock-seconds", "--no-delta", self.folder / "out.ctf"],
                              capture_output=True, text=True, check=True).stdout
        # Releases of the tool differ on THREAD_CREATE. It often has no name for a thread that is
        # created on the way, and for an empty name babeltrace2 2.0 printed an earlier one.
        late_thread = re.compile(r'_comm = "[^"]*"(?=, \w+_tid = 1678(377[1-9]\d|37[89]\d\d))')
        got, want = ([late_thread.sub("", line) for line in side.splitlines()
                      if not BOOKKEEPING.search(line) and "THREAD_CREATE" not in line]
                     for side in (text, expected.read_text()))
        self.assertEqual(got, want)

    @needs_program("babeltrace2")
    def test_ctf_is_that_of_rtems_record_lttng(self):
        self.assert_ctf_is_the_tools(BASIC.with_suffix(".babeltrace.txt"))

    @needs_shared
    @needs_program("babeltrace2")
    def test_corpus_ctf_is_that_of_rtems_record_lttng(self):
        for expected in sorted((CORPUS / "rtems").glob("v*.babeltrace.txt")):
            if "slowclock" not in expected.name:
                with self.subTest(expected.name):
                    self.assert_ctf_is_the_tools(expected)

    def test_threads_have_their_whole_names(self):
        self.assertRegex(self.output("script", "-i", BASIC), r"telemetry-downlink-0 +184614914 ")

    def test_info_names_the_target(self):
        self.assertRegex(self.output("info", "-i", BASIC), r"(?s)version 10.*BSP")

    def test_refusals_name_their_cause(self):
        for content, cause in ((header(version=11), "record version 11 is unknown"),
                               (header(frequency=0), "frequency of 0 Hz"),
                               (header(processors=5000), "limit is 1024 processors"),
                               (zlib.compress(b"something else"), "no readable RTEMS record stream")):
            self.assertEqual(self.items(content, status=1), [])
            self.assertIn(cause, self.said)

    @needs_program("x86_64-linux-gnu-gcc")
    @needs_program("nm")
    def test_elf_names_code_addresses(self):
        (self.folder / "init.c").write_text("void poll_sensor(void)\n{\n}\n")
        subprocess.run("x86_64-linux-gnu-gcc -m32 -g -nostdlib -static -no-pie -e poll_sensor init.c -o app.exe".split(),
                       cwd=self.folder, check=True)
        symbols = subprocess.check_output(["nm", "app.exe"], cwd=self.folder, text=True)
        address = int(re.search(r"(\w+) T poll_sensor", symbols)[1], 16)
        stream = header() + anchor(1) + item("LINE", address) + item("LINE", 16)
        self.assertIn(f"code={address:#x} poll_sensor+0x0\n", self.output("script", "-i", "-", "--elf", "app.exe", stdin=stream))
        self.run_command("convert", "-i", "-", "--elf", "app.exe", "-o", "out.ctf", stdin=stream)
        self.assertEqual(re.findall('code = "(.*)"', self.output("script", "-i", "out.ctf")),
                         ["poll_sensor at init.c:2", "0x10"])

    def test_an_executable_of_another_kind_names_nothing(self):
        said = self.messages("script", "-i", "-", "--elf", DATA / "symbols/shapes-ppc64.so", stdin=header() + anchor(1) + item("LINE", 16))
        self.assertIn("has another word size or byte order", said)


class ConsoleLogs(RtemsTest):
    def setUp(self):
        super().setUp()
        self.stream = BASIC.read_bytes()
        self.whole = self.items(self.stream)

    def log(self, lines: list[str], status=0, end="\n") -> list[dict]:
        return self.items("".join(line + end for line in lines).encode(), status)

    def test_what_terminals_add_changes_nothing(self):
        forms = {
            "plain": lambda n, line: line,
            "kernel-like stamps": lambda n, line: f"[{n * 0.7:8.3f}] {line}",
            "widening stamps": lambda n, line: f"{n * 9} {line}",
            "stamps without a space": lambda n, line: f"12:00:{n:02}{line}",
            "colours": lambda n, line: f"\x1b[32m{line}\x1b[0m",
            "indented and padded": lambda n, line: f"    {line}  \t",
            "another processor's output": lambda n, line: line + "\ntask 3: done" * (n == 6),
        }
        for compressed in (False, True):
            lines = ["Boot loader 1.4", "", *dump_lines(self.stream, compressed), "Reset"]
            for name, form in forms.items():
                with self.subTest(name, compressed=compressed):
                    self.assertEqual(self.log([form(*pair) for pair in enumerate(lines)]), self.whole)
            for end in ("\r\n", "\r", "\r\r\n", "\n\n", "\r\0\n"):
                self.assertEqual(self.log(lines, end=end), self.whole)

    def test_markers_and_base64_are_optional(self):
        self.assertEqual(self.items(zlib.compress(self.stream)), self.whole)
        for compressed in (False, True):
            bare = dump_lines(self.stream, compressed)[1:-1]
            self.assertEqual(self.log(["fatal error", *bare, "system halted"]), self.whole)
            self.assertEqual(self.log(["".join(bare)]), self.whole)

    def test_dumps_follow_one_another(self):
        other = header() + anchor(1) + item("USER_0", 7)
        self.assertEqual(self.log([*dump_lines(self.stream, True), "reboot", *dump_lines(other)]),
                         self.whole + self.items(other))

    def test_damage_costs_only_the_rest_of_its_dump(self):
        lines = dump_lines(self.stream)
        intact = self.items(self.stream[:19 * 57], status=3)
        for damaged, message in (([*lines[:20], lines[20][1:], *lines[21:]], "line 21: this line of the dump is too short"),
                                 ([*lines[:20], "?" + lines[20][1:], *lines[21:]], "line 21: this line of the dump is garbled"),
                                 (lines[:20], "line 21: the dump has no end marker")):
            self.assertEqual(self.log(damaged + lines, status=3), intact + self.whole)
            self.assertIn(message, self.said)
        self.assertEqual(self.log(lines[5:] + lines, status=3), self.whole)
        self.assertIn("the start of this dump is missing", self.said)

    def test_a_cut_log_keeps_the_start_of_its_last_line(self):
        text = "\n".join(dump_lines(self.stream)[:21])[:-36]
        self.assertEqual(self.items(text.encode(), status=3), self.items(self.stream[:19 * 57 + 30], status=3))

    def test_markers_may_share_a_line(self):
        lines = dump_lines(self.stream)
        self.assertEqual(self.log([lines[-1] + lines[0], *lines[1:]]), self.whole)
        self.log([lines[0] + lines[-1]] * 2, status=1)

    def test_too_many_dumps_are_refused(self):
        self.log(dump_lines(header()) * 4097, status=1)
        self.assertIn("limit of 4096 dumps", self.said)

    def test_a_lost_line_of_zlib_is_noticed(self):
        lines = dump_lines(self.stream, True)
        self.log(lines[:-4] + lines[-3:], status=3)
        self.assertIn("the zlib data is", self.said)

    def test_a_saved_log_reads_whole(self):
        events = self.items((DATA / "rtems/console.log").read_bytes())
        self.assertEqual(len(events), (5108 - 8) // 12)
        self.assertIn("FATAL_CODE", [event["event"] for event in events])

    def test_utf16_is_named(self):
        self.items("\n".join(dump_lines(self.stream)).encode("utf-16"), status=1)
        self.assertIn("UTF-16", self.said)


class LiveCapture(CommandTest):
    def setUp(self):
        super().setUp()
        self.server = socket.socket()
        self.addCleanup(self.server.close)
        self.server.bind(("127.0.0.1", 0))
        self.server.settimeout(60)
        self.address = "127.0.0.1:%d" % self.server.getsockname()[1]
        self.file = self.folder / "target.rec"
        self.file.write_bytes(b"earlier")

    def start(self, content: bytes) -> tuple[subprocess.Popen, socket.socket]:
        """Returns once the recorder has said how it goes on."""
        self.server.listen()
        recorder = subprocess.Popen([PROGRAM, "record", "--rtems", self.address, "-o", self.file],
                                    stderr=subprocess.PIPE, text=True, env=self.environment)
        self.addCleanup(recorder.communicate)
        self.addCleanup(recorder.kill)
        link = self.server.accept()[0]
        self.addCleanup(link.close)
        link.sendall(content)
        self.first_message = recorder.stderr.readline()
        return recorder, link

    def test_stores_all_until_the_target_closes(self):
        recorder, link = self.start(header())
        link.sendall(item("USER_0", 1) * 50000)
        link.close()
        self.assertEqual(recorder.wait(60), 0)
        self.assertTrue(self.file.read_bytes() == header() + item("USER_0", 1) * 50000)
        self.assertEqual(self.file.stat().st_mode & 0o777, 0o600)
        self.assertEqual((self.folder / "target.rec.old").read_bytes(), b"earlier")

    def test_ctrl_c_loses_nothing(self):
        recorder, _ = self.start(BASIC.read_bytes())
        recorder.send_signal(signal.SIGINT)
        self.assertEqual(recorder.wait(60), 0)
        self.assertEqual(self.file.read_bytes(), BASIC.read_bytes())

    def test_a_dropped_link_loses_nothing(self):
        recorder, link = self.start(BASIC.read_bytes())
        link.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        link.close()
        self.assertEqual(recorder.wait(60), 3)
        self.assertIn("the link was lost", recorder.stderr.read())
        self.assertEqual(self.file.read_bytes(), BASIC.read_bytes())

    def test_a_failure_leaves_the_earlier_file(self):
        self.assertIn("cannot connect", self.messages("record", "--rtems", self.address, "-o", self.file, status=1))
        recorder, _ = self.start(b"220 another service\r\n")
        self.assertEqual(recorder.wait(60), 1)
        self.assertIn("no RTEMS record stream", self.first_message)
        self.assertEqual(self.file.read_bytes(), b"earlier")

    def test_a_bad_port_is_a_usage_error(self):
        for address in ("127.0.0.1:0", "127.0.0.1:70000", "127.0.0.1:x"):
            self.assertIn("port from 1 to 65535", self.messages("record", "--rtems", address, status=2))
