"""`convert --to folded`, `svg` and `pprof`, whose totals must be those of `report`."""
import gzip
import re
from collections import Counter, defaultdict
from xml.etree import ElementTree

from harness import CORPUS, DATA, CommandTest, needs_shared

FOLDER = DATA / "report"
CALLS = ("-i", FOLDER / "calls.data", "--symfs", FOLDER / "symfs")
GROUP = ("-i", FOLDER / "group.data", "--symfs", FOLDER / "symfs")
# What perf report says of calls.data.
SAMPLES, PERIOD, SAMPLES_IN_HASH = 369, 41004387, 181
SVG = "{http://www.w3.org/2000/svg}"


def varints(data: bytes) -> list[int]:
    return [sum((byte & 127) << 7 * place for place, byte in enumerate(number))
            for number in re.findall(rb"[\x80-\xff]*[\x00-\x7f]", data)]


def message(data: bytes) -> dict[int, list]:
    """A protocol buffer's numbers and byte strings, by field."""
    fields = defaultdict(list)
    while data:
        head = re.match(rb"([\x80-\xff]*[\x00-\x7f]){2}", data)[0]
        (key, value), data = varints(head), data[len(head):]
        if key & 7:
            value, data = data[:value], data[value:]
        fields[key >> 3].append(value)
    return fields


class Folded(CommandTest):
    def stacks(self, *arguments) -> dict[str, int]:
        lines = self.output("convert", "--to", "folded", "-o", "-", *arguments).splitlines()
        pairs = [line.rsplit(" ", 1) for line in lines]
        self.assertEqual([stack for stack, _ in pairs], sorted({stack for stack, _ in pairs}))
        return {stack: int(period) for stack, period in pairs}

    def test_has_every_sample(self):
        stacks = self.stacks(*CALLS)
        self.assertEqual(sum(stacks.values()), PERIOD)
        self.assertEqual(stacks["calls;[libc.so.6];main;sort;compare"], 36 * PERIOD // SAMPLES)

    def test_spells_out_inlined_calls(self):
        dwarf = ("-i", FOLDER / "dwarf.data", "--symfs", FOLDER / "symfs")
        self.assertIn("calls;[libc.so.6];main;parse;hash;stir", self.stacks(*dwarf))
        self.assertIn("calls;[libc.so.6];main;parse;hash", self.stacks(*dwarf, "--no-inline"))

    def test_takes_one_event_and_says_so(self):
        self.assertIn("--event", self.messages("convert", *GROUP, "-o", "a.folded"))
        self.assertEqual(sum(self.stacks(*GROUP, "--event", "faults").values()), 51)
        self.assertIn("no samples of an event like 'x'",
                      self.messages("convert", *GROUP, "-e", "x", "-o", "b.folded", status=1))
        self.assertFalse((self.folder / "b.folded").exists())

    def test_a_name_cannot_split_a_stack(self):
        threads = {stack.split(";")[0] for stack in self.stacks(*GROUP, "-e", "cpu-clock")}
        self.assertEqual(threads, {"calls", '<a:b_"c">\\n'})

    @needs_shared
    def test_does_not_depend_on_the_number_of_workers(self):
        path = CORPUS / "public/perf/callgraph-3.8.data"
        self.stacks("-i", path)
        for target in ("folded", "svg", "pprof"):
            files = {self.run_command("convert", "-i", path, "--to", target, "-o", "-",
                                      "--jobs", jobs).stdout for jobs in (1, 2, 5)}
            self.assertEqual(len(files), 1, target)


class FlameGraph(CommandTest):
    def boxes(self, *arguments) -> list[ElementTree.Element]:
        self.run_command("convert", "-o", "flame.svg", *arguments)
        return list(ElementTree.parse(self.folder / "flame.svg").find(f"{SVG}svg[@id='boxes']"))

    def test_stands_each_box_on_its_caller(self):
        boxes = self.boxes(*CALLS)
        self.assertEqual(boxes[0].find(f"{SVG}title").text, f"all ({SAMPLES} samples, 100.00%)")
        places = [[float(box.get(name).rstrip("%")) for name in ("x", "y", "width")] for box in boxes]
        for x, y, width in places[1:]:
            self.assertTrue(any(below == y + 17 and left - 1e-4 <= x and x + width <= left + span + 1e-4
                                for left, below, span in places))
        in_hash = sum(place[2] for box, place in zip(boxes, places)
                      if box.find(f"{SVG}text").text == "hash")
        self.assertAlmostEqual(in_hash, 100 * SAMPLES_IN_HASH / SAMPLES, places=3)

    def test_keeps_names_as_text(self):
        self.assertIn('<a;b "c">\\n',
                      [box.find(f"{SVG}text").text for box in self.boxes(*GROUP, "-e", "cpu-clock")])


class Pprof(CommandTest):
    def test_has_every_sample_with_its_line(self):
        self.run_command("convert", *CALLS, "-o", "calls.pb.gz")
        profile = message(gzip.decompress((self.folder / "calls.pb.gz").read_bytes()))
        strings = [text.decode() for text in profile[6]]
        functions = {f[1][0]: strings[f[2][0]] for f in map(message, profile[5])}
        lines = {location[1][0]: message(location[4][0]) for location in map(message, profile[4])}
        own, period = Counter(), 0
        for sample in map(message, profile[2]):
            line, values = lines[varints(sample[1][0])[0]], varints(sample[2][0])
            own[functions[line[1][0]], line[2][0]] += values[0]
            period += values[1]
        self.assertEqual([(strings[t[1][0]], strings[t[2][0]]) for t in map(message, profile[1])],
                         [("samples", "count"), ("cpu-clock:u", "nanoseconds")])
        self.assertEqual((own.total(), period), (SAMPLES, PERIOD))
        self.assertEqual(own["hash", 12], 177)
