// Spells each frame once, ranks the spellings, and lets the call tree do the sorting.
#include "views/profile/named_tree.h"

#include "base/text.h"
#include "event/trace.h"

// A frame or a thread's name. Threads are numbered after the frames.
struct spelling {
	struct named_step step;
	uint32_t number;
};

// All the threads of one tidied name.
struct thread_paths {
	const struct name *name;
	uint32_t number;
	size_t path_count;
	struct call_path *paths;
};

struct grower {
	struct named_tree *tree;
	const struct naming *naming;
	VECTOR(struct spelling) spellings;
	VECTOR(struct thread_paths *) threads;
	struct table by_name;
	struct buffer text;
};

// Of the raw name in the grower's buffer, which it empties.
static const struct name *take_name(struct grower *grower, void (*tidy)(struct buffer *))
{
	if (tidy)
		tidy(&grower->text);
	const struct name *name = names_intern(&grower->tree->names, buffer_as_text(&grower->text));

	grower->text.length = 0;
	return name;
}

static uint32_t add_spelling(struct grower *grower, const struct name *name,
			     const struct frame *frame)
{
	uint32_t number = (uint32_t)grower->spellings.count;

	vector_push(&grower->spellings, (struct spelling){ { name->plain, frame }, number });
	return number;
}

static struct thread_paths *thread_for(struct grower *grower, const struct name *comm)
{
	buffer_text(&grower->text, comm->raw);
	const struct name *name = take_name(grower, grower->naming->tidy_thread);
	struct thread_paths *thread = table_get(&grower->by_name, (uintptr_t)name);

	if (!thread) {
		thread = ARENA_NEW(&grower->tree->builder.arena, struct thread_paths);
		thread->name = name;
		thread->number = add_spelling(grower, name, NULL);
		table_put(&grower->by_name, (uintptr_t)name, thread);
		vector_push(&grower->threads, thread);
	}
	return thread;
}

static void spell_frames(struct grower *grower, const struct stack_table *table)
{
	vector_each(entry, &table->frames) {
		frame_function_name(&grower->text, entry->frame);
		add_spelling(grower, take_name(grower, grower->naming->tidy_function),
			     entry->frame);
	}
}

// The paths take much memory, so they are counted first.
static void gather_paths(struct grower *grower, const struct profile *profile)
{
	struct named_tree *tree = grower->tree;
	AUTO_FREE struct thread_paths **by_owner = allocate(profile->owners.count, sizeof(void *));

	vector_each(item, &profile->owners) {
		const struct profile_owner *owner = *item;

		if (tree->events.places.items[owner->cls->index]) {
			by_owner[owner->number] = thread_for(grower, owner->comm);
			by_owner[owner->number]->path_count += owner->entry_count;
		}
	}
	vector_each(thread, &grower->threads) {
		(*thread)->paths = allocate((*thread)->path_count, sizeof(struct call_path));
		(*thread)->path_count = 0;
	}
	vector_each(item, &profile->entries) {
		const struct profile_entry *entry = *item;
		struct thread_paths *thread = by_owner[entry->owner];

		if (!thread)
			continue;
		thread->paths[thread->path_count++] = call_path_of(
			profile_stack(profile, entry), true, entry->samples, entry->period);
		tree->root.samples += entry->samples;
		tree->root.period += entry->period;
	}
}

static int compare_spellings(const void *first, const void *second)
{
	const struct spelling *a = first, *b = second;
	int order = a->step.name.data == b->step.name.data
			    ? 0
			    : text_compare(a->step.name, b->step.name);

	return order ? order : COMPARE(a->number, b->number);
}

// Makes one step of all that are spelled alike.
static void list_steps(struct grower *grower)
{
	struct named_tree *tree = grower->tree;
	uint32_t *steps = ARENA_ARRAY(&tree->builder.arena, uint32_t, grower->spellings.count);

	vector_sort(&grower->spellings, compare_spellings);
	vector_each(spelling, &grower->spellings) {
		if (!tree->steps.count || !text_equal(spelling[-1].step.name, spelling->step.name))
			vector_push(&tree->steps, spelling->step);
		steps[spelling->number] = (uint32_t)tree->steps.count - 1;
	}
	tree->builder.step_of_frame = steps;
}

static int compare_threads(const void *a, const void *b)
{
	return text_compare((*(struct thread_paths *const *)a)->name->plain,
			    (*(struct thread_paths *const *)b)->name->plain);
}

static void build(struct named_tree *tree, const struct profile *profile,
		  const struct naming *naming)
{
	struct grower grower = { .tree = tree, .naming = naming };
	struct call_node *root = &tree->root;

	spell_frames(&grower, &profile->table);
	gather_paths(&grower, profile);
	list_steps(&grower);
	vector_sort(&grower.threads, compare_threads);
	tree->builder.direction = -1;
	tree->builder.thread_count = profile->table.worker_count;
	tree->builder.minimum_period = (uint64_t)((double)root->period * naming->least_share);
	root->children = ARENA_ARRAY(&tree->builder.arena, struct call_node, grower.threads.count);
	vector_each(item, &grower.threads) {
		struct thread_paths *thread = *item;
		struct call_node *node = &root->children[root->child_count++];

		*node = call_tree_build(&tree->builder, thread->paths, thread->path_count);
		node->steps = &tree->builder.step_of_frame[thread->number];
		node->step_count = 1;
		free(thread->paths);
	}
	vector_deinit(&grower.spellings);
	vector_deinit(&grower.threads);
	table_deinit(&grower.by_name);
	buffer_deinit(&grower.text);
}

static void mention_other_events(const struct profile *profile, const struct event_choice *choice)
{
	const struct event_class *shown = choice->classes.items[0];

	vector_each(owner, &profile->owners) {
		if (!choice->places.items[(*owner)->cls->index]) {
			trace_note(
				shown->trace,
				"this shows only the event %s; --event chooses another, such as %s",
				shown->name.plain.data, (*owner)->cls->name.plain.data);
			return;
		}
	}
}

struct error *named_tree_build(struct named_tree *tree, const struct profile_output *from,
			       const struct naming *naming)
{
	const struct profile *profile = from->profile;
	const char *first_event = profile->owners.items[0]->cls->name.raw.data;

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
