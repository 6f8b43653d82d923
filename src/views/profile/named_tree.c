// Spells each frame once, ranks the spellings, and lets the call tree do the sorting.
#include "views/profile/named_tree.h"

#include "base/text.h"
#include "event/trace.h"

struct spelling {
	struct named_step step;
	uint32_t index; // in the order of first use
};

struct speller {
	struct named_tree *tree;
	const struct profile *profile;
	const struct naming *naming;
	VECTOR(const struct spelling *) spellings;
	struct table by_name, by_comm;
	const struct spelling **by_frame; // as a caller, and as the end of a stack
	struct buffer text;
	struct arena arena;
};

// Of the raw name in the speller's buffer.
static const struct spelling *spell(struct speller *speller, const struct frame *frame,
				    bool is_last)
{
	const struct naming *naming = speller->naming;
	void (*tidy)(struct buffer *) = frame ? naming->tidy_function : naming->tidy_thread;

	if (tidy)
		tidy(&speller->text);
	buffer_string(&speller->text, is_last ? "" : naming->separator);
	const struct name *name =
		names_intern(&speller->tree->names, buffer_as_text(&speller->text));
	struct spelling *spelling = table_get(&speller->by_name, (uintptr_t)name);

	speller->text.length = 0;
	if (!spelling) {
		spelling = ARENA_NEW(&speller->arena, struct spelling);
		*spelling = (struct spelling){ { name->plain, frame },
					       (uint32_t)speller->spellings.count };
		table_put(&speller->by_name, (uintptr_t)name, spelling);
		vector_push(&speller->spellings, spelling);
	}
	return spelling;
}

static uint32_t spell_thread(struct speller *speller, const struct name *comm, bool is_last)
{
	uint64_t key = (uintptr_t)comm + is_last;
	const struct spelling *spelling = table_get(&speller->by_comm, key);

	if (!spelling) {
		buffer_text(&speller->text, comm->raw);
		spelling = spell(speller, NULL, is_last);
		table_put(&speller->by_comm, key, (void *)spelling);
	}
	return spelling->index;
}

static uint32_t spell_frame(struct speller *speller, uint32_t number, bool is_last)
{
	const struct spelling **spelling = &speller->by_frame[2 * (size_t)number + is_last];

	if (unlikely(!*spelling)) {
		const struct frame *frame = speller->profile->table.frames.items[number].frame;

		frame_function_name(&speller->text, frame);
		*spelling = spell(speller, frame, is_last);
	}
	return (*spelling)->index;
}

static struct call_path spell_path(struct speller *speller, const struct profile_entry *entry)
{
	const struct numbered_stack *stack = profile_stack(speller->profile, entry);
	uint32_t *path = arena_take(&speller->arena, (stack->depth + 1) * sizeof(*path));

	path[0] = spell_thread(speller, entry->comm, !stack->depth);
	for (uint32_t i = 1; i <= stack->depth; i++)
		path[i] = spell_frame(speller, stack->frames[stack->depth - i], i == stack->depth);
	return (struct call_path){ path, stack->depth + 1, .samples = entry->samples,
				   .period = entry->period };
}

static int compare_spellings(const void *a, const void *b)
{
	return text_compare((*(const struct spelling *const *)a)->step.name,
			    (*(const struct spelling *const *)b)->step.name);
}

// Lists the steps in order, and returns the place of each spelling among them.
static const uint32_t *rank_spellings(struct speller *speller)
{
	uint32_t *ranks = ARENA_ARRAY(&speller->arena, uint32_t, speller->spellings.count);

	vector_sort(&speller->spellings, compare_spellings);
	vector_each(spelling, &speller->spellings) {
		ranks[(*spelling)->index] = (uint32_t)speller->tree->steps.count;
		vector_push(&speller->tree->steps, (*spelling)->step);
	}
	return ranks;
}

static void build(struct named_tree *tree, const struct profile *profile,
		  const struct naming *naming)
{
	struct speller speller = { .tree = tree, .profile = profile, .naming = naming };
	VECTOR(struct call_path) paths = { 0 };
	double total = 0;

	speller.by_frame = ARENA_ARRAY(&speller.arena, const struct spelling *,
				       2 * profile->table.frames.count);
	vector_each(entry, &profile->entries) {
		if (tree->events.places.items[(*entry)->cls->index]) {
			vector_push(&paths, spell_path(&speller, *entry));
			total += (double)(*entry)->period;
		}
	}
	tree->builder.step_of_frame = rank_spellings(&speller);
	tree->builder.direction = 1;
	tree->builder.minimum_period = (uint64_t)(total * naming->least_share);
	tree->root = call_tree_build(&tree->builder, paths.items, paths.count);
	vector_deinit(&paths);
	vector_deinit(&speller.spellings);
	table_deinit(&speller.by_name);
	table_deinit(&speller.by_comm);
	buffer_deinit(&speller.text);
	arena_deinit(&speller.arena);
}

static void mention_other_events(const struct profile *profile, const struct event_choice *choice)
{
	const struct event_class *shown = choice->classes.items[0];

	vector_each(entry, &profile->entries) {
		if (!choice->places.items[(*entry)->cls->index]) {
			trace_note(
				shown->trace,
				"this shows only the event %s; --event chooses another, such as %s",
				shown->name.plain.data, (*entry)->cls->name.plain.data);
			return;
		}
	}
}

struct error *named_tree_build(struct named_tree *tree, const struct profile_output *from,
			       const struct naming *naming)
{
	const struct profile *profile = from->profile;
	const char *first_event = profile->entries.items[0]->cls->name.raw.data;

	TRY(choose_events(profile, from->event ? from->event : first_event, &tree->events));
	if (!from->event)
		mention_other_events(profile, &tree->events);
	build(tree, profile, naming);
	return NULL;
}

void named_tree_deinit(struct named_tree *tree)
{
	vector_deinit(&tree->steps);
	event_choice_deinit(&tree->events);
	call_tree_builder_deinit(&tree->builder);
	names_deinit(&tree->names);
}
