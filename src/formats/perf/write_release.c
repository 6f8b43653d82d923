#include "formats/perf/write_release.h"

#include "base/text.h"

// Mostly the long-term releases, which are what old systems have.
static const struct perf_release releases[] = {
	// clang-format off
	{ 3, 16,  96, ATTR_COMM_EXEC,      SAMPLE_TRANSACTION,   READ_GROUP, 11, RECORD_MMAP2,            RECORD_FINISHED_ROUND },
	{ 4,  4, 112, ATTR_CONTEXT_SWITCH, SAMPLE_REGS_INTR,     READ_GROUP, 14, RECORD_SWITCH_CPU_WIDE,  RECORD_AUXTRACE_ERROR },
	{ 4,  9, 112, ATTR_WRITE_BACKWARD, SAMPLE_REGS_INTR,     READ_GROUP, 16, RECORD_SWITCH_CPU_WIDE,  RECORD_TIME_CONV },
	{ 4, 14, 112, ATTR_NAMESPACES,     SAMPLE_PHYS_ADDR,     READ_GROUP, 17, RECORD_NAMESPACES,       RECORD_FEATURE },
	{ 5,  4, 112, ATTR_AUX_OUTPUT,     SAMPLE_PHYS_ADDR,     READ_GROUP, 17, RECORD_BPF_EVENT,        RECORD_COMPRESSED },
	{ 5, 10, 120, ATTR_TEXT_POKE,      SAMPLE_CGROUP,        READ_GROUP, 18, RECORD_TEXT_POKE,        RECORD_COMPRESSED },
	{ 5, 15, 128, ATTR_SIGTRAP,        SAMPLE_WEIGHT_STRUCT, READ_GROUP, 18, RECORD_TEXT_POKE,        RECORD_COMPRESSED },
	{ 6,  1, 128, ATTR_SIGTRAP,        SAMPLE_WEIGHT_STRUCT, READ_LOST,  19, RECORD_AUX_OUTPUT_HW_ID, RECORD_FINISHED_INIT },
	{ 6,  6, 136, ATTR_SIGTRAP,        SAMPLE_WEIGHT_STRUCT, READ_LOST,  19, RECORD_AUX_OUTPUT_HW_ID, RECORD_FINISHED_INIT },
	{ 6, 12, 136, ATTR_SIGTRAP,        SAMPLE_WEIGHT_STRUCT, READ_LOST,  20, RECORD_AUX_OUTPUT_HW_ID, RECORD_FINISHED_INIT },
	// clang-format on
};

struct error *perf_release_find(const char *version, const struct perf_release **ret)
{
	struct text rest = text_of(version);
	uint64_t major, minor;

	if (!text_consume_unsigned(&rest, 10, &major) || !text_consume(&rest, TEXT(".")) ||
	    !text_consume_unsigned(&rest, 10, &minor))
		return error_usage("not a version such as 5.15");
	for (size_t i = ARRAY_LENGTH(releases); i--;) {
		*ret = &releases[i];
		if (major > (*ret)->major || (major == (*ret)->major && minor >= (*ret)->minor))
			return NULL;
	}
	return error_usage("the oldest release that can be written for is %u.%u", releases->major,
			   releases->minor);
}

bool perf_release_has_record(const struct perf_release *release, uint32_t type)
{
	return type <= (type < RECORD_FIRST_USER_TYPE ? release->last_kernel_record
						      : release->last_user_record);
}

static uint64_t up_to(uint64_t last_bit)
{
	return last_bit * 2 - 1;
}

void perf_release_lower_attr(const struct perf_release *release, struct perf_attr *attr)
{
	if (attr->sample_type & SAMPLE_WEIGHT_STRUCT &&
	    release->last_sample_part < SAMPLE_WEIGHT_STRUCT)
		attr->sample_type |= SAMPLE_WEIGHT;
	attr->size = MIN(attr->size, release->attr_size);
	attr->flags &= up_to(BIT(release->last_flag));
	attr->sample_type &= up_to(release->last_sample_part);
	attr->read_format &= up_to(release->last_read_part);
	attr->branch_sample_type = low_bits(attr->branch_sample_type, release->branch_type_bits);
	attr->aux_action = 0; // reserved, and checked to be zero
}

// Takes each counter's last word off: how many of its samples were lost.
static struct words without_losses(struct words counters, uint64_t read_format,
				   struct arena *scratch)
{
	size_t times = counter_time_words(read_format), each = counter_words(read_format),
	       count = 0;
	uint64_t *kept = ARENA_ARRAY(scratch, uint64_t, counters.count);

	for (size_t i = 0; i < counters.count; i++)
		if (i < times || (i - times) % each != each - 1)
			kept[count++] = words_at(counters, i);
	return host_words(kept, count);
}

void perf_lower_sample(const struct sample_shape *from, const struct sample_shape *to,
		       struct sample *sample, struct arena *scratch)
{
	if (from->read_format & ~to->read_format & READ_LOST)
		sample->counters = without_losses(sample->counters, from->read_format, scratch);
	if (from->parts & ~to->parts & SAMPLE_WEIGHT_STRUCT)
		sample->weight = low_bits(sample->weight, 32);
	sample->user_registers.abi &= ~(uint64_t)REGISTERS_SIMD;
	sample->interrupt_registers.abi &= ~(uint64_t)REGISTERS_SIMD;
}

void perf_release_lower_record(const struct perf_release *release, const struct sample_shape *from,
			       const struct sample_shape *to, struct perf_record *record,
			       struct arena *scratch)
{
	if (record->type == RECORD_READ && from->read_format & ~to->read_format & READ_LOST)
		record->body.thread.words =
			without_losses(record->body.thread.words, from->read_format, scratch);
	if (record->type == RECORD_MMAP2 && release->last_flag < ATTR_BUILD_ID)
		record->misc &= (uint16_t)~MISC_MMAP_BUILD_ID;
}
