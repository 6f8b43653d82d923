// Finds places in a module's DWARF. A compilation unit is indexed when it is first hit, so the
// cost follows the code that ran and not the size of the program.
#pragma once

#include "symbols/place.h"

// With the module's `dwarf_lock` held. Adds the place to the module; NULL if DWARF has none.
const struct place *dwarf_find_place(struct module_state *state, uint64_t address, bool with_lines);
void dwarf_index_destroy(struct dwarf_index *index);
