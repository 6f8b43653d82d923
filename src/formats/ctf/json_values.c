// The properties of CTF 2's JSON objects, checked as they are taken.
#include "formats/ctf/json.h"

#if HAVE_JSON
struct json_object *fragment_optional(struct fragment_parser *parser, struct json_object *object,
				      const char *key, enum json_type type)
{
	struct json_object *value = json_object_object_get(object, key);

	if (!value || json_object_is_type(value, type))
		return value;
	fragment_fail(parser, "'%s' must be of type %s", key, json_type_to_name(type));
	return NULL;
}

struct json_object *fragment_required(struct fragment_parser *parser, struct json_object *object,
				      const char *key, enum json_type type)
{
	struct json_object *value = fragment_optional(parser, object, key, type);

	if (!value)
		fragment_fail(parser, "'%s' is missing", key);
	return value;
}

const char *fragment_copy(struct fragment_parser *parser, struct json_object *string,
			  const char *fallback)
{
	return string ? arena_string(parser->arena, text_of(json_object_get_string(string)))
		      : fallback;
}

const char *fragment_string(struct fragment_parser *parser, struct json_object *object,
			    const char *key, const char *fallback)
{
	return fragment_copy(parser, fragment_optional(parser, object, key, json_type_string),
			     fallback);
}

uint64_t fragment_unsigned(struct fragment_parser *parser, struct json_object *object,
			   const char *key, uint64_t fallback)
{
	struct json_object *value = fragment_optional(parser, object, key, json_type_int);

	if (json_object_get_int64(value) < 0)
		fragment_fail(parser, "'%s' cannot be negative", key);
	return value ? json_object_get_uint64(value) : fallback;
}

uint64_t fragment_integer(struct fragment_parser *parser, struct json_object *integer)
{
	if (!json_object_is_type(integer, json_type_int)) {
		fragment_fail(parser, "expected an integer, found %s",
			      json_type_to_name(json_object_get_type(integer)));
		return 0;
	}
	int64_t value = json_object_get_int64(integer);

	return value < 0 ? (uint64_t)value : json_object_get_uint64(integer);
}

size_t fragment_length(struct json_object *array)
{
	return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}
#endif
