"""`view`, and its page in headless Chromium."""
import csv
import io
import itertools
import os
import pty
import re
import subprocess
from collections import Counter
from pathlib import Path

from browser import Browser
from harness import DATA, PROGRAM, CommandTest, needs_program
from perf_builder import CALLCHAIN, CONTEXT_USER, USUAL, Recording
from sched_builder import Machine

SCHED = DATA / "perf/ppc64-sched.data"
CALLS = ("-i", DATA / "report/calls.data", "--symfs", DATA / "report/symfs")
HOSTILE = [b"</script>", b"<img src=x>", b"=cmd()", b'a;b "c"', b"new\nline", b"\x1b[31m", b"bad\xff"]
MS = 1_000_000
LANE_HEIGHT, BOX_HEIGHT, LABEL_WIDTH = 22, 18, 170


def profile(threads: list[bytes], binaries: list[bytes], samples: list[tuple[int, int, tuple[int, ...]]]) -> bytes:
    """Each sample is a time, a thread and a stack of binaries, outermost first. A binary shows as [name]."""
    r = Recording(parts=USUAL | CALLCHAIN)
    records = [r.comm(1, tid, name) for tid, name in enumerate(threads, 1)]
    records += [r.mmap(1, tid, number << 16, 1 << 16, b"/missing/" + name)
                for tid in range(1, len(threads) + 1) for number, name in enumerate(binaries, 1)]
    for time, thread, stack in samples:
        chain = [number + 1 << 16 | 16 for number in reversed(stack)]
        records.append(r.sample(1000 + time, thread + 1, chain[0], [CONTEXT_USER, *chain]))
    return r.file(*records)


def two_phases() -> bytes:
    """For 60 ms `early` is in main > parse > parse; then for 40 ms `late` is in main > emit."""
    return profile([b"early", b"late"], [b"main", b"parse", b"emit"],
                   [(i * MS, 0, (0, 1, 1)) if i < 60 else (i * MS, 1, (0, 2)) for i in range(100)])


class Command(CommandTest):
    def test_the_page_is_named_after_the_input(self) -> None:
        self.assertIn("wrote ppc64-sched.data.html", self.messages("view", "-i", SCHED))
        self.assertIn("use -f", self.messages("view", "-i", SCHED, status=1))
        self.run_command("view", "-i", "-", stdin=Recording().pipe(Recording().sample(1)))
        self.assertEqual(sorted(os.listdir(self.folder)), ["ppc64-sched.data.html", "trace.html"])

    def test_a_failure_leaves_no_file(self) -> None:
        self.assertIn("nonesuch", self.messages("view", "-i", SCHED, "--filter", "nonesuch == 1", status=2))
        self.assertEqual(os.listdir(self.folder), [])

    def test_any_number_of_jobs_gives_the_same_page(self) -> None:
        stacks = itertools.product(range(9), repeat=4)
        (self.folder / "perf.data").write_bytes(
            profile([b"t"], [b"%d" % i for i in range(9)], [(i, 0, stack) for i, stack in enumerate(stacks)]))
        self.assertEqual(*(self.output("view", "-o", "-", "--jobs", jobs) for jobs in (1, 5)))

    def test_only_a_terminal_on_a_desktop_opens_it(self) -> None:
        opener = self.folder / "xdg-open"
        opener.write_text('#!/bin/sh\necho "$1"\n')
        opener.chmod(0o755)
        controller, terminal = pty.openpty()
        self.addCleanup(os.close, controller)
        self.addCleanup(os.close, terminal)

        def opened(*options: str, display: str = ":none", stderr: int = terminal) -> bytes:
            return subprocess.check_output([PROGRAM, "view", "-f", "-i", SCHED, "--output=-page.html", *options], stderr=stderr,
                                           cwd=self.folder, env={"PATH": str(self.folder), "DISPLAY": display})

        self.assertEqual(opened(), b"./-page.html\n")
        self.assertEqual([opened("--no-open"), opened(display=""), opened(stderr=subprocess.DEVNULL)], [b""] * 3)


