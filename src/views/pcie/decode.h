// `pcie decode`: a line for each header that was found in text.
#pragma once

#include "base/output.h"
#include "formats/pcie/pasted.h"

struct error *print_pasted_headers(const struct pasted_headers *headers, bool csv,
				   struct output *output);
