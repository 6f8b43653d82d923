// Defines each sort key by what it reads from a sample and how it describes that.
#include "views/report/sort_keys.h"

#include <inttypes.h>
#include <strings.h>

#include "base/text.h"
#include "views/data_source.h"

#define NO_TIME UINT64_MAX

static union word number_word(uint64_t number)
{
	return (union word){ .number = number };
}

static union word name_word(const struct name *name)
{
	union word word = { 0 }; // words are compared as numbers, which may be wider than a pointer

	word.name = name;
	return word;
}

// Defines a `read` function whose word is a number.
#define READER(function, expression)                                   \
	static union word function(const struct sighting *sighting,    \
				   const struct column *column UNUSED) \
	{                                                              \
		return number_word((uint64_t)(expression));            \
	}

static uint64_t masked(uint64_t value, uint64_t mask)
{
	return (value & mask) >> __builtin_ctzll(mask);
}

static uint64_t weight_part(const struct sighting *sighting, uint64_t mask)
{
	if (sighting->event->cls->sample_parts & SAMPLE_WEIGHT_STRUCT)
		return masked(sighting->sample->weight, mask);
	return mask & 1 ? sighting->sample->weight : 0;
}

uint64_t access_cost(const struct sighting *sighting)
{
	return weight_part(sighting, UINT32_MAX);
}

static uint64_t time_slice(const struct event *event, uint64_t quantum)
{
	bool has_seconds = event->has & HAS_TIME && !event->cls->trace->clock.counts_ticks;

	return has_seconds ? event->time - event->time % quantum : NO_TIME;
}

READER(read_tid, sighting->event->task->tid)
READER(read_cpu, sighting->event->cpu)
READER(read_time, time_slice(sighting->event, sighting->options->time_quantum))
READER(read_weight, weight_part(sighting, column->key->mask))
READER(read_code_page_size, sighting->sample->code_page_size)
READER(read_data_page_size, sighting->sample->data_page_size)
READER(read_physical_address, sighting->sample->physical_address)
READER(read_data_source, sighting->sample->data_source & column->key->mask)
READER(read_prediction, sighting->branch.predicted ? 'N' : sighting->branch.mispredicted ? 'Y' : 0)
READER(read_in_transaction, sighting->branch.in_transaction ? 'T' : '.')
READER(read_aborted, sighting->branch.aborted ? 'A' : '.')
READER(read_cycles, sighting->branch.cycles)

static union word read_comm(const struct sighting *sighting, const struct column *column UNUSED)
{
	return name_word(sighting->event->task->comm);
}

static struct text printed_fields(const struct sighting *sighting)
{
	sighting->text->length = 0;
	event_print(sighting->event, &sighting->worker->print, sighting->text);
	return buffer_as_text(sighting->text);
}

static union word read_trace(const struct sighting *sighting, const struct column *column UNUSED)
{
	bool is_traced = sighting->event->cls->family == FAMILY_TRACE;

	return name_word(
		names_intern(sighting->names, is_traced ? printed_fields(sighting) : TEXT("N/A")));
}

int column_field(const struct column *column, const struct event_class *cls)
{
	if (!strstr(cls->name.raw.data, column->event_name))
		return -1;
	return class_find_field(cls, column->heading);
}

static bool find_printed_field(struct text fields, const char *name, struct text *ret)
{
	while (text_split(&fields, ' ', ret))
		if (text_consume(ret, text_of(name)) && text_consume(ret, TEXT("=")))
			return true;
	return false;
}

// A number is spelled as the event's own text has it, so a task's state is "S" and not 1.
static union word read_field(const struct sighting *sighting, const struct column *column)
{
	int index = column_field(column, sighting->event->cls);
	struct text text = TEXT("");

	if (index >= 0) {
		const struct value *value =
			&event_values(sighting->event, &sighting->worker->scratch)[index];

		if (value->field &&
		    !(field_is_integer(value->field) &&
		      find_printed_field(printed_fields(sighting), column->heading, &text))) {
			sighting->text->length = 0;
			value_print(sighting->text, value);
			text = buffer_as_text(sighting->text);
		}
	}
	return name_word(names_intern(sighting->names, text));
}

