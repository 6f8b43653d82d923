#include "record/tracefs.h"

#include <errno.h>
#include <unistd.h>

#define USUAL_PLACE "/sys/kernel/tracing"
#define OLD_PLACE "/sys/kernel/debug/tracing"

// 0 or errno.
static int try_place(struct host *host, const char *place)
{
	return access(arena_printf(&host->arena, "%s%s/events/header_page", host->root, place),
		      R_OK)
		       ? errno
		       : 0;
}

const char *tracefs_folder(struct host *host)
{
	return !try_place(host, USUAL_PLACE) ? USUAL_PLACE
	       : !try_place(host, OLD_PLACE) ? OLD_PLACE
					     : NULL;
}

const char *tracefs_format_path(struct host *host, const char *tracepoint)
{
	char *path =
		arena_printf(&host->arena, "%s/events/%s/format", tracefs_folder(host), tracepoint);

	*strchr(path, ':') = '/';
	return path;
}

static struct error *explain_absence(struct host *host)
{
	if (try_place(host, USUAL_PLACE) == EACCES)
		return error_failed(
			USUAL_PLACE
			": no permission to read the tracepoints; run as root, or have root run "
			"\"mount -o remount,gid=YOUR_GROUP,mode=750 " USUAL_PLACE "\"");
	return error_failed("tracepoints need tracefs, which is not mounted; as root, run "
			    "\"mount -t tracefs nodev " USUAL_PLACE "\"");
}

struct error *tracefs_match(struct host *host, const char *system, const char *name,
			    struct tracefs_events *ret)
{
	const char *tracefs = tracefs_folder(host);

	if (!tracefs)
		return explain_absence(host);
	struct string_list systems = host_list(host, system, "%s/events", tracefs);

	for (size_t i = 0; i < systems.count; i++) {
		const char *folder =
			arena_printf(&host->arena, "%s/events/%s", tracefs, systems.items[i]);
		struct string_list names = host_list(host, name, "%s", folder);

		for (size_t j = 0; j < names.count; j++) {
			int64_t id = host_number(host, -1, "%s/%s/id", folder, names.items[j]);

			if (id >= 0)
				vector_push(ret,
					    (struct tracefs_event){
						    arena_printf(&host->arena, "%s:%s",
								 systems.items[i], names.items[j]),
						    (uint64_t)id });
		}
	}
	return NULL;
}
