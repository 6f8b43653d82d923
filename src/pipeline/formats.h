// The input formats, and opening an input by its content.
#pragma once

#include "event/source.h"

struct error *source_open(struct input *input, const struct source_options *options,
			  struct source **ret);
