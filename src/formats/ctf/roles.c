// The names that CTF 1.8, LTTng and perf give to the fields that the reader understands.
#include "formats/ctf/roles.h"

#include "base/text.h"

#define IN(scope) (1U << (scope))
#define IN_CONTEXTS (IN(CTF_PACKET_CONTEXT) | IN(CTF_STREAM_CONTEXT) | IN(CTF_EVENT_CONTEXT))

struct convention {
	const char *name;
	enum ctf_role role;
	unsigned scopes;
	const char *event_name; // how it must end; NULL for any event
};

// CTF 2 declares these as roles.
static const struct convention format_names[] = {
	{ "magic", CTF_MAGIC, IN(CTF_PACKET_HEADER), NULL },
	{ "uuid", CTF_UUID, IN(CTF_PACKET_HEADER), NULL },
	{ "stream_id", CTF_STREAM_CLASS_ID, IN(CTF_PACKET_HEADER), NULL },
	{ "stream_instance_id", CTF_STREAM_ID, IN(CTF_PACKET_HEADER), NULL },
	{ "packet_size", CTF_PACKET_SIZE, IN(CTF_PACKET_CONTEXT), NULL },
	{ "content_size", CTF_CONTENT_SIZE, IN(CTF_PACKET_CONTEXT), NULL },
	{ "packet_seq_num", CTF_PACKET_NUMBER, IN(CTF_PACKET_CONTEXT), NULL },
	{ "events_discarded", CTF_DISCARDED, IN(CTF_PACKET_CONTEXT), NULL },
	{ "timestamp_begin", CTF_CLOCK, IN(CTF_PACKET_CONTEXT), NULL },
	{ "timestamp_end", CTF_END_CLOCK, IN(CTF_PACKET_CONTEXT), NULL },
	{ "timestamp", CTF_CLOCK, IN(CTF_EVENT_HEADER), NULL },
	{ "id", CTF_EVENT_ID, IN(CTF_EVENT_HEADER), NULL },
};

// The first that is found for a role wins.
static const struct convention tracer_names[] = {
	{ "cpu_id", CTF_CPU, IN_CONTEXTS, NULL },
	{ "pid", CTF_PID, IN_CONTEXTS, NULL },
	{ "vpid", CTF_PID, IN_CONTEXTS, NULL },
	{ "tid", CTF_TID, IN_CONTEXTS, NULL },
	{ "vtid", CTF_TID, IN_CONTEXTS, NULL },
	{ "procname", CTF_PROCNAME, IN_CONTEXTS, NULL },
	{ "ip", CTF_IP, IN_CONTEXTS, NULL },

	{ "perf_cpu", CTF_CPU, IN(CTF_PAYLOAD), NULL },
	{ "perf_pid", CTF_PID, IN(CTF_PAYLOAD), NULL },
	{ "perf_tid", CTF_TID, IN(CTF_PAYLOAD), NULL },
	{ "perf_ip", CTF_IP, IN(CTF_PAYLOAD), NULL },
	{ "perf_period", CTF_PERIOD, IN(CTF_PAYLOAD), NULL },
	{ "perf_callchain", CTF_CHAIN, IN(CTF_PAYLOAD), NULL },

	{ "prev_tid", CTF_FIRST_TID, IN(CTF_PAYLOAD), "sched_switch" },
	{ "prev_pid", CTF_FIRST_TID, IN(CTF_PAYLOAD), "sched_switch" },
	{ "prev_comm", CTF_FIRST_COMM, IN(CTF_PAYLOAD), "sched_switch" },
	{ "next_tid", CTF_SECOND_TID, IN(CTF_PAYLOAD), "sched_switch" },
	{ "next_pid", CTF_SECOND_TID, IN(CTF_PAYLOAD), "sched_switch" },
	{ "next_comm", CTF_SECOND_COMM, IN(CTF_PAYLOAD), "sched_switch" },
	{ "tid", CTF_FIRST_TID, IN(CTF_PAYLOAD), "perf_comm" },
	{ "comm", CTF_FIRST_COMM, IN(CTF_PAYLOAD), "perf_comm" },
	{ "tid", CTF_FIRST_TID, IN(CTF_PAYLOAD), "lttng_statedump_process_state" },
	{ "name", CTF_FIRST_COMM, IN(CTF_PAYLOAD), "lttng_statedump_process_state" },
};

static bool is_array_of(const struct ctf_node *node, unsigned bits)
{
	if (node->type->kind != CTF_ARRAY)
		return false;
	const struct ctf_type *element = node->children->type;

	return element->kind == CTF_NUMBER && element->number.bits == bits &&
	       element->alignment <= bits;
}

static bool suits(const struct ctf_node *node, enum ctf_role role)
{
	if (role == CTF_UUID)
		return is_array_of(node, 8);
	if (role == CTF_CHAIN)
		return is_array_of(node, 32) || is_array_of(node, 64);
	if (role == CTF_PROCNAME || role == CTF_FIRST_COMM || role == CTF_SECOND_COMM)
		return node->field->kind == FIELD_STRING && node->type->unit_size == 1;
	return ctf_is_integer(node);
}

static uint32_t roles_by_name(const struct ctf_node *node)
{
	for (size_t i = 0; i < ARRAY_LENGTH(format_names); i++)
		if (format_names[i].scopes & IN(node->scope) &&
		    !strcmp(format_names[i].name, node->field->name))
			return 1U << format_names[i].role;
	return node->type->clock_name && node->scope != CTF_PACKET_HEADER ? 1U << CTF_CLOCK : 0;
}

void ctf_find_format_roles(struct ctf_binder *binder, struct ctf_binding *binding,
			   struct ctf_node *node)
{
	if (node->scope > CTF_EVENT_HEADER)
		return;
	uint32_t roles = binder->metadata->version == 1 ? roles_by_name(node) : node->type->roles;

	for (enum ctf_role role = CTF_MAGIC; role <= CTF_UUID; role++)
		if (roles & BIT(role) && suits(node, role))
			ctf_give_role(binder, binding, node, role);
	if (node->role == CTF_CLOCK && node->type->clock_name)
		binding->clock_name = node->type->clock_name;
}

// perf's conversion puts what says where a sample was taken among its own fields.
static void mark_perf_contexts(const struct ctf_node *payload)
{
	for (size_t i = 0; i < payload->child_count; i++) {
		struct field *field = payload->children[i].field;

		field->is_context = text_starts_with(text_of(field->name), TEXT("perf_")) ||
				    text_starts_with(text_of(field->name), TEXT("common_"));
	}
}

void ctf_find_tracer_roles(struct ctf_binder *binder, struct ctf_binding *binding,
			   enum ctf_scope scope, const char *event_name)
{
	for (size_t i = 0; i < ARRAY_LENGTH(tracer_names); i++) {
		const struct convention *convention = &tracer_names[i];

		if (binding->roles[convention->role] || !(convention->scopes & IN(scope)) ||
		    (convention->event_name &&
		     !text_ends_with(text_of(event_name), text_of(convention->event_name))))
			continue;
		struct ctf_node *node = ctf_member(binding->roots[scope], convention->name);

		if (!node || !suits(node, convention->role))
			continue;
		ctf_give_role(binder, binding, node, convention->role);
		node->field->is_code_address = convention->role == CTF_IP;
	}
	if (scope == CTF_PAYLOAD && ctf_member(binding->roots[scope], "perf_tid"))
		mark_perf_contexts(binding->roots[scope]);
}
