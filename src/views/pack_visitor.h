// A sink that writes nothing. It names and unwinds all that any view could, so that a pack learns
// what it has to hold: see symbols/pack.h.
#pragma once

#include "event/sink.h"

struct sink *pack_visitor_create(bool with_lines);
