// Where the kernel and its modules are loaded.
#include "record/snapshot.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/text.h"
#include "record/build_id_cache.h"
#include "symbols/build_id.h"

#define READ_SIZE ((size_t)16 << 10)

// The line that `end` lies in, and all after it.
static struct text from_line_of(const char *start, const char *end)
{
	const char *newline = memrchr(start, '\n', (size_t)(end - start));

	return text_of(newline ? newline + 1 : start);
}

// The address on the first line of a kallsyms file that has this ending; 0 if there is none.
// Reads no further than that, since the kernel takes 50 ms to print all of its symbols.
static uint64_t find_symbol(const char *path, const char *ending)
{
	int file = open(path, O_RDONLY | O_CLOEXEC);
	AUTO_BUFFER lines = { 0 };
	uint64_t address = 0;
	ssize_t size;

	while ((size = read(file, buffer_reserve(&lines, READ_SIZE), READ_SIZE)) > 0) {
		lines.length += (size_t)size;
		const char *found = strstr(buffer_terminate(&lines), ending);
		struct text rest =
			from_line_of(lines.data, found ? found : lines.data + lines.length);

		if (found && text_consume_unsigned(&rest, 16, &address))
			break;
		memmove(lines.data, rest.data, rest.length);
		lines.length = rest.length;
	}
	if (file >= 0)
		close(file);
	return address;
}

// Its size is the same at every boot, so the cached symbols can give it, and much sooner.
static uint64_t kernel_size(const char *symbols)
{
	uint64_t start = find_symbol(symbols, " _stext\n");
	uint64_t end = find_symbol(symbols, " _etext\n");

	return end > start ? end - start : 0;
}

static struct error *add_mapping(const struct snapshot *snapshot, const char *path, uint64_t start,
				 uint64_t size, uint64_t file_offset)
{
	struct mmap_record mapping = { .pid = -1,
				       .start = start,
				       .size = size,
				       .file_offset = file_offset,
				       .path = text_of(path) };

	return snapshot_add(snapshot, RECORD_MMAP, MODE_KERNEL,
			    (union record_body){ .mmap = mapping });
}

static bool read_notes(struct host *host, const char *path, struct build_id *ret)
{
	return notes_build_id(bytes_of_text(host_read(host, "%s", path)), HOST_BIG_ENDIAN, ret);
}

// Returns the path of the kernel's symbols in the cache, or NULL if they are not there.
static const char *cache_kernel(struct host *host, const struct record_options *options,
				struct binaries *binaries)
{
	struct recorded_binary kernel = { .path = KERNEL_NAME, .is_kernel = true };

	if (!read_notes(host, "/sys/kernel/notes", &kernel.build_id))
		return NULL;
	binaries_add_kernel(binaries, kernel.path, &kernel.build_id);
	if (!options->build_id_cache)
		return NULL;
	struct error *error = build_id_cache_add(options->build_id_cache, &kernel);
	AUTO_FREE char *path =
		build_id_path(options->build_id_cache, &kernel.build_id, "/kallsyms");
	const char *result = error ? NULL : arena_string(&host->arena, text_of(path));

	if (error)
		diagnose(options->diagnostics, "%s", error->message);
	error_destroy(error);
	return result;
}

struct loaded_module {
	struct text name;
	uint64_t start, size;
};

static int compare_starts(const void *a, const void *b)
{
	return COMPARE(((const struct loaded_module *)a)->start,
		       ((const struct loaded_module *)b)->start);
}

// "NAME SIZE USERS DEPENDENTS STATE ADDRESS"
static bool parse_module(struct text line, struct loaded_module *ret)
{
	struct text words[6];

	for (size_t i = 0; i < ARRAY_LENGTH(words); i++)
		if (!text_split(&line, ' ', &words[i]))
			return false;
	ret->name = words[0];
	return text_to_unsigned(words[1], 10, &ret->size) &&
	       text_to_unsigned(words[5], 16, &ret->start) && ret->start;
}

static struct error *add_module(const struct snapshot *snapshot, const struct loaded_module *module,
				struct binaries *binaries)
{
	struct arena *arena = &snapshot->host->arena;
	const char *path = arena_printf(arena, "[%.*s]", TEXT_ARGUMENTS(module->name));
	const char *notes = arena_printf(arena, "/sys/module/%.*s/notes/.note.gnu.build-id",
					 TEXT_ARGUMENTS(module->name));
	struct build_id id;

	if (read_notes(snapshot->host, notes, &id))
		binaries_add_kernel(binaries, path, &id);
	return add_mapping(snapshot, path, module->start, module->size, 0);
}

static struct error *add_modules(const struct snapshot *snapshot, struct binaries *binaries)
{
	struct text lines = host_read(snapshot->host, "/proc/modules"), line;
	VECTOR(struct loaded_module) modules = { 0 };
	struct error *error = NULL;

	for (struct loaded_module module; text_next_line(&lines, &line);)
		if (parse_module(line, &module))
			vector_push(&modules, module);
	vector_sort(&modules, compare_starts);
	for (size_t i = 0; i < modules.count && !error; i++) {
		struct loaded_module *module = &modules.items[i];

		// The size counts its data too, which newer kernels put elsewhere.
		if (i + 1 < modules.count)
			module->size = MIN(module->size, module[1].start - module->start);
		error = add_module(snapshot, module, binaries);
	}
	vector_deinit(&modules);
	return error;
}

struct error *snapshot_kernel(const struct snapshot *snapshot, const struct record_options *options,
			      struct binaries *binaries)
{
	struct host *host = snapshot->host;
	const char *live_symbols = arena_printf(&host->arena, "%s/proc/kallsyms", host->root);
	uint64_t start = find_symbol(live_symbols, " _stext\n");

	if (!start) {
		diagnose(options->diagnostics,
			 "kernel addresses will have no names, as /proc/kallsyms hides them; "
			 "see kernel.kptr_restrict, or run as root");
		return NULL;
	}
	const char *cached_symbols = cache_kernel(host, options, binaries);
	uint64_t size = cached_symbols ? kernel_size(cached_symbols) : 0;

	TRY(add_mapping(snapshot, KERNEL_NAME "_stext", start,
			size ? size : kernel_size(live_symbols), start));
	return add_modules(snapshot, binaries);
}
