// Types are shared by name, but what a length or a selector refers to depends on where a type is
// used. Binding unfolds each use into a tree, and joins the fields that depend on one another
// through numbered slots: one field saves its value there, and a later one reads it.
#pragma once

#include "formats/ctf/metadata.h"

// After unfolding, and counting each use of an enumeration's labels.
#define CTF_MAX_FIELDS (1 << 20)

// A role's slot has the role's number. Then come those of fields that others refer to.
enum {
	CTF_TRACE_SLOTS = CTF_ROLE_COUNT,       // in the packet header
	CTF_STREAM_SLOTS = CTF_TRACE_SLOTS + 8, // in the scopes of a stream class
	CTF_EVENT_SLOTS = CTF_STREAM_SLOTS + 64,
	CTF_MAX_SLOTS = CTF_EVENT_SLOTS + 1024,
};

// A slot in which a field's value is saved.
struct ctf_tap {
	uint16_t slot;
	const struct ctf_tap *next;
};

struct ctf_node {
	const struct ctf_type *type;
	struct field *field;
	enum ctf_scope scope;
	struct ctf_node *parent, *children;
	size_t child_count; // so far
	bool is_whole;

	const struct ctf_tap *taps;
	enum ctf_role role;
	bool is_referred_to;
	uint16_t own_slot; // one that no other field writes; 0 if it has none

	uint16_t source; // the slot of its length or selector; 0 if it needs none
	const struct ctf_choice *choices;
	size_t choice_count;
};

// What the scopes bound so far have between them. A class starts from a copy of its parent's.
struct ctf_binding {
	struct ctf_node *roots[CTF_SCOPE_COUNT];
	const struct ctf_node *roles[CTF_ROLE_COUNT];
	const char *clock_name;
	bool reads_outer_slots; // an event's fields depend on its header or on its packet
};

struct ctf_binder {
	struct ctf_metadata *metadata; // its arena gets the fields
	struct arena nodes;
	size_t field_count;
	uint16_t trace_slot_count, stream_slot_count, event_slot_count;
};

// Adds a scope, unless `type` is NULL. The earlier ones must be there.
struct error *ctf_bind(struct ctf_binder *binder, struct ctf_binding *binding, enum ctf_scope scope,
		       const struct ctf_type *type);
// Counts towards CTF_MAX_FIELDS.
struct error *ctf_count_fields(struct ctf_binder *binder, size_t count);
void ctf_give_role(struct ctf_binder *binder, struct ctf_binding *binding, struct ctf_node *node,
		   enum ctf_role role);
// The latest member of that name, or NULL. `node` may be NULL.
struct ctf_node *ctf_member(const struct ctf_node *node, const char *name);

static inline bool ctf_is_integer(const struct ctf_node *node)
{
	return field_is_integer(node->field);
}
