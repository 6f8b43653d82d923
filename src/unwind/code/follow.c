// Rules for code without unwind information, from a search for a path to the function's return.
// Any path will do: whichever way the function goes, it must leave the stack as it found it.
#include <elf.h>

#include "symbols/binary.h"
#include "unwind/code/arm.h"
#include "unwind/code/instruction.h"

#define MAX_FOLLOWED_INSTRUCTIONS 4096

typedef VECTOR(struct path) path_vector;

struct search {
	const struct site *site;
	instruction_runner *run;
	struct table visited;
	path_vector forks;
	// A call may never return, and be followed by data or by another function. So these wait
	// until the paths with fewer calls have all failed.
	path_vector after_calls;
};

static instruction_runner *runner_for(const struct arch *arch)
{
	switch (arch->elf_machine) {
	case EM_ARM:
		return run_arm;
	case EM_AARCH64:
		return run_arm64;
	case EM_PPC:
	case EM_PPC64:
		return run_powerpc;
	case EM_RISCV:
		return arch->word_size == 8 ? run_riscv64 : NULL;
	case EM_S390:
		return arch->word_size == 8 ? run_s390x : NULL;
	default:
		return NULL;
	}
}

static struct flow step(struct search *search, struct path *path)
{
	if (search->visited.count == MAX_FOLLOWED_INSTRUCTIONS ||
	    !table_add_key(&search->visited, path->address))
		return flow_of(FLOW_DEAD_END);
	struct bytes found = module_read(search->site->module, path->address, INSTRUCTION_WINDOW);
	uint8_t code[INSTRUCTION_WINDOW] = { 0 };

	if (!found.size)
		return flow_of(FLOW_DEAD_END);
	memcpy(code, found.data, found.size);
	return search->run(path, code, search->site->big_endian);
}

static bool follow(struct search *search, struct path path, struct rule *rule)
{
	unsigned link = path.arch->convention->link_register;

	for (;;) {
		struct flow flow = step(search, &path);

		if (flow.is_conditional && flow.kind != FLOW_NEXT)
			vector_push(&search->forks, path);
		switch (flow.kind) {
		case FLOW_NEXT:
			break;
		case FLOW_JUMP:
			path.address = flow.target;
			path.conditional_count = 0;
			break;
		case FLOW_CALL:
			path_lose(&path, link);
			vector_push(&search->after_calls, path);
			return false;
		case FLOW_RETURN:
			return path_to_rule(&path, (unsigned)flow.target, rule);
		case FLOW_INDIRECT:
			return path_has_restored_link(&path) && path_to_rule(&path, link, rule);
		case FLOW_DEAD_END:
			return false;
		}
	}
}

bool rule_from_code(const struct site *site, struct rule *rule)
{
	struct search search = { site, .run = runner_for(site->arch) };
	struct path path;

	if (!search.run)
		return false;
	path_init(&path, site);
	path.is_thumb = search.run == run_arm && arm_is_thumb(site);
	bool found = follow(&search, path, rule);

	for (size_t resumed = 0;
	     !found && (search.forks.count || resumed < search.after_calls.count);) {
		path = search.forks.count ? search.forks.items[--search.forks.count]
					  : search.after_calls.items[resumed++];
		found = follow(&search, path, rule);
	}
	table_deinit(&search.visited);
	vector_deinit(&search.forks);
	vector_deinit(&search.after_calls);
	return found;
}
