#include "unwind/code/path.h"

static bool same_formula(struct formula a, struct formula b)
{
	return a.kind == b.kind && a.base == b.base && a.offset == b.offset;
}

static struct formula unchanged(unsigned number)
{
	return (struct formula){ IN_REGISTER, (uint8_t)number, 0 };
}

static struct formula plus(struct formula formula, int64_t offset)
{
	if (offset && (formula.kind != IN_REGISTER ||
		       __builtin_add_overflow(formula.offset, offset, &formula.offset)))
		return (struct formula){ .kind = LOST };
	return formula;
}

void path_init(struct path *path, const struct site *site)
{
	const struct calling_convention *convention = site->arch->convention;

	*path = (struct path){ site->arch, .address = site_next_address(site) };
	for (unsigned number = 0; number < convention->register_count; number++)
		path->registers[number] = unchanged(number);
	if (site->arrival != INTERRUPTED)
		path_lose(path, convention->link_register);
}

void path_add(struct path *path, unsigned target, unsigned source, int64_t offset)
{
	path->registers[target] = plus(path->registers[source], offset);
}

void path_lose(struct path *path, unsigned target)
{
	path->registers[target] = (struct formula){ .kind = LOST };
}

// The index of the store to `address`; `store_count` if there was none.
static unsigned find_store(const struct path *path, struct formula address)
{
	unsigned index = 0;

	while (index < path->store_count && !same_formula(path->stores[index].address, address))
		index++;
	return index;
}

static struct formula load(const struct path *path, struct formula address)
{
	unsigned index = find_store(path, address);

	if (index < path->store_count)
		return path->stores[index].value;
	// Once the list is full, the word may have been stored unnoted.
	if (address.kind != IN_REGISTER || index == MAX_PATH_STORES)
		return (struct formula){ .kind = LOST };
	return (struct formula){ IN_MEMORY, address.base, address.offset };
}

static void store(struct path *path, struct formula address, struct formula value)
{
	unsigned index = find_store(path, address);

	if (address.kind != IN_REGISTER || index == MAX_PATH_STORES)
		return;
	path->stores[index].address = address;
	path->stores[index].value = value;
	path->store_count = (uint8_t)MAX(path->store_count, index + 1);
}

void path_transfer(struct path *path, const struct transfer *transfer)
{
	struct formula base = path->registers[transfer->base];
	struct formula moved = plus(base, transfer->offset);
	struct formula address = transfer->indexing == INDEX_AFTER ? base : moved;

	for (unsigned i = 0; i < transfer->count; i++) {
		struct formula *value = &path->registers[transfer->registers[i]];

		if (transfer->is_load)
			*value = load(path, address);
		else if (transfer->base == path->arch->convention->stack_pointer)
			store(path, address, *value);
		address = plus(address, path->arch->word_size);
	}
	if (transfer->indexing != INDEX_OFFSET)
		path->registers[transfer->base] = moved;
}

void path_move_word(struct path *path, bool is_load, unsigned number, unsigned base, int64_t offset)
{
	struct transfer transfer = { is_load, base, offset, .count = 1 };

	transfer.registers[0] = (uint8_t)number;
	path_transfer(path, &transfer);
}

bool path_has_restored_link(const struct path *path)
{
	const struct calling_convention *convention = path->arch->convention;
	struct formula link = path->registers[convention->link_register];

	return link.kind == IN_MEMORY &&
	       link.base == path->registers[convention->stack_pointer].base;
}

static struct recovery recovery_of(struct formula formula)
{
	return (struct recovery){ formula.kind, .base = formula.base, .offset = formula.offset };
}

bool path_to_rule(const struct path *path, unsigned through, struct rule *rule)
{
	const struct calling_convention *convention = path->arch->convention;
	struct formula stack_pointer = path->registers[convention->stack_pointer];
	struct formula target = path->registers[through];

	if (stack_pointer.kind == LOST || target.kind == LOST ||
	    (target.kind == IN_REGISTER && target.offset))
		return false;
	rule->kind = RULE_CALL;
	rule->cfa = recovery_of(stack_pointer);
	rule->return_address = recovery_of(target);
	for (unsigned number = 0; number < convention->register_count; number++)
		if (number != convention->stack_pointer &&
		    !same_formula(path->registers[number], unchanged(number)))
			rule_save(rule, number, recovery_of(path->registers[number]));
	return true;
}
