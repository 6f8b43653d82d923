#include "views/tables/schema.h"

#include <ctype.h>
#include <strings.h>

#define TABLE(id, name, ...)                                   \
	[id] = { name, (const struct column[]){ __VA_ARGS__ }, \
		 sizeof((struct column[]){ __VA_ARGS__ }) / sizeof(struct column), NULL, id }
#define INTEGER(name)              \
	{                          \
		name, CELL_INTEGER \
	}
#define UNSIGNED(name)              \
	{                           \
		name, CELL_UNSIGNED \
	}
#define STRING(name)            \
	{                       \
		name, CELL_TEXT \
	}

const struct relation fixed_tables[FIXED_TABLE_COUNT] = {
	TABLE(TABLE_RECORDINGS, "recordings", INTEGER("recording_id"), STRING("path"),
	      STRING("format"), STRING("hostname"), STRING("machine"), STRING("os_release"),
	      STRING("clock"), INTEGER("epoch_offset"), UNSIGNED("lost")),
	TABLE(TABLE_CLASSES, "classes", INTEGER("recording_id"), STRING("name"),
	      STRING("table_name"), STRING("period_unit"), INTEGER("count")),
	TABLE(TABLE_THREADS, "threads", INTEGER("recording_id"), INTEGER("pid"), INTEGER("tid"),
	      STRING("comm")),
	TABLE(TABLE_FRAMES, "frames", INTEGER("frame_id"), STRING("symbol"),
	      UNSIGNED("symbol_offset"), STRING("dso"), STRING("build_id"), UNSIGNED("address"),
	      INTEGER("is_kernel"), INTEGER("is_inlined")),
	TABLE(TABLE_STACKS, "stacks", INTEGER("stack_id"), INTEGER("depth"), INTEGER("frame_id")),
	TABLE(TABLE_EVENTS, "events", INTEGER("recording_id"), INTEGER("event_id"),
	      UNSIGNED("time"), INTEGER("cpu"), INTEGER("pid"), INTEGER("tid"), STRING("comm"),
	      UNSIGNED("period"), INTEGER("stack_id"), STRING("name"), STRING("symbol"),
	      STRING("dso"), STRING("fields")),
};

// With a prefix, since a class's own fields are often called pid, comm or cpu.
static const char *const header_names[EVENT_COLUMN_COUNT] = {
	"recording_id", "event_id",   "event_time",   "event_cpu", "event_pid",
	"event_tid",    "event_comm", "event_period", "stack_id",
};

void schema_deinit(struct schema *schema)
{
	vector_deinit(&schema->by_class);
	table_deinit(&schema->by_name);
	arena_deinit(&schema->arena);
}

int syscall_field_of(const struct event_class *cls)
{
	struct text name = class_short_name(cls);
	int field = text_is(name, "sys_enter") || text_is(name, "sys_exit")
			    ? class_find_field(cls, "id")
			    : -1;

	return field >= 0 && field_is_integer(&cls->fields[field]) ? field : -1;
}

static char *identifier(struct arena *arena, struct text text)
{
	bool needs_prefix = !text.length || isdigit((unsigned char)*text.data) ||
			    (text.length >= 6 && !strncasecmp(text.data, "sqlite", 6));
	char *name = arena_printf(arena, "%s%.*s", needs_prefix ? "_" : "", TEXT_ARGUMENTS(text));

	for (char *each = name; *each; each++)
		if ((unsigned char)*each >= 0x80 || !isalnum((unsigned char)*each))
			*each = '_';
	return name;
}

// SQL tells no letter case apart.
static uint64_t name_key(const char *name)
{
	uint64_t hash = 0;

	for (; *name; name++)
		hash = hash_combine(hash, (uint64_t)tolower((unsigned char)*name));
	return hash;
}

static const char *numbered(struct arena *arena, const char *name, size_t number)
{
	return number > 1 ? arena_printf(arena, "%s_%zu", name, number) : name;
}

static enum cell_kind kind_of(const struct field *field)
{
	if (field->kind == FIELD_UNSIGNED && field->bits == 64)
		return CELL_UNSIGNED;
	return field_is_integer(field)     ? CELL_INTEGER
	       : field->kind == FIELD_REAL ? CELL_REAL
					   : CELL_TEXT;
}

static void add_column(struct relation *table, struct table *names, const char *name,
		       enum cell_kind kind, struct arena *arena)
{
	struct column *column = (struct column *)&table->columns[table->column_count++];

	*column = (struct column){ name, kind };
	for (size_t number = table->column_count; table_get(names, name_key(column->name));
	     number++)
		column->name = numbered(arena, name, number);
	table_put(names, name_key(column->name), column);
}

static struct relation *lay_out(struct arena *arena, const struct event_class *cls)
{
	struct relation *table = ARENA_NEW(arena, struct relation);
	struct table names = { 0 };

	table->cls = cls;
	table->columns =
		ARENA_ARRAY(arena, struct column, EVENT_COLUMN_COUNT + cls->field_count + 1);
	for (size_t i = 0; i < EVENT_COLUMN_COUNT; i++)
		add_column(table, &names, header_names[i],
			   fixed_tables[TABLE_EVENTS].columns[i].kind, arena);
	for (size_t i = 0; i < cls->field_count; i++)
		if (field_has_column(cls, &cls->fields[i]))
			add_column(table, &names, identifier(arena, text_of(cls->fields[i].name)),
				   kind_of(&cls->fields[i]), arena);
	if (syscall_field_of(cls) >= 0)
		add_column(table, &names, "syscall", CELL_TEXT, arena);
	table_deinit(&names);
	return table;
}

static bool can_share(const struct relation *a, const struct relation *b)
{
	bool same = text_equal(a->cls->name.raw, b->cls->name.raw) &&
		    a->column_count == b->column_count;

	for (size_t i = 0; same && i < a->column_count; i++)
		same = a->columns[i].kind == b->columns[i].kind &&
		       !strcmp(a->columns[i].name, b->columns[i].name);
	return same;
}

static bool is_reserved(const char *name)
{
	for (size_t i = 0; i < FIXED_TABLE_COUNT; i++)
		if (!strcasecmp(name, fixed_tables[i].name))
			return true;
	return !strcasecmp(name, "samples");
}

// The short name if that is free, then the full one, then that with a number.
static const struct relation *place(struct schema *schema, struct relation *table)
{
	const char *full_name = identifier(&schema->arena, table->cls->name.raw);

	table->name = identifier(&schema->arena, class_short_name(table->cls));
	for (size_t number = 1;; table->name = numbered(&schema->arena, full_name, number++)) {
		const struct relation *taken = table_get(&schema->by_name, name_key(table->name));

		if (taken && can_share(taken, table))
			return taken;
		if (!taken && !is_reserved(table->name))
			break;
	}
	table->index = FIXED_TABLE_COUNT + schema->table_count++;
	table_put(&schema->by_name, name_key(table->name), table);
	return table;
}

const struct relation *schema_table_of(struct schema *schema, const struct event_class *cls)
{
	const struct relation **known = vector_slot(&schema->by_class, cls->index);

	if (unlikely(!*known))
		*known = place(schema, lay_out(&schema->arena, cls));
	return *known;
}
