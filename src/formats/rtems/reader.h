// RTEMS event records as a source. The dumps of a console log are played one after another.
#pragma once

#include "event/source.h"

extern const struct format rtems_format;