static void describe_name(const struct subject *subject, struct cell *cell,
			  struct buffer *text UNUSED)
{
	cell->text = subject->word.name->plain;
}

// perf sizes this column by the names that threads ended with, and cuts earlier ones to fit.
static void describe_comm(const struct subject *subject, struct cell *cell, struct buffer *text)
{
	describe_name(subject, cell, text);
	cell->width = (uint32_t)subject->last_comm->plain.length;
}

static void describe_thread(const struct subject *subject, struct cell *cell UNUSED,
			    struct buffer *text)
{
	buffer_printf(text, "%7d:%s", (int32_t)subject->word.number,
		      subject->last_comm->plain.data);
}

static void describe_time(const struct subject *subject, struct cell *cell, struct buffer *text)
{
	bool nanoseconds = subject->options->nanoseconds;

	cell->rank = subject->word.number;
	if (cell->rank == NO_TIME)
		buffer_string(text, "N/A");
	else
		buffer_seconds(text, cell->rank, 0, nanoseconds);
	cell->width = (uint32_t)MAX(text->length, nanoseconds ? 16 : 12);
}

static void describe_number(const struct subject *subject, struct cell *cell, struct buffer *text)
{
	cell->rank = subject->word.number;
	cell->is_number = true;
	cell->width = 1; // perf lets a long one overflow
	subject->column->key->spell(text, cell->rank);
}

static void spell_cpu(struct buffer *out, uint64_t cpu)
{
	buffer_printf(out, "%.3d", (int32_t)cpu);
}

static void spell_letter(struct buffer *out, uint64_t letter)
{
	if (letter)
		buffer_char(out, (char)letter);
	else
		buffer_string(out, "N/A");
}

static void spell_cycles(struct buffer *out, uint64_t cycles)
{
	if (cycles)
		buffer_unsigned(out, cycles);
	else
		buffer_char(out, '-');
}

// perf adds this column to `--sort symbol`, and fills it only by disassembling branch records.
static void describe_no_ipc(const struct subject *subject UNUSED, struct cell *cell,
			    struct buffer *text UNUSED)
{
	cell->text = TEXT("-      -");
}

static uint8_t address_digits(const struct subject *subject)
{
	return subject->trace->word_size == 4 ? 8 : 16;
}

static void describe_bare_address(const struct subject *subject, uint64_t address,
				  struct cell *cell)
{
	cell->variant = address;
	cell->shows_level = true;
	cell->address_digits = address >> 32 ? 16 : address_digits(subject);
	cell->width = LEVEL_WIDTH + 2U + cell->address_digits;
}

static void describe_physical_address(const struct subject *subject, struct cell *cell,
				      struct buffer *text UNUSED)
{
	describe_bare_address(subject, subject->word.number, cell);
}

static void describe_module(const struct subject *subject, struct cell *cell,
			    struct buffer *text UNUSED)
{
	const struct report_options *options = subject->options;
	const struct frame *frame = subject->entry.frame;

	cell->rank = !frame->module;
	cell->text = frame->module ? frame->module->short_name.plain : TEXT("[unknown]");
	if (!frame->symbol && !options->separator && !options->column_widths &&
	    !options->shown.dsos)
		cell->width = (uint32_t)MAX(cell->text.length, address_digits(subject));
}

// Tells apart functions of one name.
static uint64_t function_variant(const struct frame *frame)
{
	return (uint32_t)hash_text(frame->module->short_name.raw) + frame->symbol->start;
}

static void describe_symbol(const struct subject *subject, struct cell *cell,
			    struct buffer *text UNUSED)
{
	const struct frame *frame = subject->entry.frame;

	if (frame->symbol) {
		cell->text = frame->symbol->name.plain;
		cell->variant = function_variant(frame);
		cell->shows_level = true;
		cell->is_inlined = frame->is_inlined;
	} else if (subject->is_recorded) {
		cell->rank = 1;
		describe_bare_address(subject, subject->entry.address, cell);
	} else {
		cell->rank = 2;
		cell->text = TEXT("[unknown]");
	}
}

