// Compiles metadata. An event's fields may refer to its stream's, and those to the packet header,
// so scopes are bound from the outside in, and planned from the inside out.
#include "formats/ctf/layout.h"

#include <inttypes.h>

#include "base/text.h"
#include "formats/ctf/record.h"
#include "formats/ctf/roles.h"

// A stream class while it is compiled.
struct stream_draft {
	struct ctf_stream_layout *layout;
	struct ctf_binding binding;
	uint16_t slot_count;
};

struct compiler {
	struct ctf_layout *layout;
	struct trace *trace;
	struct arena *arena;
	struct ctf_binder binder;
	struct ctf_binding trace_binding;
	struct table drafts; // by id
	const char *origin;
};

static struct error *bind_scopes(struct compiler *compiler, struct ctf_binding *binding,
				 const struct ctf_class *declared)
{
	for (enum ctf_scope scope = 0; scope < CTF_SCOPE_COUNT; scope++) {
		if (!declared->scopes[scope])
			continue;
		TRY(ctf_bind(&compiler->binder, binding, scope, declared->scopes[scope]));
		ctf_find_tracer_roles(&compiler->binder, binding, scope,
				      declared->name ? declared->name : "");
	}
	return NULL;
}

static struct ctf_scope_layout plan_scope(struct compiler *compiler, const struct ctf_node *root)
{
	return (struct ctf_scope_layout){ ctf_plan_scope(&compiler->layout->metadata, root),
					  root ? root->field->children : NULL };
}

// ---- Stream classes

static struct error *find_clock(const struct ctf_metadata *metadata, const char *name,
				const struct ctf_clock **ret)
{
	// CTF 1.8 takes time stamps that name no clock to be in nanoseconds.
	static const struct ctf_clock implied = { .frequency = NS_PER_SECOND };

	*ret = metadata->clocks.count == 1 ? metadata->clocks.items : &implied;
	if (!name)
		return NULL;
	vector_each(clock, &metadata->clocks) {
		*ret = clock;
		if (!strcmp(clock->id, name))
			return NULL;
	}
	return error_failed("the clock '%s' has not been declared", name);
}

// What only frames the packet is not shown.
static void choose_shown_members(struct compiler *compiler, struct ctf_stream_layout *stream,
				 const struct ctf_node *context)
{
	size_t count = context ? context->child_count : 0;
	uint32_t *shown = ARENA_ARRAY(compiler->arena, uint32_t, count);

	for (uint32_t i = 0; i < count; i++) {
		const struct ctf_node *member = &context->children[i];

		if (!member->role || member->role > CTF_UUID || member->is_referred_to)
			shown[stream->shown_count++] = i;
	}
	stream->shown_members = shown;
}

static bool has_role_in(const struct ctf_node *scope, enum ctf_role role)
{
	for (size_t i = 0; scope && i < scope->child_count; i++)
		if (scope->children[i].role == role || has_role_in(&scope->children[i], role))
			return true;
	return false;
}

static void note_roles(struct ctf_stream_layout *stream, const struct ctf_binding *binding)
{
	const struct ctf_node *context = binding->roots[CTF_PACKET_CONTEXT];

	for (enum ctf_role role = CTF_MAGIC; role < CTF_UUID; role++)
		stream->role_bits[role] =
			binding->roles[role] ? binding->roles[role]->field->bits : 0;
	stream->has_event_times = has_role_in(binding->roots[CTF_EVENT_HEADER], CTF_CLOCK);
	stream->has_packet_cpu = has_role_in(context, CTF_CPU);
	stream->has_packet_times =
		has_role_in(context, CTF_CLOCK) && stream->role_bits[CTF_END_CLOCK] == 64;
}

static struct error *begin_stream(struct compiler *compiler, const struct ctf_class *declared)
{
	struct ctf_layout *layout = compiler->layout;
	struct stream_draft *draft = ARENA_NEW(&compiler->binder.nodes, struct stream_draft);
	struct ctf_stream_layout *stream = ARENA_NEW(compiler->arena, struct ctf_stream_layout);

