// The compound types of TSDL, and the declarations that name types.
#include "base/text.h"
#include "formats/ctf/tsdl.h"

// Stands in after an error.
static const struct ctf_type no_type = { .kind = CTF_STRUCT, .alignment = 1 };

static const struct ctf_type *parse_type(struct tsdl_parser *parser, bool name_follows);

// ---- Names of types

static void declare(struct tsdl_parser *parser, struct text text, const struct ctf_type *type)
{
	const struct name *name = names_intern(&parser->type_names, text);
	const struct ctf_type *earlier = table_get(&parser->types, (uintptr_t)name);

	vector_push(&parser->shadowed, (struct tsdl_shadowed){ name, earlier });
	table_put(&parser->types, (uintptr_t)name, (void *)type);
}

static const struct ctf_type *look_up(struct tsdl_parser *parser, struct text text)
{
	const struct name *name = names_intern(&parser->type_names, text);
	const struct ctf_type *type = table_get(&parser->types, (uintptr_t)name);

	if (!type)
		tsdl_fail(&parser->lexer, "the type '%s' has not been declared", name->raw.data);
	return type ? type : &no_type;
}

size_t tsdl_open_scope(struct tsdl_parser *parser)
{
	tsdl_expect(&parser->lexer, "{");
	return parser->shadowed.count;
}

void tsdl_close_scope(struct tsdl_parser *parser, size_t scope)
{
	while (parser->shadowed.count > scope) {
		struct tsdl_shadowed *entry = &parser->shadowed.items[--parser->shadowed.count];

		if (entry->type)
			table_put(&parser->types, (uintptr_t)entry->name, (void *)entry->type);
		else
			table_remove(&parser->types, (uintptr_t)entry->name);
	}
}

static bool is_part_of_name(struct tsdl_token token)
{
	return token.kind == TSDL_WORD || text_is(token.text, "*");
}

// A name may be several words, as in "unsigned long *". The last is left if it names a field.
static struct text parse_type_name(struct tsdl_parser *parser, bool name_follows,
				   struct buffer *name)
{
	struct tsdl_lexer *lexer = &parser->lexer;

	buffer_text(name, tsdl_expect_kind(lexer, TSDL_WORD, "a type").text);
	while (is_part_of_name(lexer->token) &&
	       (!name_follows || is_part_of_name(tsdl_peek(lexer)))) {
		if (tsdl_accept(lexer, "const"))
			continue;
		buffer_char(name, ' ');
		buffer_text(name, tsdl_take(lexer).text);
	}
	return buffer_as_text(name);
}

// "struct name", "enum name" or "variant name"; empty if the keyword has no name after it.
static struct text parse_tag(struct tsdl_parser *parser)
{
	struct text keyword = tsdl_take(&parser->lexer).text;

	if (parser->lexer.token.kind != TSDL_WORD)
		return TEXT("");
	struct text name = tsdl_take(&parser->lexer).text;

	return text_of(arena_printf(parser->arena, "%.*s %.*s", TEXT_ARGUMENTS(keyword),
				    TEXT_ARGUMENTS(name)));
}

// Whether a body follows the tag, as it must if the tag is empty.
static bool has_body(const struct tsdl_parser *parser, struct text tag)
{
	return !tag.length || tsdl_at(&parser->lexer, "{");
}

static struct ctf_type *copy_type(struct tsdl_parser *parser, const struct ctf_type *type)
{
	return arena_copy(parser->arena, type, sizeof(*type));
}

// ---- Enumerations, arrays, structures and variants

static const struct ctf_type *parse_enum(struct tsdl_parser *parser)
{
	struct text tag = parse_tag(parser);
	bool has_container = tsdl_accept(&parser->lexer, ":");

	if (!has_container && !has_body(parser, tag))
		return look_up(parser, tag);
	struct ctf_type *type =
		copy_type(parser, has_container ? tsdl_type(parser) : look_up(parser, TEXT("int")));

	if (type->kind != CTF_NUMBER || !field_is_integer(&type->number))
		tsdl_fail(&parser->lexer, "an enumeration must be stored as an integer");
	type->is_character = false;
	tsdl_labels(parser, &type->number);
	declare(parser, tag, type);
	return type;
}

