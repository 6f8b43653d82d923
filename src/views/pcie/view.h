// What the PCIe views share: a sink that hands them the PTT pieces and nothing else.
#pragma once

#include "formats/pcie/ptt_piece.h"
#include "views/pcie/pcie.h"

struct pcie_view;

// Each may be NULL.
struct pcie_methods {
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

struct pcie_view {
	struct sink sink;
	const struct pcie_methods *methods;
	const struct pcie_options *options;
	bool has_data;
};

// Allocates a zeroed struct of `size` bytes, which must start with a pcie_view.
void *pcie_view_create(size_t size, const struct pcie_methods *methods,
		       const struct pcie_options *options, struct output *output);
