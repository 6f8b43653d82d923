// The fragments of CTF 2 metadata: a sequence of JSON objects, each after a record separator.
#include "formats/ctf/json.h"

#include "formats/ctf/metadata.h"

#if HAVE_JSON
#include "base/text.h"

#define JSON_LEVELS_PER_TYPE 3 // a structure, its list of members, and a member

static const struct ctf_type *read_scope(struct fragment_parser *parser,
					 struct json_object *fragment, const char *key)
{
	if (!json_object_object_get(fragment, key))
		return NULL;
	const struct ctf_type *type = fragment_type(parser, fragment, key);

	if (type->kind != CTF_STRUCT)
		fragment_fail(parser, "'%s' must be a structure", key);
	return type;
}

static void read_preamble(struct fragment_parser *parser, struct json_object *fragment)
{
	struct json_object *uuid = fragment_optional(parser, fragment, "uuid", json_type_array);
	struct json_object *extensions =
		fragment_optional(parser, fragment, "extensions", json_type_object);

	if (fragment_unsigned(parser, fragment, "version", 0) != 2)
		fragment_fail(parser, "the preamble's version is not 2");
	// An extension may change what the data means, so the specification forbids ignoring one.
	if (extensions && json_object_object_length(extensions))
		fragment_fail(parser, "the trace needs extensions, which are not supported: %s",
			      json_object_to_json_string(extensions));
	parser->metadata->has_uuid = fragment_length(uuid) == CTF_UUID_SIZE;
	for (size_t i = 0; parser->metadata->has_uuid && i < CTF_UUID_SIZE; i++)
		parser->metadata->uuid[i] =
			(uint8_t)fragment_integer(parser, json_object_array_get_idx(uuid, i));
}

static void read_alias(struct fragment_parser *parser, struct json_object *fragment)
{
	const struct ctf_type *type = fragment_type(parser, fragment, "field-class");

	json_object_object_add(parser->aliases, fragment_string(parser, fragment, "name", ""),
			       json_object_new_uint64(parser->aliased_types.count));
	vector_push(&parser->aliased_types, type);
}

static void read_trace(struct fragment_parser *parser, struct json_object *fragment)
{
	struct json_object *environment =
		fragment_optional(parser, fragment, "environment", json_type_object);
	struct json_object_iter entry;

	parser->metadata->packet_header = read_scope(parser, fragment, "packet-header-field-class");
	if (!environment)
		return;
	json_object_object_foreachC(environment, entry)
	{
		struct ctf_setting setting = { arena_string(parser->arena, text_of(entry.key)),
					       fragment_copy(parser, entry.val, "") };

		vector_push(&parser->metadata->environment, setting);
	}
}

static void read_clock(struct fragment_parser *parser, struct json_object *fragment)
{
	struct json_object *offset =
		fragment_optional(parser, fragment, "offset-from-origin", json_type_object);
	const char *origin = json_object_get_string(json_object_object_get(fragment, "origin"));
	const char *id = fragment_string(parser, fragment, "id", "");
	struct ctf_clock clock = {
		.id = id,
		.name = fragment_string(parser, fragment, "name", id),
		.identity = fragment_string(parser, fragment, "uid", NULL),
		.frequency = fragment_unsigned(parser, fragment, "frequency", 0),
		.offset_seconds = json_object_get_int64(
			fragment_optional(parser, offset, "seconds", json_type_int)),
		.offset_cycles = fragment_unsigned(parser, offset, "cycles", 0),
		.counts_from_epoch = origin && !strcmp(origin, "unix-epoch"),
	};

	if (!clock.frequency)
		fragment_fail(parser, "a clock needs a frequency above 0");
	vector_push(&parser->metadata->clocks, clock);
}

static void read_stream(struct fragment_parser *parser, struct json_object *fragment)
{
	struct ctf_class cls = {
		.id = fragment_unsigned(parser, fragment, "id", 0),
		.clock_name = fragment_string(parser, fragment, "default-clock-class-id", NULL),
	};

	cls.scopes[CTF_PACKET_CONTEXT] = read_scope(parser, fragment, "packet-context-field-class");
	cls.scopes[CTF_EVENT_HEADER] =
		read_scope(parser, fragment, "event-record-header-field-class");
	cls.scopes[CTF_STREAM_CONTEXT] =
		read_scope(parser, fragment, "event-record-common-context-field-class");
	vector_push(&parser->metadata->streams, cls);
}

