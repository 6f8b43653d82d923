"""Names: which file they may come from, and which symbol an address gets."""
import gzip
import lzma
import os
import re
import shutil
import struct
from pathlib import Path

from harness import DATA
from perf_builder import KERNEL, SAMPLE_ID_ALL
from symbol_cases import BASE, BUILD_ID, INLINED_CALLS, MappedRecording, SymbolTest, address_of, run

OTHER_ID = bytes(20 * [9])
ID_PATH = f".build-id/{BUILD_ID[:1].hex()}/{BUILD_ID[1:].hex()}"
UNKNOWN = ["[unknown]"]


class ElfTest(SymbolTest):
    def test_the_most_public_alias_is_shown(self):
        self.record_in(self.build(), "weak_and_longer", "private_function")
        self.assertEqual(self.names(), ["chosen", "private_function"])

    def test_cpp_and_rust_are_demangled_unless_told_not_to(self):
        mangled = ["_ZN6shapes4areaIiEEvT_", "_ZN6shapes4area17h0123456789abcdefE", "_RNvCs15kBYyAo9fc_6shapes9perimeter"]
        self.record_in(self.build(), *mangled)
        self.assertEqual(self.names(), ["shapes::area<int>", "shapes::area", "shapes::perimeter"])
        self.assertEqual(self.names("--no-demangle"), mangled)

    def test_functions_and_stubs_are_where_objdump_has_them(self):
        for prefix, flags in (("x86_64-linux-gnu-", ""), ("x86_64-linux-gnu-", "-m32"), ("s390x-linux-gnu-", ""),
                              ("x86_64-linux-gnu-", "-fcf-protection -Wl,-z,ibtplt"), ("aarch64-linux-gnu-", ""),
                              ("arm-linux-gnueabihf-", "-mthumb"), ("riscv64-linux-gnu-", ""),
                              ("powerpc64-linux-gnu-", "")):
            with self.subTest(target=prefix, flags=flags):
                listing = run(prefix + "objdump", "-d", library := self.build(flags=flags, compiler=prefix + "gcc"))
                # PowerPC's PLT is data; the linker names the stubs that it calls through.
                wanted = ["holder", "private_function", r"\S*plt_call.puts" if "powerpc" in prefix else "puts@plt"]
                places = [re.search(rf"^(\w+) <\.?({name})>:", listing, re.M).groups() for name in wanted]
                self.write(self.recording.mapping(library, build_id=BUILD_ID),
                           self.recording.samples(*(BASE + int(address, 16) for address, _ in places)))
                self.assertEqual(self.names(fields="sym,symoff"), [f"{name}+0x0" for _, name in places])

    def test_a_stripped_function_is_not_given_its_neighbours_name(self):
        self.record_in(library := self.build(), "private_function", "holder")
        run("strip", library)
        self.assertEqual(self.names(), [*UNKNOWN, "holder"])

    def test_mini_debug_info_completes_the_dynamic_symbols(self):
        self.record_in(library := self.build(), "private_function", "holder")
        run("objcopy", "--only-keep-debug", library, mini := self.folder / "mini")
        run("objcopy", "-S", "--keep-symbol=private_function", mini)
        mini.write_bytes(lzma.compress(mini.read_bytes()))
        run("objcopy", "-S", f"--add-section=.gnu_debugdata={mini}", library)
        self.assertEqual(self.names(), ["private_function", "holder"])

    def test_a_debug_link_is_followed_only_to_the_file_that_it_was_made_for(self):
        self.record_in(library := self.build(build_id=None), "private_function", inode=0)
        run("objcopy", "--only-keep-debug", library, debug := self.folder / "shapes.debug")
        run("objcopy", "-S", f"--add-gnu-debuglink={debug}", library)
        self.assertEqual(self.names("--symfs", "/"), ["private_function"])
        debug.write_bytes(debug.read_bytes() + b"\0")
        self.assertEqual(self.names("--symfs", "/"), UNKNOWN)

    def test_a_debug_file_is_found_by_build_id(self):
        self.record_in(library := self.build("root/lib/a.so"), "private_function", path="/lib/a.so")
        self.build(f"root/usr/lib/debug/{ID_PATH}.debug")
        run("strip", library)
        self.assertEqual(self.names("--symfs", "root"), ["private_function"])