static void describe_symbol_and_offset(const struct subject *subject, struct cell *cell,
				       struct buffer *text)
{
	const struct frame *frame = subject->entry.frame;

	if (!frame->symbol) {
		describe_symbol(subject, cell, text);
		return;
	}
	buffer_text(text, frame->symbol->name.plain);
	buffer_string(text, "+0x");
	buffer_hex(text, frame->symbol_offset);
	cell->variant = function_variant(frame);
	cell->shows_level = true;
}

static void describe_data_address(const struct subject *subject, struct cell *cell,
				  struct buffer *text)
{
	const struct symbol *symbol = subject->entry.frame->symbol;

	describe_symbol_and_offset(subject, cell, text);
	cell->rank = subject->entry.address;
	if (symbol) // with room for any offset
		cell->width = (uint32_t)(LEVEL_WIDTH + symbol->name.plain.length + 2 +
					 address_digits(subject));
}

// The ends of branches go by address, and unnamed ones are told apart as their process saw them.
static void describe_branch_end(const struct subject *subject, struct cell *cell,
				struct buffer *text)
{
	const struct frame *frame = subject->entry.frame;
	struct subject end = *subject;

	end.entry.address = frame->address;
	cell->level = (char)(!frame->module ? 'H' : frame->is_kernel ? 'k' : '.');
	if (subject->column->key->traits & KEY_EXACT_ADDRESS && frame->symbol_offset)
		describe_symbol_and_offset(&end, cell, text);
	else
		describe_symbol(&end, cell, text);
	cell->rank =
		frame->symbol ? frame->symbol->start >> 1 : BIT(63) | subject->entry.address >> 1;
}

static void describe_symbol_size(const struct subject *subject, struct cell *cell,
				 struct buffer *text)
{
	const struct symbol *symbol = subject->entry.frame->symbol;

	if (symbol)
		buffer_unsigned(text, cell->rank = symbol->size);
	else
		cell->text = TEXT("unknown");
}

static struct text source_path(const struct source_line *line, bool full_path)
{
	return full_path ? line->file.plain : text_base_name(line->file.plain);
}

bool print_source_line(struct buffer *out, struct resolver *resolver, const struct frame *frame,
		       bool full_path)
{
	const struct source_line *line = resolve_line(resolver, frame);

	if (!line)
		return false;
	buffer_text(out, source_path(line, full_path));
	buffer_char(out, ':');
	buffer_unsigned(out, line->line);
	return true;
}

static void describe_source_line(const struct subject *subject, struct cell *cell UNUSED,
				 struct buffer *text)
{
	const struct frame *frame = subject->entry.frame;

	if (print_source_line(text, subject->resolver, frame, subject->options->full_source_path))
		return;
	if (frame->symbol)
		buffer_printf(text, "%s+%" PRIu32, frame->symbol->name.plain.data,
			      frame->symbol_offset);
	else if (frame->module)
		buffer_printf(text, "%s[%" PRIx64 "]", frame->module->short_name.plain.data,
			      frame->address);
	else
		buffer_string(text, "??:0");
}

static void describe_source_file(const struct subject *subject, struct cell *cell,
				 struct buffer *text UNUSED)
{
	const struct source_line *line = resolve_line(subject->resolver, subject->entry.frame);

	if (line)
		cell->text = source_path(line, subject->options->full_source_path);
}

#define SUM(name_, heading_, width, traits_, sum_)                         \
	{                                                                  \
		name_, heading_, width, KEY_SUM | (traits_), .sum = (sum_) \
	}
#define FRAME(name_, heading_, traits_, describe_, mode)                        \
	{                                                                       \
		name_, heading_, 0, traits_, NULL, describe_, .only_in = (mode) \
	}
#define NUMBER(name_, heading_, width, traits_, read_, spell_, mask_, mode)                      \
	{                                                                                        \
		name_, heading_, width, traits_, read_, describe_number, mode, .mask = (mask_),  \
									       .spell = (spell_) \
	}
