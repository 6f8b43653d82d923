// The metadata in CTF 1.8's notation.
#include <ctype.h>
#include <inttypes.h>

#include "base/escape.h"
#include "formats/ctf/write_metadata.h"

struct printer {
	struct buffer *out;
	const struct written_metadata *metadata;
	ptrdiff_t depth;
};

static const char *const keywords[] = {
	"align",   "callsite", "char",    "clock",          "const",  "double",  "enum",
	"env",     "event",    "float",   "floating_point", "int",    "integer", "long",
	"short",   "signed",   "stream",  "string",         "struct", "trace",   "typealias",
	"typedef", "unsigned", "variant", "void",
};

static bool is_reserved(const char *name)
{
	for (size_t i = 0; i < ARRAY_LENGTH(keywords); i++)
		if (!strcmp(keywords[i], name))
			return true;
	return isdigit(*name);
}

// Readers take one underscore off a field's name, which lets it be anything.
static void print_name(struct buffer *out, const char *name)
{
	buffer_string(out, *name == '_' || is_reserved(name) ? "_" : "");
	buffer_string(out, name);
}

static void print_string(struct buffer *out, struct text text)
{
	AUTO_BUFFER plain = { 0 };

	buffer_plain(&plain, text);
	buffer_char(out, '"');
	for (size_t i = 0; i < plain.length; i++) {
		if (plain.data[i] == '"' || plain.data[i] == '\\')
			buffer_char(out, '\\');
		buffer_char(out, plain.data[i]);
	}
	buffer_char(out, '"');
}

static void start_line(const struct printer *printer)
{
	buffer_char(printer->out, '\n');
	buffer_repeat(printer->out, '\t', printer->depth);
}

static void print_integer(const struct printer *printer, const struct stored_field *field)
{
	struct buffer *out = printer->out;

	buffer_printf(out, "integer { size = %d; align = 8; signed = %s;", 8 * field->size,
		      field->is_signed ? "true" : "false");
	if (field->base && field->base != 10)
		buffer_printf(out, " base = %d;", field->base);
	if (field->is_time) {
		buffer_string(out, " map = clock.");
		print_name(out, printer->metadata->clock.name);
		buffer_string(out, ".value;");
	}
	buffer_string(out, " }");
}

static void print_enumeration(struct printer *printer, const struct stored_field *field)
{
	struct buffer *out = printer->out;

	buffer_string(out, "enum : ");
	print_integer(printer, field);
	buffer_string(out, " {");
	printer->depth++;
	for (const struct label *label = field->labels; label < field->labels + field->label_count;
	     label++) {
		start_line(printer);
		// A variant's tag must spell the options as the variant does.
		if (field->aspect == ASPECT_ITSELF)
			print_string(out, text_of(label->name));
		else
			print_name(out, label->name);
		buffer_string(out, " = ");
		write_label_bound(out, field, label->first);
		if (label->last != label->first) {
			buffer_string(out, " ... ");
			write_label_bound(out, field, label->last);
		}
		buffer_char(out, ',');
	}
	printer->depth--;
	start_line(printer);
	buffer_char(out, '}');
}

static void print_type(struct printer *printer, const struct stored_field *field);

// As in C, the lengths of arrays follow the name.
static void print_member(struct printer *printer, const struct stored_field *member)
{
	struct buffer *out = printer->out;

	start_line(printer);
	print_type(printer, member);
	buffer_char(out, ' ');
	print_name(out, member->name);
	for (; member->kind == STORED_ARRAY; member = member->children) {
		buffer_char(out, '[');
		if (member->selector)
			print_name(out, member->selector);
		else
			buffer_unsigned(out, member->length);
		buffer_char(out, ']');
	}
	buffer_char(out, ';');
}

static void print_members(struct printer *printer, const struct stored_field *field)
{
	buffer_string(printer->out, " {");
	printer->depth++;
	for (size_t i = 0; i < field->child_count; i++)
		print_member(printer, &field->children[i]);
	printer->depth--;
	start_line(printer);
	buffer_char(printer->out, '}');
}

