"""Builds a trace.dat of scheduler, interrupt and function events. Times are in microseconds."""
from tracedat_builder import Builder, format_file

RUNNABLE, SLEEPING, IN_IO, PREEMPTED = 0, 1, 2, 0x100
SCHEDULE, DO_SLEEP = 0xC0100000, 0xC0100100
WOKEN = "comm pid target_cpu"
FIELDS = dict(sched_switch="prev_comm prev_pid prev_prio prev_state next_comm next_pid next_prio",
              sched_waking=WOKEN, sched_wakeup=WOKEN, sched_wakeup_new=WOKEN,
              sched_migrate_task="comm pid orig_cpu dest_cpu", irq_handler_entry="irq name",
              irq_handler_exit="irq", softirq_entry="vec", softirq_exit="vec",
              funcgraph_entry="func", funcgraph_exit="func", mark="n")
NUMBERS = {name: 300 + index for index, name in enumerate(FIELDS)}
EVENTS_PER_PAGE = 40


def is_text(field: str) -> bool:
    return field.endswith(("comm", "name"))


def describe(name: str) -> bytes:
    lines, offset = [], 8
    for field in FIELDS[name].split():
        declaration, size = (f"char {field}[16]", 16) if is_text(field) else (f"long {field}", 8)
        lines.append(f"\tfield:{declaration};\toffset:{offset};\tsize:{size};\tsigned:1;")
        offset += size
    return format_file(name, NUMBERS[name], "\n".join(lines), '""')


class Machine(Builder):
    def __init__(self, cpu_count: int = 2, names=None):
        super().__init__()
        self.names = names or {}
        self.pages = [[] for _ in range(cpu_count)]  # each is its lost count and its events

    def name(self, tid: int) -> bytes:
        return self.names.get(tid, b"t%d" % tid if tid else b"swapper")

    def add(self, time: int, cpu: int, tid: int, name: str, *values) -> None:
        layout = "".join("16s" if is_text(field) else "q" for field in FIELDS[name].split())
        if not self.pages[cpu] or len(self.pages[cpu][-1][1]) == EVENTS_PER_PAGE:
            self.lose(cpu, None)
        self.pages[cpu][-1][1].append((time * 1000, self.pack("HBBi" + layout, NUMBERS[name], 0, 0, tid, *values)))

    def lose(self, cpu: int, count) -> None:
        self.pages[cpu].append((count, []))

    def switch(self, time: int, cpu: int, previous: int, following: int, state: int = SLEEPING) -> None:
        self.add(time, cpu, previous, "sched_switch", self.name(previous), previous, 120, state,
                 self.name(following), following, 120)

    def wake(self, time: int, cpu: int, waker: int, tid: int, target: int = 0, name: str = "sched_waking") -> None:
        self.add(time, cpu, waker, name, self.name(tid), tid, target)

    def parts(self) -> list[bytes]:
        parts = super().parts()
        parts[2] = (self.pack("I", 1) + b"test\0" + self.pack("I", len(FIELDS))
                    + b"".join(self.sized("Q", describe(name)) for name in FIELDS))
        parts[5] = self.sized("Q", b"")
        return parts

    def file(self) -> bytes:
        def page(lost, events):
            times = [events[0][0]] + [time for time, _ in events]
            return self.page(times[0], *(self.event(time - before, payload)
                                         for before, (time, payload) in zip(times, events)), lost=lost)

        return self.version_7({cpu: b"".join(page(*each) for each in pages) for cpu, pages in enumerate(self.pages)})
