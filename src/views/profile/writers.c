// The sink that gathers a profile and hands it to a writer, and the choice of its events.
#include "views/profile/writers.h"

#include "event/trace.h"

struct profile_sink {
	struct sink sink;
	const struct profile_writer *writer;
	const char *event;
	struct output *output;
	struct profile profile;
};

static struct profile_sink *profile_sink_of(struct sink *sink)
{
	return CONTAINER_OF(sink, struct profile_sink, sink);
}

static void process(struct sink *sink, struct worker *worker, const struct batch *batch)
{
	profile_process(&profile_sink_of(sink)->profile, worker, batch);
}

static struct error *commit(struct sink *sink, struct worker *worker, const struct batch *batch)
{
	profile_commit(&profile_sink_of(sink)->profile, worker, batch);
	return NULL;
}

static struct error *finish(struct sink *sink, struct worker *worker)
{
	struct profile_sink *self = profile_sink_of(sink);

	if (!self->profile.entries.count)
		return error_failed("there are no samples to make a profile of: 'crosstrace info' "
				    "shows what the input holds");
	return self->writer->write(&(struct profile_output){ &self->profile, self->event,
							     worker->resolver, self->output });
}

static void destroy(struct sink *sink)
{
	profile_deinit(&profile_sink_of(sink)->profile);
	free(profile_sink_of(sink));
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
		.event = event,
		.output = output,
	};
	profile_init(&self->profile, &(struct profile_options){ *stack, writer->frame_detail });
	return &self->sink;
}

static void choose_matching(const struct profile *profile, const char *event, bool exactly,
			    struct event_choice *choice)
{
	VECTOR(bool) seen = { 0 };

	vector_each(entry, &profile->entries) {
		const struct event_class *cls = (*entry)->cls;
		bool *was_seen = vector_slot(&seen, cls->index);
		uint32_t *place = vector_slot(&choice->places, cls->index);

		if (!*was_seen && (exactly ? text_is(cls->name.raw, event)
					   : strstr(cls->name.raw.data, event) != NULL)) {
			vector_push(&choice->classes, cls);
			*place = (uint32_t)choice->classes.count;
		}
		*was_seen = true;
	}
	vector_deinit(&seen);
}

struct error *choose_events(const struct profile *profile, const char *event,
			    struct event_choice *ret)
{
	if (event)
		choose_matching(profile, event, true, ret);
	if (!ret->classes.count)
		choose_matching(profile, event ? event : "", false, ret);
	if (!ret->classes.count)
		return error_failed("%s has no samples of an event like '%s': 'crosstrace info' "
				    "lists its events",
				    profile->entries.items[0]->cls->trace->path, event);
	return NULL;
}

void event_choice_deinit(struct event_choice *choice)
{
	vector_deinit(&choice->classes);
	vector_deinit(&choice->places);
}
