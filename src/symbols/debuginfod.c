// The library is loaded only on request: with libcurl and its TLS behind it, it would take longer
// to start than a small recording takes to read.
#include "symbols/debuginfod.h"

#if HAVE_DEBUGINFOD
#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <unistd.h>

#define LIBRARY_NAME "libdebuginfod.so.1"
#define LIBRARY_FUNCTION(library, name) ((__typeof__(&(name)))dlsym(library, #name))

// It stays loaded, because the libraries behind it do not expect to be unloaded.
static void *open_library(void)
{
	return dlopen(LIBRARY_NAME, RTLD_LAZY | RTLD_NODELETE);
}

struct error *debuginfod_check(void)
{
	const char *servers = getenv(DEBUGINFOD_URLS_ENV_VAR);

	if (!servers || !*servers)
		return error_failed("--debuginfod needs a server: name one in $DEBUGINFOD_URLS");
	if (!open_library())
		return error_failed("--debuginfod needs " LIBRARY_NAME ": %s", dlerror());
	return NULL;
}

char *debuginfod_fetch(const struct build_id *id, enum debuginfod_file which)
{
	void *library = open_library();
	debuginfod_client *client = library ? LIBRARY_FUNCTION(library, debuginfod_begin)() : NULL;
	char *path = NULL;

	if (!client)
		return NULL;
	int descriptor = (which == DEBUGINFOD_EXECUTABLE
				  ? LIBRARY_FUNCTION(library, debuginfod_find_executable)
				  : LIBRARY_FUNCTION(library, debuginfod_find_debuginfo))(
		client, id->bytes, id->size, &path);

	LIBRARY_FUNCTION(library, debuginfod_end)(client);
	if (descriptor < 0)
		return NULL;
	close(descriptor);
	return path;
}
#else
struct error *debuginfod_check(void)
{
	return error_failed("this build has no debuginfod support; configure it with "
			    "-Ddebuginfod=enabled");
}

char *debuginfod_fetch(const struct build_id *id UNUSED, enum debuginfod_file which UNUSED)
{
	return NULL;
}
#endif
