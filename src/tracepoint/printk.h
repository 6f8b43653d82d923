// Strings that events name by their address in the kernel, and trace_printk's packed arguments.
#pragma once

#include "tracepoint/term.h"
#include "tracepoint/tracing_data.h"

// Fills `data->strings` from its printk formats, once.
void kernel_strings_load(struct tracing_data *data);
// The string at that address, or else the address.
void print_kernel_string(const struct printing *printing, uint64_t address);

// Makes the strings ready to be the formats of bprint events.
void kernel_strings_prepare_formats(struct tracing_data *data);
void print_packed(const struct printing *printing, uint64_t format_address, struct bytes arguments);
// Turns the arguments into the other byte order, in place.
void swap_packed(const struct tracing_data *data, uint64_t format_address, struct bytes arguments);
