// What the PCIe views share: a sink that hands them the PTT pieces and nothing else.
#pragma once

#include "formats/pcie/ptt_piece.h"
#include "views/pcie/pcie.h"

// A view on the heap starts with this. Each function may be NULL.
struct pcie_view {
	struct sink sink;
	const struct pcie_options *options;
	bool has_data;

	// Before all other output, if there is any PTT data.
	void (*print_heading)(struct pcie_view *view, struct buffer *out);
	// As a sink's, for one piece.
	void (*process)(struct pcie_view *view, struct worker *worker,
			const struct ptt_piece *piece);
	void (*commit)(struct pcie_view *view, struct worker *worker,
		       const struct ptt_piece *piece);
	void (*finish)(struct pcie_view *view, struct worker *worker);
	void (*deinit)(struct pcie_view *view);
};

void pcie_view_init(struct pcie_view *view, const struct pcie_options *options,
		    struct output *output);
