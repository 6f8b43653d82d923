// The ways in which each kind of module gets its symbols. Each sets `source` if it finds any.
#pragma once

#include "symbols/module_state.h"

void load_elf(struct module_state *state);
void load_kernel(struct module_state *state);
void load_kernel_module(struct module_state *state);
void load_jit(struct module_state *state);
