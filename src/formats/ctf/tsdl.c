// The blocks of TSDL: trace, env, clock, stream and event. Unknown attributes are passed over.
#include "formats/ctf/tsdl.h"

#include "base/text.h"

// What has been read of the current block.
struct block {
	struct ctf_class cls;
	struct ctf_clock clock;
	bool has_negative_offset;
};

struct block_kind {
	const char *keyword;
	void (*set)(struct tsdl_parser *parser, struct block *block,
		    const struct tsdl_attribute *attribute);
	void (*finish)(struct tsdl_parser *parser, struct block *block);
	const char *scope_names[CTF_SCOPE_COUNT];
};

static bool read_uuid(const char *text, uint8_t *uuid)
{
	for (size_t i = 0; i < CTF_UUID_SIZE; i++, text += 2) {
		uint64_t byte;

		text += *text == '-';
		if (strnlen(text, 2) < 2 || !text_to_unsigned((struct text){ text, 2 }, 16, &byte))
			return false;
		uuid[i] = (uint8_t)byte;
	}
	return true;
}

static void set_trace(struct tsdl_parser *parser, struct block *block UNUSED,
		      const struct tsdl_attribute *attribute)
{
	struct ctf_metadata *metadata = parser->metadata;

	if (tsdl_is(attribute, "uuid")) {
		metadata->has_uuid = read_uuid(tsdl_text(parser, attribute), metadata->uuid);
	} else if (tsdl_is(attribute, "byte_order")) {
		enum ctf_order order = tsdl_byte_order(parser, attribute);

		metadata->big_endian = order == CTF_BIG_ENDIAN;
		parser->has_byte_order = order != CTF_TRACE_ORDER;
	}
}

static void finish_trace(struct tsdl_parser *parser, struct block *block)
{
	parser->metadata->packet_header = block->cls.scopes[CTF_PACKET_HEADER];
}

static void set_environment(struct tsdl_parser *parser, struct block *block UNUSED,
			    const struct tsdl_attribute *attribute)
{
	vector_push(&parser->metadata->environment,
		    (struct ctf_setting){ attribute->name, tsdl_text(parser, attribute) });
}

static void set_clock(struct tsdl_parser *parser, struct block *block,
		      const struct tsdl_attribute *attribute)
{
	struct ctf_clock *clock = &block->clock;

	if (tsdl_is(attribute, "name")) {
		clock->id = clock->name = tsdl_text(parser, attribute);
	} else if (tsdl_is(attribute, "uuid")) {
		clock->identity = tsdl_text(parser, attribute);
	} else if (tsdl_is(attribute, "freq")) {
		clock->frequency = tsdl_unsigned(parser, attribute);
	} else if (tsdl_is(attribute, "absolute")) {
		clock->counts_from_epoch = tsdl_boolean(parser, attribute);
	} else if (tsdl_is(attribute, "offset_s")) {
		clock->offset_seconds = (int64_t)tsdl_signed(parser, attribute);
	} else if (tsdl_is(attribute, "offset")) {
		clock->offset_cycles = tsdl_signed(parser, attribute);
		block->has_negative_offset = attribute->value.is_negative;
	}
}

static void finish_clock(struct tsdl_parser *parser, struct block *block)
{
	struct ctf_clock *clock = &block->clock;

	if (!clock->name || !clock->frequency) {
		tsdl_fail(&parser->lexer, "a clock needs a name, and a frequency above 0");
		return;
	}
	// The specification counts an offset from the epoch. A clock with none may start anywhere.
	clock->counts_from_epoch |= clock->offset_seconds || clock->offset_cycles;
	if (block->has_negative_offset) {
		uint64_t borrowed = -clock->offset_cycles / clock->frequency + 1;

		clock->offset_seconds = (int64_t)((uint64_t)clock->offset_seconds - borrowed);
		clock->offset_cycles += borrowed * clock->frequency;
	}
	vector_push(&parser->metadata->clocks, *clock);
}

static void set_class(struct tsdl_parser *parser, struct block *block,
		      const struct tsdl_attribute *attribute)
{
	if (tsdl_is(attribute, "id")) {
		block->cls.id = tsdl_unsigned(parser, attribute);
	} else if (tsdl_is(attribute, "name")) {
		block->cls.name = tsdl_text(parser, attribute);
	} else if (tsdl_is(attribute, "stream_id")) {
		block->cls.stream_id = tsdl_unsigned(parser, attribute);
		block->cls.has_stream_id = true;
	}
}

