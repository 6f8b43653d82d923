// Errors that show where in something typed the mistake is.
#pragma once

#include "base/error.h"

// Adds two lines to the error's message: `typed`, and a mark under `place`. Passes NULL through.
struct error *error_pointing_at(struct error *error, const char *typed, const char *place);
