// The parser of CTF 2 metadata: json.c reads its fragments, json_types.c its field classes, and
// json_values.c the properties of both. The first error is kept, and checked after each fragment.
#pragma once

#if HAVE_JSON
#include <json-c/json.h>

#include "formats/ctf/metadata.h"

struct fragment_parser {
	struct ctf_metadata *metadata;
	struct arena *arena;
	struct json_object *aliases; // names, with indexes into `aliased_types`
	VECTOR(const struct ctf_type *) aliased_types;
	uint64_t big_endian_bits, little_endian_bits; // of all the numbers declared
	struct error *error;
};

#define fragment_fail(parser, ...) \
	((parser)->error = error_first((parser)->error, error_failed(__VA_ARGS__)))

// NULL if it is absent, or on an error. `object` may be NULL too.
struct json_object *fragment_optional(struct fragment_parser *parser, struct json_object *object,
				      const char *key, enum json_type type);
struct json_object *fragment_required(struct fragment_parser *parser, struct json_object *object,
				      const char *key, enum json_type type);
// A copy of a string; `fallback` if `string` is NULL.
const char *fragment_copy(struct fragment_parser *parser, struct json_object *string,
			  const char *fallback);
const char *fragment_string(struct fragment_parser *parser, struct json_object *object,
			    const char *key, const char *fallback);
uint64_t fragment_unsigned(struct fragment_parser *parser, struct json_object *object,
			   const char *key, uint64_t fallback);
// In two's complement.
uint64_t fragment_integer(struct fragment_parser *parser, struct json_object *integer);
// 0 for anything but an array.
size_t fragment_length(struct json_object *array);

// The field class under `key`. Never NULL, even after an error.
const struct ctf_type *fragment_type(struct fragment_parser *parser, struct json_object *object,
				     const char *key);
#endif
