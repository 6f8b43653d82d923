// The walk over folders, which follows links but enters no folder twice.
#include "formats/ctf/folder.h"

#include <dirent.h>
#include <sys/stat.h>

#include "base/table.h"
#include "base/text.h"
#include "formats/ctf/constants.h"

struct walk {
	struct ctf_folders *found;
	struct table visited;
	size_t entry_count;
};

static struct error *visit_folder(struct walk *walk, const char *path, const struct stat *status,
				  unsigned depth);

static char *join_path(const char *folder, const char *name)
{
	return format_string("%s%s%s", folder,
			     text_ends_with(text_of(folder), TEXT("/")) ? "" : "/", name);
}

static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

// `trace` is the index of the trace that holds the entry, or -1.
static struct error *visit_entry(struct walk *walk, const char *folder, const char *name,
				 ptrdiff_t trace, unsigned depth)
{
	AUTO_FREE char *path = join_path(folder, name);
	struct stat status;
	struct input stream;

	if (++walk->entry_count > CTF_MAX_FOLDER_ENTRIES)
		return error_failed(
			"%s: more than %d files and folders, which is the limit (CTF_MAX_FOLDER_ENTRIES); name "
			"the trace's own folder",
			folder, CTF_MAX_FOLDER_ENTRIES);
	if (stat(path, &status))
		return trace < 0 ? NULL : error_from_errno("%s: cannot open", path);
	if (S_ISDIR(status.st_mode))
		return visit_folder(walk, path, &status, depth + 1);
	if (trace < 0 || !S_ISREG(status.st_mode) || !status.st_size ||
	    !strcmp(name, CTF_METADATA_NAME))
		return NULL;
	TRY(input_open_file(&stream, path));
	vector_push(&walk->found->items[trace].streams, stream);
	return NULL;
}

static struct error *visit_entries(struct walk *walk, const char *path, ptrdiff_t trace,
				   unsigned depth)
{
	struct dirent **entries;
	struct error *error = NULL;
	int count = scandir(path, &entries, is_visible, alphasort);

	if (count < 0)
		return error_from_errno("%s: cannot list", path);
	for (int i = 0; i < count; i++) {
		if (!error)
			error = visit_entry(walk, path, entries[i]->d_name, trace, depth);
		free(entries[i]);
	}
	free(entries);
	return error;
}

static struct error *visit_folder(struct walk *walk, const char *path, const struct stat *status,
				  unsigned depth)
{
	uint64_t identity = hash_combine(hash_integer(status->st_dev), status->st_ino);
	AUTO_FREE char *metadata_path = join_path(path, CTF_METADATA_NAME);
	struct stat metadata_status;
	struct ctf_folder folder = { 0 };

	if (!table_add_key(&walk->visited, identity))
		return NULL;
	if (depth > CTF_MAX_FOLDER_DEPTH)
		return error_failed(
			"%s: more than %d folders deep, which is the limit (CTF_MAX_FOLDER_DEPTH); name the "
			"trace's own folder",
			path, CTF_MAX_FOLDER_DEPTH);
	if (stat(metadata_path, &metadata_status) || !S_ISREG(metadata_status.st_mode))
		return visit_entries(walk, path, -1, depth);
	TRY(input_open_file(&folder.metadata, metadata_path));
	vector_push(walk->found, folder);
	return visit_entries(walk, path, (ptrdiff_t)walk->found->count - 1, depth);
}

struct error *ctf_folders_find(struct ctf_folders *folders, const char *path)
{
	struct walk walk = { .found = folders };
	struct stat status;

	if (stat(path, &status))
		return error_from_errno("%s: cannot open", path);
	struct error *error = visit_folder(&walk, path, &status, 0);

	table_deinit(&walk.visited);
	if (!error && !folders->count)
		return error_failed("%s: this folder holds no trace: a CTF trace has a file named "
				    "'" CTF_METADATA_NAME "' beside its streams",
				    path);
	return error;
}

void ctf_folders_deinit(struct ctf_folders *folders)
{
	vector_each(folder, folders) {
		input_deinit(&folder->metadata);
		vector_each(stream, &folder->streams)
			input_deinit(stream);
		vector_deinit(&folder->streams);
	}
	vector_deinit(folders);
	*folders = (struct ctf_folders){ 0 };
}