static void finish_stream(struct tsdl_parser *parser, struct block *block)
{
	vector_push(&parser->metadata->streams, block->cls);
}

static void finish_event(struct tsdl_parser *parser, struct block *block)
{
	vector_push(&parser->metadata->events, block->cls);
}

static const struct block_kind block_kinds[] = {
	{ "trace", set_trace, finish_trace, { [CTF_PACKET_HEADER] = "packet.header" } },
	{ "env", set_environment, NULL, { 0 } },
	{ "clock", set_clock, finish_clock, { 0 } },
	{ "stream",
	  set_class,
	  finish_stream,
	  { [CTF_PACKET_CONTEXT] = "packet.context",
	    [CTF_EVENT_HEADER] = "event.header",
	    [CTF_STREAM_CONTEXT] = "event.context" } },
	{ "event",
	  set_class,
	  finish_event,
	  { [CTF_EVENT_CONTEXT] = "context", [CTF_PAYLOAD] = "fields" } },
	{ "callsite", NULL, NULL, { 0 } },
};

static void parse_scope(struct tsdl_parser *parser, const struct block_kind *kind,
			struct block *block, const char *name)
{
	const struct ctf_type *type = tsdl_type(parser);

	for (enum ctf_scope scope = 0; scope < CTF_SCOPE_COUNT; scope++) {
		if (!kind->scope_names[scope] || strcmp(kind->scope_names[scope], name) != 0)
			continue;
		if (type->kind != CTF_STRUCT)
			tsdl_fail(&parser->lexer, "'%s' must be a structure", name);
		block->cls.scopes[scope] = type;
	}
}

static void parse_entry(struct tsdl_parser *parser, const struct block_kind *kind,
			struct block *block)
{
	struct tsdl_lexer *lexer = &parser->lexer;

	if (tsdl_at(lexer, "struct") || tsdl_at(lexer, "enum") || tsdl_at(lexer, "variant")) {
		tsdl_type(parser);
		return;
	}
	struct tsdl_attribute attribute = { .name = tsdl_dotted_name(parser) };

	if (tsdl_accept(lexer, ":=")) {
		parse_scope(parser, kind, block, attribute.name);
		return;
	}
	tsdl_expect(lexer, "=");
	attribute.value = tsdl_value(parser);
	if (kind->set)
		kind->set(parser, block, &attribute);
}

static void parse_block(struct tsdl_parser *parser, const struct block_kind *kind)
{
	struct block block = { .clock.frequency = NS_PER_SECOND };
	size_t scope = tsdl_open_scope(parser);

	while (tsdl_within_braces(&parser->lexer)) {
		if (tsdl_accept_alias(parser))
			continue;
		parse_entry(parser, kind, &block);
		tsdl_expect(&parser->lexer, ";");
	}
	tsdl_close_scope(parser, scope);
	if (kind->finish)
		kind->finish(parser, &block);
}

static void parse_block_or_type(struct tsdl_parser *parser)
{
	for (size_t i = 0; i < ARRAY_LENGTH(block_kinds); i++) {
		if (tsdl_accept(&parser->lexer, block_kinds[i].keyword)) {
			parse_block(parser, &block_kinds[i]);
			return;
		}
	}
	tsdl_type(parser);
}

struct error *ctf_parse_tsdl(struct ctf_metadata *metadata, struct text text)
{
	struct tsdl_parser parser = { .metadata = metadata, .arena = &metadata->arena };

	tsdl_lexer_init(&parser.lexer, text);
	while (parser.lexer.token.kind != TSDL_END) {
		if (tsdl_accept_alias(&parser))
			continue;
		parse_block_or_type(&parser);
		tsdl_expect(&parser.lexer, ";");
	}
	if (!parser.has_byte_order)
		tsdl_fail(&parser.lexer, "no trace block gives a byte_order of le or be");
	if (!metadata->streams.count)
		vector_push(&metadata->streams, (struct ctf_class){ 0 });
	names_deinit(&parser.type_names);
	table_deinit(&parser.types);
	vector_deinit(&parser.shadowed);
	return parser.lexer.error;
}
