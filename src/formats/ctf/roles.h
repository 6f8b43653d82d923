// Finds the fields that mean something to the reader.
#pragma once

#include "formats/ctf/binding.h"

// Those that frame packets and events, if `node` is one.
void ctf_find_format_roles(struct ctf_binder *binder, struct ctf_binding *binding,
			   struct ctf_node *node);
// Those of a scope that tracers use for the CPU, the thread and the like.
void ctf_find_tracer_roles(struct ctf_binder *binder, struct ctf_binding *binding,
			   enum ctf_scope scope, const char *event_name);
