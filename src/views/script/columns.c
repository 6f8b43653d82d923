#include "views/script/columns.h"

#include "base/text.h"

static const struct column_spec {
	const char *name;
	unsigned column;
	uint64_t needs; // any of these sample parts
} specs[] = {
	{ "comm", COLUMN_COMM, 0 },
	{ "pid", COLUMN_PID, 0 },
	{ "tid", COLUMN_TID, 0 },
	{ "cpu", COLUMN_CPU, 0 },
	{ "misc", COLUMN_MISC, 0 },
	{ "tod", COLUMN_TOD, 0 },
	{ "time", COLUMN_TIME, 0 },
	{ "period", COLUMN_PERIOD, 0 },
	{ "event", COLUMN_EVENT, 0 },
	{ "trace", COLUMN_TRACE, 0 },
	{ "addr", COLUMN_ADDR, SAMPLE_ADDR },
	{ "data_src", COLUMN_DATA_SRC, SAMPLE_DATA_SRC },
	{ "weight", COLUMN_WEIGHT, SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT },
	{ "ins_lat", COLUMN_INS_LAT, SAMPLE_WEIGHT_STRUCT },
	{ "retire_lat", COLUMN_RETIRE_LAT, SAMPLE_WEIGHT_STRUCT },
	{ "cgroup", COLUMN_CGROUP, SAMPLE_CGROUP },
	{ "ip", COLUMN_IP, 0 },
	{ "sym", COLUMN_SYM, 0 },
	{ "symoff", COLUMN_SYMOFF, 0 },
	{ "dso", COLUMN_DSO, 0 },
	{ "dsoff", COLUMN_DSOFF, 0 },
	{ "srcline", COLUMN_SRCLINE, 0 },
	{ "iregs", COLUMN_IREGS, SAMPLE_REGS_INTR },
	{ "uregs", COLUMN_UREGS, SAMPLE_REGS_USER },
	{ "brstack", COLUMN_BRSTACK, SAMPLE_BRANCH_STACK },
	{ "brstacksym", COLUMN_BRSTACKSYM, SAMPLE_BRANCH_STACK },
	{ "brstackoff", COLUMN_BRSTACKOFF, SAMPLE_BRANCH_STACK },
	{ "bpf-output", COLUMN_BPF_OUTPUT, SAMPLE_RAW },
	{ "phys_addr", COLUMN_PHYS_ADDR, SAMPLE_PHYS_ADDR },
	{ "data_page_size", COLUMN_DATA_PAGE_SIZE, SAMPLE_DATA_PAGE_SIZE },
	{ "code_page_size", COLUMN_CODE_PAGE_SIZE, SAMPLE_CODE_PAGE_SIZE },
};

// These need decoded instruction traces, a disassembler, source files or guest machines.
static const char perf_only_columns[] =
	"flags,callindent,insn,disasm,insnlen,brstackinsn,"
	"brstackinsnlen,brstackdisasm,brcntr,synth,metric,srccode,ipc,"
	"machine_pid,vcpu";

static struct error *find_column(struct text name, unsigned *ret)
{
	AUTO_BUFFER known = { 0 };

	for (size_t i = 0; i < ARRAY_LENGTH(specs); i++) {
		*ret = specs[i].column;
		if (text_is(name, specs[i].name))
			return NULL;
		buffer_printf(&known, "%s%s", i ? "," : "", specs[i].name);
	}
	for (struct text rest = text_of(perf_only_columns), each; text_split(&rest, ',', &each);)
		if (text_equal(each, name))
			return error_usage(
				"-F: crosstrace does not have perf's field '%.*s'; it has %s",
				TEXT_ARGUMENTS(name), buffer_terminate(&known));
	return error_usage("-F: there is no field '%.*s'; choose from %s", TEXT_ARGUMENTS(name),
			   buffer_terminate(&known));
}

