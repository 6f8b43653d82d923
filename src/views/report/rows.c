// Charges each tally to its own row and, with --children, once to the row of each caller.
#include "views/report/row_finder.h"

#define PREFETCH_DISTANCE ((size_t)3) // tallies

// The row that was last charged for a frame in one role.
struct last_row {
	struct row *row;
	uint32_t context;
};

struct charger {
	struct row_finder finder;
	const struct tallies *tallies;
	struct last_row *last_rows; // by role
	uint32_t *next_visit;       // in the list of the rows that the first event charges, or NULL
	size_t first_sum;           // of the current event
	uint32_t context;           // of the current tally
	uint32_t visit;             // differs from one tally to the next
};

static const enum sum sum_of_mode[] = {
	[MODE_UNKNOWN] = SUM_ELSEWHERE,
	[MODE_KERNEL] = SUM_KERNEL,
	[MODE_USER] = SUM_USER,
	[MODE_HYPERVISOR] = SUM_ELSEWHERE,
	[MODE_GUEST_KERNEL] = SUM_GUEST_KERNEL,
	[MODE_GUEST_USER] = SUM_GUEST_USER,
};

ALWAYS_INLINE struct row *row_at(struct charger *charger, uint32_t position)
{
	struct last_row *last = &charger->last_rows[role_at(&charger->finder, position)];

	if (!last->row || last->context != charger->context)
		*last = (struct last_row){ row_finder_find(&charger->finder, position),
					   charger->context };
	return last->row;
}

// Charges a row once for each tally, however often the stack passes through it.
ALWAYS_INLINE void charge_row(struct charger *charger, struct row *row, uint32_t skipped)
{
	const struct row_finder *finder = &charger->finder;
	bool is_first_visit = row->last_visit != charger->visit;

	row->last_visit = charger->visit;
	row->sums[charger->first_sum + SUM_WITH_CHILDREN] +=
		is_first_visit ? finder->tally->period : 0;
	if (charger->next_visit) {
		*charger->next_visit++ = is_first_visit ? row->number : 0;
		row->deepest_stack =
			MAX(row->deepest_stack, (uint16_t)(finder->stack->depth - skipped));
	}
}

static void charge_tally(struct charger *charger, const struct tally *tally)
{
	struct row_finder *finder = &charger->finder;
	const struct layout *layout = finder->layout;

	row_finder_turn_to(finder, tally);
	charger->visit++;
	// Without callers, few rows are charged twice, and contexts would only take up memory.
	charger->context = layout->with_children ? row_finder_context(finder) : charger->visit;
	struct row *row = row_at(charger, OWN_FRAME);
	uint64_t *sums = &row->sums[charger->first_sum];

	sums[SUM_SAMPLES] += tally->samples;
	sums[SUM_PERIOD] += tally->period;
	if (layout->traits & KEY_BY_MODE)
		sums[sum_of_mode[tally->mode]] += tally->period;
	charge_row(charger, row, 0);
	for (uint32_t i = 0; layout->with_children && i < finder->stack->depth; i++)
		charge_row(charger, row_at(charger, i), i);
}

// Each step needs what the one before has loaded, and so is taken for a nearer tally.
enum prefetch_step {
	PREFETCH_CELL = 1,
	PREFETCH_ROW_OR_FRAME,
	PREFETCH_LAST_ROW,
	PREFETCH_STACK
};

ALWAYS_INLINE void prefetch_role(struct charger *charger, const struct tally *tally, uint32_t frame,
				 bool is_own, enum prefetch_step step)
{
	const struct last_row *last = &charger->last_rows[role_index(frame, is_own)];

	if (step == PREFETCH_LAST_ROW)
		__builtin_prefetch(last);
	else if (step == PREFETCH_ROW_OR_FRAME && last->row)
		prefetch_object(last->row);
	else if (step == PREFETCH_ROW_OR_FRAME && frame != NO_FRAME)
		prefetch_object(charger->tallies->table.frames.items[frame].frame);
	else if (step == PREFETCH_CELL && !last->row)
		row_finder_prefetch(&charger->finder, tally, frame, is_own);
}

ALWAYS_INLINE void prefetch_tally(struct charger *charger, const uint32_t *current,
				  enum prefetch_step step)
{
	const struct tallies *tallies = charger->tallies;
	const struct tally *tally = tallies->list.items[current[step * PREFETCH_DISTANCE]];
	const struct numbered_stack *stack = tallies->table.stacks.items[tally->stack];