// A leading underscore only keeps a field's name apart from the keywords.
static const char *field_name(const char *declared)
{
	return declared + (*declared == '_');
}

static const struct ctf_path *make_path(struct tsdl_parser *parser, const char *dotted)
{
	static const char *const prefixes[CTF_SCOPE_COUNT] = {
		"trace.packet.header.",  "stream.packet.context.", "stream.event.header.",
		"stream.event.context.", "event.context.",         "event.fields.",
	};
	struct ctf_path *path = ARENA_NEW(parser->arena, struct ctf_path);
	struct text rest = text_of(dotted), name;

	for (enum ctf_scope scope = 0; scope < CTF_SCOPE_COUNT && !path->is_absolute; scope++) {
		path->is_absolute = text_consume(&rest, text_of(prefixes[scope]));
		path->scope = scope;
	}
	path->names = ARENA_ARRAY(parser->arena, const char *, rest.length / 2 + 1);
	while (text_split(&rest, '.', &name))
		path->names[path->name_count++] = field_name(arena_string(parser->arena, name));
	return path;
}

// A number, a setting of the environment, or the path of a field.
static void parse_length(struct tsdl_parser *parser, struct ctf_type *array)
{
	if (parser->lexer.token.kind != TSDL_WORD) {
		array->length = tsdl_expect_kind(&parser->lexer, TSDL_NUMBER, "a length").number;
		return;
	}
	const char *name = tsdl_dotted_name(parser);
	struct text rest = text_of(name);
	const char *setting =
		text_consume(&rest, TEXT("env.")) ? ctf_setting(parser->metadata, rest.data) : NULL;

	if (!setting || !text_to_unsigned(text_of(setting), 10, &array->length))
		array->link = make_path(parser, name);
}

static bool descend(struct tsdl_parser *parser)
{
	if (++parser->depth > CTF_MAX_NESTING)
		tsdl_fail(&parser->lexer, CTF_TOO_DEEP, CTF_MAX_NESTING);
	return !parser->lexer.error;
}

// As in C, the first pair of brackets is the outermost.
static const struct ctf_type *parse_dimensions(struct tsdl_parser *parser,
					       const struct ctf_type *element)
{
	if (!tsdl_accept(&parser->lexer, "["))
		return element;
	struct ctf_type *array = ctf_type_create(parser->arena, CTF_ARRAY, 1);

	parse_length(parser, array);
	tsdl_expect(&parser->lexer, "]");
	if (descend(parser))
		element = parse_dimensions(parser, element);
	parser->depth--;
	if (element->is_character && element->number.bits == 8 && element->alignment == 8) {
		array->kind = CTF_TEXT;
		array->alignment = 8;
	} else {
		ctf_type_set_members(parser->arena, array,
				     &(struct ctf_member){ .name = "", .type = element }, 1);
	}
	return array;
}

static struct ctf_member parse_declarator(struct tsdl_parser *parser, const struct ctf_type *type)
{
	const char *name = arena_string(parser->arena,
					tsdl_expect_kind(&parser->lexer, TSDL_WORD, "a name").text);

	return (struct ctf_member){ field_name(name), parse_dimensions(parser, type), name };
}

static struct ctf_type *parse_members(struct tsdl_parser *parser, enum ctf_kind kind)
{
	struct tsdl_lexer *lexer = &parser->lexer;
	struct ctf_type *compound = ctf_type_create(parser->arena, kind, 1);
	VECTOR(struct ctf_member) members = { 0 };
	size_t scope = tsdl_open_scope(parser);

