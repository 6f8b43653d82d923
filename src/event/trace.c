#include "event/trace.h"

void catalog_deinit(struct catalog *catalog)
{
	vector_each(trace, &catalog->traces) {
		vector_deinit(&(*trace)->properties);
		vector_deinit(&(*trace)->binaries);
		arena_deinit(&(*trace)->arena);
		free(*trace);
	}
	vector_deinit(&catalog->traces);
	vector_deinit(&catalog->classes);
}

struct trace *trace_create(struct catalog *catalog, const char *path, const char *format)
{
	struct trace *trace = NEW(struct trace);

	trace->catalog = catalog;
	trace->index = (uint32_t)catalog->traces.count;
	trace->path = arena_string(&trace->arena, text_of(path));
	trace->format = format;
	vector_push(&catalog->traces, trace);
	return trace;
}

void trace_set_machine(struct trace *trace, struct text machine)
{
	trace->machine = arena_string(&trace->arena, machine);
	trace->arch = arch_by_name(machine);
	if (trace->arch && !trace->word_size)
		trace->word_size = trace->arch->word_size;
}

void trace_add_property(struct trace *trace, const char *name, const char *value)
{
	vector_push(&trace->properties,
		    (struct trace_property){ arena_string(&trace->arena, text_of(name)),
					     arena_string(&trace->arena, text_of(value)) });
}

void trace_add_class(struct trace *trace, struct event_class *cls, struct text name)
{
	cls->name = name_create(&trace->arena, name);
	cls->trace = trace;
	cls->index = (uint32_t)trace->catalog->classes.count;
	vector_push(&trace->catalog->classes, cls);
}

struct event_class *trace_new_class(struct trace *trace, enum event_kind kind, const char *name)
{
	struct event_class *cls = ARENA_NEW(&trace->arena, struct event_class);

	cls->kind = kind;
	trace_add_class(trace, cls, text_of(name));
	return cls;
}

// RTEMS's CTF calls itself Linux for Trace Compass's sake, and gives RTEMS as the host.
bool trace_is_rtems(const struct trace *trace)
{
	return (trace->os_name && !strcmp(trace->os_name, "RTEMS")) ||
	       (trace->hostname && !strcmp(trace->hostname, "RTEMS"));
}
