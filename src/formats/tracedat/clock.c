#include "formats/tracedat/clock.h"

#include "base/text.h"

#define TIME_SHIFT_INTERPOLATES 1

// The clocks that count nanoseconds, as tracefs and as the other formats name them.
static const struct {
	const char *tracefs_name, *name;
} nanosecond_clocks[] = {
	{ "local", "local" },    { "global", "global" },          { "perf", "perf" },
	{ "mono", "monotonic" }, { "mono_raw", "monotonic_raw" }, { "boot", "boottime" },
	{ "tai", "tai" },
};

void clock_deinit(struct clock *clock)
{
	vector_each(cpu, &clock->cpus)
		vector_deinit(&cpu->samples);
	vector_deinit(&clock->cpus);
}

void clock_set_name(struct clock *clock, struct text text)
{
	struct text name = TEXT("");

	text_split(&text, '[', &name);
	text_split(&text, ']', &name);
	if (name.length)
		clock->name = name;
}

static int compare_samples(const void *a, const void *b)
{
	return COMPARE(((const struct time_sample *)a)->time,
		       ((const struct time_sample *)b)->time);
}

static void read_samples(struct cpu_time_shift *cpu, struct cursor *option)
{
	uint32_t count = cursor_u32(option);
	struct words times = cursor_words(option, count, 8),
		     offsets = cursor_words(option, count, 8);
	struct words multipliers = cursor_words(option, count, 8);

	for (size_t i = 0; i < multipliers.count; i++)
		vector_push(&cpu->samples,
			    (struct time_sample){ words_at(times, i), (int64_t)words_at(offsets, i),
						  words_at(multipliers, i), 0 });
}

bool clock_read_time_shift(struct clock *clock, struct cursor *option)
{
	struct clock shifted = *clock;

	cursor_skip(option, 8); // which recording is the host's
	shifted.interpolates = cursor_u32(option) & TIME_SHIFT_INTERPOLATES;
	memset(&shifted.cpus, 0, sizeof(shifted.cpus));
	for (uint32_t cpu = 0, count = cursor_u32(option); cpu < count && !option->overrun; cpu++)
		read_samples(vector_slot(&shifted.cpus, cpu), option);
	bool has_shifts = option->left; // a later addition

	vector_each(cpu, &shifted.cpus) {
		vector_each(sample, &cpu->samples)
			sample->shift = has_shifts ? cursor_u64(option) : 0;
		vector_sort(&cpu->samples, compare_samples);
	}
	clock_deinit(option->overrun ? &shifted : clock);
	if (!option->overrun)
		*clock = shifted;
	return !option->overrun;
}

void clock_read_scale(struct clock *clock, struct cursor *option)
{
	clock->multiplier = cursor_u32(option);
	clock->shift = cursor_u32(option);
}

void clock_describe(const struct clock *clock, struct trace *trace)
{
	trace->clock.has_epoch = clock->has_date;
	if (!clock->name.length)
		return;
	for (size_t i = 0; i < ARRAY_LENGTH(nanosecond_clocks); i++)
		if (text_is(clock->name, nanosecond_clocks[i].tracefs_name))
			trace->clock.name = nanosecond_clocks[i].name;
	if (!trace->clock.name) {
		trace->clock.name = arena_string(&trace->arena, clock->name);
		trace->clock.counts_ticks = !clock->multiplier;
	}
}

const char *clock_tracefs_name(const struct trace *trace)
{
	for (size_t i = 0; trace->clock.name && i < ARRAY_LENGTH(nanosecond_clocks); i++)
		if (!strcmp(trace->clock.name, nanosecond_clocks[i].name))
			return nanosecond_clocks[i].tracefs_name;
	return trace->clock.counts_ticks ? trace->clock.name : NULL;
}

// (a * b) >> shift, from a product of 128 bits, which a 32-bit compiler has no type for.
static uint64_t scale(uint64_t a, uint64_t b, uint64_t shift)
{
	uint64_t a_low = low_bits(a, 32), a_high = a >> 32, b_low = low_bits(b, 32),
		 b_high = b >> 32;
	uint64_t middle = a_high * b_low + (a_low * b_low >> 32);
	uint64_t high =
		a_high * b_high + (middle >> 32) + ((low_bits(middle, 32) + a_low * b_high) >> 32);

	if (shift >= 64)
		return shift < 128 ? high >> (shift - 64) : 0;
	return shift ? high << (64 - shift) | a * b >> shift : a * b;
}

// As trace-cmd does, outside the samples it goes by the nearest two, and it takes only the offset
// of a lone one.
static uint64_t shift_time(const struct clock *clock, const struct cpu_time_shift *cpu,
			   uint64_t time)
{
	const struct time_sample *before = cpu->samples.items;

	if (cpu->samples.count < 2)
		return time + (before ? (uint64_t)before->offset : 0);
	for (size_t count = cpu->samples.count - 1; count > 1; count -= count / 2)
		if (before[count / 2].time <= time)
			before += count / 2;
	uint64_t offset = (uint64_t)before->offset;
	int64_t interval = (int64_t)(before[1].time - before->time);

	if (clock->interpolates && interval > 0) {
		uint64_t drift = (time - before->time) * ((uint64_t)before[1].offset - offset);

		offset += (uint64_t)((int64_t)(drift + (uint64_t)interval / 2) / interval);
	}
	return scale(time, before->multiplier, before->shift) + offset;
}

uint64_t clock_convert(const struct clock *clock, int32_t cpu, uint64_t time)
{
	if (cpu >= 0 && (size_t)cpu < clock->cpus.count)
		time = shift_time(clock, &clock->cpus.items[cpu], time);
	return clock->multiplier ? scale(time, clock->multiplier, clock->shift) : time;
}
