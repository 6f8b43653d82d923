#include "record/recording_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/perf/write.h"

static char *older_path(const char *path)
{
	return format_string("%s.old", path);
}

bool recording_is_stream(const char *path)
{
	struct stat status;

	return !strcmp(path, "-") || (!stat(path, &status) && !S_ISREG(status.st_mode));
}

struct error *recording_file_open(struct recording_file *file, const char *path)
{
	if (recording_is_stream(path)) {
		TRY(output_open(&file->output, path, false));
		file->is_pipe = perf_output_is_pipe(&file->output);
		return NULL;
	}
	AUTO_FREE char *older = older_path(path);
	bool exists = !access(path, F_OK);

	if (exists && rename(path, older))
		return error_from_errno("%s: cannot keep the existing file as %s", path, older);
	int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (descriptor < 0) {
		struct error *error = error_from_errno("%s: cannot create", path);

		if (exists)
			rename(older, path);
		return error;
	}
	file->output = (struct output){ .path = copy_string(path), .descriptor = descriptor };
	file->is_regular = true;
	file->has_older = exists;
	return NULL;
}

static bool is_still_syncing(const struct recording_file *file)
{
	return file->is_syncing && aio_error(&file->sync) == EINPROGRESS;
}

void recording_file_sync(struct recording_file *file)
{
	if (!file->is_regular || is_still_syncing(file))
		return;
	file->sync = (struct aiocb){ .aio_fildes = file->output.descriptor,
				     .aio_sigevent.sigev_notify = SIGEV_NONE };
	file->is_syncing = !aio_fsync(O_DSYNC, &file->sync);
}

void recording_file_discard(struct recording_file *file)
{
	AUTO_FREE char *older = older_path(file->output.path);

	if (file->has_older)
		rename(older, file->output.path);
	else if (file->is_regular)
		unlink(file->output.path);
}

void recording_file_close(struct recording_file *file)
{
	while (is_still_syncing(file))
		aio_suspend(&(const struct aiocb *){ &file->sync }, 1, NULL);
	output_deinit(&file->output);
}