static void print_type(struct printer *printer, const struct stored_field *field)
{
	struct buffer *out = printer->out;

	switch (field->kind) {
	case STORED_INTEGER:
	case STORED_BOOLEAN:
		if (field->label_count)
			print_enumeration(printer, field);
		else
			print_integer(printer, field);
		break;
	case STORED_REAL:
		buffer_printf(out, "floating_point { exp_dig = %d; mant_dig = %d; align = 8; }",
			      field->size == 4 ? 8 : 11, field->size == 4 ? 24 : 53);
		break;
	case STORED_STRING:
		buffer_string(out, "string");
		break;
	case STORED_ARRAY:
		print_type(printer, field->children);
		break;
	case STORED_STRUCT:
		buffer_string(out, "struct");
		print_members(printer, field);
		break;
	case STORED_VARIANT:
		buffer_string(out, "variant <");
		print_name(out, field->selector);
		buffer_char(out, '>');
		print_members(printer, field);
		break;
	}
}

static void print_scope(struct printer *printer, const char *name, const struct stored_field *scope)
{
	buffer_printf(printer->out, "\t%s := ", name);
	print_type(printer, scope);
	buffer_string(printer->out, ";\n");
}

static void print_environment(struct buffer *out, const struct written_metadata *metadata)
{
	buffer_string(out, "env {\n");
	vector_each(entry, &metadata->environment) {
		buffer_printf(out, "\t%s%s = ", is_reserved(entry->name) ? "_" : "", entry->name);
		if (entry->is_integer)
			buffer_string(out, entry->value);
		else
			print_string(out, text_of(entry->value));
		buffer_string(out, ";\n");
	}
	buffer_string(out, "};\n\n");
}

static void print_clock(struct buffer *out, const struct written_metadata *metadata)
{
	buffer_string(out, "clock {\n\tname = ");
	print_name(out, metadata->clock.name);
	buffer_printf(out,
		      ";\n\tfreq = %" PRIu64 ";\n\toffset_s = %" PRId64 ";\n\toffset = %" PRIu32
		      ";\n\tabsolute = %s;\n};\n",
		      NS_PER_SECOND, metadata->clock.offset_seconds,
		      metadata->clock.offset_nanoseconds,
		      metadata->clock.has_epoch ? "true" : "false");
}

static void print_event(struct printer *printer, const struct event_layout *layout)
{
	struct buffer *out = printer->out;

	buffer_string(out, "\nevent {\n\tname = ");
	print_string(out, layout->key.cls->name.raw);
	buffer_printf(out, ";\n\tid = %" PRIu32 ";\n\tstream_id = %d;\n", layout->id,
		      stream_class_of(layout));
	if (layout->context.child_count)
		print_scope(printer, "context", &layout->context);
	print_scope(printer, "fields", &layout->payload);
	buffer_string(out, "};\n");
}

void write_tsdl_metadata(struct buffer *out, const struct written_metadata *metadata)
{
	struct printer printer = { out, metadata, 1 };

	buffer_printf(out,
		      "/* CTF 1.8 */\n\ntrace {\n\tmajor = 1;\n\tminor = 8;\n\tbyte_order = %s;\n",
		      metadata->big_endian ? "be" : "le");
	print_scope(&printer, "packet.header", &metadata->framing.packet_header);
	buffer_string(out, "};\n\n");
	print_environment(out, metadata);
	if (metadata->framing.has_clock)
		print_clock(out, metadata);
	for (int id = 0; id < STREAM_CLASS_COUNT; id++) {
		buffer_printf(out, "\nstream {\n\tid = %d;\n", id);
		print_scope(&printer, "packet.context", &metadata->framing.packet_contexts[id]);
		print_scope(&printer, "event.header", &metadata->framing.event_header);
		buffer_string(out, "};\n");
	}
	for (size_t id = 0; id < metadata->layout_count; id++)
		print_event(&printer, metadata->layouts[id]);
}