static void read_event(struct fragment_parser *parser, struct json_object *fragment)
{
	struct ctf_class cls = {
		.id = fragment_unsigned(parser, fragment, "id", 0),
		.name = fragment_string(parser, fragment, "name", NULL),
		.has_stream_id = true,
		.stream_id = fragment_unsigned(parser, fragment, "data-stream-class-id", 0),
	};

	cls.scopes[CTF_EVENT_CONTEXT] =
		read_scope(parser, fragment, "specific-context-field-class");
	cls.scopes[CTF_PAYLOAD] = read_scope(parser, fragment, "payload-field-class");
	vector_push(&parser->metadata->events, cls);
}

static void read_fragment(struct fragment_parser *parser, struct json_object *fragment,
			  bool is_first)
{
	static const struct {
		const char *type;
		void (*read)(struct fragment_parser *parser, struct json_object *fragment);
	} kinds[] = {
		{ "preamble", read_preamble },        { "field-class-alias", read_alias },
		{ "trace-class", read_trace },        { "clock-class", read_clock },
		{ "data-stream-class", read_stream }, { "event-record-class", read_event },
	};
	const char *type = fragment_string(parser, fragment, "type", "");

	if (is_first != !strcmp(type, "preamble"))
		fragment_fail(parser, "the first fragment, and no other, must be the preamble");
	for (size_t i = 0; i < ARRAY_LENGTH(kinds); i++) {
		if (!strcmp(kinds[i].type, type)) {
			kinds[i].read(parser, fragment);
			return;
		}
	}
	fragment_fail(parser, "'%s' is no known type of fragment", type);
}

static void parse_fragment(struct fragment_parser *parser, struct text text, bool is_first)
{
	struct json_tokener *tokener = json_tokener_new_ex(CTF_MAX_NESTING * JSON_LEVELS_PER_TYPE);
	struct json_object *fragment =
		json_tokener_parse_ex(tokener, text.data, (int)MIN(text.length, INT32_MAX));
	enum json_tokener_error status = json_tokener_get_error(tokener);

	if (status == json_tokener_continue)
		fragment_fail(parser, "its JSON is cut short; copy the file again, whole");
	else if (status == json_tokener_error_depth)
		fragment_fail(parser, CTF_TOO_DEEP, CTF_MAX_NESTING);
	else if (status != json_tokener_success)
		fragment_fail(parser, "its JSON is not valid: %s", json_tokener_error_desc(status));
	else if (text_trim(text_of_bytes(bytes_of_text(
				   text_after(text, json_tokener_get_parse_end(tokener)))))
			 .length)
		fragment_fail(parser, "more follows it without a record separator (0x1e)");
	else
		read_fragment(parser, fragment, is_first);
	json_object_put(fragment);
	json_tokener_free(tokener);
}

struct error *ctf_parse_json(struct ctf_metadata *metadata, struct text text)
{
	struct fragment_parser parser = { .metadata = metadata,
					  .arena = &metadata->arena,
					  .aliases = json_object_new_object() };
	struct text fragment;
	size_t count = 0;

	while (!parser.error && text_split(&text, CTF_FRAGMENT_SEPARATOR, &fragment))
		if (text_trim(fragment).length)
			parse_fragment(&parser, fragment, !count++);
	// CTF 2 has no byte order for a whole trace, so the commoner one stands for it.
	metadata->big_endian = parser.big_endian_bits > parser.little_endian_bits;
	json_object_put(parser.aliases);
	vector_deinit(&parser.aliased_types);
	return error_within(parser.error, "fragment %zu", count);
}
#else
struct error *ctf_parse_json(struct ctf_metadata *metadata UNUSED, struct text text UNUSED)
{
	return error_failed("this is CTF 2, which needs json-c; rebuild with -Djson=enabled");
}
#endif
