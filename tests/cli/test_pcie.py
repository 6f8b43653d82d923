"""The pcie commands, and PTT data in the others."""
import csv
import io
import itertools
import json
import random
import re
import sys
from collections import Counter
from pathlib import Path

from harness import CORPUS, DATA, ROOT, CommandTest, needs_shared

sys.path.insert(0, str(ROOT / "bench"))
from ptt_trace import Header, chunk_of, completion, config, entry, recording, request, traffic  # noqa: E402

PCIE = DATA / "pcie"
NVME = PCIE / "nvme-8dw.perf.data"
DEVICE = 0x0100
WRITE = "60000001 0100000f 000000ff ffffe000"
READ = "04000001 00200a03 05010000 00050100"

Row = dict[str, str]


def rows_of(text: str, delimiter: str = ",") -> list[Row]:
    return [{name: "" if cell == "-" else cell for name, cell in row.items()}
            for row in csv.DictReader(io.StringIO(text), delimiter=delimiter)]


def read(tag: int, size: int = 64) -> Header:
    return request(0x00, DEVICE, tag, 0x1000, size)


def answer(tag: int, size: int = 64, left: int = 64) -> Header:
    return completion(DEVICE, tag, size, left)


class PcieTest(CommandTest):
    def rows(self, command: str, *arguments: object, **options: object) -> list[Row]:
        return rows_of(self.output("pcie", command, "--csv", *arguments, **options))

    def cells(self, columns: str, command: str, *arguments: object, **options: object) -> list[str]:
        return [" ".join(row[name] or "-" for name in columns.split())
                for row in self.rows(command, *arguments, **options)]

    def write(self, chunks: list[bytes], settings: int, order: str = "<") -> Path:
        path = self.folder / "perf.data"
        path.write_bytes(b"".join(recording(chunks, settings, order)))
        return path

    def write_packets(self, headers: list[Header], is_8dw: bool = False, direction: int = 3) -> Path:
        return self.write([chunk_of(headers, itertools.count(0, 10), is_8dw)], config(is_8dw, direction))

    def assert_columns_match(self, got: list[Row], expected: Path) -> None:
        want = [row for row in rows_of(expected.read_text(), "\t") if row["kind"] != "empty"]
        columns = [name for name in want[0] if name not in ("oracle", "source")]
        self.assertEqual([{name: row[name] for name in columns} for row in got],
                         [{name: row[name] for name in columns} for row in want], expected.name)


class ListTest(PcieTest):
    def test_published_entries(self) -> None:
        self.assertEqual(self.output("pcie", "list", "-i", PCIE / "mail-8dw.perf.data").splitlines()[1:], [
            "       0   18786346  MWr      memory write from 01:00.0, 32 bytes at 0x820ab44e710, relaxed ordering",
            "       1        750  MWr      memory write from 01:00.0, 4 bytes at 0x402810040"])

    @needs_shared
    def test_every_column_of_the_corpus(self) -> None:
        for table in (CORPUS / "ptt").glob("*.tlp.tsv"):
            path = table.with_name(table.name.replace(".tlp.tsv", ".perf.data"))
            self.assert_columns_match(self.rows("list", "-i", path, status=3 * ("partial" in path.name)), table)

    def test_what_4dw_lacks_is_not_zero(self) -> None:
        self.assertEqual(self.cells("kind tc attr ep prefix th so", "list", "-i", PCIE / "kunpeng-4dw.perf.data"),
                         ["CplD - - - - 0 1"])

    def test_filters(self) -> None:
        def chosen(*arguments: str) -> list[int]:
            return [int(row["row"]) for row in self.rows("list", "-i", NVME, *arguments)]

        self.assertEqual(chosen("--tag", "623"), chosen("--tag", "0x26F-623"))
        self.assertEqual(chosen("--tag", "623"), [128, 131])
        self.assertEqual(chosen("--errors", "--kind", "completion"), [131])
        self.assertEqual(chosen("--kind", "cfgwr0", "--device", "0000:01:00.0"), [4, 8, 10])
        self.assertEqual(chosen("--address", "E800001F"), [18])
        self.assertEqual(chosen("--address", "0xe8000000+1c,e8000020-e8000fff"), [])
        self.assertEqual(chosen("--device", "02:00.0"), [])

    def test_mistyped_options(self) -> None:
        for option, value in (("--device", "1:2"), ("--device", ""), ("--kind", "write"), ("--tag", "1024"),
                              ("--address", "20-10"), ("--address", "ffffffffffffffff+2"), ("--tick", "4")):
            self.assertIn(f"'{value}'", self.messages("pcie", "stats", "-i", NVME, option, value, status=2))
        self.assertIn("--time-field", self.messages("pcie", "stats", "-i", NVME, "--tick", "4ns", status=2))

    def test_damage_costs_only_the_entries_it_hits(self) -> None:
        good = entry(read(1), 5, True)
        self.write([good + good[:24], b"\x07" * 32 + bytes(32) + entry((0x0f000001, 0, 0, 0), 6, True) + good],
                   config(True))
        self.assertEqual(self.cells("row chunk offset kind", "list", status=3),
                         ["0 0 0 MRd", "3 1 64 invalid", "4 1 96 MRd"])
        for command in ("pcie list", "pcie transactions", "pcie stats", "script", "report -D"):
            messages = self.messages(*command.split(), status=3)
            self.assertEqual((messages.count("ends inside"), messages.count("marker")), (1, 1), command)

    def test_big_endian_container(self) -> None:
        self.write([entry(read(700), 5, False)], config(False), ">")
        self.assertEqual(self.cells("kind tag address time", "list"), ["MRd 700 0x1000 5"])

    def test_marker_tells_the_format_without_settings(self) -> None:
        self.write([bytes(32) + entry(read(1), 5, True)], 0)
        self.assertEqual(self.cells("row entry kind", "list"), ["1 8dw MRd"])

    def test_segments_are_not_part_of_the_address(self) -> None:
        self.write([entry((0x60000001, 0x0100000f, 0x12800004, 0x40), 0, True)], config(True, pattern=1))
        self.assertEqual(self.cells("address", "list"), ["0x400000040"])

    def test_trace_without_ptt_data(self) -> None:
        self.write([], config(True))
        self.assertIn("no PTT data", self.messages("pcie", "list", status=1))


