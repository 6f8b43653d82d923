"""The right values where the corpus's expected text is wrong. docs/corpus.md has the reasons."""
import json
import re
import subprocess

from harness import CORPUS, CommandTest, needs_shared, read_text

CROSS, PUBLIC = CORPUS / "cross", CORPUS / "public/perf"


@needs_shared
class PeerFaults(CommandTest):
    def events(self, *arguments):
        return [json.loads(line) for line in self.output("script", "--json", *arguments).splitlines()]

    def test_a_thumb_indirect_function_starts_at_its_first_instruction(self):
        symfs = CROSS / "armhf/symfs"
        listing = subprocess.check_output(["readelf", "-W", "--dyn-syms", symfs / "lib/arm-linux-gnueabihf/libc.so.6"])
        value = int(re.search(rb"(\w+) +\d+ IFUNC .* memchr@", listing)[1], 16)
        text = self.output("script", "-F", "ip,sym,symoff,dso,dsoff", "--symfs", symfs, "-i", CROSS / "armhf/switch.perf.data")
        self.assertIn(f"memchr+0x0 (/lib/arm-linux-gnueabihf/libc.so.6+{value - 1:#x})", text)

    def test_a_thread_that_has_exited_has_its_name_and_its_fields(self):
        text = self.output("script", "--ns", "-i", CROSS / "ppc64/mixed.perf.data")
        self.assertRegex(text, r"child +93 \[001\] +9\.696723578: +kmem:mm_page_alloc: page=\? pfn=0x2e1 order=0 ")

    def test_the_ids_after_a_short_attribute_are_no_part_of_it(self):
        text = self.output("evlist", "-v", "-i", PUBLIC / "pipe-3.4.data")
        self.assertIn("size: 80,", text)
        self.assertNotIn("sample_regs_user", text)  # which is at offset 80

    def test_mmap2_from_before_it_had_protection_and_flags(self):
        source = PUBLIC / "dwarf-el7-3.10.data"
        self.assertIn(b"\0/usr/lib64/ld-2.17.so\0", source.read_bytes())
        self.assertIn("(/usr/lib64/ld-2.17.so)", self.output("script", "-G", "-F", "ip,dso", "-i", source))

    def test_without_open_calls_a_stack_ends_where_the_kernel_was_entered(self):
        self.assertEqual(self.events("-i", PUBLIC / "lbr-call-graph.data")[0]["stack"][-1]["ip"], "0x7fb025ecd2fb")

    def test_a_reduced_kallsyms_does_not_name_a_distant_address(self):
        source = CROSS / "arm64/graph.trace.dat"
        (self.folder / "kallsyms").write_text(read_text(CROSS / "arm64/kallsyms"))
        entry = r"109\.337930448: funcgraph_entry: +\| +"
        self.assertRegex(self.output("script", "--ns", "-i", source), entry + r"ffffc851d6c18754\(\)")
        self.assertRegex(self.output("script", "--ns", "--kallsyms", "kallsyms", "-i", source),
                         entry + r"do_interrupt_handler\(\)")
