// Decides which module a mapping shows, and names it as perf does.
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "symbols/build_id.h"
#include "symbols/debuginfod.h"
#include "symbols/dwarf_files.h"
#include "symbols/load.h"

static bool is_folder(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISDIR(status.st_mode);
}

struct error *symbol_options_check(const struct symbol_options *options,
				   struct diagnostics *diagnostics)
{
	const char *paths[] = { options->symfs, options->kallsyms, options->vmlinux };

	for (size_t i = 0; i < ARRAY_LENGTH(paths); i++)
		if (paths[i] && access(paths[i], R_OK))
			return error_from_errno("%s: cannot read symbols from it", paths[i]);
	if (options->symfs && !is_folder(options->symfs))
		return error_failed(
			"%s: is not a folder; give --symfs a copy of the recorded machine's /",
			options->symfs);
	// Only a note, as a cache does not exist until a recording has added to it.
	if (options->buildid_dir && !is_folder(options->buildid_dir))
		diagnose(diagnostics,
			 "%s: no such folder, so there is no build-id cache; check --buildid-dir",
			 options->buildid_dir);
	return options->use_debuginfod ? debuginfod_check() : NULL;
}

struct modules *modules_create(const struct trace *trace, const struct symbol_options *options)
{
	struct modules *modules = NEW(struct modules);

	dwarf_files_start();
	modules->trace = trace;
	modules->options = *options;
	modules->root = options->symfs && strcmp(options->symfs, "/") != 0 ? options->symfs : "";
	modules->cache = *modules->root && !options->buildid_dir
				 ? format_string("%s/.debug", modules->root)
				 : build_id_cache_folder(options->buildid_dir);
	if (trace->pack.size)
		index_pack(modules);
	return modules;
}

void modules_destroy(struct modules *modules)
{
	if (!modules)
		return;
	vector_each(state, &modules->all) {
		module_unload(*state);
		pthread_mutex_destroy(&(*state)->lock);
		pthread_mutex_destroy(&(*state)->dwarf_lock);
	}
	vector_deinit(&modules->all);
	table_deinit(&modules->by_identity);
	table_deinit(&modules->packed);
	table_deinit(&modules->jitdumps);
	vector_deinit(&modules->jit_schedule);
	table_deinit(&modules->recorded_binaries);
	arena_deinit(&modules->arena);
	free(modules->cache);
	free(modules);
}

static bool has_path(const void *binary, const void *path)
{
	return text_is(*(const struct text *)path, ((const struct recorded_binary *)binary)->path);
}

// The trace's list of binaries may have grown since the last call.
static const struct recorded_binary *find_recorded(struct modules *modules, struct text path)
{
	while (modules->recorded_binary_count < modules->trace->binaries.count) {
		const struct recorded_binary *binary =
			&modules->trace->binaries.items[modules->recorded_binary_count++];

		table_add(&modules->recorded_binaries, hash_text(text_of(binary->path)),
			  arena_copy(&modules->arena, binary, sizeof(*binary)));
	}
	return table_find(&modules->recorded_binaries, hash_text(path), has_path, &path);
}

// "ext4" of ".../ext4.ko" or ".../ext4.ko.xz"; empty for any other path.
static struct text kernel_module_stem(struct text path)
{
	static const char *const suffixes[] = { ".ko", ".ko.xz", ".ko.gz", ".ko.zst" };
	struct text name = text_base_name(path);

	for (size_t i = 0; i < ARRAY_LENGTH(suffixes); i++)
		if (text_ends_with(name, text_of(suffixes[i])))
			return (struct text){ name.data, name.length - strlen(suffixes[i]) };
	return TEXT("");
}

// perf lists the kernel's build id under the path of a vmlinux, if it had one.
static struct text kernel_path(const struct trace *trace, struct text mapped)
{
	if (mapped.length && !text_starts_with(mapped, TEXT("[kernel.kallsyms")))
		return mapped;
	vector_each(binary, &trace->binaries)
		if (binary->is_kernel && binary->path[0] != '[' &&
		    !kernel_module_stem(text_of(binary->path)).length)
			return text_of(binary->path);
	return TEXT(KERNEL_NAME);
}

// "_text" of "[kernel.kallsyms]_text", or of perf 2.6's "[kernel.kallsyms._text]".
static const char *kernel_anchor(struct modules *modules, const struct mapping_change *mapping)
{
	struct text name = text_after(mapping->path, strlen(KERNEL_NAME));

	if (text_ends_with(name, TEXT("]")))
		name.length--;
	if (!text_starts_with(mapping->path, TEXT("[kernel.kallsyms")) || !name.length ||
	    !mapping->file_offset)
		return NULL;
	return arena_string(&modules->arena, name);
}

static bool is_anonymous(const struct mapping_change *mapping)
{
	static const char *const prefixes[] = { "//anon", "/dev/zero", "/anon_hugepage", "[anon:",
						"[stack", "[heap]",    "/SYSV" };

	for (size_t i = 0; i < ARRAY_LENGTH(prefixes); i++)
		if (text_starts_with(mapping->path, text_of(prefixes[i])))
			return true;
	return mapping->is_huge;
}