@needs_program("chromium")
class Page(CommandTest):
    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def tearDown(self) -> None:
        self.assertEqual(self.browser.heard("Runtime.exceptionThrown") + self.browser.heard("Log.entryAdded"), [])
        requested = {request["request"]["url"] for request in self.browser.heard("Network.requestWillBeSent")}
        self.assertEqual(requested - {"data:,"}, {self.page.as_uri()})

    @property
    def page(self) -> Path:
        return self.folder / "page.html"

    def show(self, *arguments: object, recording: bytes = b"", status: int = 0) -> Browser:
        if recording:
            (self.folder / "perf.data").write_bytes(recording)
        self.run_command("view", "-f", "-o", self.page, *arguments, status=status)
        self.browser.open(self.page)
        return self.browser

    def functions(self) -> list[str]:
        return [" ".join(row[:3]) for row in self.browser.rows("#functions")]

    def menu(self, name: str) -> list[str]:
        return self.browser.evaluate(f"[...document.getElementById('{name}').options].slice(1).map(option => option.text)")

    def test_the_summary_is_infos(self) -> None:
        self.assertEqual(self.show(*CALLS).text("#summary"), self.output("info", "-v", *CALLS))

    def test_the_table_agrees_with_report(self) -> None:
        report = self.output("report", *CALLS, "--children", "-g", "none", "--sort", "symbol")
        want = {name: (own, total) for total, own, name in re.findall(r"^ +(\S+%) +(\S+%) +\[.\] (?!0)(\S+)", report, re.M)}
        got = {name: (own, total) for own, total, name, _ in self.show(*CALLS).rows("#functions") if name[0] != "["}
        self.assertGreater(len(want), 3)
        self.assertEqual(got, want)

    def test_sorting_searching_and_marking(self) -> None:
        page = self.show(recording=two_phases())
        self.assertEqual(self.functions(), ["60.00% 60.00% [parse]", "40.00% 40.00% [emit]", "0.00% 100.00% [main]"])
        page.press("#functions th:nth-child(3) button", "Enter")
        self.assertEqual([row[2] for row in page.rows("#functions")], ["[emit]", "[main]", "[parse]"])
        page.press("#functions tbody button", "Enter")
        self.assertEqual(page.text("#selected"), "100 samples · 40.00% match")
        page.press("#flame", "/", "P", "a")
        self.assertEqual((self.functions(), page.text("#selected")), (["60.00% 60.00% [parse]"], "100 samples · 60.00% match"))
        page.press("#reset", "Enter")
        self.assertEqual((len(self.functions()), page.text("#selected")), (3, "100 samples"))

    def test_walking_zooming_and_inverting_the_flame_graph(self) -> None:
        page = self.show(recording=two_phases())
        page.press("#flame", "ArrowDown", "ArrowRight", "ArrowDown", "ArrowDown")
        self.assertEqual(page.text("#flame-detail"), "40.00% · 40 samples · [emit] · emit")
        page.press("#flame", "Enter")
        page.drag("#flame", 5, 5, 1.5 * BOX_HEIGHT)  # where `early` was
        self.assertEqual(page.text("#flame-detail"), "40.00% · 40 samples · late")
        page.on("#inverted", "click()")
        page.press("#flame", "ArrowDown")
        self.assertEqual(page.text("#flame-detail"), "60.00% · 60 samples · [parse] · parse")
        page.press("#flame", *["ArrowDown"] * 5)
        self.assertEqual(page.text("#flame-detail"), "60.00% · 60 samples · early")

    def test_the_time_line_filters_the_rest(self) -> None:
        page = self.show(recording=two_phases())
        width = page.on("#lanes canvas", "clientWidth") - LABEL_WIDTH
        page.drag("#lanes", LABEL_WIDTH + width * 49.5 / 99, LABEL_WIDTH + width * 89.5 / 99, 5)
        self.assertEqual(self.functions(), ["75.00% 75.00% [emit]", "25.00% 25.00% [parse]", "0.00% 100.00% [main]"])
        page.drag("#lanes", 40, 40, 0.5 * LANE_HEIGHT)
        self.assertEqual((page.text("#selected"), page.on("#thread", "selectedOptions[0].text")), ("10 samples", "early 1"))
        page.press("#lanes", "Escape", "+", *["ArrowRight"] * 3)
        self.assertEqual((page.text("#range"), page.text("#selected")), ("49.5 ms to 99.0 ms (49.5 ms)", "50 samples"))
        self.assertEqual(page.text("#timeline-note") + page.text("#flame-note"), "")

    def test_lanes_have_the_runs_of_the_switches(self) -> None:
        ran, since = 0.0, 0.0
        for time, line in re.findall(r"(\d+\.\d{9}): +sched:sched_switch: (.*)", self.output("script", "--ns", "-i", SCHED)):
            ran += float(time) - since if "prev_pid=70 " in line else 0
            since = float(time) if "next_pid=70 " in line else since
        page = self.show("-i", SCHED, "--tid", 70)
        self.assertEqual(self.menu("thread"), ["tree-walker 70"])
        page.press("#lanes", *["ArrowDown"] * 4)
        self.assertRegex(page.text("#lanes-detail"), rf"^tree-walker 70 .* ran for {ran * 1000:.1f} ms$")

    def marked_as_lost(self, lane: int) -> list[int]:
        """The tenths of the time line, by their middles, in which the lane has a gap's red edge."""
        return self.browser.evaluate(f"""[...Array(10).keys()].filter(tenth => {{
            const canvas = document.querySelector("#lanes canvas"), copy = new OffscreenCanvas(1, 1).getContext("2d");
            copy.drawImage(canvas, -Math.round({LABEL_WIDTH} + (canvas.width - {LABEL_WIDTH}) * (tenth + 0.5) / 10), -{lane * LANE_HEIGHT + 2});
            const [red, green] = copy.getImageData(0, 0, 1, 1).data;
            return red > 2 * green;
        }})""")

    def test_losses_are_marked_on_their_cpus_and_on_threads(self) -> None:
        machine = Machine(cpu_count=3)
        for cpu, gap in enumerate([range(0), range(31, 50), range(0, 20)]):
            for time in range(101):
                if time + 1 == gap.stop:
                    machine.lose(cpu, 5)
                if time not in gap:
                    machine.add(1000 + time, cpu, 7, "mark", time)
        page = self.show(recording=machine.file())
        self.assertEqual([self.marked_as_lost(lane) for lane in range(4)], [[], [3, 4], [0, 1], [0, 1, 3, 4]])
        self.assertEqual(page.text("#gaps"), "events were lost in 2 gaps")
        page.press("#lanes", "ArrowDown", "ArrowDown", "Enter")
        self.assertEqual(page.text("#lanes-detail"), "CPU 1 · 82 samples · events were lost in 1 gap")
        self.assertEqual(self.marked_as_lost(3), [3, 4])
        page.press("#lanes", "Escape", "+", *["ArrowRight"] * 3, "+")
        self.assertEqual(page.text("#gaps"), "")
        self.show("--time", "0.001040,0.001060")
        self.assertEqual(self.marked_as_lost(1), [0, 1, 2, 3, 4])

    def test_a_gap_lies_between_the_samples_around_a_loss(self) -> None:
        r = Recording()
        before, after = ([r.sample(time * MS) for time in times] for times in (range(1, 32), range(71, 102)))
        for loss_time in (31 * MS + 1, 71 * MS, 71 * MS + 1):
            with self.subTest(loss_time):
                page = self.show(recording=r.file(*before, r.lost(loss_time, 39), *after, r.lost_samples(0, 39)))
                self.assertEqual((self.marked_as_lost(0), page.text("#gaps")), ([3, 4, 5, 6], "events were lost in 1 gap"))

    def test_the_canvases_follow_the_theme(self) -> None:
        page = self.show(recording=two_phases())
        lightness = """["flame", "lanes"].map(view => {
            const copy = new OffscreenCanvas(1, 1).getContext("2d");
            copy.drawImage(document.querySelector(`#${view} canvas`), -400, -37);
            return copy.getImageData(0, 0, 1, 1).data[1];
        })"""
        page.use_scheme("light")
        page.wait_until(f"{lightness}.every(value => value > 0)")
        light = page.evaluate(lightness)
        page.use_scheme("dark")
        # The canvases are drawn again some frames after the scheme changes.
        page.wait_until(f"{lightness}.every((value, i) => value != {light}[i])")
        for in_dark, in_light in zip(page.evaluate(lightness), light):
            self.assertTrue(0 < in_dark < in_light, (in_dark, in_light))

    def test_names_stay_text(self) -> None:
        names = [name.replace(b"/", b"") for name in HOSTILE]
        page = self.show(recording=profile(HOSTILE, names, [(i, i, (i,)) for i in range(len(HOSTILE))]))
        plain = ["</script>", "<img src=x>", "=cmd()", 'a;b "c"', r"new\nline", r"\x1b[31m", r"bad\xff"]
        self.assertEqual(self.menu("thread"), [f"{name} {tid}" for tid, name in enumerate(plain, 1)])
        self.assertEqual([row[3] for row in page.rows("#functions")], [name.replace("/", "") for name in plain])
        self.assertEqual(page.evaluate("[document.scripts.length, document.images.length]"), [2, 0])
        self.assertIn("default-src 'none'", page.on("[http-equiv=Content-Security-Policy]", "content"))

    def test_a_large_profile_is_bounded_and_says_so(self) -> None:
        stacks = itertools.islice(itertools.product(range(23), repeat=4), 260_000)
        samples = [(i * 1000, 0, stack) for i, stack in enumerate(stacks)]
        page = self.show(recording=profile([b"t"], [b"%d" % i for i in range(23)], samples))
        self.assertEqual([page.text(f"#{name}") for name in ("selected", "timeline-note", "flame-note")],
                         ["260,000 samples", "Time is in bins of 65.5 µs", "To bound the page's size, 23.08% lack their callers"])
        leaves = Counter(f"[{stack[-1]}]" for _, _, stack in samples)
        self.assertEqual({row[2]: row[0] for row in page.rows("#functions")},
                         {"[rare stacks]": "0.00%", **{name: f"{count / 2600:.2f}%" for name, count in leaves.items()}})

    def test_events_without_stacks_show_by_name(self) -> None:
        trace = DATA / "tracedat/armhf-marker.dat"
        counts = re.findall(r"^ +(\d+)  (\S+)$", self.output("info", "-v", "-i", trace), re.M)
        page = self.show("-i", trace)
        self.assertEqual(self.menu("event"), [f"{name} ({count})" for count, name in counts])
        page.press("#event", counts[0][1][0])
        self.assertEqual(self.functions(), [f"100.00% 100.00% {counts[0][1]}"])

    def test_a_thread_beyond_the_menu_joins_it_once(self) -> None:
        page = self.show(recording=profile([b"t"] * 2005, [b"main"], [(i * MS, i, (0,)) for i in range(2005)]))
        page.on("#lanes", f"scrollTop = {2002 * LANE_HEIGHT}")
        page.wait_until("document.getElementById('lanes').scrollTop > 0")
        for _ in range(3):
            page.drag("#lanes", 40, 40, page.on("#lanes", "clientHeight") - 0.5 * LANE_HEIGHT)
        self.assertEqual((self.menu("thread")[1999:], page.on("#thread", "value")), (["t 2000", "t 2005"], "2004"))

    def test_merged_inputs_keep_their_own_lanes(self) -> None:
        self.show("-i", SCHED, "-i", SCHED, "--time-offset", 1)
        self.assertEqual(self.menu("cpu"), ["[1] CPU 0", "[1] CPU 1", "[2] CPU 0", "[2] CPU 1"])

    def test_pcie_traffic_agrees_with_stats(self) -> None:
        trace = DATA / "pcie/nvme-8dw.perf.data"
        want = [[row[name] for name in ("requester", "kind", "packets", "bytes")]
                for row in csv.DictReader(io.StringIO(self.output("pcie", "stats", "--csv", "-i", trace)))]
        page = self.show("-i", trace)
        self.assertCountEqual([[cell.replace(",", "") for cell in row] for row in page.rows("#traffic")], want)
        self.assertEqual([page.on(f"#{name}", "checkVisibility()") for name in ("pcie", "timeline", "profile")], [True, False, False])

    def test_empty_and_damaged_recordings(self) -> None:
        self.assertIn("0 samples", self.show(recording=Recording().file(Recording().comm(1, 7, b"idle"))).text("#facts"))
        self.assertIn("99 samples", self.show(recording=two_phases()[:-8], status=3).text("#facts"))
