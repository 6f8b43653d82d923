"""The command reference is what --help says, and its examples work."""
import re
import shlex
import shutil
import subprocess

from harness import DATA, PROGRAM, ROOT, CommandTest

REFERENCE = ROOT / "docs/commands.md"
FILES = {"trace.dat": "tracedat/s390x-instances.dat", "stat.data": "perf/ppc64-stat.data",
         "board.data": "perf/ppc64-switch.data", "ptt.data": "pcie/nvme-8dw.perf.data", "console.log": "rtems/console.log"}
TEXTS = {"lspci.txt": "01:00.0 Non-Volatile memory controller: Example SSD\n", "kallsyms": "c000000000000000 T _text\n",
         "dmesg.txt": "pcieport 0000:00:1c.0: AER:   TLP Header: 60000001 0100000f 000000ff ffffe000\n",
         "Makefile": "all:\n", "server": "#!/bin/sh\n"}


class Reference(CommandTest):
    def test_it_is_up_to_date(self):
        made = subprocess.check_output([ROOT / "tools/reference", "markdown", PROGRAM], text=True)
        self.assertEqual(made, REFERENCE.read_text(), "run `make docs`")

    def test_links_between_pages_lead_somewhere(self):
        for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
            for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
                self.assertTrue((page.parent / target).exists(), f"{page.name}: {target}")

    def lay_out(self, command):
        shutil.rmtree(self.folder)
        (self.folder / "root").mkdir(parents=True)
        default = {"pcie": "pcie/nvme-8dw.perf.data", "report": "report/calls.data"}.get(command, "perf/ppc64-sched.data")
        for name, fixture in {**FILES, "perf.data": default}.items():
            shutil.copy(DATA / fixture, self.folder / name)
        for name, text in TEXTS.items():
            (self.folder / name).write_text(text)
            (self.folder / name).chmod(0o755)

    def test_examples(self):
        examples = [shlex.split(line)[1:] for line in re.findall(r"^crosstrace .*", REFERENCE.read_text(), re.M)]
        self.assertGreater(len(examples), 30)
        for name in ("DISPLAY", "WAYLAND_DISPLAY"):
            self.environment.pop(name, None)
        may_record = self.run_command("record", "--", "true", status=(0, 1)).returncode == 0
        for words in examples:
            self.lay_out(words[0])
            with self.subTest(" ".join(words)):
                # Those that record other processes are only parsed here; tests/guest runs their like.
                if words[0] == "record" and (not may_record or {"-a", "-p", "--rtems"} & set(words)):
                    words.insert(1, "--help")
                self.run_command(*words)
