// The options that choose inputs, symbols and events, and running a view on them.
#pragma once

#include "cli/options.h"
#include "pipeline/session.h"

extern const struct option_spec input_options[];  // -i, -f, --time-offset, --raw-fields, --jobs
extern const struct option_spec symbol_options[]; // --symfs, --kallsyms, -k, --buildid-dir, ...
extern const struct option_spec filter_options[]; // --time, -C, --pid, --tid, -c, --filter, ...

// What those tables have set. A command may adjust it before it opens a session.
extern struct session_options cli_session_options;
extern bool cli_force;

// For what copies records as they are; `what` names it.
struct error *cli_refuse_time_offset(const char *what);
// Opens the inputs: by default perf.data, or else trace.dat. Damage that is found in them later
// makes the exit status 3.
struct error *cli_open(struct session **ret);
// Runs the sink, with a progress bar if that takes long, and destroys it.
struct error *cli_run(struct session *session, struct sink *sink);
