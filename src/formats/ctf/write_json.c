// The metadata in CTF 2's notation: a sequence of JSON objects, here one to a line.
#include <inttypes.h>

#include "base/escape.h"
#include "formats/ctf/constants.h"
#include "formats/ctf/write_metadata.h"

static void print_type(struct buffer *out, const struct stored_field *field, bool big_endian);

static void print_number_type(struct buffer *out, const char *type,
			      const struct stored_field *field, bool big_endian)
{
	buffer_printf(out,
		      "\"type\":\"fixed-length-%s\",\"length\":%d,\"byte-order\":\"%s-endian\","
		      "\"alignment\":8",
		      type, 8 * field->size, big_endian ? "big" : "little");
}

static int compare_labels(const void *first, const void *second)
{
	const struct label *a = first, *b = second;
	int order = strcmp(a->name, b->name);

	return order ? order : COMPARE(a->first, b->first);
}

// The ranges of one name go under one key.
static void print_mappings(struct buffer *out, const struct stored_field *field)
{
	AUTO_FREE struct label *labels = allocate(field->label_count, sizeof(*labels));

	memcpy(labels, field->labels, field->label_count * sizeof(*labels));
	qsort(labels, field->label_count, sizeof(*labels), compare_labels);
	buffer_string(out, ",\"mappings\":{");
	for (size_t i = 0; i < field->label_count; i++) {
		if (i && !strcmp(labels[i].name, labels[i - 1].name)) {
			buffer_string(out, ",[");
		} else {
			buffer_string(out, i ? "]," : "");
			buffer_json_string(out, text_of(labels[i].name));
			buffer_string(out, ":[[");
		}
		write_label_bound(out, field, labels[i].first);
		buffer_char(out, ',');
		write_label_bound(out, field, labels[i].last);
		buffer_char(out, ']');
	}
	buffer_string(out, "]}");
}

static void print_integer(struct buffer *out, const struct stored_field *field, bool big_endian)
{
	print_number_type(out, field->is_signed ? "signed-integer" : "unsigned-integer", field,
			  big_endian);
	if (field->base && field->base != 10)
		buffer_printf(out, ",\"preferred-display-base\":%d", field->base);
	if (field->role)
		buffer_printf(out, ",\"roles\":[\"%s\"]", field->role);
	if (field->label_count)
		print_mappings(out, field);
}

static void print_array(struct buffer *out, const struct stored_field *field, bool big_endian)
{
	if (field->selector)
		buffer_printf(out,
			      "\"type\":\"dynamic-length-array\","
			      "\"length-field-location\":{\"path\":[\"%s\"]}",
			      field->selector);
	else
		buffer_printf(out, "\"type\":\"static-length-array\",\"length\":%" PRIu32,
			      field->length);
	buffer_string(out, ",\"element-field-class\":");
	print_type(out, field->children, big_endian);
}

static void print_children(struct buffer *out, const struct stored_field *field, bool big_endian)
{
	buffer_char(out, '[');
	for (size_t i = 0; i < field->child_count; i++) {
		buffer_printf(out, "%s{\"name\":\"%s\",", i ? "," : "", field->children[i].name);
		if (field->kind == STORED_VARIANT)
			buffer_printf(out, "\"selector-field-ranges\":[[%zu,%zu]],", i, i);
		buffer_string(out, "\"field-class\":");
		print_type(out, &field->children[i], big_endian);
		buffer_char(out, '}');
	}
	buffer_char(out, ']');
}

