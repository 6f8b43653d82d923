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
	AUTO_FREE char *demangled = cplus_demangle(buffer_terminate(buffer) + start, DMGL_NO_OPTS);

	if (demangled) {
		buffer->length = start;
		buffer_string(buffer, demangled);
	}
#endif
}