	if (table_get(&layout->streams, declared->id))
		return error_failed("it is declared twice");
	table_put(&layout->streams, declared->id, stream);
	table_put(&compiler->drafts, declared->id, draft);
	if (!layout->first_stream)
		layout->first_stream = stream;
	*draft = (struct stream_draft){ stream, compiler->trace_binding, 0 };
	compiler->binder.stream_slot_count = 0;
	TRY(bind_scopes(compiler, &draft->binding, declared));
	draft->slot_count = compiler->binder.stream_slot_count;
	stream->id = declared->id;
	note_roles(stream, &draft->binding);
	choose_shown_members(compiler, stream, draft->binding.roots[CTF_PACKET_CONTEXT]);
	if (!draft->binding.roles[CTF_CLOCK])
		return NULL;
	return find_clock(&layout->metadata,
			  declared->clock_name ? declared->clock_name : draft->binding.clock_name,
			  &stream->clock);
}

static struct error *finish_stream(struct compiler *compiler, const struct stream_draft *draft)
{
	struct ctf_stream_layout *stream = draft->layout;
	struct ctf_node *const *roots = draft->binding.roots;

	stream->packet_context = plan_scope(compiler, roots[CTF_PACKET_CONTEXT]);
	stream->event_header = plan_scope(compiler, roots[CTF_EVENT_HEADER]);
	stream->event_context = plan_scope(compiler, roots[CTF_STREAM_CONTEXT]).plan;
	if (stream->only_event && stream->events.count > 1)
		return error_failed("stream %" PRIu64 " has several kinds of event, but its event "
				    "header has no id",
				    stream->id);
	return NULL;
}

// ---- Event classes

static struct error *list_fields(struct compiler *compiler, struct ctf_event_layout *event,
				 const struct ctf_binding *binding)
{
	static const struct {
		enum ctf_scope declared;
		enum field_scope scope;
	} groups[] = {
		{ CTF_PACKET_CONTEXT, SCOPE_PACKET },
		{ CTF_STREAM_CONTEXT, SCOPE_STREAM },
		{ CTF_EVENT_CONTEXT, SCOPE_CLASS },
		{ CTF_PAYLOAD, SCOPE_PAYLOAD },
	};
	VECTOR(struct field) fields = { 0 };

	for (size_t group = 0; group < ARRAY_LENGTH(groups); group++) {
		const struct ctf_node *root = binding->roots[groups[group].declared];
		enum field_scope scope = groups[group].scope;

		if (!root)
			continue;
		size_t count =
			scope == SCOPE_PACKET ? event->stream->shown_count : root->child_count;

		for (size_t i = 0; i < count; i++) {
			struct field field =
				root->field->children[scope == SCOPE_PACKET
							      ? event->stream->shown_members[i]
							      : i];

			field.scope = (uint8_t)scope;
			field.is_context |= scope != SCOPE_PAYLOAD;
			vector_push(&fields, field);
		}
		if (count || !root->child_count)
			event->cls.scopes |= (uint8_t)BIT(scope);
	}
	event->cls.fields =
		arena_copy(compiler->arena, fields.items, fields.count * sizeof(struct field));
	event->cls.field_count = fields.count;
	vector_deinit(&fields);
	return ctf_count_fields(&compiler->binder, fields.count);
}

static void plan_event(struct compiler *compiler, struct ctf_event_layout *event,
		       const struct ctf_binding *binding)
{
	const struct ctf_node *chain = binding->roles[CTF_CHAIN];

	if (binding->roots[CTF_STREAM_CONTEXT])
		event->plans[event->plan_count++] = &event->stream->event_context;
	for (enum ctf_scope scope = CTF_EVENT_CONTEXT; scope <= CTF_PAYLOAD; scope++) {
		struct ctf_plan plan = plan_scope(compiler, binding->roots[scope]).plan;

		if (binding->roots[scope])
			event->plans[event->plan_count++] =
				arena_copy(compiler->arena, &plan, sizeof(plan));
	}
	for (enum ctf_role role = CTF_CPU; role < CTF_ROLE_COUNT; role++)
		event->roles |= binding->roles[role] ? 1U << role : 0;
	if (chain) {
		event->chain.width = chain->children->field->bits / 8;
		event->chain.big_endian =
			ctf_is_big_endian(&compiler->layout->metadata, chain->children->type);
	}
	event->reads_outer_slots = binding->reads_outer_slots;
}

static struct error *compile_event(struct compiler *compiler, const struct ctf_class *declared)
{
	struct ctf_layout *layout = compiler->layout;
	uint64_t stream_id = declared->has_stream_id || layout->streams.count != 1
				     ? declared->stream_id
				     : layout->first_stream->id;
	struct stream_draft *draft = table_get(&compiler->drafts, stream_id);