class OtherCommandsTest(PcieTest):
    def test_packets_are_events(self) -> None:
        self.write([chunk_of((read(i % 1024) for i in range(5000)), itertools.count(), False)], config(False))
        events = [json.loads(line) for line in self.output("script", "--json").splitlines()]
        self.assertEqual([event["fields"]["row"] for event in events], list(range(5000)))
        self.assertEqual((events[7]["event"], events[7]["fields"]["requester"]), ("pcie:tlp", "01:00.0"))
        self.assertNotIn("time", events[7])
        self.assertNotIn("tc", events[7]["fields"])
        self.assertIn("memory read from 01:00.0, 64 bytes at 0x1000", self.output("script"))

    def test_dump_has_the_right_4dw_fields(self) -> None:
        self.assertIn(".  00000000: 68 87 20 94" + " " * 33 + "Format 2 Type a T9 0 T8 0 TH 0 SO 1 Length 10 Time 768\n",
                      self.output("report", "-D", "-i", PCIE / "kunpeng-4dw.perf.data"))

    @needs_shared
    def test_dump_keeps_the_rows_of_perf(self) -> None:
        def ptt_rows(dump: str) -> list[str]:
            return re.findall(r"(?m)^(\. \.\.\. HISI.*|  PMU Type.*|\.  \w{8}: .*?(?:Format|$))", dump)

        for expected in (CORPUS / "ptt").glob("*.perf-D.txt"):
            path = expected.with_name(expected.name.replace(".perf-D.txt", ".perf.data"))
            self.assertEqual(ptt_rows(self.output("report", "-D", "-i", path, status=(0, 3))),
                             ptt_rows(expected.read_text()), path.name)


class TransactionsTest(PcieTest):
    def test_nvme(self) -> None:
        for name, reading in (("nvme-4dw", "counter"), ("nvme-8dw", "counter"), ("nvme-delta-8dw", "delta")):
            self.assert_columns_match(self.rows("transactions", "-i", PCIE / f"{name}.perf.data", "--time-field",
                                                reading), PCIE / "nvme.transactions.tsv")

    def test_durations_need_a_reading_and_a_unit(self) -> None:
        for options, expected in (("", "- -"), ("--time-field counter", "549 -"),
                                  ("--time-field counter --tick 2.5ns", "549 1372.5"),
                                  ("--time-field counter --tick 250MHz", "549 2196")):
            self.assertEqual(self.cells("latency_ticks latency_ns", "transactions", "-i", NVME, *options.split())[0],
                             expected)

    def test_errors(self) -> None:
        self.assertEqual(self.cells("request_row outcome missing", "transactions", "-i", NVME, "--errors"),
                         ["128 UR -", "201 none trace_ended"])

    def test_one_direction_has_no_timeouts(self) -> None:
        inbound = PCIE / "nvme-inbound-8dw.perf.data"
        self.assertEqual(set(self.cells("missing", "transactions", "-i", inbound)), {"not_traced"})
        self.assertEqual(self.rows("transactions", "-i", inbound, "--errors"), [])
        for is_8dw, direction, expected in ((False, 1, "not_traced"), (True, 3, "not_traced"), (False, 3, "trace_ended")):
            self.write_packets([read(1)], is_8dw, direction)
            self.assertEqual(self.cells("missing", "transactions"), [expected])

    def test_reused_tags_and_stray_completions(self) -> None:
        self.write_packets([answer(1), read(1), answer(1), read(1, 128), answer(1, left=128), read(1), read(257),
                            answer(257), answer(1), answer(1)])
        self.assertEqual(self.cells("request_row completion_rows outcome missing", "transactions"),
                         ["- 0 SC no_request", "1 2 SC -", "3 4 none tag_reused", "5 8 SC -", "6 7 SC -",
                          "- 9 SC no_request"])

    def test_a_very_late_completion_still_finds_its_request(self) -> None:
        count = 20000
        self.write_packets([read(9), *[read(1), answer(1)] * count, answer(9)])
        self.assertEqual(self.cells("request_row completion_rows", "transactions"),
                         [f"{2 * i + 1} {2 * i + 2}" for i in range(count)] + [f"0 {2 * count + 1}"])


