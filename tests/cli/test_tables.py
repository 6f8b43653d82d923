"""sql, and convert --to sqlite and csv."""
import csv
import io
import json
import re
import sqlite3
import subprocess

import perf_builder as perf
from harness import CORPUS, DATA, ROOT, CommandTest, needs_program, needs_shared
from perf_builder import Recording

SCHED = DATA / "perf/ppc64-sched.data"
CALLS = ("-i", DATA / "report/calls.data", "--symfs", DATA / "report/symfs")


class Tables(CommandTest):
    def query(self, text, *inputs):
        return [tuple(json.loads(line).values()) for line in self.output("sql", "--json", *inputs, text).splitlines()]

    def table(self, name, *inputs):
        return list(csv.DictReader(io.StringIO(self.output("convert", "--to", "csv", "--table", name, "-o", "-", *inputs))))

    def test_a_class_has_typed_columns_that_agree_with_json(self):
        events = [json.loads(line) for line in self.output("script", "--json", "-i", SCHED).splitlines()]
        expected = [(e["time"], e["cpu"], e["fields"]["prev_comm"], e["fields"]["next_pid"])
                    for e in events if e["event"] == "sched:sched_switch"]
        self.assertEqual(self.query("SELECT event_time, event_cpu, prev_comm, next_pid FROM sched_switch", "-i", SCHED), expected)
        self.assertEqual(self.query("SELECT name FROM events ORDER BY event_id", "-i", SCHED), [(e["event"],) for e in events])

    def test_every_format_loads(self):
        for path in ("tracedat/s390x-instances.dat", "rtems/v10-be64-basic.rec", "pcie/nvme-4dw.perf.data"):
            count = self.output("script", "--json", "-i", DATA / path).count("\n")
            self.assertEqual(self.query("SELECT count(*), (SELECT sum(count) FROM classes) FROM events", "-i", DATA / path),
                             [(count, count)])

    def test_an_export_has_the_totals_of_report(self):
        self.run_command("convert", *CALLS, "-o", "calls.db")
        report = self.output("report", *CALLS, "--no-children", "-g", "none", "-n", "--sort", "sym")
        expected = {name: int(count) for count, name in re.findall(r"(\d+)  \[\.\] ([a-z_]\w*)", report)}
        database = sqlite3.connect(self.folder / "calls.db")
        self.addCleanup(database.close)
        self.assertTrue(expected)
        self.assertEqual(dict(database.execute("SELECT symbol, count(*) FROM samples WHERE symbol NOT NULL GROUP BY 1")), expected)
        self.assertEqual(database.execute("PRAGMA integrity_check").fetchall(), [("ok",)])
        self.assertEqual(self.run_command("convert", *CALLS, "--to", "sqlite", "-o", "-").stdout[100:],
                         (self.folder / "calls.db").read_bytes()[100:])

    def test_unsigned_values_survive_and_sort(self):
        r = Recording()
        addresses = [5, 2**63 - 1, 2**63, 10**19, 2**64 - 5000]
        (self.folder / "perf.data").write_bytes(r.file(*(r.sample(9 - i, ip=ip) for i, ip in enumerate(addresses))))
        self.assertEqual(self.query("SELECT address FROM frames ORDER BY address"), [(a,) for a in addresses])
        self.assertEqual(self.query("SELECT hex64(address) FROM frames WHERE address = u64(0xffffffffffffec78)"),
                         [("0xffffffffffffec78",)])
        self.assertEqual(sorted(int(row["address"]) for row in self.table("frames")), addresses)

    def test_hostile_names_stay_text(self):
        r = Recording()
        names = [b"=cmd()", b'a;b "c"', b"x\n\x1b[2J", b"');DROP\xff"]
        (self.folder / "perf.data").write_bytes(r.file(*(r.comm(i + 1, i + 1, name) + r.sample(i + 1, i + 1)
                                                         for i, name in enumerate(names))))
        self.assertEqual(self.query("SELECT comm FROM threads"), [("=cmd()",), ('a;b "c"',), ("x\n\x1b[2J",), ("');DROP\\xff",)])
        self.assertEqual([row["comm"] for row in self.table("events")], ["'=cmd()", 'a;b "c"', r"x\n\x1b[2J", r"');DROP\xff"])
        self.assertNotIn("\x1b", self.output("sql", "SELECT comm FROM threads"))

    def test_ids_follow_content_and_not_load_address_or_byte_order(self):
        for name, order, base in (("a", "<", 0x1000), ("b", ">", 0x7000)):
            r = Recording(order, perf.USUAL | perf.CALLCHAIN)
            (self.folder / name).write_bytes(r.file(r.mmap(1, 7, base, 0x1000, b"/app"),
                                                    r.sample(base, chain=(perf.CONTEXT_USER, base + 8, base + 80))))
        self.assertEqual(len(self.table("stacks", "-i", "a")), 2)
        self.assertEqual(self.table("stacks", "-i", "a"), self.table("stacks", "-i", "b"))
        self.assertEqual(self.query("SELECT count(DISTINCT recording_id), count(DISTINCT stack_id) FROM cpu_clock_HG",
                                    "-i", "a", "-i", "b", "--time-offset", "0"), [(2, 1)])

    def test_any_thread_count_gives_the_same_rows(self):
        r = Recording()
        (self.folder / "perf.data").write_bytes(r.file(*(r.sample(t, t % 97, ip=t % 1500) for t in range(1, 6000))))
        for name in ("frames", "threads", "events"):
            self.assertEqual(self.table(name, "--jobs", "1"), self.table(name, "--jobs", "5"))

    def test_mistakes_are_explained_and_leave_no_file(self):
        self.assertIn("no such table: absent", self.messages("sql", "-i", SCHED, "SELECT * FROM absent", status=2))
        self.assertIn("sched_switch", self.messages("convert", "-i", SCHED, "--table", "nothing", "-o", "x.csv", status=2))
        self.assertEqual(list(self.folder.iterdir()), [])

    @needs_shared
    def test_system_calls_are_named_for_the_recorded_architecture(self):
        for arch, number in (("s390x", 288), ("ppc64", 286), ("x86_64", 257), ("arm64", 56), ("armhf", 322)):
            self.assertEqual(self.query("SELECT DISTINCT id FROM sys_enter WHERE syscall = 'openat'",
                                        "-i", CORPUS / f"cross/{arch}/mixed.perf.data"), [(number,)])

    @needs_program("duckdb")
    def test_the_documented_fleet_query_in_duckdb(self):
        query = re.findall(r"```sql\n(SELECT caller.*?)```", (ROOT / "docs/sql.md").read_text(), re.S)[0]
        for table in ("events", "stacks", "frames"):
            self.run_command("convert", *CALLS, "--table", table, "-o", f"one.{table}.csv")
        views = "".join(f"CREATE VIEW {t} AS FROM '*.{t}.csv';" for t in ("events", "stacks", "frames"))
        rows = subprocess.check_output(["duckdb", "-csv", "-c", views + query], cwd=self.folder, text=True)
        self.assertEqual(rows, self.output("sql", "--csv", *CALLS, query))
