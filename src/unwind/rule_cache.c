// Chooses the best source of a rule for each place.
#include "unwind/rule_cache.h"

#include <elf.h>

#include "base/text.h"
#include "symbols/binary.h"
#include "unwind/code/arm.h"

void rule_cache_deinit(struct rule_cache *cache)
{
	for (size_t i = 0; i < ARRIVAL_COUNT; i++)
		vector_deinit(&cache->by_frame[i]);
	arena_deinit(&cache->arena);
}

struct rule rule_of_frame_chain(const struct arch *arch, struct recovery saved[static 1])
{
	const struct calling_convention *convention = arch->convention;
	struct rule rule = { RULE_FRAME_CHAIN, .saved = saved };
	int64_t word = arch->word_size;

	if (convention->chain == NO_FRAME_CHAIN)
		return (struct rule){ .kind = RULE_NONE };
	if (convention->chain == BACK_CHAIN) {
		rule.cfa = in_memory(convention->stack_pointer, 0);
		rule.return_address = in_memory(REGISTER_CFA, convention->link_slot * word);
		return rule;
	}
	rule.cfa = in_register(convention->frame_pointer,
			       convention->chain == FRAME_RECORD_ABOVE ? 2 * word : 0);
	rule.return_address = in_memory(REGISTER_CFA, -word);
	rule_save(&rule, convention->frame_pointer, in_memory(REGISTER_CFA, -2 * word));
	return rule;
}

// A function's first instruction, and a stub, find everything as the call left it.
static bool rule_from_entry(const struct site *site, const struct frame *frame, struct rule *rule)
{
	const struct calling_convention *convention = site->arch->convention;
	unsigned link = convention->link_register;

	if (site->arrival != INTERRUPTED || !frame->symbol ||
	    (frame->symbol_offset && !text_ends_with(frame->symbol->name.raw, TEXT("@plt"))))
		return false;
	rule->kind = RULE_CALL;
	rule->cfa = in_register(convention->stack_pointer, link ? 0 : site->arch->word_size);
	rule->return_address =
		link ? in_register(link, 0) : in_memory(convention->stack_pointer, 0);
	return true;
}

static void clear(struct rule *rule)
{
	*rule = (struct rule){ .saved = rule->saved };
}

// ARM's tables are made for exceptions, so they hold at calls but not in prologues and epilogues.
static bool rule_from_arm_tables_or_code(const struct site *site, struct rule *rule)
{
	bool has_entry = rule_from_exidx(site, rule);

	if (has_entry && rule->kind == RULE_SIGNAL)
		return true;
	if (site->arrival != INTERRUPTED && !arm_may_follow_call(site)) {
		rule->kind = RULE_NO_CALL;
		return true;
	}
	if (has_entry && site->arrival != INTERRUPTED)
		return true;
	clear(rule);
	return rule_from_code(site, rule) || rule_from_exidx(site, rule);
}

// While the kernel returns from a signal, the thread seems to be just past the trampoline's end.
static bool rule_from_end_of_trampoline(const struct site *site, struct arena *arena,
					struct rule *rule)
{
	struct site before = *site;

	before.address--;
	if (site->arrival == INTERRUPTED &&
	    (rule_from_cfi(&before, arena, rule) || rule_from_exidx(&before, rule)) &&
	    rule->kind == RULE_SIGNAL)
		return true;
	clear(rule);
	return false;
}

static bool rule_from_file(const struct site *site, struct arena *arena, struct rule *rule)
{
	// Some kernels give their trampoline the call frame information of an ordinary function.
	bool is_vdso = !module_is_file(site->module);

	if ((is_vdso && rule_from_signal_trampoline(site, rule)) ||
	    rule_from_cfi(site, arena, rule) || rule_from_signal_trampoline(site, rule) ||
	    rule_from_end_of_trampoline(site, arena, rule))
		return true;
	return site->arch->elf_machine == EM_ARM ? rule_from_arm_tables_or_code(site, rule)
						 : rule_from_code(site, rule);
}

static void choose_rule(struct site site, const struct frame *frame, struct arena *arena,
			struct rule *rule)
{
	const struct elf *elf =
		frame_elf_address(frame, &site.address) ? module_elf(frame->module) : NULL;
	const struct arch *narrow = site.arch->narrow;

	site.module = frame->module;
	site.big_endian = elf && elf->big_endian;
	// A recorded chain does not say whether its task is a 32-bit one.
	if (elf && narrow && arch_by_elf_machine(elf->machine, elf->word_size) == narrow)
		site.arch = narrow;
	if ((elf && rule_from_file(&site, arena, rule)) || rule_from_entry(&site, frame, rule))
		return;
	// A file that is missing may well have used the frame pointer for something else.
	if (!elf && module_is_file(site.module) && !site.arch->convention->is_chain_required)
		rule->kind = RULE_NO_FILE;
	else
		*rule = rule_of_frame_chain(site.arch, rule->saved);
}

const struct rule *rule_cache_add(struct rule_cache *cache, const struct frame *frame,
				  const struct site *site)
{
	struct recovery saved[REGISTER_COUNT];
	struct rule *rule = ARENA_NEW(&cache->arena, struct rule);

	rule->saved = saved;
	choose_rule(*site, frame, &cache->arena, rule);
	rule->saved = arena_copy(&cache->arena, saved, rule->saved_count * sizeof(*saved));
	return cache->by_frame[site->arrival].items[frame->id] = rule;
}
