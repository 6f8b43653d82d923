// `pcie list`: a line for each packet.
#include "formats/pcie/tlp_text.h"
#include "views/pcie/tlp_csv.h"
#include "views/pcie/view.h"

static void print_line(struct buffer *out, const struct ptt_entry *entry, uint64_t row)
{
	char *to = buffer_reserve(out, 2 * NUMBER_MAX_LENGTH + TLP_TEXT_MAX_LENGTH);

	to = put_unsigned_right(put_unsigned_right(to, row, 8), entry->time, 11);
	to = put_tlp(PUT(to, "  "), &entry->tlp);
	buffer_commit(out, PUT(to, "\n"));
}

static void print_row(struct worker *worker, const struct ptt_entry *entry, struct ptt_place place)
{
	struct value values[TLP_COLUMN_COUNT];

	ptt_entry_values(entry, place, &worker->scratch, values);
	buffer_tlp_cells(&worker->out, values, 0, TLP_COLUMN_COUNT - 1);
	buffer_end_row(&worker->out);
}

static void print_heading(struct pcie_view *view, struct buffer *out)
{
	if (view->options->csv) {
		buffer_tlp_headings(out, 0, TLP_COLUMN_COUNT - 1);
		buffer_end_row(out);
	} else {
		buffer_string(out, "#    row   raw time  kind     packet\n");
	}
}

static void print_piece(struct pcie_view *view, struct worker *worker,
			const struct ptt_piece *piece)
{
	const struct pcie_options *options = view->options;
	bool accepts_all = packet_filter_is_empty(&options->filter);
	struct ptt_walk walk = ptt_walk_over(piece);
	struct ptt_entry entry;

	while (ptt_walk_next(&walk, &entry)) {
		if (!accepts_all && !packet_filter_accepts(&options->filter, entry.tlp))
			continue;
		if (options->csv)
			print_row(worker, &entry, ptt_walk_place(&walk, piece));
		else
			print_line(&worker->out, &entry, ptt_walk_place(&walk, piece).row);
	}
	ptt_piece_report_damage(piece, walk.unmarked_count);
}

struct sink *pcie_list_create(const struct pcie_options *options, struct output *output)
{
	static const struct pcie_methods methods = { .print_heading = print_heading,
						     .process = print_piece };
	struct pcie_view *view = pcie_view_create(sizeof(*view), &methods, options, output);

	return &view->sink;
}