class EvidenceTest(SymbolTest):
    def test_another_build_is_refused_once_and_the_cache_is_used(self):
        self.record_in(self.build(build_id=OTHER_ID), "holder", "chosen")
        for arguments in ([], ["--symfs", "/"]):
            self.assertEqual(self.names(*arguments), UNKNOWN * 2)
        self.assertRegex(self.messages("script"), r"\A[^\n]*libshapes.so has another build id.*--symfs[^\n]*\n\Z")
        self.build(f"cache/{ID_PATH}/elf")
        self.assertEqual(self.names("--buildid-dir", "cache"), ["holder", "chosen"])
        (self.folder / "cache").rename(self.folder / ".debug")
        self.assertEqual(self.names(), ["holder", "chosen"])

    def test_without_a_build_id_it_takes_the_same_host_inode_and_age(self):
        library = self.build()

        def names(hostname=os.uname().nodename, inode=library.stat().st_ino):
            self.write(self.recording.mapping(library, inode=inode), self.recording.samples(address_of(library, "holder")),
                       features=self.recording.made_on(hostname))
            return self.names()

        self.assertEqual(names(), ["holder"])
        self.assertEqual(names(inode=1), UNKNOWN)
        self.assertEqual(names(hostname="elsewhere"), UNKNOWN)
        self.assertEqual(self.names("--symfs", "/"), ["holder"])
        os.utime(library, (0, self.trace.stat().st_mtime + 3600))
        self.assertEqual(names(), UNKNOWN)

    def test_a_fifo_is_not_opened(self):
        os.mkfifo(fifo := self.folder / "fifo")
        self.write(self.recording.mapping(fifo, build_id=BUILD_ID), self.recording.samples(BASE))
        self.assertIn("fifo cannot be read as an ELF file", self.messages("script"))

    def test_a_named_file_that_is_missing_is_an_error(self):
        self.write(self.recording.samples(BASE))
        for option in ("--kallsyms", "-k", "--symfs"):
            self.assertIn("absent: cannot read", self.messages("script", option, "absent", status=1))

    def test_a_named_folder_that_is_none_is_reported(self):
        self.write(self.recording.samples(BASE))
        self.assertIn("perf.data: is not a folder", self.messages("script", "--symfs", "perf.data", status=1))
        for path in ("absent", "perf.data"):
            self.assertIn(f"{path}: no such folder", self.messages("script", "--buildid-dir", path))
        self.assertNotIn("no such folder", self.messages("script", "--buildid-dir", "."))

    def test_debuginfod_is_asked_only_on_request(self):
        served = self.build(f"server/buildid/{BUILD_ID.hex()}/executable")
        self.record_in(served, "private_function", path="/nowhere/a.so")
        shutil.copy(served, served.with_name("debuginfo"))
        run("strip", served)
        self.assertIn("DEBUGINFOD_URLS", self.messages("script", "--debuginfod", status=1))
        self.environment |= {"DEBUGINFOD_URLS": (self.folder / "server").as_uri(),
                             "DEBUGINFOD_CACHE_PATH": str(self.folder / "fetched")}
        self.assertEqual(self.names(), UNKNOWN)
        self.assertFalse((self.folder / "fetched").exists())
        self.assertEqual(self.names("--debuginfod"), ["private_function"])
        run("objcopy", "--strip-debug", served.with_name("debuginfo"), local := self.folder / "local.so")
        self.record_stack_in_inner(local)
        self.assertEqual(self.inlined_calls("--debuginfod", "--symfs", "/"), INLINED_CALLS)


TEXT, MODULE = 0xffffffff81000000, 0xffffffffc0000000
KALLSYMS = f"""\
{TEXT:x} T _text
{TEXT + 0x100:x} T schedule
{TEXT + 0x2000:x} t start_kernel
{TEXT + 0x2100:x} D jiffies
{MODULE + 0x10:x} t probe\t[my_driver]
"""


