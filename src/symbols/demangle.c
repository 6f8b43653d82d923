#include "symbols/demangle.h"

#if HAVE_DEMANGLE
#include <libiberty/demangle.h>
#endif

void buffer_demangled(struct buffer *buffer, struct text name)
{
	size_t start UNUSED = buffer->length;

	buffer_text(buffer, name);
#if HAVE_DEMANGLE
	if (!text_starts_with(name, TEXT("_")))
		return;
	const char *mangled = buffer_terminate(buffer) + start;
	// Rust's older names are C++ ones that end in a hash. Trying Rust first doubles the cost.
	bool is_cpp = mangled[1] == 'Z' && !strstr(mangled, "17h");
	AUTO_FREE char *demangled = cplus_demangle(mangled, is_cpp ? DMGL_GNU_V3 : DMGL_AUTO);

	if (demangled) {
		buffer->length = start;
		buffer_string(buffer, demangled);
	}
#endif
}
