// A module's files as libdw sees them. Each is opened when first needed, under the module's
// `dwarf_lock`.
#pragma once

#include "symbols/module_state.h"

// Before any thread uses the rest.
void dwarf_files_start(void);
void dwarf_files_destroy(struct dwarf_files *files);
// The debug information of a loaded module, as libdw's Dwarf; NULL if it has none.
struct Dwarf *dwarf_files_information(struct module_state *state);