class KernelTest(SymbolTest):
    def record(self, text: int, *addresses: int, build_id=None, features=None) -> None:
        self.write(self.recording.kernel(text, build_id),
                   self.recording.mapping("/lib/my-driver.ko.gz", MODULE, 0x1000, mode=KERNEL),
                   self.recording.samples(*addresses, mode=KERNEL), features=features)

    def test_image_start_up_code_and_module(self):
        self.record(TEXT, TEXT + 0x104, TEXT + 0x2008, MODULE + 0x11, MODULE + 0x2000)
        for content in (KALLSYMS.encode(), gzip.compress(KALLSYMS.encode())):
            (self.folder / "kallsyms").write_bytes(content)
            self.assertEqual(self.names("--kallsyms", "kallsyms", fields="sym,symoff,dso"),
                             ["schedule+0x4 ([kernel.kallsyms])", "start_kernel+0x8 ([kernel.kallsyms])",
                              "probe+0x1 ([my_driver])", "[unknown] ([unknown])"])

    def test_the_running_kallsyms_is_not_taken_for_another_kernel(self):
        self.write(self.recording.kernel(TEXT), self.recording.samples(TEXT + 0x104, mode=KERNEL),
                   features={4: self.recording.pack("I", 8) + b"0.1-else"})
        self.assertEqual(self.names("--kallsyms", "/proc/kallsyms"), UNKNOWN)
        self.assertIn("not the recorded one", self.messages("script", "--kallsyms", "/proc/kallsyms"))

    def test_kernel_addresses_in_ctf_are_named(self):
        self.write(self.recording.samples(TEXT + 0x104, mode=KERNEL), self.recording.samples(BASE))
        (self.folder / "kallsyms").write_text(KALLSYMS)
        self.run_command("convert", "-o", "out.ctf")
        self.assertEqual(self.names("-i", "out.ctf", "--style", "perf", "--kallsyms", "kallsyms", fields="sym,dso"),
                         ["schedule ([kernel.kallsyms])", "[unknown] ([unknown])"])

    def test_user_frames_in_ctf_are_not_taken_for_a_hypervisor(self):
        self.run_command("convert", "-i", DATA / "report/calls.data", "-o", "out.ctf")
        report = self.output("report", "-g", "none", "-i", "out.ctf")
        self.assertIn("[.] 0x", report)
        self.assertNotIn("[H]", report)

    def test_a_kallsyms_of_another_size_is_doubted(self):
        self.record(TEXT + 0x200000, TEXT + 0x200104)
        for size, is_doubted in ((0x1000, False), (0x1800, True)):
            (self.folder / "kallsyms").write_text(f"{TEXT:x} T _text\n{TEXT + size:x} D _etext\n")
            self.assertEqual("may be wrong" in self.messages("script", "--kallsyms", "kallsyms"), is_doubted)

    def test_a_kallsyms_of_another_boot_names_the_image_but_no_module(self):
        self.record(TEXT + 0x400000, TEXT + 0x400104, MODULE + 0x11, build_id=BUILD_ID)
        (self.folder / ".debug" / ID_PATH).mkdir(parents=True)
        (self.folder / ".debug" / ID_PATH / "kallsyms").write_text(KALLSYMS)
        self.assertEqual(self.names(), ["schedule", *UNKNOWN])

    def test_this_machines_kernel_does_not_name_anothers(self):
        self.record(TEXT, TEXT + 0x104, build_id=BUILD_ID)
        self.assertEqual(self.names(), UNKNOWN)
        self.assertIn("--kallsyms", self.messages("script"))

    def test_a_vmlinux_is_moved_to_where_the_kernel_ran(self):
        vmlinux = self.build(flags="-Wl,--defsym=_text=holder")
        self.record(TEXT, TEXT + address_of(vmlinux, "chosen") - address_of(vmlinux, "holder"), TEXT)
        self.assertEqual(self.names("-k", vmlinux), ["chosen", "holder"])
        self.assertIn(INLINED_CALLS[0][1], self.output("script", "-F", "ip,srcline", "-k", vmlinux))

    def cache_kallsyms(self, build_id: bytes, folder: str) -> None:
        path = self.folder / f"{folder}/.build-id/{build_id[:1].hex()}/{build_id[1:].hex()}/kallsyms"
        path.parent.mkdir(parents=True)
        path.write_text(KALLSYMS)

    def test_a_module_file_outranks_the_cached_kallsyms_which_may_be_older(self):
        module = self.build("driver.ko", flags="-c")
        self.record(TEXT, TEXT + 0x104, MODULE + address_of(module, "holder") - BASE, build_id=OTHER_ID)
        self.cache_kallsyms(OTHER_ID, "root/.debug")
        self.assertEqual(self.names("--symfs", "root"), ["schedule", "probe"])
        (self.folder / "root/lib").mkdir()
        module.rename(self.folder / "root/lib/my-driver.ko.gz")
        self.assertEqual(self.names("--symfs", "root"), ["schedule", "holder"])

    def test_this_kernels_cached_kallsyms_serves_without_a_build_id_only_if_in_place(self):
        notes = Path("/sys/kernel/notes")
        found = notes.exists() and re.search(rb"\x14\0\0\0\x03\0\0\0GNU\0(.{20})", notes.read_bytes(), re.S)
        if not found:
            self.skipTest("this kernel shows no build id")
        self.cache_kallsyms(found[1], ".debug")
        for text, names in ((TEXT, ["schedule", "probe"]), (TEXT + 0x1000, UNKNOWN * 2)):
            self.record(text, text + 0x104, MODULE + 0x11, features=self.recording.made_on(os.uname().nodename))
            self.assertEqual(self.names(), names)

    def test_a_compressed_module_file(self):
        module = self.build("root/lib/my-driver.ko.gz", flags="-c")
        self.record(TEXT, MODULE + address_of(module, "holder") - BASE)
        module.write_bytes(gzip.compress(module.read_bytes()))
        self.assertEqual(self.names("--symfs", "root"), ["holder"])


