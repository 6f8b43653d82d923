// An event's attribute as text, for `evlist -v` and --header.
#include <inttypes.h>

#include "base/escape.h"
#include "base/text.h"
#include "views/perf_file/perf_file.h"

// Lists of names are separated by spaces, and indexed by number or by bit.
static struct text name_at(const char *names, uint64_t index)
{
	struct text rest = text_of(names), name;

	while (text_split(&rest, ' ', &name))
		if (!index--)
			return name;
	return TEXT("");
}

static void print_label(struct buffer *out, const char *prefix, struct text name)
{
	if (!name.length)
		return;
	buffer_printf(out, " (%s", prefix);
	buffer_plain(out, name);
	buffer_char(out, ')');
}

static void print_type_label(struct buffer *out, const struct perf_file *file, uint32_t type)
{
	struct feature_values pmus = file->features[FEATURE_PMU_MAPPINGS].values;

	for (uint64_t left = feature_number(&pmus); left; left--) {
		uint64_t number = feature_number(&pmus);
		struct text name = feature_text(&pmus);

		if (number == type) {
			print_label(out, "", name);
			return;
		}
	}
	print_label(out, "PERF_TYPE_",
		    name_at("HARDWARE SOFTWARE TRACEPOINT HW_CACHE RAW BREAKPOINT", type));
}

static void print_cache_label(struct buffer *out, uint64_t config)
{
	struct text cache = name_at("L1D L1I LL DTLB ITLB BPU NODE", bits_at(config, 0, 8));
	struct text operation = name_at("READ WRITE PREFETCH", bits_at(config, 8, 8));
	struct text result = name_at("ACCESS MISS", bits_at(config, 16, 8));

	if (cache.length && operation.length && result.length)
		buffer_printf(
			out,
			" (PERF_COUNT_HW_CACHE_RESULT_%.*s | PERF_COUNT_HW_CACHE_OP_%.*s | PERF_COUNT_HW_CACHE_%.*s)",
			TEXT_ARGUMENTS(result), TEXT_ARGUMENTS(operation), TEXT_ARGUMENTS(cache));
}

static void print_config_label(struct buffer *out, const struct perf_event *event)
{
	static const char hardware[] =
		"CPU_CYCLES INSTRUCTIONS CACHE_REFERENCES CACHE_MISSES BRANCH_INSTRUCTIONS "
		"BRANCH_MISSES BUS_CYCLES STALLED_CYCLES_FRONTEND STALLED_CYCLES_BACKEND REF_CPU_CYCLES";
	static const char software[] =
		"CPU_CLOCK TASK_CLOCK PAGE_FAULTS CONTEXT_SWITCHES CPU_MIGRATIONS PAGE_FAULTS_MIN "
		"PAGE_FAULTS_MAJ ALIGNMENT_FAULTS EMULATION_FAULTS DUMMY BPF_OUTPUT CGROUP_SWITCHES";
	const struct perf_attr *attr = &event->attr;

	if (attr->type == ATTR_HARDWARE)
		print_label(out, "PERF_COUNT_HW_", name_at(hardware, attr->config));
	else if (attr->type == ATTR_SOFTWARE)
		print_label(out, "PERF_COUNT_SW_", name_at(software, attr->config));
	else if (attr->type == ATTR_HARDWARE_CACHE)
		print_cache_label(out, attr->config);
	else if (event->tracepoint_name)
		print_label(out, "", text_of(event->tracepoint_name));
}

enum spelling {
	DECIMAL,
	SIGNED,
	HEX,
	SAMPLE_PARTS,
	READ_PARTS,
	BRANCH_KINDS,
};

static void print_bit_names(struct buffer *out, uint64_t value, enum spelling spelling)
{
	static const char *const names[] = {
		[SAMPLE_PARTS] =
			"IP TID TIME ADDR READ CALLCHAIN ID CPU PERIOD STREAM_ID RAW BRANCH_STACK REGS_USER "
			"STACK_USER WEIGHT DATA_SRC IDENTIFIER TRANSACTION REGS_INTR PHYS_ADDR AUX CGROUP "
			"DATA_PAGE_SIZE CODE_PAGE_SIZE WEIGHT_STRUCT",
		[READ_PARTS] = "TOTAL_TIME_ENABLED TOTAL_TIME_RUNNING ID GROUP LOST",
		[BRANCH_KINDS] =
			"USER KERNEL HV ANY ANY_CALL ANY_RETURN IND_CALL ABORT_TX IN_TX NO_TX COND CALL_STACK "
			"IND_JUMP CALL NO_FLAGS NO_CYCLES TYPE_SAVE HW_INDEX PRIV_SAVE COUNTERS",
	};
	static const uint8_t sample_order[] = { 16, 18, 15, 14, 17 }; // as perf lists bits 14 to 18
	const char *separator = "";

	for (unsigned i = 0; i < 64; i++) {
		unsigned bit = spelling == SAMPLE_PARTS && i - 14 < ARRAY_LENGTH(sample_order)
				       ? sample_order[i - 14]
				       : i;
		struct text name = name_at(names[spelling], bit);

		if (!(value & BIT(bit)))
			continue;
		if (name.length)
			buffer_printf(out, "%s%.*s", separator, TEXT_ARGUMENTS(name));
		else
			buffer_printf(out, "%s%#" PRIx64, separator, BIT(bit));
		separator = "|";
	}
}