	while (tsdl_within_braces(lexer)) {
		if (tsdl_accept_alias(parser))
			continue;
		const struct ctf_type *type = parse_type(parser, true);

		for (bool more = !tsdl_at(lexer, ";"); more; more = tsdl_accept(lexer, ","))
			vector_push(&members, parse_declarator(parser, type));
		tsdl_expect(lexer, ";");
	}
	tsdl_close_scope(parser, scope);
	ctf_type_set_members(parser->arena, compound, members.items, members.count);
	vector_deinit(&members);
	return compound;
}

static const struct ctf_type *parse_struct(struct tsdl_parser *parser)
{
	struct tsdl_lexer *lexer = &parser->lexer;
	struct text tag = parse_tag(parser);
	bool is_new = has_body(parser, tag);
	struct ctf_type *type = is_new ? parse_members(parser, CTF_STRUCT)
				       : copy_type(parser, look_up(parser, tag));

	if (tsdl_at(lexer, "align") && text_is(tsdl_peek(lexer).text, "(")) {
		tsdl_take(lexer);
		tsdl_take(lexer);
		uint32_t least = tsdl_alignment(
			parser, tsdl_expect_kind(lexer, TSDL_NUMBER, "an alignment").number);

		type->alignment = MAX(type->alignment, least);
		tsdl_expect(lexer, ")");
	}
	if (is_new)
		declare(parser, tag, type);
	return type;
}

static const struct ctf_type *parse_variant(struct tsdl_parser *parser)
{
	struct text tag = parse_tag(parser);
	const struct ctf_path *selector = NULL;

	if (tsdl_accept(&parser->lexer, "<")) {
		selector = make_path(parser, tsdl_dotted_name(parser));
		tsdl_expect(&parser->lexer, ">");
	}
	bool is_new = has_body(parser, tag);
	struct ctf_type *type = is_new ? parse_members(parser, CTF_VARIANT)
				       : copy_type(parser, look_up(parser, tag));

	if (selector)
		type->link = selector;
	if (is_new)
		declare(parser, tag, type);
	return type;
}

// ---- Declarations

static const struct ctf_type *parse_specifier(struct tsdl_parser *parser, bool name_follows)
{
	struct tsdl_lexer *lexer = &parser->lexer;
	AUTO_BUFFER name = { 0 };

	tsdl_accept(lexer, "const");
	if (tsdl_accept(lexer, "integer"))
		return tsdl_number(parser, FIELD_UNSIGNED);
	if (tsdl_accept(lexer, "floating_point"))
		return tsdl_number(parser, FIELD_REAL);
	if (tsdl_accept(lexer, "string"))
		return tsdl_string(parser);
	if (tsdl_at(lexer, "enum"))
		return parse_enum(parser);
	if (tsdl_at(lexer, "struct"))
		return parse_struct(parser);
	if (tsdl_at(lexer, "variant"))
		return parse_variant(parser);
	return look_up(parser, parse_type_name(parser, name_follows, &name));
}

static const struct ctf_type *parse_type(struct tsdl_parser *parser, bool name_follows)
{
	const struct ctf_type *type =
		descend(parser) ? parse_specifier(parser, name_follows) : NULL;

	parser->depth--;
	return parser->lexer.error ? &no_type : type;
}

const struct ctf_type *tsdl_type(struct tsdl_parser *parser)
{
	return parse_type(parser, false);
}

bool tsdl_accept_alias(struct tsdl_parser *parser)
{
	struct tsdl_lexer *lexer = &parser->lexer;

	if (tsdl_accept(lexer, "typealias")) {
		const struct ctf_type *type = parse_dimensions(parser, tsdl_type(parser));
		AUTO_BUFFER name = { 0 };

		tsdl_expect(lexer, ":=");
		tsdl_accept(lexer, "const");
		declare(parser, parse_type_name(parser, false, &name), type);
	} else if (tsdl_accept(lexer, "typedef")) {
		const struct ctf_type *type = parse_type(parser, true);

		do {
			struct ctf_member alias = parse_declarator(parser, type);

			declare(parser, text_of(alias.declared_name), alias.type);
		} while (tsdl_accept(lexer, ","));
	} else {
		return false;
	}
	tsdl_expect(lexer, ";");
	return true;
}
