// Version 7: sections, found through a chain of lists of options.
//
// The list that places the CPUs' data is written last, so a file that is cut short lacks it. The
// sections lie end to end, and walking them finds all that the broken chain does not.
#include "formats/tracedat/container.h"

#define SECTION_COMPRESSED 1

struct section {
	const uint8_t *start;
	uint16_t id;
	bool is_compressed;
	struct bytes content;
};

struct walk {
	struct container *container;
	struct table seen; // sections, by offset
	bool is_broken;
	unsigned parts_read; // a bit for each enum tracing_part
};

static bool take_section(struct cursor *cursor, struct section *ret)
{
	ret->start = cursor->position;
	ret->id = cursor_u16(cursor);
	ret->is_compressed = cursor_u16(cursor) & SECTION_COMPRESSED;
	cursor_skip(cursor, 4); // its description
	uint64_t size = cursor_u64(cursor);

	ret->content = cursor_bytes(cursor, MIN(size, cursor->left));
	return !cursor->overrun;
}

// True only the first time.
static bool visit(struct walk *walk, const struct section *section)
{
	return table_add_key(&walk->seen, container_offset(walk->container, section->start));
}

static bool find_section(struct walk *walk, uint64_t offset, uint16_t id, struct section *ret)
{
	struct cursor cursor = container_cursor(walk->container, offset);
	bool is_found = take_section(&cursor, ret) && ret->id == id;

	if (!is_found && !walk->is_broken)
		trace_damage(walk->container->trace,
			     MIN(offset, walk->container->input->content.size),
			     "%s; reading the sections that are intact",
			     cursor.overrun ? "the file ends before its last section"
					    : "a section is not where the options place it");
	walk->is_broken |= !is_found;
	return is_found && visit(walk, ret);
}

// Latency text is chunks after a count, as pages are. Any other section is one chunk.
static struct cursor section_cursor(struct container *container, const struct section *section)
{
	struct cursor cursor = cursor_over(section->content, container->data->big_endian);
	struct buffer content = { 0 };
	size_t allowed = MAX_SECTION_SIZE;

	if (!section->is_compressed)
		return cursor;
	vector_each(earlier, &container->decompressed)
		allowed -= earlier->length;
	if (section->id == OPTION_BUFFER_TEXT)
		cursor_skip(&cursor, CHUNK_COUNT_SIZE);
	while (cursor.left) {
		struct compressed_chunk chunk = chunk_take(&cursor);
		struct room room = { allowed - content.length, "MAX_SECTION_SIZE" };

		if (container_report(
			    container, section->start,
			    chunk_decompress(container->decompressor, chunk, room, &content)))
			break;
	}
	vector_push(&container->decompressed, content);
	return cursor_over(buffer_as_bytes(&content), cursor.big_endian);
}

static bool is_tracing_part(uint16_t id)
{
	return id >= OPTION_FIRST_TRACING_PART &&
	       id < OPTION_FIRST_TRACING_PART + TRACING_PART_COUNT;
}

static struct error *read_tracing_part(struct walk *walk, const struct section *section)
{
	struct container *container = walk->container;
	enum tracing_part part = section->id - OPTION_FIRST_TRACING_PART;

	if (walk->parts_read & 1U << part)
		return NULL;
	walk->parts_read |= 1U << part;
	struct cursor cursor = section_cursor(container, section);

	container_report(container, section->start,
			 tracing_data_read_part(container->data, part, &cursor));
	return container_use_headers(container);
}

static struct error *read_buffer(struct walk *walk, struct cursor *option)
{
	struct container *container = walk->container;
	struct cpu_pages pages = { 0 };
	struct section section;

	if (!find_section(walk, cursor_u64(option), OPTION_BUFFER, &section))
		return NULL;
	TRY(container_add_instance(container, cursor_string(option), &pages.instance));
	struct text clock = cursor_string(option);

	if (!container->cpus.count)
		clock_set_name(&container->clock, clock);
	pages.is_compressed = section.is_compressed;
	pages.page_size = cursor_u32(option);
	for (uint32_t count = cursor_u32(option); count && cursor_has(option, 1, 20); count--) {
		pages.cpu = (int32_t)cursor_u32(option);
		uint64_t offset = cursor_u64(option), size = cursor_u64(option);

		TRY(container_add_cpu(container, pages, offset, size));
	}
	if (option->overrun)
		container_report(
			container, section.start,
			error_failed(
				"the table of CPUs for this section is cut short; some events are lost"));
	return NULL;
}

