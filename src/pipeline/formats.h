// The input formats, and opening an input by its content.
#pragma once

#include "event/source.h"

extern const struct format ctf_format;

struct error *source_open(struct input *input, const struct source_options *options,
			  struct source **ret);
