#include "record/build_id_cache.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/input.h"
#include "base/output.h"
#include "symbols/build_id.h"

// Makes the folders that lead up to `path`. They are private: kallsyms gives away addresses.
static void make_parents(char *path)
{
	for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, 0700);
	}
}

static struct error *store_bytes(struct bytes content, const char *place)
{
	AUTO_OUTPUT output = { 0 };

	TRY(output_open(&output, place, true));
	TRY(output_write(&output, content));
	return output_finish(&output);
}

static struct error *store_file(const char *path, const char *place)
{
	AUTO_INPUT file = { 0 };

	TRY(input_open_file(&file, path));
	return store_bytes(file.content, place);
}

// A hard link costs no space, but cannot cross file systems.
static struct error *store_elf(const char *path, const char *place)
{
	return linkat(AT_FDCWD, path, AT_FDCWD, place, AT_SYMLINK_FOLLOW) ? store_file(path, place)
									  : NULL;
}

static bool is_still_in_place(const struct recorded_binary *binary)
{
	struct build_id id;

	return file_build_id(binary->path, &id) && build_id_equal(&id, &binary->build_id);
}

struct error *build_id_cache_add(const char *folder, const struct recorded_binary *binary)
{
	bool is_kernel = !strcmp(binary->path, KERNEL_NAME),
	     is_vdso = !strcmp(binary->path, "[vdso]");
	const char *file_name = is_kernel ? "/kallsyms" : is_vdso ? "/vdso" : "/elf";
	AUTO_FREE char *known = build_id_path(folder, &binary->build_id, file_name);
	AUTO_BUFFER entry = { 0 };

	if (!access(known, F_OK) || (!is_kernel && !is_vdso && !is_still_in_place(binary)))
		return NULL;
	buffer_printf(&entry, "%s/", binary->path + (binary->path[0] == '/'));
	buffer_hex_bytes(&entry, build_id_bytes(&binary->build_id));
	AUTO_FREE char *place =
		format_string("%s/%s%s", folder, buffer_terminate(&entry), file_name);
	AUTO_FREE char *link = build_id_path(folder, &binary->build_id, "");
	AUTO_FREE char *link_content = format_string("../../%s", entry.data);

	make_parents(place);
	TRY(is_kernel ? store_file("/proc/kallsyms", place)
	    : is_vdso ? store_bytes(running_vdso(), place)
		      : store_elf(binary->path, place));
	make_parents(link);
	unlink(link);
	return symlink(link_content, link) && errno != EEXIST
		       ? error_from_errno("%s: cannot create", link)
		       : NULL;
}
