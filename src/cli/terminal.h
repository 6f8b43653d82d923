// All that depends on there being a terminal: the pager, colour, the progress bar, and keeping
// messages out of their way.
#pragma once

#include "base/output.h"

extern bool terminal_no_pager;

// Standard output, through a pager if it is a terminal.
struct output *cli_stdout(void);
// An error if `path` is "-" and that is a terminal.
struct error *terminal_refuse_binary(const char *path);
// Whether standard output shows colours.
bool cli_use_colour(void);
// One line on standard error.
void cli_message(const char *format, ...) PRINTF_LIKE(1);

// The same, as the library's listener.
void cli_listener(void *context, const char *message);

// `total` is 0 if unknown.
void terminal_show_progress(uint64_t done, uint64_t total);
void terminal_clear_progress(void);
// Waits for the pager, and then prints the messages that it held back.
void terminal_close(void);