// Takes a prefix such as "sw:" off the list, and gives the families that it names as bits.
static struct error *consume_family(struct text *list, unsigned *ret)
{
	static const char *const prefixes[] = {
		[FAMILY_TRACE] = "trace",       [FAMILY_HARDWARE] = "hw",
		[FAMILY_SOFTWARE] = "sw",       [FAMILY_HARDWARE_CACHE] = "hw-cache",
		[FAMILY_RAW] = "raw",           [FAMILY_BREAKPOINT] = "break",
		[FAMILY_SYNTHESIZED] = "synth",
	};
	struct text prefix;

	*ret = ~0U;
	if (!memchr(list->data, ':', list->length) || !text_split(list, ':', &prefix))
		return NULL;
	for (unsigned i = 0; i < ARRAY_LENGTH(prefixes); i++) {
		*ret = 1U << i;
		if (text_is(prefix, prefixes[i]))
			return NULL;
	}
	return error_usage(
		"-F: there is no event type '%.*s'; choose from hw, sw, trace, raw, break, hw-cache, synth",
		TEXT_ARGUMENTS(prefix));
}

struct error *field_choice_parse(struct field_choice *choice, const char *argument)
{
	struct text list = text_of(argument), name;
	unsigned families, listed = 0, added = 0, removed = 0, column;

	TRY(consume_family(&list, &families));
	while (text_split(&list, ',', &name)) {
		name = text_trim(name);
		unsigned *set = text_consume(&name, TEXT("+"))   ? &added
				: text_consume(&name, TEXT("-")) ? &removed
								 : &listed;

		TRY(find_column(name, &column));
		*set |= column;
	}
	if (listed && (added || removed))
		return error_usage("-F %s: either list the fields, or give each a + or a -",
				   argument);
	for (unsigned i = 0; i < ARRAY_LENGTH(choice->families); i++) {
		struct family_choice *family = &choice->families[i];

		if (!(families & 1U << i))
			continue;
		if (!added && !removed)
			*family = (struct family_choice){ true, listed, 0 };
		family->added = (family->added | added) & ~removed;
		family->removed = (family->removed | removed) & ~added;
	}
	return NULL;
}

static unsigned default_columns(const struct event_class *cls, bool shows_stacks)
{
	unsigned common = COLUMN_COMM | COLUMN_TID | COLUMN_CPU | COLUMN_TIME | COLUMN_EVENT;
	unsigned place = COLUMN_IP | COLUMN_SYM | COLUMN_SYMOFF | COLUMN_DSO;
	unsigned memory = COLUMN_ADDR | COLUMN_DATA_SRC | COLUMN_WEIGHT | COLUMN_PHYS_ADDR |
			  COLUMN_DATA_PAGE_SIZE | COLUMN_CODE_PAGE_SIZE | COLUMN_INS_LAT |
			  COLUMN_RETIRE_LAT;

	if (cls->family == FAMILY_TRACE)
		return common | COLUMN_TRACE |
		       (shows_stacks && cls->sample_parts & SAMPLE_CALLCHAIN ? place : 0);
	return common | place | COLUMN_PERIOD | COLUMN_BPF_OUTPUT |
	       (cls->family == FAMILY_RAW ? memory : 0);
}

unsigned field_choice_columns(const struct field_choice *choice, const struct event_class *cls,
			      bool shows_stacks)
{
	const struct family_choice *family = &choice->families[cls->family];
	unsigned columns = family->replaces_defaults ? 0 : default_columns(cls, shows_stacks);

	columns = (columns | family->added) & ~family->removed;
	if (columns & COLUMN_DSOFF)
		columns |= COLUMN_DSO;
	if (cls->family != FAMILY_TRACE)
		columns &= ~(unsigned)COLUMN_TRACE;
	if (cls->family != FAMILY_SOFTWARE)
		columns &= ~(unsigned)COLUMN_BPF_OUTPUT;
	for (size_t i = 0; i < ARRAY_LENGTH(specs); i++)
		if (specs[i].needs && !(cls->sample_parts & specs[i].needs))
			columns &= ~specs[i].column;
	return columns;
}

bool field_choice_has(const struct field_choice *choice, unsigned columns)
{
	for (size_t i = 0; i < ARRAY_LENGTH(choice->families); i++)
		if (choice->families[i].added & columns)
			return true;
	return false;
}
