// What unwinding reads from a module's files. Any thread may call these, and they load the module
// if need be. Addresses are ELF addresses, as from frame_elf_address.
#pragma once

#include "symbols/elf.h"
#include "symbols/module.h"

// Whether it is a file on the recorded machine, and not the vDSO or code made at run time.
bool module_is_file(struct module *module);
// The headers of the file that ran, or NULL. From a pack, its only sections are those of CFI.
const struct elf *module_elf(struct module *module);
// The bytes that are loaded at `address`; fewer, or none, if the file ends before `size`.
// A pack holds what was read while it was made.
struct bytes module_read(struct module *module, uint64_t address, uint64_t size);
// False if there is none. Asking makes a pack keep the module's CFI.
bool module_section(struct module *module, const char *name, uint64_t *address, uint64_t *size);

// libdw is not thread-safe: hold this lock to get the CFI, and for as long as you use it.
void module_lock(struct module *module);
void module_unlock(struct module *module);
// libdw's Dwarf_CFI, or NULL.
struct Dwarf_CFI_s *module_eh_frame(struct module *module);
struct Dwarf_CFI_s *module_debug_frame(struct module *module);
