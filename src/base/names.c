#include "base/names.h"

#include "base/escape.h"

void names_deinit(struct names *names)
{
	table_deinit(&names->table);
	arena_deinit(&names->arena);
}

struct name name_create(struct arena *arena, struct text text)
{
	struct text raw = arena_text(arena, text);
	AUTO_BUFFER plain = { 0 };

	if (text_is_plain(text))
		return (struct name){ raw, raw };
	buffer_plain(&plain, text);
	return (struct name){ raw, arena_text(arena, buffer_as_text(&plain)) };
}

static bool name_matches(const void *name, const void *text)
{
	return text_equal(((const struct name *)name)->raw, *(const struct text *)text);
}

const struct name *names_intern(struct names *names, struct text text)
{
	uint64_t hash = hash_text(text);
	struct name *name = table_find(&names->table, hash, name_matches, &text);

	if (!name) {
		name = ARENA_NEW(&names->arena, struct name);
		*name = name_create(&names->arena, text);
		table_add(&names->table, hash, name);
	}
	return name;
}
