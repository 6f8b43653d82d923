// The threads and mappings in /proc. A process that ends meanwhile just reads as empty.
#include "record/snapshot.h"

#include <sys/mman.h>

#include "base/text.h"

#define COMM_MAX_LENGTH 15 // /proc has longer names for kernel threads than the kernel records

static int32_t status_id(struct text status, const char *key)
{
	uint64_t id = 0;

	text_to_unsigned(value_of_key(status, key), 10, &id);
	return (int32_t)id;
}

static struct error *add_name(const struct snapshot *snapshot, int32_t pid, int32_t tid)
{
	struct text comm = host_read(snapshot->host, "/proc/%d/task/%d/comm", pid, tid);

	if (!comm.length)
		return NULL;
	comm.length = MIN(comm.length - 1, COMM_MAX_LENGTH);
	return snapshot_add(
		snapshot, RECORD_COMM, 0,
		(union record_body){ .thread = { .pid = pid, .tid = tid, .comm = comm } });
}

static struct error *add_thread(const struct snapshot *snapshot, int32_t pid, int32_t tid,
				int32_t parent)
{
	struct task_record task = {
		.pid = pid, .tid = tid, .parent_pid = parent, .parent_tid = parent
	};

	TRY(snapshot_add(snapshot, RECORD_FORK, MISC_FORK_SYNTHESIZED,
			 (union record_body){ .task = task }));
	return add_name(snapshot, pid, tid);
}

static bool take_number(struct text *line, unsigned base, char separator, uint64_t *ret)
{
	struct text word;

	return text_split(line, separator, &word) && text_to_unsigned(word, base, ret);
}

// "START-END rwxp OFFSET MAJOR:MINOR INODE PATH"
static bool parse_mapping(struct text line, struct mmap_record *ret)
{
	uint64_t end, major, minor;
	struct text rights;

	if (!take_number(&line, 16, '-', &ret->start) || !take_number(&line, 16, ' ', &end) ||
	    !text_split(&line, ' ', &rights) || rights.length != 4 ||
	    !take_number(&line, 16, ' ', &ret->file_offset) ||
	    !take_number(&line, 16, ':', &major) || !take_number(&line, 16, ' ', &minor) ||
	    !take_number(&line, 10, ' ', &ret->inode))
		return false;
	ret->size = end - ret->start;
	ret->major = (uint32_t)major;
	ret->minor = (uint32_t)minor;
	for (unsigned bit = 0; bit < 3; bit++)
		ret->protection |= (uint32_t)(rights.data[bit] != '-') << bit;
	ret->flags = rights.data[3] == 's' ? MAP_SHARED : MAP_PRIVATE;
	ret->path = text_trim(line).length ? text_trim(line) : TEXT("//anon");
	return true;
}

static struct error *add_mappings(const struct snapshot *snapshot, int32_t pid, bool wants_data)
{
	struct text maps = host_read(snapshot->host, "/proc/%d/maps", pid);

	for (struct text line; text_next_line(&maps, &line);) {
		struct mmap_record mapping = { .pid = pid, .tid = pid };
		bool is_valid = parse_mapping(line, &mapping),
		     is_code = mapping.protection & MMAP_EXECUTE;

		if (is_valid && (is_code || wants_data))
			TRY(snapshot_add(snapshot, RECORD_MMAP2,
					 MODE_USER | (is_code ? 0 : MISC_MMAP_DATA),
					 (union record_body){ .mmap = mapping }));
	}
	return NULL;
}

// The main thread comes first, since the others share what it has mapped.
static struct error *add_process(const struct snapshot *snapshot, int32_t pid, bool wants_data)
{
	struct text status = host_read(snapshot->host, "/proc/%d/status", pid);
	struct string_list threads = host_list(snapshot->host, "*", "/proc/%d/task", pid);

	if (!status.length)
		return NULL;
	TRY(add_thread(snapshot, pid, pid, status_id(status, "PPid")));
	TRY(add_mappings(snapshot, pid, wants_data));
	vector_each(thread, &threads) {
		int32_t tid = (int32_t)strtol(*thread, NULL, 10);

		if (tid != pid)
			TRY(add_thread(snapshot, pid, tid, pid));
	}
	return NULL;
}

static void list_processes(struct host *host, const struct target *target, struct id_list *ret)
{
	if (target->kind == TARGET_THREADS) {
		vector_each(tid, &target->tids)
			id_list_add(ret,
				    status_id(host_read(host, "/proc/%d/status", *tid), "Tgid"));
		return;
	}
	struct string_list entries = host_list(host, "[1-9]*", "/proc");

	vector_each(entry, &entries)
		vector_push(ret, (int32_t)strtol(*entry, NULL, 10));
}

struct error *snapshot_threads(const struct snapshot *snapshot, const struct target *target,
			       bool wants_data)
{
	struct host *host = snapshot->host;
	struct host scratch = { .root = host->root };
	struct snapshot each = { &scratch, snapshot->trailer_parts, snapshot->out };
	struct id_list pids = { 0 };
	struct error *error = NULL;

	if (target->kind == TARGET_COMMAND) // the kernel will report all that it maps
		return add_name(snapshot, target->tids.items[0], target->tids.items[0]);
	list_processes(host, target, &pids);
	for (size_t i = 0; i < pids.count && !error; i++) {
		error = add_process(&each, pids.items[i], wants_data);
		arena_reset(&scratch.arena);
	}
	arena_deinit(&scratch.arena);
	vector_deinit(&pids);
	return error;
}