class StatsTest(PcieTest):
    def test_sums_agree_with_the_list_for_any_number_of_jobs(self) -> None:
        self.write_packets(list(itertools.islice(traffic(random.Random(2)), 10000)), is_8dw=True)
        packets: Counter[str] = Counter()
        sizes: Counter[str] = Counter()
        for row in self.rows("list"):
            packets[f"{row['requester']} {row['kind']}"] += 1
            sizes[f"{row['requester']} {row['kind']}"] += int(row["bytes"])
        self.assertCountEqual(self.cells("requester kind packets bytes", "stats"),
                              [f"{key} {count} {sizes[key]}" for key, count in packets.items()])
        command = ("pcie", "stats", "--time-field", "counter", "--jobs")
        self.assertEqual(self.output(*command, 1), self.output(*command, 4))

    def test_histogram_ranges_errors_and_latency(self) -> None:
        chunk = b"".join(entry(read(1, 68), 0, True) + entry(answer(1), latency, True) for latency in range(1, 101))
        self.write([chunk + entry((0x40004001, 0x01000001, 0x5004, 0), 0, True)], config(True))
        self.assertEqual(self.cells("kind up_to_4 up_to_64 up_to_128", "stats"),
                         ["MRd 0 0 100", "MWr 1 0 0", "CplD 0 100 0"])
        text = " ".join(self.output("pcie", "stats", "--time-field", "delta", "--tick", "1us").split())
        self.assertIn("payload bytes: 6401 (100.0%)", text)
        self.assertIn("100 6800 0x1000-0x1fff 1 1 0x5000-0x5fff errors: 1 poisoned", text)
        self.assertIn("min 1000 ns, p50 50000 ns, p90 90000 ns, p99 99000 ns, max 100000 ns", text)

    def name_from(self, lspci: str) -> str:
        (self.folder / "lspci").write_bytes(lspci.encode())
        return self.rows("stats", "-i", NVME, "--lspci", "lspci")[0]["name"]

    def test_forms_of_lspci(self) -> None:
        for lspci in ("\ufeff01:00.0 Disk: Acme X\r\n", "$ lspci -Dv\n0000:01:00.0 Disk: Acme X\n\tFlags: none\n",
                      '01:00.0 "Disk:" "Acme" "X"', "Slot:\t01:00.0\nClass:\tDisk:\nVendor:\tAcme\nDevice:\tX\n",
                      "00:10.0 Bridge\0\r\x1b[1m01:00.0\x1b[0m\xa0Disk: Acme X\r",
                      "00:10.0/01:00.0 Disk: Acme X\n" * 2):
            self.assertEqual(self.name_from(lspci), "Disk: Acme X", lspci)
        self.assertEqual(self.name_from("0000:01:00.0 A\n0002:01:00.0 B\n"), "A; or in domain 0002: B")

    def test_names_stay_text(self) -> None:
        self.assertTrue(self.name_from("01:00.0 =1+1,\x1b[2J").startswith("'=1+1,"))
        self.assertIn("=1+1,\\x1b[2J", self.output("pcie", "stats", "-i", NVME, "--lspci", "lspci"))


