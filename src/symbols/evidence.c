#include "symbols/evidence.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "symbols/build_id.h"

// By its name and its kernel's release.
static bool is_recorded_host(const struct trace *trace)
{
	struct utsname host;

	return trace->hostname && trace->os_release && !uname(&host) &&
	       !strcmp(trace->hostname, host.nodename) && !strcmp(trace->os_release, host.release);
}

bool is_recorded_kernel(const struct trace *trace, const struct module_state *kernel)
{
	struct build_id running;

	if (!kernel || !kernel->module.build_id.size)
		return is_recorded_host(trace);
	return running_kernel_build_id(&running) &&
	       build_id_equal(&running, &kernel->module.build_id);
}

bool is_of_another_kernel(const struct trace *trace, const struct module_state *kernel)
{
	struct build_id running;
	struct utsname host;

	if (kernel->module.build_id.size && running_kernel_build_id(&running))
		return !build_id_equal(&running, &kernel->module.build_id);
	return trace->os_release && !uname(&host) && strcmp(trace->os_release, host.release) != 0;
}

// Nothing is after a recording that is still coming through a pipe.
static bool is_after_recording(const struct trace *trace, struct statx_timestamp time)
{
	struct stat recording;

	if (!strcmp(trace->path, "-") ? fstat(STDIN_FILENO, &recording)
				      : stat(trace->path, &recording))
		return false;
	return !S_ISFIFO(recording.st_mode) &&
	       (time.tv_sec != recording.st_mtim.tv_sec
			? time.tv_sec > recording.st_mtim.tv_sec
			: (long)time.tv_nsec > recording.st_mtim.tv_nsec);
}

static bool examine(const char *path, struct statx *ret)
{
	return !statx(AT_FDCWD, path, 0, STATX_BASIC_STATS | STATX_BTIME, ret);
}

bool is_recorded_file(const struct module_state *state, const char *path)
{
	const struct mapping_change *mapping = &state->first_mapping;
	const struct trace *trace = state->owner->trace;
	struct statx file;

	// A rebuilt program often gets its old inode number back, so its times matter too.
	if (!examine(path, &file) || is_after_recording(trace, file.stx_mtime) ||
	    ((file.stx_mask & STATX_BTIME) && is_after_recording(trace, file.stx_btime)) ||
	    (mapping->inode && mapping->inode != file.stx_ino))
		return false;
	// Overlay file systems and btrfs give stat another device than they give perf.
	if (trace->hostname)
		return is_recorded_host(trace);
	return mapping->inode && mapping->device_major == file.stx_dev_major &&
	       mapping->device_minor == file.stx_dev_minor;
}

bool is_written_by_recorded_process(const struct trace *trace, const char *path)
{
	struct statx file;

	return is_recorded_host(trace) && examine(path, &file) &&
	       !((file.stx_mask & STATX_BTIME) && is_after_recording(trace, file.stx_btime));
}
