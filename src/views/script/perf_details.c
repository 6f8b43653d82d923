#include "views/script/perf_details.h"

#include <inttypes.h>

#include "base/escape.h"
#include "base/text.h"
#include "symbols/resolver.h"
#include "views/data_source.h"

static void print_symbol(struct buffer *out, const struct frame *frame, bool with_offset)
{
	buffer_text(out, frame->symbol ? frame->symbol->name.plain : TEXT("[unknown]"));
	if (frame->symbol && with_offset) {
		buffer_string(out, "+0x");
		buffer_hex(out, frame->symbol_offset);
	}
}

static void print_module(struct buffer *out, const struct frame *frame, unsigned columns)
{
	if (!(columns & COLUMN_DSO))
		return;
	buffer_string(out, " (");
	buffer_text(out, frame->module ? frame->module->path.plain : TEXT("[unknown]"));
	// The kernel's addresses are not offsets into a file.
	if (columns & COLUMN_DSOFF && frame->module && !frame->module->is_kernel) {
		buffer_string(out, "+0x");
		buffer_hex(out, frame->address);
	}
	buffer_char(out, ')');
}

void print_frame_source(const struct line *line, const struct frame *frame)
{
	struct buffer *out = &line->worker->out;

	if (!frame->module)
		return;
	const struct source_line *source = resolve_line(line->worker->resolver, frame);

	buffer_string(out, "\n  ");
	if (source) {
		struct text file = source->file.plain;

		buffer_text(out, line->options->full_source_path ? file : text_base_name(file));
		buffer_char(out, ':');
		buffer_unsigned(out, source->line);
	} else {
		buffer_text(out, frame->module->short_name.plain);
		buffer_char(out, '[');
		buffer_hex(out, frame->address);
		buffer_char(out, ']');
	}
}

void print_frame_columns(const struct line *line, const struct frame *frame)
{
	struct buffer *out = &line->worker->out;

	if (line->columns & COLUMN_SYM) {
		buffer_char(out, ' ');
		print_symbol(out, frame, line->columns & COLUMN_SYMOFF);
	}
	if (!frame->is_inlined)
		print_module(out, frame, line->columns);
	if (line->columns & COLUMN_SRCLINE)
		print_frame_source(line, frame);
	if (frame->is_inlined)
		buffer_string(out, " (inlined)");
}

static const struct frame *frame_at(const struct line *line, uint64_t address)
{
	return resolve_anywhere(line->worker->resolver, line->event, address);
}

static void print_wide_hex(struct buffer *out, uint64_t value)
{
	buffer_commit(out, put_hex_right(buffer_reserve(out, 16), value, 16));
}

static void print_wide_decimal(struct buffer *out, uint64_t value)
{
	buffer_commit(out, put_unsigned_right(buffer_reserve(out, NUMBER_MAX_LENGTH), value, 16));
}

static void print_address(const struct line *line, uint64_t address)
{
	struct line without_source = *line;

	print_wide_hex(&line->worker->out, address);
	without_source.columns &= ~(unsigned)COLUMN_SRCLINE;
	if (line->event->cls->has_symbolic_address)
		print_frame_columns(&without_source, frame_at(line, address));
}

void print_columns_before_place(const struct line *line)
{
	struct buffer *out = &line->worker->out;
	bool is_split = line->event->cls->sample_parts & SAMPLE_WEIGHT_STRUCT;
	struct sample sample;

	event_read_sample(line->event, &sample);
	if (line->columns & COLUMN_ADDR)
		print_address(line, sample.address);
	if (line->columns & COLUMN_DATA_SRC) {
		print_wide_hex(out, sample.data_source);
		buffer_char(out, ' ');
		data_source_print(out, sample.data_source);
	}
	if (line->columns & COLUMN_WEIGHT)
		print_wide_decimal(out, is_split ? low_bits(sample.weight, 32) : sample.weight);
	if (line->columns & COLUMN_INS_LAT)
		print_wide_decimal(out, bits_at(sample.weight, 32, 16));
	if (line->columns & COLUMN_RETIRE_LAT)
		print_wide_decimal(out, bits_at(sample.weight, 48, 16));
	if (line->columns & COLUMN_CGROUP) {
		buffer_char(out, ' ');
		buffer_plain(out, text_of(sample.cgroup_name ? sample.cgroup_name : "unknown"));
	}
}

static void print_registers(struct buffer *out, const struct arch *arch,
			    const struct registers *registers)
{
	uint64_t value;

	if (!registers->abi)
		return;
	buffer_string(out, " ABI:");
	buffer_unsigned(out, registers->abi);
	buffer_char(out, ' ');
	for (unsigned number = 0; number < 64; number++) {
		if (!registers_get(registers, number, &value))
			continue;
		buffer_text_right(out, text_of(arch_register_name(arch, number)), 5);
		buffer_string(out, ":0x");
		buffer_hex(out, value);
		buffer_char(out, ' ');
	}
}

static void print_branch_end(const struct line *line, uint64_t address)
{
	struct buffer *out = &line->worker->out;
	bool is_plain = line->columns & COLUMN_BRSTACK;
	const struct frame *frame =
		is_plain && !(line->columns & COLUMN_DSO) ? NULL : frame_at(line, address);

	if (!is_plain && line->columns & COLUMN_BRSTACKSYM) {
		print_symbol(out, frame, true);
	} else {
		buffer_string(out, "0x");
		buffer_hex(out, is_plain || !frame->module ? address : frame->address);
	}
	if (frame)
		print_module(out, frame, line->columns);
}

