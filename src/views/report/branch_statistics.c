// Counts and prints the types of branches.
#include "views/report/branch_statistics.h"

enum {
	TYPE_UNKNOWN,
	TYPE_CONDITIONAL,
	TYPE_EXTENDED = BRANCH_TYPE_COUNT - 1
};

void branch_statistics_count(struct branch_statistics *statistics, const struct branch *branch)
{
	uint64_t changed_bits = branch->from ^ branch->to;

	if (branch->type == TYPE_UNKNOWN || !branch->from)
		return;
	statistics->total++;
	statistics->by_type[branch->type == TYPE_EXTENDED ? BRANCH_TYPE_COUNT + branch->new_type
							  : branch->type]++;
	if (branch->type == TYPE_CONDITIONAL)
		statistics
			->by_reach[branch->to > branch->from ? BRANCH_FORWARD : BRANCH_BACKWARD]++;
	if (changed_bits >= 4 << 10)
		statistics
			->by_reach[changed_bits >= 2 << 20 ? BRANCH_ACROSS_2M : BRANCH_ACROSS_4K]++;
}

void branch_statistics_move(struct branch_statistics *to, struct branch_statistics *from)
{
	to->total += from->total;
	for (size_t i = 0; i < ARRAY_LENGTH(to->by_reach); i++)
		to->by_reach[i] += from->by_reach[i];
	for (size_t i = 0; i < ARRAY_LENGTH(to->by_type); i++)
		to->by_type[i] += from->by_type[i];
	*from = (struct branch_statistics){ 0 };
}

static void print_share(struct buffer *out, const char *name, uint64_t count, uint64_t total)
{
	if (count)
		buffer_printf(out, "\n%8s: %5.1f%%", name, 100.0 * (double)count / (double)total);
}

void branch_statistics_print(const struct branch_statistics *statistics, struct buffer *out)
{
	static const char *const reach_names[] = { "COND_FWD", "COND_BWD", "CROSS_4K", "CROSS_2M" };

	if (!statistics->total)
		return;
	buffer_string(out, "\n#\n# Branch Statistics:\n#");
	for (size_t i = 0; i < ARRAY_LENGTH(reach_names); i++)
		print_share(out, reach_names[i], statistics->by_reach[i], statistics->total);
	for (size_t i = 0; i < ARRAY_LENGTH(statistics->by_type); i++) {
		struct branch example = { .type = (uint8_t)MIN(i, TYPE_EXTENDED),
					  .new_type = (uint8_t)(i % BRANCH_TYPE_COUNT) };

		print_share(out, branch_type_name(&example), statistics->by_type[i],
			    statistics->total);
	}
	buffer_char(out, '\n');
}