static void print_type(struct buffer *out, const struct stored_field *field, bool big_endian)
{
	buffer_char(out, '{');
	switch (field->kind) {
	case STORED_INTEGER:
		print_integer(out, field, big_endian);
		break;
	case STORED_BOOLEAN:
		print_number_type(out, "boolean", field, big_endian);
		break;
	case STORED_REAL:
		print_number_type(out, "floating-point-number", field, big_endian);
		break;
	case STORED_STRING:
		buffer_string(out, "\"type\":\"null-terminated-string\"");
		break;
	case STORED_ARRAY:
		print_array(out, field, big_endian);
		break;
	case STORED_STRUCT:
		buffer_string(out, "\"type\":\"structure\",\"member-classes\":");
		print_children(out, field, big_endian);
		break;
	case STORED_VARIANT:
		buffer_printf(
			out,
			"\"type\":\"variant\",\"selector-field-location\":{\"path\":[\"%s\"]},"
			"\"options\":",
			field->selector);
		print_children(out, field, big_endian);
		break;
	}
	buffer_char(out, '}');
}

static void print_scope(struct buffer *out, const char *name, const struct stored_field *scope,
			bool big_endian)
{
	buffer_printf(out, ",\"%s-field-class\":", name);
	print_type(out, scope, big_endian);
}

static void start_fragment(struct buffer *out, const char *type)
{
	buffer_printf(out, "%c{\"type\":\"%s\"", CTF_FRAGMENT_SEPARATOR, type);
}

static void print_trace(struct buffer *out, const struct written_metadata *metadata)
{
	start_fragment(out, "trace-class");
	buffer_string(out, ",\"environment\":{");
	vector_each(entry, &metadata->environment) {
		buffer_printf(out, "%s\"%s\":", entry > metadata->environment.items ? "," : "",
			      entry->name);
		if (entry->is_integer)
			buffer_string(out, entry->value);
		else
			buffer_json_string(out, text_of(entry->value));
	}
	buffer_char(out, '}');
	print_scope(out, "packet-header", &metadata->framing.packet_header, metadata->big_endian);
	buffer_string(out, "}\n");
}

static void print_clock(struct buffer *out, const struct written_metadata *metadata)
{
	start_fragment(out, "clock-class");
	buffer_printf(out,
		      ",\"id\":\"%s\",\"name\":\"%s\",\"frequency\":%" PRIu64
		      ",\"offset-from-origin\":{\"seconds\":%" PRId64 ",\"cycles\":%" PRIu32
		      "}%s}\n",
		      metadata->clock.name, metadata->clock.name, NS_PER_SECOND,
		      metadata->clock.offset_seconds, metadata->clock.offset_nanoseconds,
		      metadata->clock.has_epoch ? ",\"origin\":\"unix-epoch\"" : "");
}

static void print_event(struct buffer *out, const struct event_layout *layout, bool big_endian)
{
	start_fragment(out, "event-record-class");
	buffer_printf(out, ",\"id\":%" PRIu32 ",\"data-stream-class-id\":%d,\"name\":", layout->id,
		      stream_class_of(layout));
	buffer_json_string(out, layout->key.cls->name.raw);
	if (layout->context.child_count)
		print_scope(out, "specific-context", &layout->context, big_endian);
	print_scope(out, "payload", &layout->payload, big_endian);
	buffer_string(out, "}\n");
}

void write_json_metadata(struct buffer *out, const struct written_metadata *metadata)
{
	start_fragment(out, "preamble");
	buffer_string(out, ",\"version\":2}\n");
	print_trace(out, metadata);
	if (metadata->framing.has_clock)
		print_clock(out, metadata);
	for (int id = 0; id < STREAM_CLASS_COUNT; id++) {
		start_fragment(out, "data-stream-class");
		buffer_printf(out, ",\"id\":%d", id);
		if (metadata->framing.has_clock)
			buffer_printf(out, ",\"default-clock-class-id\":\"%s\"",
				      metadata->clock.name);
		print_scope(out, "packet-context", &metadata->framing.packet_contexts[id],
			    metadata->big_endian);
		print_scope(out, "event-record-header", &metadata->framing.event_header,
			    metadata->big_endian);
		buffer_string(out, "}\n");
	}
	for (size_t id = 0; id < metadata->layout_count; id++)
		print_event(out, metadata->layouts[id], metadata->big_endian);
}