class DecodeTest(PcieTest):
    def decoded(self, text: str, columns: str = "header", *arguments: str, status: int = 0) -> list[str]:
        return self.cells(columns, "decode", *arguments, stdin=text.encode(), status=status)

    def test_arguments(self) -> None:
        for arguments in ([*WRITE.split(), *READ.split()], [WRITE, READ]):
            self.assertEqual(self.cells("header", "decode", *arguments), [WRITE, READ])
        self.assertEqual(self.cells("kind address", "decode", "0x40000001", "f", "1000"), ["MWr 0x1000"])

    def test_three_words_get_no_fourth(self) -> None:
        short = READ[:26]
        self.assertEqual(self.decoded(f"{short}\n{READ}\nTLP Header: {short}"), [short, READ, short])
        self.assertEqual(self.output("pcie", "decode", short), self.output("pcie", "decode", READ).replace(READ, short.ljust(35)))

    def test_ways_to_write_a_header(self) -> None:
        words = WRITE.split()
        for text in (WRITE.upper() + "\r\n", "\ufeff" + ", ".join("0X" + word for word in words), "\n\n".join(words),
                     f"a title\n> > {WRITE} # from host A\n", f"[  12.345678] host: {WRITE}", WRITE.replace(" ", "\xa0"),
                     f"a\rtlp header: {WRITE}\rb", f"> AER: TLP Header: {words[0]} {words[1]}\n> {words[2]} {words[3]}",
                     f"TLP Header:\n{WRITE}", f"\x1b[31mTLP Header: {WRITE}\x1b[0m", "x" * 200000 + f"\n{WRITE}"):
            self.assertEqual(self.decoded(text), [WRITE], text[:80])

    def test_whole_logs(self) -> None:
        log = f"""\
[ 1.0] raw: 40000001 0000000f 95e7f000 00000000
[ 2.0] pcieport 0000:00:1d.0: AER:   TLP Header: {WRITE} E-E Prefixes: 0x9e000001 0x91000123
[ 3.0] {{1}}[Hardware Error]:   device_id: 0002:80:00.0
[ 3.0] {{1}}[Hardware Error]:   00000010: 00000001 00000002 00000003 00000004
[ 3.0] {{1}}[Hardware Error]:   TLP Header: {READ}
02:00.0 Bridge: Acme
\t\tHeaderLog: 00000000 00000000 00000000 00000000
03:00.1 Disk: Acme
\t\tHeaderLog: {READ}
"""
        self.assertEqual(self.decoded(log, "line kind pasid logged_by"),
                         ["2 MWr 0x123 0000:00:1d.0", "5 CfgRd0 - 0002:80:00.0", "9 CfgRd0 - 03:00.1"])

    def test_what_cannot_be_decoded_is_named(self) -> None:
        for line, cause in ((f"TLP Header: {WRITE[:-3]}", "cut short"), (f"TLP Header (Flit): {WRITE}", "flit"),
                            (WRITE[:26], "cut short")):
            text = f"{line}\nTLP Header: {READ}"
            self.assertEqual(self.decoded(text, status=3), [READ])
            self.assertRegex(self.messages("pcie", "decode", stdin=text.encode(), status=3), f"line 1: .*{cause}")
        self.assertIn("no whole TLP header", self.messages("pcie", "decode", stdin=b"hello\n", status=1))

    def test_dumps_in_either_byte_order(self) -> None:
        for name in ("mail-8dw", "kunpeng-4dw", "nvme-4dw", "zerotail-8dw"):
            path = PCIE / f"{name}.perf.data"
            columns = "kind requester tag address time pasid tc"
            dump = self.output("report", "-D", "-i", path)
            reverse = re.sub(r"(?m)^(\.  \w{8}:) (..) (..) (..) (..)", r"\1 \5 \4 \3 \2", dump)
            quoted = "".join(f"> {line}\r\n\r\n" for line in dump.upper().splitlines())
            self.assertEqual(self.decoded(dump + reverse + quoted, columns), 3 * self.cells(columns, "list", "-i", path))

    def test_ambiguous_dump(self) -> None:
        dump = "".join(f".  {8 + 4 * i:08x}: {word}   Header DW{i}\n" for i, word in
                       enumerate(("40 00 00 40", "ff 00 00 ff", "00 10 20 00", "00 00 00 00")))
        self.assertIn("--byte-order", self.messages("pcie", "decode", stdin=dump.encode(), status=1))
        self.assertEqual(self.decoded(dump, "address", "--byte-order", "little"), ["0x201000"])
        self.assertEqual(self.decoded(dump, "address", "--byte-order", "big"), ["0x102000"])

    @needs_shared
    def test_corpus(self) -> None:
        root = CORPUS / "ptt"
        self.assert_columns_match(self.rows("decode", "-i", root / "aer-real.log"), root / "aer-real.tsv")
        headers = "\n".join(row["header"] for row in rows_of((root / "tlp-vectors.tsv").read_text(), "\t"))
        self.assert_columns_match(self.rows("decode", stdin=headers.encode()), root / "tlp-vectors.tsv")
        for dump in root.glob("*.perf-D.txt"):
            table = rows_of(dump.with_name(dump.name.replace("perf-D.txt", "tlp.tsv")).read_text(), "\t")
            self.assertEqual(self.cells("header", "decode", "-i", dump),
                             [row["words"] for row in table if row["kind"] != "empty"], dump.name)
