// The ways in which each kind of module gets its symbols. Each sets `source` if it finds any.
#pragma once

#include "symbols/module_state.h"

void load_elf(struct module_state *state);
void load_kernel(struct module_state *state);
void load_kernel_module(struct module_state *state);
void load_jit(struct module_state *state);
void load_jitdump(struct module_state *state);
// False if the recording's pack does not have the module.
bool load_packed(struct module_state *state);

// Lists the modules in the recording's pack.
void index_pack(struct modules *modules);
// Loads a jitdump, and queues its functions for modules_next_jit_code.
void schedule_jit_code(struct module_state *state);