static struct error *read_option(struct walk *walk, uint16_t id, struct bytes content)
{
	struct container *container = walk->container;
	struct cursor option = cursor_over(content, container->data->big_endian);
	struct section section;

	if (id == OPTION_BUFFER)
		return read_buffer(walk, &option);
	if (!is_tracing_part(id) && id != OPTION_BUFFER_TEXT) {
		container_read_option(container, id, content);
		return NULL;
	}
	if (!find_section(walk, cursor_u64(&option), id, &section))
		return NULL;
	if (is_tracing_part(id))
		return read_tracing_part(walk, &section);
	struct cursor text = section_cursor(container, &section);

	container->latency_text = text_of_bytes(cursor_rest(&text));
	return NULL;
}

// `*ret` is the offset of the next list, or 0.
static struct error *read_options(struct walk *walk, const struct section *section, uint64_t *ret)
{
	struct cursor cursor = section_cursor(walk->container, section);

	for (*ret = 0;;) {
		uint16_t id = cursor_u16(&cursor);
		struct bytes content = cursor_bytes(&cursor, cursor_u32(&cursor));

		if (cursor.overrun || (id == OPTION_DONE && content.size != 8)) {
			walk->is_broken = true;
			container_report(
				walk->container, section->start,
				error_failed(
					"a list of options is cut short or damaged; reading the sections that are intact"));
			return NULL;
		}
		if (id == OPTION_DONE) {
			*ret = load_u64(content.data, cursor.big_endian);
			return NULL;
		}
		TRY(read_option(walk, id, content));
	}
}

// Pages come last, since a list further on may yet place them.
static struct error *read_unvisited(struct walk *walk, struct cursor sections)
{
	struct section section;
	uint64_t next;
	size_t ordinal = 0;

	for (struct cursor cursor = sections; take_section(&cursor, &section);) {
		if (is_tracing_part(section.id) && visit(walk, &section))
			TRY(read_tracing_part(walk, &section));
		else if (section.id == OPTION_DONE && section.content.size && visit(walk, &section))
			TRY(read_options(walk, &section, &next));
	}
	for (struct cursor cursor = sections; take_section(&cursor, &section);) {
		if (section.id == OPTION_BUFFER && visit(walk, &section))
			TRY(salvage_cpus(walk->container, ordinal, section.content,
					 section.is_compressed));
		ordinal += section.id == OPTION_BUFFER;
	}
	return NULL;
}

static struct error *read_sections(struct walk *walk, struct cursor *cursor)
{
	uint64_t offset = cursor_u64(cursor);
	struct section section;

	TRY(container_use_headers(walk->container));
	do {
		if (!find_section(walk, cursor->overrun ? UINT64_MAX : offset, OPTION_DONE,
				  &section))
			break;
		TRY(read_options(walk, &section, &offset));
	} while (offset);

	// A recorder that is killed leaves a chain that ends too soon.
	if (!walk->is_broken && !walk->container->data->instances.count &&
	    !walk->container->latency_text.length)
		walk->is_broken = container_report(
			walk->container, cursor->position,
			error_failed(
				"no option places any events; reading the sections that are intact"));
	return walk->is_broken ? read_unvisited(walk, *cursor) : NULL;
}

struct error *read_version_7(struct container *container, struct cursor *cursor)
{
	struct text method = cursor_string(cursor);
	struct walk walk = { .container = container };

	cursor_string(cursor); // the version of its library
	container->trace->form = "version 7";
	if (text_is(method, "zstd")) {
		container->trace->form = "version 7, zstd";
		TRY(decompressor_create(COMPRESSION_ZSTD, &container->decompressor));
	} else if (text_is(method, "zlib")) {
		container->trace->form = "version 7, zlib";
		TRY(decompressor_create(COMPRESSION_ZLIB, &container->decompressor));
	} else if (!text_is(method, "none") && !cursor->overrun) {
		return error_failed("it is compressed with neither zstd nor zlib; rewrite it with "
				    "`trace-cmd convert --compression none`");
	}
	struct error *error = read_sections(&walk, cursor);

	table_deinit(&walk.seen);
	return error;
}
