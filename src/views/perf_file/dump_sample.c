// -D: the lines for what a sample holds beyond its header.
#include <inttypes.h>

#include "views/data_source.h"
#include "views/perf_file/perf_file.h"

static void print_numbered(struct buffer *out, size_t number, uint64_t word, const char *ending)
{
	char *to = put_text(buffer_reserve(out, 64), TEXT("..... "));

	to = put_fixed_hex(put_text(put_unsigned_right(to, number, 2), TEXT(": ")), word, 16);
	buffer_commit(out, to);
	buffer_string(out, ending);
}

static void print_count(struct buffer *out, const char *heading, size_t count)
{
	buffer_string(out, heading);
	buffer_unsigned(out, count);
	buffer_char(out, '\n');
}

// A hardware call stack has the innermost callee, and then each call's origin.
static void print_open_calls(struct buffer *out, size_t first_number,
			     const struct branch_stack *calls)
{
	for (size_t i = 0; i < branch_count(calls); i++) {
		if (!i)
			print_numbered(out, first_number, branch_at(calls, 0).to, "\n");
		print_numbered(out, first_number + i + 1, branch_at(calls, i).from, "\n");
	}
}

static void print_chain(struct buffer *out, const struct sample *sample)
{
	size_t user = 0,
	       calls = sample->branches.is_call_stack ? branch_count(&sample->branches) : 0;

	while (calls && user < sample->chain.count && words_at(sample->chain, user) != CHAIN_USER)
		user++;
	if (calls && user < sample->chain.count) {
		print_count(out, "... LBR call chain: nr:", user + calls + 2);
		for (size_t i = 0; i <= user; i++)
			print_numbered(out, i, words_at(sample->chain, i), "\n");
		print_open_calls(out, user + 1, &sample->branches);
	}
	print_count(out, "... FP chain: nr:", sample->chain.count);
	for (size_t i = 0; i < sample->chain.count; i++)
		print_numbered(out, i, words_at(sample->chain, i), "\n");
}

static void print_branch(struct buffer *out, size_t number, const struct branch *branch)
{
	print_numbered(out, number, branch->from, " -> ");
	buffer_commit(out, put_fixed_hex(buffer_reserve(out, 16), branch->to, 16));
	buffer_char(out, ' ');
	buffer_unsigned(out, branch->cycles);
	buffer_string(out, " cycles ");
	buffer_char(out, branch->mispredicted ? 'M' : ' ');
	buffer_char(out, branch->predicted ? 'P' : ' ');
	buffer_char(out, branch->aborted ? 'A' : ' ');
	buffer_char(out, branch->in_transaction ? 'T' : ' ');
	buffer_string(out, " 0 "); // perf shows the reserved bits
	buffer_string(out, branch_type_name(branch));
	buffer_char(out, ' ');
	buffer_string(out, branch_speculation_name(branch));
	buffer_char(out, '\n');
}

static void print_branches(struct buffer *out, const struct branch_stack *stack)
{
	if (stack->is_call_stack) {
		print_count(out, "... branch callstack: nr:", branch_count(stack) + 1);
		print_open_calls(out, 0, stack);
	} else {
		print_count(out, "... branch stack: nr:", branch_count(stack));
		for (size_t i = 0; i < branch_count(stack); i++) {
			struct branch branch = branch_at(stack, i);

			print_branch(out, i, &branch);
		}
	}
	if (stack->counters.count)
		print_count(out, "... branch stack counters: nr:", stack->counters.count);
	for (size_t i = 0; i < stack->counters.count; i++)
		print_numbered(out, i, words_at(stack->counters, i), "\n");
}

static void print_registers(struct buffer *out, const char *whose, const struct arch *arch,
			    const struct registers *registers)
{
	uint64_t value;

	if (!registers->abi)
		return;
	buffer_printf(out, "... %s regs: mask 0x%" PRIx64 " ABI %s\n", whose, registers->mask,
		      registers->abi & REGISTERS_32_BIT ? "32-bit" : "64-bit");
	for (unsigned number = 0; number < 64; number++) {
		if (!registers_get(registers, number, &value))
			continue;
		buffer_string(out, ".... ");
		buffer_text_left(out, text_of(arch_register_name(arch, number)), 5);
		buffer_string(out, " 0x");
		buffer_commit(out, put_text(put_fixed_hex(buffer_reserve(out, 17), value, 16),
					    TEXT("\n")));
	}
}

static void print_counters(struct buffer *out, uint64_t format, const struct sample *sample)
{
	buffer_string(out, "... sample_read:\n");
	for (size_t i = 0; i < sample->counter_count; i++) {
		struct counter counter = counter_at(sample->counters, format, i);

		if (!i && format & READ_TIME_ENABLED)
			buffer_printf(out, "...... time enabled %016" PRIx64 "\n",
				      counter.time_enabled);
		if (!i && format & READ_TIME_RUNNING)
			buffer_printf(out, "...... time running %016" PRIx64 "\n",
				      counter.time_running);
		if (!i && format & READ_GROUP)
			print_count(out, ".... group nr ", (size_t)sample->counter_count);
		buffer_printf(out, "..... id %016" PRIx64 ", value %016" PRIx64, counter.id,
			      counter.value);
		if (format & READ_LOST)
			buffer_printf(out, ", lost %" PRIu64, counter.lost);
		buffer_char(out, '\n');
	}
}

static void print_page_size(struct buffer *out, const char *kind, uint64_t size)
{
	buffer_printf(out, " .. %s page size: ", kind);
	page_size_print(out, size);
	buffer_char(out, '\n');
}

void dump_sample_parts(struct buffer *out, const struct perf_event *owner, const uint8_t *record,
		       const struct sample *sample)
{
	uint64_t parts = owner->shape.parts, weight = sample->weight;

	if (parts & SAMPLE_CALLCHAIN)
		print_chain(out, sample);
	if (parts & SAMPLE_BRANCH_STACK)
		print_branches(out, &sample->branches);
	print_registers(out, "user", owner->cls.trace->arch, &sample->user_registers);
	print_registers(out, "intr", owner->cls.trace->arch, &sample->interrupt_registers);
	if (parts & SAMPLE_STACK_USER)
		buffer_printf(out, "... ustack: size %" PRIu64 ", offset 0x%tx\n",
			      sample->stack_used, sample->stack.data - 8 - record);
	if (parts & SAMPLE_WEIGHT_STRUCT)
		buffer_printf(out, "... weight: %" PRIu64 ",0x%" PRIx64 ",0x%" PRIx64 "\n",
			      low_bits(weight, 32), bits_at(weight, 32, 16),
			      bits_at(weight, 48, 16));
	else if (parts & SAMPLE_WEIGHT)
		buffer_printf(out, "... weight: %" PRIu64 "\n", weight);
	if (parts & SAMPLE_DATA_SRC)
		buffer_printf(out, " . data_src: 0x%" PRIx64 "\n", sample->data_source);
	if (parts & SAMPLE_PHYS_ADDR)
		buffer_printf(out, " .. phys_addr: 0x%" PRIx64 "\n", sample->physical_address);
	if (parts & SAMPLE_DATA_PAGE_SIZE)
		print_page_size(out, "data", sample->data_page_size);
	if (parts & SAMPLE_CODE_PAGE_SIZE)
		print_page_size(out, "code", sample->code_page_size);
	if (parts & SAMPLE_TRANSACTION)
		buffer_printf(out, "... transaction: %" PRIx64 "\n", sample->transaction);
	if (parts & SAMPLE_READ)
		print_counters(out, owner->shape.read_format, sample);
}