#define WEIGHT(name, heading, width, traits, mask)                                              \
	NUMBER(name, heading, width, KEY_READS_SAMPLE | KEY_DESCENDING | (traits), read_weight, \
	       buffer_unsigned, mask, REPORT_SAMPLES)
#define BRANCH(name, heading, read, spell) \
	NUMBER(name, heading, 0, KEY_DESCENDING, read, spell, 0, REPORT_BRANCHES)
#define ACCESS(name, heading, width, traits, spell, mask)                                        \
	NUMBER(name, heading, width, KEY_READS_SAMPLE | (traits), read_data_source, spell, mask, \
	       REPORT_MEMORY)

#define BITS(first, count) ((BIT(count) - 1) << (first))
#define MODE_SHARE (KEY_PERCENT | KEY_BY_MODE)
#define OWN (KEY_OWN_FRAME | KEY_RAGGED)
#define OWN_ADDRESS (OWN | KEY_EXACT_ADDRESS)
#define OTHER (KEY_OTHER_FRAME | KEY_RAGGED)
#define OTHER_ADDRESS (OTHER | KEY_EXACT_ADDRESS)

// In perf's order, which decides what an abbreviation means.
static const struct sort_key keys[] = {
	{ "pid", "    Pid:Command", .read = read_tid, .describe = describe_thread },
	{ "comm", "Command", .read = read_comm, .describe = describe_comm },
	FRAME("dso", "Shared Object", KEY_OWN_FRAME, describe_module, REPORT_SAMPLES),
	FRAME("symbol", "Symbol", OWN, describe_symbol, REPORT_SAMPLES),
	NUMBER("cpu", "CPU", 3, KEY_RIGHT_ALIGNED, read_cpu, spell_cpu, 0, REPORT_SAMPLES),
	FRAME("srcline", "Source:Line", OWN_ADDRESS, describe_source_line, REPORT_SAMPLES),
	FRAME("srcfile", "Source File", OWN_ADDRESS, describe_source_file, REPORT_SAMPLES),
	WEIGHT("local_weight", "Local Weight", 12, 0, BITS(0, 32)),
	WEIGHT("weight", "Weight", 12, KEY_TIMES_SAMPLES, BITS(0, 32)),
	{ "trace", "Trace output", 0, KEY_RAGGED, .read = read_trace, .describe = describe_name },
	FRAME("symbol_size", "Symbol size", KEY_OWN_FRAME | KEY_RIGHT_ALIGNED, describe_symbol_size,
	      REPORT_SAMPLES),
	{ "ipc_null", "IPC   [IPC Coverage]", .describe = describe_no_ipc },
	{ "time", "Time", 0, KEY_RAGGED, .read = read_time, .describe = describe_time },
	NUMBER("code_page_size", "Code Page Size", 0, KEY_READS_SAMPLE, read_code_page_size,
	       page_size_print, 0, REPORT_SAMPLES),
	WEIGHT("local_ins_lat", "Local INSTR Latency", 13, 0, BITS(32, 16)),
	WEIGHT("ins_lat", "INSTR Latency", 13, KEY_TIMES_SAMPLES, BITS(32, 16)),
	WEIGHT("local_p_stage_cyc", "Local Retire Latency", 13, 0, BITS(48, 16)),
	WEIGHT("p_stage_cyc", "Retire Latency", 13, KEY_TIMES_SAMPLES, BITS(48, 16)),
	WEIGHT("local_retire_lat", "Local Retire Latency", 13, 0, BITS(48, 16)),
	WEIGHT("retire_lat", "Retire Latency", 13, KEY_TIMES_SAMPLES, BITS(48, 16)),
	FRAME("symoff", "Symbol Offset", OWN_ADDRESS, describe_symbol_and_offset, REPORT_SAMPLES),

	SUM("overhead", "Overhead", 8, KEY_PERCENT, SUM_PERIOD),
	SUM("overhead_sys", "sys", 8, MODE_SHARE, SUM_KERNEL),
	SUM("overhead_us", "usr", 8, MODE_SHARE, SUM_USER),
	SUM("overhead_guest_sys", "guest sys", 9, MODE_SHARE, SUM_GUEST_KERNEL),
	SUM("overhead_guest_us", "guest usr", 9, MODE_SHARE, SUM_GUEST_USER),
	SUM("overhead_children", "Children", 8, KEY_PERCENT, SUM_WITH_CHILDREN),
	SUM("sample", "Samples", 12, 0, SUM_SAMPLES),
	SUM("period", "Period", 12, 0, SUM_PERIOD),

	FRAME("dso_from", "Source Shared Object", KEY_OTHER_FRAME | KEY_DESCENDING, describe_module,
	      REPORT_BRANCHES),
	FRAME("dso_to", "Target Shared Object", KEY_OWN_FRAME | KEY_DESCENDING, describe_module,
	      REPORT_BRANCHES),
	FRAME("symbol_from", "Source Symbol", OTHER, describe_branch_end, REPORT_BRANCHES),
	FRAME("symbol_to", "Target Symbol", OWN, describe_branch_end, REPORT_BRANCHES),
	BRANCH("mispredict", "Branch Mispredicted", read_prediction, spell_letter),
	BRANCH("in_tx", "Branch in transaction", read_in_transaction, spell_letter),
	BRANCH("abort", "Transaction abort", read_aborted, spell_letter),
	BRANCH("cycles", "Basic Block Cycles", read_cycles, spell_cycles),
	FRAME("srcline_from", "From Source:Line", KEY_OTHER_FRAME | KEY_EXACT_ADDRESS,
	      describe_source_line, REPORT_BRANCHES),
	FRAME("srcline_to", "To Source:Line", KEY_OWN_FRAME | KEY_EXACT_ADDRESS,
	      describe_source_line, REPORT_BRANCHES),
	FRAME("addr_from", "Source Address", OTHER_ADDRESS, describe_branch_end, REPORT_BRANCHES),
	FRAME("addr_to", "Target Address", OWN_ADDRESS, describe_branch_end, REPORT_BRANCHES),

	FRAME("symbol_daddr", "Data Symbol", OTHER_ADDRESS, describe_data_address, REPORT_MEMORY),

	FRAME("dso_daddr", "Data Object", KEY_OTHER_FRAME | KEY_DESCENDING, describe_module,
	      REPORT_MEMORY),
	ACCESS("locked", "Locked", 6, KEY_RAGGED, data_source_print_lock, BITS(24, 2)),
	ACCESS("tlb", "TLB access", 22, 0, data_source_print_tlb, BITS(26, 7)),
	ACCESS("mem", "Memory access", 39, 0, data_source_print_level,
	       BITS(5, 14) | BITS(33, 5) | BITS(43, 3)),
	ACCESS("snoop", "Snoop", 12, 0, data_source_print_snoop, BITS(19, 5) | BITS(38, 2)),
	{ "phys_daddr", "Data Physical Address", 0, KEY_READS_SAMPLE, read_physical_address,
	  describe_physical_address, .only_in = REPORT_MEMORY },
	NUMBER("data_page_size", "Data Page Size", 22, KEY_READS_SAMPLE, read_data_page_size,
	       page_size_print, 0, REPORT_MEMORY),
	ACCESS("blocked", "Blocked", 10, KEY_RAGGED, data_source_print_block, BITS(40, 3)),
};

const struct sort_key field_key = {
	.name = "field",
	.traits = KEY_RIGHT_ALIGNED,
	.read = read_field,
	.describe = describe_name,
};

const struct sort_key *sort_key_find(struct text name)
{
	for (const struct sort_key *key = keys; key < keys + ARRAY_LENGTH(keys); key++)
		if (!strncasecmp(key->name, name.data, name.length))
			return key;
	return NULL;
}

void sort_keys_list(struct buffer *out, enum report_mode mode)
{
	for (const struct sort_key *key = keys; key < keys + ARRAY_LENGTH(keys); key++)
		if (sort_key_fits(key, mode))
			buffer_printf(out, "%s, ", key->name);
}
