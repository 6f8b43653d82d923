#include "formats/perf/attr.h"

#include <inttypes.h>

const char *const hardware_event_names[] = {
	"cycles",
	"instructions",
	"cache-references",
	"cache-misses",
	"branches",
	"branch-misses",
	"bus-cycles",
	"stalled-cycles-frontend",
	"stalled-cycles-backend",
	"ref-cycles",
	NULL,
};

const char *const software_event_names[] = {
	"cpu-clock",
	"task-clock",
	"page-faults",
	"context-switches",
	"cpu-migrations",
	"minor-faults",
	"major-faults",
	"alignment-faults",
	"emulation-faults",
	"dummy",
	"bpf-output",
	"cgroup-switches",
	NULL,
};

static uint64_t bit_fields_layout(struct codec *codec, uint64_t value, const uint8_t *widths,
				  unsigned unit)
{
	if (!codec->cursor.big_endian)
		return codec_uint(codec, value, unit / 8);
	value = codec_uint(codec, bit_fields_mirror(value, widths, unit, false), unit / 8);
	return bit_fields_mirror(value, widths, unit, true);
}

// The fields after `type` and `size`. Past the codec's end they read as zero and are not written.
static void fields_layout(struct codec *codec, struct perf_attr *attr)
{
	static const uint8_t flag_widths[] = { 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 0 };
	static const uint8_t single_bits[] = { 0 };

	codec_u64(codec, &attr->config);
	codec_u64(codec, &attr->sample_period);
	codec_u64(codec, &attr->sample_type);
	codec_u64(codec, &attr->read_format);
	attr->flags = bit_fields_layout(codec, attr->flags, flag_widths, 64);
	codec_u32(codec, &attr->wakeup);
	codec_u32(codec, &attr->breakpoint_type);
	codec_u64(codec, &attr->config1);
	codec_u64(codec, &attr->config2);
	codec_u64(codec, &attr->branch_sample_type);
	codec_u64(codec, &attr->sample_regs_user);
	codec_u32(codec, &attr->sample_stack_user);
	codec_i32(codec, &attr->clockid);
	codec_u64(codec, &attr->sample_regs_intr);
	codec_u32(codec, &attr->aux_watermark);
	codec_u16(codec, &attr->sample_max_stack);
	codec_u16(codec, &attr->reserved);
	codec_u32(codec, &attr->aux_sample_size);
	attr->aux_action = (uint32_t)bit_fields_layout(codec, attr->aux_action, single_bits, 32);
	codec_u64(codec, &attr->sig_data);
	codec_u64(codec, &attr->config3);
	codec_u64(codec, &attr->config4);
	codec_bytes(codec, &attr->tail, codec->cursor.left);
}

void attr_layout(struct codec *codec, struct perf_attr *attr)
{
	codec_u32(codec, &attr->type);
	codec_u32(codec, &attr->size);
	// The first perf left the size at zero.
	size_t size = attr->size ? attr->size : ATTR_SIZE_FIRST;

	if (size < ATTR_SIZE_FIRST) {
		cursor_fail(&codec->cursor);
		return;
	}
	struct codec fields = *codec;

	codec_pad(codec, size - 8);
	fields.cursor.left = codec_overrun(codec) ? 0 : size - 8;
	if (codec->mode != CODEC_MEASURE)
		fields_layout(&fields, attr);
}

static const char *name_at(const char *const *names, uint64_t index, const char *otherwise)
{
	for (; *names && index; index--)
		names++;
	return *names ? *names : otherwise;
}

bool attr_print_cache_name(struct buffer *out, uint64_t config)
{
	static const char *const caches[] = { "L1-dcache", "L1-icache", "LLC", "dTLB",
					      "iTLB",      "branch",    "node" };
	static const char *const accesses[] = { "loads", "stores", "prefetches" };
	static const char *const misses[] = { "load-misses", "store-misses", "prefetch-misses" };
	uint64_t cache = bits_at(config, 0, 8), operation = bits_at(config, 8, 8);
	uint64_t result = bits_at(config, 16, 8);

	if (cache >= ARRAY_LENGTH(caches) || operation >= ARRAY_LENGTH(accesses) || result > 1)
		return false;
	buffer_printf(out, "%s-%s", caches[cache], (result ? misses : accesses)[operation]);
	return true;
}

static void print_modifiers(struct buffer *out, const struct perf_attr *attr)
{
	bool excludes_level = attr->flags & ATTR_EXCLUDE_LEVELS;
	bool is_modified = excludes_level || attr_precise_level(attr);
	size_t start = out->length;

	buffer_char(out, ':');
	if (excludes_level) {
		buffer_repeat(out, 'k', !attr_flag(attr, ATTR_EXCLUDE_KERNEL));
		buffer_repeat(out, 'u', !attr_flag(attr, ATTR_EXCLUDE_USER));
		buffer_repeat(out, 'h', !attr_flag(attr, ATTR_EXCLUDE_HV));
	}
	buffer_repeat(out, 'p', (ptrdiff_t)attr_precise_level(attr));
	// perf spells out host and guest only where they differ from what it would assume.
	if (attr_flag(attr, ATTR_EXCLUDE_HOST) ||
	    attr_flag(attr, ATTR_EXCLUDE_GUEST) == is_modified) {
		buffer_repeat(out, 'H', !attr_flag(attr, ATTR_EXCLUDE_HOST));
		buffer_repeat(out, 'G', !attr_flag(attr, ATTR_EXCLUDE_GUEST));
	}
	if (out->length == start + 1)
		out->length = start;
}

void attr_print_name(struct buffer *out, const struct perf_attr *attr)
{
	switch (attr->type) {
	case ATTR_HARDWARE: // the upper half of a generic event's config chooses a hybrid CPU's PMU
		buffer_string(out, name_at(hardware_event_names, (uint32_t)attr->config,
					   "unknown-hardware"));
		break;
	case ATTR_SOFTWARE:
		buffer_string(out, name_at(software_event_names, attr->config, "unknown-software"));
		break;
	case ATTR_TRACEPOINT:
		buffer_printf(out, "tracepoint:%" PRIu64, attr->config);
		return;
	case ATTR_HARDWARE_CACHE:
		if (!attr_print_cache_name(out, attr->config))
			buffer_string(out, "invalid-cache");
		break;
	case ATTR_RAW:
		buffer_printf(out, "raw 0x%" PRIx64, attr->config);
		break;
	case ATTR_BREAKPOINT:
		buffer_printf(out, "mem:0x%" PRIx64 ":", attr->config1);
		for (unsigned bit = 0; bit < 3; bit++)
			buffer_repeat(out, "rwx"[bit], (attr->breakpoint_type & BIT(bit)) != 0);
		break;
	default:
		buffer_printf(out, "unknown attr type: %" PRIu32, attr->type);
		return;
	}
	print_modifiers(out, attr);
}
