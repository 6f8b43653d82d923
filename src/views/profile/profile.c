// The sink that counts samples by event, thread and stack.
#include <malloc.h>

#include "base/text.h"
#include "views/profile/writers.h"

struct profile_sink {
	struct sink sink;
	const struct profile_writer *writer;
	struct stack_options stack_options;
	const char *event;
	struct output *output;

	struct profile profile;
	struct table owners;
	// Most stacks have only one owner, and so need no place in a hash table.
	VECTOR(struct profile_entry *) first_entries; // by stack
	struct table other_entries;
	struct arena arena;
	uint32_t *batch_stacks[MAX_WORKERS]; // by event, in the worker's scratch arena
};

static struct profile_sink *profile_sink_of(struct sink *sink)
{
	return CONTAINER_OF(sink, struct profile_sink, sink);
}

static void process(struct sink *sink, struct worker *worker, const struct batch *batch)
{
	struct profile_sink *self = profile_sink_of(sink);
	uint32_t *stacks = ARENA_ARRAY(&worker->scratch, uint32_t, batch->count);

	self->batch_stacks[worker->index] = stacks;
	batch_each(event, batch) {
		resolver_look_ahead(worker->resolver, batch, event);
		stack_table_number_stack(&self->profile.table, worker,
					 unwind(worker->unwinder, event, &self->stack_options),
					 stacks++);
	}
}

static bool owner_matches(const void *first, const void *second)
{
	const struct profile_owner *a = first, *b = second;

	return a->tid == b->tid && a->pid == b->pid && a->comm == b->comm && a->cls == b->cls;
}

static struct profile_owner *owner_of(struct profile_sink *self, const struct event *event)
{
	const struct task *task = event->task;
	bool has_ids = self->writer->tells_threads_apart;
	struct profile_owner key = { event->cls, task->comm, has_ids ? task->pid : 0,
				     has_ids ? task->tid : 0,
				     .number = (uint32_t)self->owners.count };
	uint64_t hash = hash_combine((uintptr_t)key.comm + key.cls->index, (uint32_t)key.tid);
	struct profile_owner *owner = table_find(&self->owners, hash, owner_matches, &key);

	if (unlikely(!owner)) {
		owner = arena_copy(&self->arena, &key, sizeof(key));
		table_add(&self->owners, hash, owner);
		vector_push(&self->profile.owners, owner);
	}
	return owner;
}

static struct profile_entry *entry_of(struct profile_sink *self, struct profile_owner *owner,
				      uint32_t stack)
{
	struct profile_entry **first = &self->first_entries.items[stack];
	uint64_t key = (uint64_t)owner->number << 32 | stack;
	struct profile_entry *entry = !*first || (*first)->owner == owner->number
					      ? *first
					      : table_get(&self->other_entries, key);

	if (likely(entry))
		return entry;
	entry = ARENA_NEW(&self->arena, struct profile_entry);
	entry->owner = owner->number;
	entry->stack = stack;
	owner->entry_count++;
	vector_push(&self->profile.entries, entry);
	if (*first)
		table_put(&self->other_entries, key, entry);
	else
		*first = entry;
	return entry;
}

static struct error *commit(struct sink *sink, struct worker *worker, const struct batch *batch)
{
	struct profile_sink *self = profile_sink_of(sink);
	struct profile *profile = &self->profile;
	const uint32_t *stacks = self->batch_stacks[worker->index];

	stack_table_commit(&profile->table, worker);
	vector_reserve(&self->first_entries, profile->table.stacks.count);
	for (size_t i = 0; i < batch->count; i++)
		__builtin_prefetch(self->first_entries.items[stacks[i]]);
	batch_each(event, batch) {
		struct profile_entry *entry = entry_of(self, owner_of(self, event), *stacks++);

		entry->samples++;
		entry->period += event->period;
		if (event->has & HAS_TIME) {
			profile->first_time = MIN(profile->first_time, event->time);
			profile->last_time = MAX(profile->last_time, event->time);
		}
	}
	return NULL;
}

static struct error *finish(struct sink *sink, struct worker *worker)
{
	struct profile_sink *self = profile_sink_of(sink);

	if (!self->profile.entries.count)
		return error_failed("there are no samples to make a profile of: 'crosstrace info' "
				    "shows what the input holds");
	// Makes room for the writer, which could not use what other threads' heaps have free.
	table_deinit(&self->other_entries);
	stack_table_finish(&self->profile.table);
	malloc_trim(0);
	return self->writer->write(&(struct profile_output){ &self->profile, self->event,
							     worker->resolver, self->output });
}

static void destroy(struct sink *sink)
{
	struct profile_sink *self = profile_sink_of(sink);

	stack_table_deinit(&self->profile.table);
	vector_deinit(&self->profile.owners);
	vector_deinit(&self->profile.entries);
	table_deinit(&self->owners);
	vector_deinit(&self->first_entries);
	table_deinit(&self->other_entries);
	arena_deinit(&self->arena);
	free(self);
}

struct sink *profile_sink_create(const struct profile_writer *writer,
				 const struct stack_options *stack, const char *event,
				 struct output *output)
{
	struct profile_sink *self = NEW(struct profile_sink);

	*self = (struct profile_sink){
		.sink = { KIND(EVENT_SAMPLE), .process = process, .commit = commit,
			  .finish = finish, .destroy = destroy },
		.writer = writer,
		.stack_options = *stack,
		.event = event,
		.output = output,
		.profile.first_time = UINT64_MAX,
	};
	stack_table_init(&self->profile.table, writer->frame_detail);
	return &self->sink;
}

void frame_function_name(struct buffer *out, const struct frame *frame)
{
	if (frame->symbol) {
		buffer_text(out, frame->symbol->name.raw);
		return;
	}
	buffer_char(out, '[');
	buffer_text(out, frame->module ? text_base_name(frame->module->path.raw) : TEXT("unknown"));
	buffer_char(out, ']');
}
