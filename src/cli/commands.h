// Every command, and what one command's file does for another's.
#pragma once

#include "cli/inputs.h"
#include "cli/outcome.h"
#include "cli/terminal.h"

extern const struct command record_command, list_command, pack_command, info_command,
	script_command, report_command, view_command, sched_latency_command, sched_timehist_command,
	sql_command, convert_command, data_convert_command, evlist_command, buildid_list_command,
	stat_report_command, pcie_list_command, pcie_transactions_command, pcie_stats_command,
	pcie_decode_command;

struct perf_file;

// For what only one perf.data has; `what` names the command or option.
struct error *require_perf_file(struct session *session, const char *what,
				const struct perf_file **ret);

// report --stats, report -D and --header
struct error *report_stats(struct session *session);
struct error *report_dump(struct session *session);
struct error *print_header(struct session *session, bool in_full);

// record --pack
struct error *pack_in_place(const char *path);