	if (step == PREFETCH_STACK) {
		__builtin_prefetch(stack);
		return;
	}
	prefetch_role(charger, tally, tally->own_frame, true, step);
	for (uint32_t i = 0; tallies->layout->with_children && i < stack->depth; i++)
		prefetch_role(charger, tally, stack->frames[i], false, step);
}

static void charge_event(struct charger *charger, const struct section_event *event)
{
	for (size_t i = 0; i < event->tallies.count; i++) {
		const uint32_t *index = &event->tallies.items[i];

		if (i + PREFETCH_STACK * PREFETCH_DISTANCE < event->tallies.count) {
			prefetch_tally(charger, index, PREFETCH_STACK);
			prefetch_tally(charger, index, PREFETCH_LAST_ROW);
			prefetch_tally(charger, index, PREFETCH_ROW_OR_FRAME);
			prefetch_tally(charger, index, PREFETCH_CELL);
		}
		charge_tally(charger, charger->tallies->list.items[*index]);
	}
}

// How many times charge_row is called for the tally.
static uint32_t visit_count(const struct tallies *tallies, uint32_t index)
{
	uint32_t stack = tallies->list.items[index]->stack;

	return 1 + (tallies->layout->with_children ? tallies->table.stacks.items[stack]->depth : 0);
}

// Only once all is charged is it known which rows are heavy enough to need their stacks.
static void choose_graphs(struct rows *rows)
{
	uint64_t minimum = graph_minimum(rows);

	rows->graph_of = allocate(rows->shown.count + 1, sizeof(*rows->graph_of));
	vector_each(item, &rows->shown) {
		struct row *row = *item;

		if (row->deepest_stack && row_sum(rows, row, 0, SUM_WITH_CHILDREN) >= minimum) {
			vector_push(&rows->graphs, (struct row_stacks){ 0 });
			rows->graph_of[row->number] = row->graph = (uint32_t)rows->graphs.count;
		}
	}
}

void rows_gather_stacks(struct rows *rows, const struct tallies *tallies)
{
	AUTO_FREE uint32_t *visits = rows->visits, *graph_of = rows->graph_of;
	const uint32_t *visit = visits;

	rows->visits = rows->graph_of = NULL;
	if (!visits)
		return;
	vector_each(index, &rows->section->events.items[0].tallies)
		for (uint32_t i = 0, count = visit_count(tallies, *index); i < count; i++, visit++)
			if (graph_of[*visit])
				vector_push(&rows->graphs.items[graph_of[*visit] - 1],
					    (struct row_stack){ *index, i ? i - 1 : 0 });
}

static void charge_section(struct charger *charger, struct rows *rows)
{
	const struct section *section = rows->section;

	if (rows->layout->with_graph) {
		size_t count = 0;

		vector_each(index, &section->events.items[0].tallies)
			count += visit_count(charger->tallies, *index);
		charger->next_visit = rows->visits = allocate_dense(count, sizeof(*rows->visits));
	}
	vector_each(event, &section->events) {
		charge_event(charger, event);
		charger->first_sum += rows->sums_per_event;
		charger->next_visit = NULL;
	}
	if (rows->visits)
		choose_graphs(rows);
}

void rows_init(struct rows *rows, const struct section *section, const struct tallies *tallies,
	       struct resolver *resolver)
{
	const struct layout *layout = tallies->layout;
	struct charger charger = { .tallies = tallies,
				   .last_rows = allocate_dense(role_count(tallies),
							       sizeof(struct last_row)) };

	*rows = (struct rows){ .section = section, .layout = layout, .arena.is_index = true };
	rows->sums_per_event = layout->traits & KEY_BY_MODE ? SUM_COUNT : SUM_KERNEL;
	rows->sum_count = rows->sums_per_event * section->events.count;
	rows->keys = ARENA_ARRAY(&rows->arena, struct key_cells, layout->keys.count);
	row_finder_init(&charger.finder, rows, tallies, resolver);
	charge_section(&charger, rows);
	row_finder_deinit(&charger.finder);
	free(charger.last_rows);
}

void rows_deinit(struct rows *rows)
{
	vector_each(stacks, &rows->graphs)
		vector_deinit(stacks);
	vector_deinit(&rows->graphs);
	for (size_t i = 0; i < rows->layout->keys.count; i++)
		vector_deinit(&rows->keys[i].cells);
	vector_deinit(&rows->shown);
	arena_deinit(&rows->arena);
}