struct attr_field {
	const char *name;
	uint64_t value;
	enum spelling spelling;
};

static void print_fields(struct buffer *out, const struct attr_field *fields, size_t count,
			 const char *equals)
{
	for (const struct attr_field *field = fields; field < fields + count; field++) {
		if (!field->value)
			continue;
		buffer_printf(out, ", %s%s", field->name, equals);
		if (field->spelling == DECIMAL)
			buffer_unsigned(out, field->value);
		else if (field->spelling == SIGNED)
			buffer_signed(out, (int64_t)field->value);
		else if (field->spelling == HEX)
			buffer_printf(out, "%#" PRIx64, field->value);
		else
			print_bit_names(out, field->value, field->spelling);
	}
}

static void print_flags(struct buffer *out, const struct perf_attr *attr, const char *equals)
{
	static const char names[] =
		"disabled inherit pinned exclusive exclude_user exclude_kernel exclude_hv exclude_idle mmap comm "
		"freq inherit_stat enable_on_exec task watermark precise_ip  mmap_data sample_id_all exclude_host "
		"exclude_guest exclude_callchain_kernel exclude_callchain_user mmap2 comm_exec use_clockid "
		"context_switch write_backward namespaces ksymbol bpf_event aux_output cgroup text_poke build_id "
		"inherit_thread remove_on_exec sigtrap defer_callchain defer_output";

	for (unsigned bit = 0; bit <= ATTR_DEFER_OUTPUT; bit++) {
		struct text name = name_at(names, bit);
		uint64_t value = bits_at(attr->flags, bit, bit == ATTR_PRECISE_IP ? 2 : 1);

		if (value && name.length)
			buffer_printf(out, ", %.*s%s%" PRIu64, TEXT_ARGUMENTS(name), equals, value);
	}
}

void attr_print_fields(struct buffer *out, const struct perf_file *file,
		       const struct perf_event *event, const char *equals)
{
	const struct perf_attr *attr = &event->attr;
	const struct attr_field before_flags[] = {
		{ "{ sample_period, sample_freq }", attr->sample_period, DECIMAL },
		{ "sample_type", attr->sample_type, SAMPLE_PARTS },
		{ "read_format", attr->read_format, READ_PARTS },
	};
	const struct attr_field after_flags[] = {
		{ "{ wakeup_events, wakeup_watermark }", attr->wakeup, DECIMAL },
		{ "bp_type", attr->breakpoint_type, DECIMAL },
		{ "{ bp_addr, config1 }", attr->config1, HEX },
		{ "{ bp_len, config2 }", attr->config2, HEX },
		{ "branch_sample_type", attr->branch_sample_type, BRANCH_KINDS },
		{ "sample_regs_user", attr->sample_regs_user, HEX },
		{ "sample_stack_user", attr->sample_stack_user, DECIMAL },
		{ "clockid", (uint64_t)attr->clockid, SIGNED },
		{ "sample_regs_intr", attr->sample_regs_intr, HEX },
		{ "aux_watermark", attr->aux_watermark, DECIMAL },
		{ "sample_max_stack", attr->sample_max_stack, DECIMAL },
		{ "aux_sample_size", attr->aux_sample_size, DECIMAL },
		{ "sig_data", attr->sig_data, DECIMAL },
		{ "aux_action", attr->aux_action, HEX },
		{ "config3", attr->config3, HEX },
		{ "config4", attr->config4, HEX },
	};

	buffer_printf(out, " type%s%" PRIu32, equals, attr->type);
	print_type_label(out, file, attr->type);
	print_fields(out, &(struct attr_field){ "size", attr->size, DECIMAL }, 1, equals);
	buffer_printf(out, ", config%s%#" PRIx64, equals, attr->config);
	print_config_label(out, event);
	print_fields(out, before_flags, ARRAY_LENGTH(before_flags), equals);
	print_flags(out, attr, equals);
	print_fields(out, after_flags, ARRAY_LENGTH(after_flags), equals);
}