class LineTest(SymbolTest):
    def assert_inlined_calls(self, library) -> None:
        self.record_stack_in_inner(library)
        self.assertEqual(self.inlined_calls("--symfs", "/"), INLINED_CALLS)

    def test_each_form_of_dwarf(self):
        for compiler, flags in (*(("gcc", f"-gdwarf-{version}") for version in (2, 3, 4, 5)), ("gcc", "-gz=zlib"),
                                ("gcc", "-gz=zlib-gnu"), ("gcc", "-gsplit-dwarf"), ("gcc", "-gsplit-dwarf -gdwarf-4"),
                                ("gcc", "-flto"), ("clang", "")):
            with self.subTest(compiler=compiler, flags=flags):
                self.assert_inlined_calls(self.build(flags=flags, compiler=compiler))

    def test_sections_compressed_with_zstd(self):
        library = self.build()
        if "zstd" not in run("objcopy", "--help"):
            self.skipTest("objcopy has no zstd")
        run("objcopy", "--compress-debug-sections=zstd", library)
        self.assert_inlined_calls(library)

    def test_what_dwz_has_moved_to_a_shared_file(self):
        self.need("dwz")
        run("dwz", "-m", "shared.debug", library := self.build(), self.build("twin.so"), cwd=self.folder)
        self.assert_inlined_calls(library)
        (self.folder / "shared.debug").unlink()
        os.mkfifo(self.folder / "shared.debug")
        self.assertEqual(self.inlined_calls("--symfs", "/")[-1], INLINED_CALLS[-1])

    def test_a_function_that_two_units_define_has_the_lines_of_the_copy_that_was_kept(self):
        self.need("g++")
        for name in ("first", "second"):
            (self.folder / f"{name}.cc").write_text(f"inline int shared(int n) {{ return n + 1; }}\nauto {name} = shared;\n")
        run("g++", "-g", "-shared", "-fPIC", "-nostdlib", "first.cc", "second.cc", "-o", "both.so", cwd=self.folder)
        self.record_in(self.folder / "both.so", "_Z6sharedi", inode=0)
        self.assertIn("first.cc:1", self.output("script", "-F", "ip,srcline", "--symfs", "/"))

    def test_without_inlined_calls_the_line_is_the_innermost(self):
        self.record_stack_in_inner(self.build())
        self.assertEqual(self.inlined_calls("--symfs", "/", "--no-inline"), [("holder", INLINED_CALLS[0][1])])


def jitdump(*records: bytes) -> bytes:
    return struct.pack("<6I2Q", 0x4A695444, 1, 40, 62, 0, 7, 0, 0) + b"".join(records)


def code_load(time: int, address: int, name: bytes) -> bytes:
    body = struct.pack("<2I4Q", 7, 7, address, address, 16, time) + name + bytes(17)
    return struct.pack("<2IQ", 0, 16 + len(body), time) + body


class JitTest(SymbolTest):
    def test_a_map_under_symfs(self):
        self.write(self.recording.mapping("//anon"), self.recording.samples(BASE + 4, BASE + 16))
        (self.folder / "root/tmp").mkdir(parents=True)
        (self.folder / "root/tmp/perf-7.map").write_text(f"{BASE:x} 10 py::main:\x1b[2J a.py\n")
        self.assertEqual(self.names("--symfs", "root", fields="sym,dso"),
                         ["py::main:\\x1b[2J a.py (/tmp/perf-7.map)", "[unknown] (/tmp/perf-7.map)"])
        self.assertEqual(self.names(), UNKNOWN * 2)

    def test_an_address_that_is_used_again_has_the_name_of_its_time(self):
        use_clock_id, monotonic = 25, 1
        recording = self.recording = MappedRecording(flags=(SAMPLE_ID_ALL, use_clock_id), attr_size=96)
        attr = recording.attr()[:92] + recording.pack("i", monotonic)
        recording.attr = lambda: attr
        (dump := self.folder / "jit-7.dump").write_bytes(jitdump(code_load(10, BASE, b"early"), code_load(30, BASE, b"late")))
        self.write(recording.mapping(dump, 0x1000, 0x1000), recording.mapping("//anon", time=15),
                   *(recording.samples(BASE, time=time) for time in (5, 20, 40)),
                   features=recording.made_on(os.uname().nodename))
        self.assertEqual(self.names(), [*UNKNOWN, "early", "late"])
        self.run_command("pack", "-o", "packed.data")
        dump.unlink()
        self.assertEqual(self.names("-i", "packed.data"), [*UNKNOWN, "early", "late"])
