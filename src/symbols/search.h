// Where a module's files may be. A file is opened only if it is shown to be the recorded one, or
// the user named it and nothing speaks against it.
#pragma once

#include "symbols/module_state.h"

// Each leaves the file closed if it finds none.

// Opens the module's `binary`.
void search_binary(struct module_state *state);
void search_debug(struct module_state *state, struct object_file *ret);
// The file in which dwz put what `file` shares with others.
void search_shared_debug(struct module_state *state, const struct object_file *file,
			 struct object_file *ret);
// Keeps the first reason for which a file was not used.
void note_rejection(struct module_state *state, const char *path, const char *reason);
