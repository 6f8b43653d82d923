// trace-cmd's trace.dat, versions 6 and 7.
#pragma once

#include "event/source.h"

extern const struct format tracedat_format;
