// Typed values as JSON.
#pragma once

#include "event/field.h"

// An integer stays a number even if it has a label. What JSON has no number for is null.
void json_print_value(struct buffer *out, const struct value *value);
// An object of those that are present. Of two with one name, the later is kept.
void json_print_members(struct buffer *out, const struct value *values, size_t count);