// A JIT compiler maps its dump only so that the recording has the file's name.
static bool is_jitdump(const struct mapping_change *mapping)
{
	struct text name = text_base_name(mapping->path);

	return mapping->is_executable && text_starts_with(name, TEXT("jit-")) &&
	       text_ends_with(name, TEXT(".dump"));
}

static enum module_kind kind_of(const struct mapping_change *mapping)
{
	switch (mapping->kind) {
	case MAPPING_KERNEL:
		return MODULE_KERNEL;
	case MAPPING_KERNEL_MODULE:
		return MODULE_KERNEL_MODULE;
	case MAPPING_KERNEL_SYMBOL:
		return MODULE_GENERATED;
	default:
		if (is_anonymous(mapping))
			return mapping->is_executable ? MODULE_JIT : MODULE_MEMORY;
		if (is_jitdump(mapping))
			return MODULE_JITDUMP;
		return text_is(mapping->path, "[vdso]") ? MODULE_VDSO : MODULE_FILE;
	}
}

// `scratch` holds the path if that is not the mapping's.
static struct module_identity identify(struct modules *modules,
				       const struct mapping_change *mapping, struct buffer *scratch)
{
	struct module_identity identity = { kind_of(mapping), mapping->path, mapping->build_id, 0,
					    0 };

	if (identity.kind == MODULE_JIT) {
		buffer_printf(scratch, "/tmp/perf-%" PRId32 ".map", mapping->pid);
		identity.path = buffer_as_text(scratch);
	} else if (identity.kind == MODULE_KERNEL) {
		identity.path = kernel_path(modules->trace, mapping->path);
		identity.load_address = mapping->file_offset;
	} else if (mapping->kind != MAPPING_USER) {
		identity.load_address = mapping->start - mapping->file_offset;
	}
	const struct recorded_binary *recorded = find_recorded(modules, identity.path);

	if (recorded && !identity.build_id.size)
		identity.build_id = recorded->build_id;
	if (identity.kind == MODULE_FILE && !identity.build_id.size)
		identity.inode = mapping->inode;
	return identity;
}

static bool has_identity(const void *state, const void *key)
{
	const struct module_identity *a = &((const struct module_state *)state)->identity, *b = key;

	return a->kind == b->kind && a->inode == b->inode && a->load_address == b->load_address &&
	       text_equal(a->path, b->path) && build_id_equal(&a->build_id, &b->build_id);
}

static struct text short_name(struct module_state *state)
{
	struct arena *arena = &state->owner->arena;
	struct text path = state->identity.path, stem = kernel_module_stem(path);

	if (state->identity.kind == MODULE_JIT)
		return text_of(arena_printf(arena, "[JIT] tid %" PRId32, state->first_mapping.pid));
	if (state->identity.kind == MODULE_KERNEL && strstr(path.data, "vmlinux"))
		return TEXT("[kernel.vmlinux]");
	if (state->identity.kind != MODULE_KERNEL_MODULE || !stem.length)
		return text_base_name(path);
	char *name = arena_printf(arena, "[%.*s]", TEXT_ARGUMENTS(stem));

	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	return text_of(name);
}

static struct module_state *create_module(struct modules *modules, struct module_identity identity,
					  const struct mapping_change *mapping)
{
	struct module_state *state = ARENA_NEW(&modules->arena, struct module_state);
	struct module *module = &state->module;

	module->path = name_create(&modules->arena, identity.path);
	module->build_id = identity.build_id;
	module->is_kernel = mapping->kind != MAPPING_USER;
	state->owner = modules;
	state->identity = identity;
	state->identity.path = module->path.raw;
	state->first_mapping = *mapping;
	state->first_mapping.path = TEXT("");
	module->short_name = name_create(&modules->arena, short_name(state));
	// perf shows a kernel module's path only if the list of build ids has it.
	if (identity.kind == MODULE_KERNEL_MODULE && !find_recorded(modules, identity.path))
		module->path = module->short_name;
	pthread_mutex_init(&state->lock, NULL);
	pthread_mutex_init(&state->dwarf_lock, NULL);
	if (identity.kind == MODULE_KERNEL) {
		state->anchor = kernel_anchor(modules, mapping);
		modules->kernel = state;
	}
	vector_push(&modules->all, state);
	if (identity.kind == MODULE_JITDUMP) {
		state->is_executable = true;
		schedule_jit_code(state);
	}
	return state;
}

struct module *modules_intern(struct modules *modules, const struct mapping_change *mapping)
{
	AUTO_BUFFER scratch = { 0 };
	struct module_identity identity = identify(modules, mapping, &scratch);

	if (identity.kind == MODULE_JIT && table_get(&modules->jitdumps, (uint32_t)mapping->pid))
		return NULL;
	uint64_t hash = hash_combine(hash_text(identity.path),
				     identity.inode ^ identity.load_address ^
					     load_u64(identity.build_id.bytes, false));
	struct module_state *state =
		table_find(&modules->by_identity, hash, has_identity, &identity);

	if (!state) {
		state = create_module(modules, identity, mapping);
		table_add(&modules->by_identity, hash, state);
	}
	if (mapping->is_executable || state->module.is_kernel)
		state->is_executable = true;
	return &state->module;
}