static void print_branch(const struct line *line, const struct branch *branch)
{
	struct buffer *out = &line->worker->out;
	char flags[] = "/-/-/-/";

	if (line->columns & COLUMN_BRSTACK || !(line->columns & COLUMN_BRSTACKSYM))
		buffer_char(out, ' ');
	print_branch_end(line, branch->from);
	buffer_char(out, '/');
	print_branch_end(line, branch->to);
	if (branch->predicted || branch->mispredicted)
		flags[1] = branch->predicted ? 'P' : 'M';
	if (branch->in_transaction)
		flags[3] = 'X';
	if (branch->aborted)
		flags[5] = 'A';
	buffer_string(out, flags);
	buffer_unsigned(out, branch->cycles);
	buffer_char(out, '/');
	buffer_string(out, branch_type_name(branch));
	buffer_char(out, '/');
	buffer_string(out, branch->speculation ? branch_speculation_name(branch) : "-");
	buffer_char(out, ' ');
}

// Rows of eight bytes, in hex and as characters, and then as a string if that is what they are.
static void print_bpf_output(struct buffer *out, struct bytes raw)
{
	struct text text = text_of_bytes(raw);

	buffer_char(out, '\n');
	for (size_t at = 0; at < raw.size; at += 8) {
		struct bytes row = bytes_slice(raw, at, 8);

		buffer_printf(out, "%17s %04zx:", at ? "" : "BPF output:", at);
		for (size_t i = 0; i < row.size; i++)
			buffer_printf(out, " %02x", row.data[i]);
		buffer_repeat(out, ' ', 3 * (ptrdiff_t)(8 - row.size) + 2);
		for (size_t i = 0; i < row.size; i++)
			buffer_char(out,
				    (char)(row.data[i] >= ' ' && row.data[i] < 0x7f ? row.data[i]
										    : '.'));
		buffer_repeat(out, ' ', (ptrdiff_t)(8 - row.size));
		buffer_char(out, '\n');
	}
	if (text.length && text.length < raw.size && text_is_plain(text))
		buffer_printf(out, "%17s \"%.*s\"\n", "BPF string:", TEXT_ARGUMENTS(text));
}

void print_columns_after_place(const struct line *line)
{
	struct buffer *out = &line->worker->out;
	const struct arch *arch = line->event->cls->trace->arch;
	struct sample sample;

	event_read_sample(line->event, &sample);
	if (line->columns & COLUMN_IREGS)
		print_registers(out, arch, &sample.interrupt_registers);
	if (line->columns & COLUMN_UREGS)
		print_registers(out, arch, &sample.user_registers);
	if (line->columns & (COLUMN_BRSTACK | COLUMN_BRSTACKSYM | COLUMN_BRSTACKOFF))
		for (size_t i = 0; i < branch_count(&sample.branches); i++) {
			struct branch branch = branch_at(&sample.branches, i);

			print_branch(line, &branch);
		}
	// Other software events have four bytes of padding there.
	if (line->columns & COLUMN_BPF_OUTPUT && sample.raw.size > 4)
		print_bpf_output(out, sample.raw);
	if (line->columns & COLUMN_PHYS_ADDR)
		print_wide_hex(out, sample.physical_address);
	if (line->columns & COLUMN_DATA_PAGE_SIZE) {
		buffer_char(out, ' ');
		page_size_print(out, sample.data_page_size);
	}
	if (line->columns & COLUMN_CODE_PAGE_SIZE) {
		buffer_char(out, ' ');
		page_size_print(out, sample.code_page_size);
	}
}

static void print_flags(struct buffer *out, const struct event *event)
{
	static const char *const modes[8] = { "", "K", "U", "H", "G", "g", "", "" };
	enum event_kind kind = event->cls->kind;
	size_t start = out->length;

	buffer_string(out, modes[event->mode]);
	if (kind == EVENT_MAPPING && !event->mapping->is_executable)
		buffer_char(out, 'M');
	else if (kind == EVENT_COMM && event->task_change->is_exec)
		buffer_char(out, 'E');
	else if (kind == EVENT_SWITCH && event->task_change->is_out)
		buffer_string(out, event->task_change->is_preempted ? "Sp" : "S");
	buffer_pad(out, start, 6);
}

static void print_date(struct buffer *out, uint64_t since_epoch, bool in_nanoseconds)
{
	uint64_t fraction = since_epoch % NS_PER_SECOND;

	buffer_date(out, since_epoch, false);
	buffer_printf(out, ".%0*" PRIu64 " ", in_nanoseconds ? 9 : 6,
		      in_nanoseconds ? fraction : fraction / 1000);
}

void print_flags_and_date(const struct line *line)
{
	const struct event *event = line->event;
	const struct trace_clock *clock = &event->cls->trace->clock;

	if (line->columns & COLUMN_MISC)
		print_flags(&line->worker->out, event);
	if (line->columns & COLUMN_TOD && clock->has_epoch && event->has & HAS_TIME)
		print_date(&line->worker->out, event->time + (uint64_t)clock->epoch_offset,
			   line->options->nanoseconds);
}
