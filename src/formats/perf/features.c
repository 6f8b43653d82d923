#include "formats/perf/features.h"

#include "base/vector.h"

#define STRING_ALIGNMENT 64

// A layout is spelled with: 4 and 8, numbers of that many bytes; s, a string; [ ] and { }, a list
// whose length comes first in 4 or 8 bytes; ( ), once for each CPU; < >, once for each 64 of a bit
// count that comes first in 8 bytes; ?, where an older file may end.
static const struct {
	const char *name, *layout;
} features[FEATURE_KNOWN_COUNT] = {
#define ROW(name, layout) [FEATURE_##name] = { #name, layout }
	ROW(TRACING_DATA, NULL),
	ROW(BUILD_ID, NULL),
	ROW(HOSTNAME, "s"),
	ROW(OSRELEASE, "s"),
	ROW(VERSION, "s"),
	ROW(ARCH, "s"),
	ROW(NRCPUS, "44"),
	ROW(CPUDESC, "s"),
	ROW(CPUID, "s"),
	ROW(TOTAL_MEM, "8"),
	ROW(CMDLINE, "[s]"),
	ROW(EVENT_DESC, NULL),
	ROW(CPU_TOPOLOGY, "[s][s]?(44)?[s](4)"),
	ROW(NUMA_TOPOLOGY, "[488s]"),
	ROW(BRANCH_STACK, ""),
	ROW(PMU_MAPPINGS, "?[4s]"),
	ROW(GROUP_DESC, "?[s44]"),
	ROW(AUXTRACE, "?{88}"),
	ROW(STAT, ""),
	ROW(CACHE, "4[4444sss]"),
	ROW(SAMPLE_TIME, "88"),
	ROW(MEM_TOPOLOGY, "88{88<8>}"),
	ROW(CLOCKID, "8"),
	ROW(DIR_FORMAT, "8"),
	ROW(BPF_PROG_INFO, NULL),
	ROW(BPF_BTF, NULL),
	ROW(COMPRESSED, "44444"),
	ROW(CPU_PMU_CAPS, "?[ss]"),
	ROW(CLOCK_DATA, "4488"),
	ROW(HYBRID_TOPOLOGY, "?[ss]"),
	ROW(PMU_CAPS, "?[[ss]s]"),
	ROW(CPU_DOMAIN_INFO, NULL),
	ROW(E_MACHINE, "44"),
	ROW(CLN_SIZE, "4"),
	ROW(MEMORY_RANGES, NULL),
#undef ROW
};

const char *feature_name(unsigned feature)
{
	return feature < FEATURE_KNOWN_COUNT ? features[feature].name : NULL;
}

bool feature_has_values(unsigned feature)
{
	return feature < FEATURE_KNOWN_COUNT && features[feature].layout;
}

bool feature_is_flag(unsigned feature)
{
	return feature_has_values(feature) && !*features[feature].layout;
}

static struct feature_value take(struct feature_values *values)
{
	if (!values->count)
		return (struct feature_value){ 0, TEXT("") };
	values->count--;
	return *values->items++;
}

uint64_t feature_number(struct feature_values *values)
{
	return take(values).number;
}

struct text feature_text(struct feature_values *values)
{
	return take(values).text;
}

static void string_layout(struct codec *codec, struct text *text)
{
	codec_text(codec, text, codec_uint(codec, align_up(text->length + 1, STRING_ALIGNMENT), 4));
}

struct walk {
	struct codec codec;
	uint32_t cpu_count;
	struct feature_values to_write;
	VECTOR(struct feature_value) read;
};

// `width` is 0 for a string.
static uint64_t walk_value(struct walk *walk, size_t width)
{
	struct feature_value value = take(&walk->to_write);

	if (width)
		value.number = codec_uint(&walk->codec, value.number, width);
	else
		string_layout(&walk->codec, &value.text);
	if (codec_reading(&walk->codec))
		vector_push(&walk->read, value);
	return value.number;
}

static uint64_t walk_repeat_count(struct walk *walk, char bracket)
{
	if (bracket == '(')
		return walk->cpu_count;
	uint64_t count = walk_value(walk, bracket == '[' ? 4 : 8);

	return bracket == '<' ? count / 64 + (count % 64 != 0) : count;
}

static const char *closing_bracket(const char *opening)
{
	for (int depth = 0;; opening++) {
		depth += strchr("[{(<", *opening) ? 1 : strchr("]})>", *opening) ? -1 : 0;
		if (!depth)
			return opening;
	}
}

// A count may promise more items than there are.
static bool has_more(const struct walk *walk)
{
	return codec_reading(&walk->codec) ? !codec_overrun(&walk->codec) : walk->to_write.count;
}

// Walks up to the end of the layout, or of the brackets that it starts within.
static void walk_layout(struct walk *walk, const char *layout)
{
	struct codec *codec = &walk->codec;

	for (; !strchr("]})>", *layout); layout++) {
		if (*layout == '?') {
			// A feature that came in a record may have padding after it.
			if (codec_reading(codec) ? codec->cursor.left < 8 : !walk->to_write.count)
				return;
		} else if (strchr("48s", *layout)) {
			walk_value(walk, *layout == 's' ? 0 : (size_t)(*layout - '0'));
		} else {
			for (uint64_t n = walk_repeat_count(walk, *layout); n && has_more(walk);
			     n--)
				walk_layout(walk, layout + 1);
			layout = closing_bracket(layout);
		}
	}
}

bool feature_decode(unsigned feature, struct bytes content, bool big_endian, uint32_t cpu_count,
		    struct arena *arena, struct feature_values *ret)
{
	struct walk walk = { .codec = codec_reader(content, big_endian), .cpu_count = cpu_count };

	walk_layout(&walk, features[feature].layout);
	ret->count = codec_overrun(&walk.codec) ? 0 : walk.read.count;
	ret->items = arena_copy(arena, walk.read.items, ret->count * sizeof(*ret->items));
	vector_deinit(&walk.read);
	return !codec_overrun(&walk.codec);
}

void feature_encode(unsigned feature, struct feature_values values, bool big_endian,
		    uint32_t cpu_count, struct buffer *out)
{
	struct walk walk = { .codec = codec_measurer(),
			     .cpu_count = cpu_count,
			     .to_write = values };

	walk_layout(&walk, features[feature].layout);
	walk.codec = codec_writer(buffer_extend(out, walk.codec.size), walk.codec.size, big_endian);
	walk.to_write = values;
	walk_layout(&walk, features[feature].layout);
}

void event_descriptions_layout(struct codec *codec, struct event_descriptions *descriptions,
			       struct arena *arena)
{
	bool is_empty = codec_reading(codec) || !descriptions->count;

	codec_u32(codec, &descriptions->count);
	uint64_t attr_size = codec_uint(codec, is_empty ? 0 : descriptions->items->attr.size, 4);

	if (codec_reading(codec)) {
		if (!cursor_has(&codec->cursor, descriptions->count, ATTR_SIZE_FIRST))
			descriptions->count = 0;
		descriptions->items =
			ARENA_ARRAY(arena, struct event_description, descriptions->count);
	}
	for (uint32_t i = 0; i < descriptions->count; i++) {
		struct event_description *description = &descriptions->items[i];
		size_t start = codec->size;

		attr_layout(codec, &description->attr);
		// A perf that rewrites an older file pads its attributes without changing their
		// size.
		codec_pad(codec, (size_t)attr_size - MIN((size_t)attr_size, codec->size - start));
		uint64_t id_count = codec_uint(codec, description->ids.count, 4);

		string_layout(codec, &description->name);
		codec_words(codec, &description->ids, id_count, 8);
	}
}
