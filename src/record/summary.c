#include "record/summary.h"

#include <inttypes.h>

static void report_losses(struct diagnostics *diagnostics, const struct ledger *ledger)
{
	if (ledger->lost_records)
		diagnose(diagnostics,
			 "lost %" PRIu64
			 " records (%.1f%%) to full buffers; use a larger -m, or record less",
			 ledger->lost_records,
			 100.0 * (double)ledger->lost_records /
				 (double)(ledger->lost_records + ledger->sample_count));
	if (ledger->lost_samples)
		diagnose(diagnostics, "the hardware dropped %" PRIu64 " samples; sample less often",
			 ledger->lost_samples);
	if (ledger->throttle_count)
		diagnose(diagnostics,
			 "the kernel paused sampling %" PRIu64
			 " times to limit its cost; sample less often",
			 ledger->throttle_count);
	if (ledger->aux_gap_count)
		diagnose(diagnostics,
			 "the hardware trace has %" PRIu64 " gaps; use a larger AUX area: -m ,SIZE",
			 ledger->aux_gap_count);
}

// A level is what the kernel accepted. Only a sample can say whether its address is exact.
static void report_precision(struct diagnostics *diagnostics, const struct recorded_event *event)
{
	unsigned level = attr_precise_level(&event->attr);

	if (event->replaces_cycles || (!level && !event->wants_most_precise))
		return;
	if (attr_is_timer(&event->attr))
		diagnose(diagnostics, "%s: a timer, whose samples are not precise at any level",
			 event->name);
	else
		diagnose(diagnostics,
			 "%s: precise level %u of %d granted; %" PRIu64 " of %" PRIu64
			 " samples have an exact address",
			 event->name, level, MAX_PRECISE_LEVEL, event->exact_count,
			 event->sample_count);
}

// An emulator may accept a hardware event and never interrupt for it.
static void report_silence(struct diagnostics *diagnostics, const struct ledger *ledger)
{
	const struct recorded_event *first = ledger->events->items;

	if (!ledger->sample_count && first->attr.type == ATTR_HARDWARE)
		diagnose(diagnostics,
			 "%s: gave no samples; on an emulated or virtual machine, try -e cpu-clock",
			 first->name);
}

void summarise(const struct record_options *options, const struct ledger *ledger,
	       uint64_t file_size)
{
	report_losses(options->diagnostics, ledger);
	if (options->quiet)
		return;
	vector_each(event, ledger->events)
		report_precision(options->diagnostics, event);
	report_silence(options->diagnostics, ledger);
	diagnose(options->diagnostics, "captured and wrote %.3f MB %s (%" PRIu64 " samples)",
		 (double)file_size / (1 << 20), options->output_path, ledger->sample_count);
}