	if (!draft)
		return error_failed("its stream, %" PRIu64 ", has not been declared", stream_id);
	if (table_get(&draft->layout->events, declared->id))
		return error_failed("another event of its stream has its id, %" PRIu64,
				    declared->id);
	struct ctf_event_layout *event = ARENA_NEW(compiler->arena, struct ctf_event_layout);
	struct ctf_binding binding = draft->binding;

	compiler->binder.stream_slot_count = draft->slot_count;
	compiler->binder.event_slot_count = 0;
	TRY(bind_scopes(compiler, &binding, declared));
	draft->slot_count = compiler->binder.stream_slot_count;
	layout->slot_count = MAX(layout->slot_count,
				 (size_t)CTF_EVENT_SLOTS + compiler->binder.event_slot_count);

	event->stream = draft->layout;
	event->cls = (struct event_class){ .big_endian = layout->metadata.big_endian,
					   .has_scopes = true,
					   .origin = compiler->origin,
					   .methods = ctf_class_methods };
	TRY(list_fields(compiler, event, &binding));
	plan_event(compiler, event, &binding);
	table_put(&draft->layout->events, declared->id, event);
	if (!binding.roles[CTF_EVENT_ID])
		draft->layout->only_event = event;
	trace_add_class(compiler->trace, &event->cls,
			text_of(declared->name ? declared->name : "<unknown>"));
	return NULL;
}

// ---- The trace

static const char *describe_origin(struct ctf_metadata *metadata)
{
	const char *host = ctf_setting(metadata, "hostname");
	const char *process = ctf_setting(metadata, "procname"),
		   *pid = ctf_setting(metadata, "vpid");
	AUTO_BUFFER origin = { 0 };

	buffer_string(&origin, host ? host : "");
	if (process)
		buffer_printf(&origin, "%s%s", origin.length ? ":" : "", process);
	if (pid)
		buffer_printf(&origin, "%s(%s)", origin.length ? ":" : "", pid);
	return arena_string(&metadata->arena, buffer_as_text(&origin));
}

static int32_t traced_process(const struct ctf_metadata *metadata)
{
	const char *setting = ctf_setting(metadata, "vpid");
	uint64_t pid;

	return setting && text_to_unsigned(text_of(setting), 10, &pid) && pid <= INT32_MAX
		       ? (int32_t)pid
		       : -1;
}

static void finish_trace(struct compiler *compiler)
{
	struct ctf_layout *layout = compiler->layout;
	const struct ctf_binding *binding = &compiler->trace_binding;
	const struct ctf_node *root = binding->roots[CTF_PACKET_HEADER];
	const struct ctf_node *magic = binding->roles[CTF_MAGIC];

	layout->packet_header = plan_scope(compiler, root);
	layout->has_stream_class_id = binding->roles[CTF_STREAM_CLASS_ID];
	if (magic && magic == root->children && magic->field->bits == 32)
		layout->magic = layout->packet_header.plan.steps->numbers;
	layout->pid = traced_process(&layout->metadata);
}

static struct error *compile(struct compiler *compiler, struct ctf_metadata *metadata)
{
	TRY(error_within(ctf_bind(&compiler->binder, &compiler->trace_binding, CTF_PACKET_HEADER,
				  metadata->packet_header),
			 "the packet header"));
	vector_each(stream, &metadata->streams)
		TRY(error_within(begin_stream(compiler, stream), "stream %" PRIu64, stream->id));
	vector_each(event, &metadata->events)
		TRY(error_within(compile_event(compiler, event), "event '%s'",
				 event->name ? event->name : ""));
	vector_each(stream, &metadata->streams)
		TRY(finish_stream(compiler, table_get(&compiler->drafts, stream->id)));
	finish_trace(compiler);
	return NULL;
}

struct error *ctf_layout_compile(struct ctf_layout *layout, struct text metadata,
				 struct trace *trace)
{
	TRY(ctf_metadata_parse(&layout->metadata, metadata));
	struct compiler compiler = { .layout = layout,
				     .trace = trace,
				     .arena = &layout->metadata.arena,
				     .binder.metadata = &layout->metadata,
				     .origin = describe_origin(&layout->metadata) };

	layout->slot_count = CTF_EVENT_SLOTS;
	struct error *error = compile(&compiler, &layout->metadata);

	table_deinit(&compiler.drafts);
	arena_deinit(&compiler.binder.nodes);
	return error;
}

void ctf_layout_deinit(struct ctf_layout *layout)
{
	table_each(struct ctf_stream_layout, stream, &layout->streams)
		table_deinit(&stream->events);
	table_deinit(&layout->streams);
	ctf_metadata_deinit(&layout->metadata);
}
