#include "record/binaries.h"

#include <sys/stat.h>

#include "base/input.h"
#include "symbols/build_id.h"

struct process {
	struct process *parent;
	VECTOR(struct binary *) binaries;
	bool was_sampled, is_settled;
};

void binaries_deinit(struct binaries *binaries)
{
	table_each(struct process, process, &binaries->processes)
		vector_deinit(&process->binaries);
	table_deinit(&binaries->processes);
	table_deinit(&binaries->by_file);
	vector_deinit(&binaries->all);
}

void binaries_add_kernel(struct binaries *binaries, const char *path, const struct build_id *id)
{
	struct binary *binary = ARENA_NEW(&binaries->host->arena, struct binary);

	*binary = (struct binary){ .recorded = { .path = path, .build_id = *id, .is_kernel = true },
				   .matters = true };
	vector_push(&binaries->all, binary);
}

static struct process *process_of(struct binaries *binaries, int32_t pid)
{
	struct process *process = table_get(&binaries->processes, (uint32_t)pid);

	if (!process) {
		process = ARENA_NEW(&binaries->host->arena, struct process);
		table_put(&binaries->processes, (uint32_t)pid, process);
	}
	return process;
}

// The path may by now lead to another file, as after a rebuild.
static bool read_build_id(const char *path, uint64_t inode, struct build_id *ret)
{
	struct stat status;

	return !stat(path, &status) && status.st_ino == inode && file_build_id(path, ret);
}

static bool find_build_id(const struct mmap_record *mapping, const char *path, struct build_id *ret)
{
	if (!strcmp(path, "[vdso]"))
		return elf_build_id(running_vdso(), ret);
	AUTO_FREE char *in_container = format_string("/proc/%d/root%s", mapping->pid, path);

	return read_build_id(path, mapping->inode, ret) ||
	       read_build_id(in_container, mapping->inode, ret);
}

static bool is_same_file(const void *item, const void *key)
{
	const struct binary *binary = item;
	const struct mmap_record *mapping = key;

	return binary->inode == mapping->inode && text_is(mapping->path, binary->recorded.path);
}

static struct binary *binary_of(struct binaries *binaries, const struct mmap_record *mapping)
{
	uint64_t hash = hash_combine(hash_text(mapping->path), mapping->inode);
	struct binary *binary = table_find(&binaries->by_file, hash, is_same_file, mapping);

	if (binary)
		return binary;
	binary = ARENA_NEW(&binaries->host->arena, struct binary);
	binary->recorded.path = arena_string(&binaries->host->arena, mapping->path);
	binary->inode = mapping->inode;
	table_add(&binaries->by_file, hash, binary);
	if (find_build_id(mapping, binary->recorded.path, &binary->recorded.build_id))
		vector_push(&binaries->all, binary);
	return binary;
}

// A process of another word size has another vDSO than ours.
static bool is_our_vdso(const struct mmap_record *mapping)
{
	uint64_t ours = (uintptr_t)running_vdso().data;

	return text_is(mapping->path, "[vdso]") && !(mapping->start >> 32) == !(ours >> 32);
}

const struct build_id *binaries_note_mapping(struct binaries *binaries,
					     const struct mmap_record *mapping)
{
	if (!(mapping->protection & MMAP_EXECUTE) || (!mapping->inode && !is_our_vdso(mapping)))
		return NULL;
	struct binary *binary = binary_of(binaries, mapping);
	struct process *process = process_of(binaries, mapping->pid);
	bool is_listed = false;

	vector_each(listed, &process->binaries)
		is_listed |= *listed == binary;
	if (!is_listed)
		vector_push(&process->binaries, binary);
	return binary->recorded.build_id.size ? &binary->recorded.build_id : NULL;
}

void binaries_note_fork(struct binaries *binaries, int32_t parent, int32_t child)
{
	if (parent != child)
		process_of(binaries, child)->parent = process_of(binaries, parent);
}

void binaries_note_sample(struct binaries *binaries, int32_t pid)
{
	process_of(binaries, pid)->was_sampled = true;
}

void binaries_settle(struct binaries *binaries)
{
	table_each(struct process, sampled, &binaries->processes) {
		struct process *process = sampled->was_sampled ? sampled : NULL;

		for (; process && !process->is_settled; process = process->parent) {
			process->is_settled = true;
			vector_each(binary, &process->binaries)
				(*binary)->matters = true;
		}
	}
}
