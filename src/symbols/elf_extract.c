// Makes a small ELF file out of some sections of another.
#include "symbols/elf_layout.h"
#include "symbols/unpack.h"

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif

#define SECTION_ALIGNMENT 8

static struct error *append_content(const struct elf *elf, const struct elf_section *section,
				    struct buffer *out)
{
	struct cursor cursor = cursor_over(section->content, elf->big_endian);
	enum compression method = COMPRESSION_ZLIB;
	uint64_t size;

	if (!elf_section_is_compressed(section)) {
		buffer_bytes(out, section->content);
		return NULL;
	}
	if (section->flags & SHF_COMPRESSED) {
		if (cursor_u32(&cursor) == ELFCOMPRESS_ZSTD)
			method = COMPRESSION_ZSTD;
		cursor_skip(&cursor, elf->word_size - 4U);
		size = cursor_uint(&cursor, elf->word_size);
		cursor_skip(&cursor, elf->word_size);
	} else {
		cursor.big_endian = true;
		cursor_skip(&cursor, strlen("ZLIB"));
		size = cursor_u64(&cursor);
	}
	return unpack_exactly(method, cursor_rest(&cursor), size, out);
}

struct extract {
	struct elf elf; // its sections' offsets are relative to `start`
	struct buffer *out;
	size_t start;
	struct buffer names;
};

static void extract_deinit(struct extract *extract)
{
	elf_deinit(&extract->elf);
	buffer_deinit(&extract->names);
}

static uint64_t position(const struct extract *extract)
{
	return extract->out->length - extract->start;
}

static uint32_t add_name(struct extract *extract, const char *name)
{
	uint32_t offset = (uint32_t)extract->names.length;

	buffer_text(&extract->names, (struct text){ name, strlen(name) + 1 });
	return offset;
}

static struct error *add_section(struct extract *extract, struct elf_section section)
{
	section.offset = position(extract);
	TRY(append_content(&extract->elf, &section, extract->out));
	section.size = position(extract) - section.offset;
	section.flags &= ~(uint64_t)(SHF_COMPRESSED | SHF_LINK_ORDER | SHF_INFO_LINK);
	section.link = section.info = 0;
	vector_push(&extract->elf.sections, section);
	buffer_repeat(extract->out, 0, (ptrdiff_t)(-section.size % SECTION_ALIGNMENT));
	return NULL;
}

// Appends the two tables, and fills in the header.
static void finish(struct extract *extract)
{
	const struct elf *elf = &extract->elf;
	bool is_wide = elf->word_size == 8;
	struct elf_header header = {
		.type = elf->type,
		.machine = elf->machine,
		.version = EV_CURRENT,
		.flags = elf->flags,
		.size = is_wide ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr),
		.segments_offset = position(extract),
		.segment_size = is_wide ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr),
		.segment_count = (uint16_t)elf->segments.count,
		.section_size = is_wide ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr),
		.section_count = (uint16_t)elf->sections.count,
		.names_section = (uint16_t)(elf->sections.count - 1),
	};
	size_t segments_size = elf->segments.count * header.segment_size;
	size_t size = segments_size + elf->sections.count * header.section_size;
	struct codec codec = codec_writer(buffer_extend(extract->out, size), size, elf->big_endian);

	vector_each(segment, &elf->segments)
		elf_segment_layout(&codec, segment, elf->word_size);
	vector_each(section, &elf->sections)
		elf_section_layout(&codec, section, elf->word_size);
	header.sections_offset = header.segments_offset + segments_size;
	codec = codec_writer((uint8_t *)extract->out->data + extract->start + EI_NIDENT,
			     sizeof(Elf64_Ehdr) - EI_NIDENT, elf->big_endian);
	elf_header_layout(&codec, &header, elf->word_size);
}

struct error *elf_extract(const struct elf *elf, const char *const *names, struct buffer *out)
{
	CLEANUP(extract_deinit) struct extract extract = { .out = out, .start = out->length };
	struct elf_section section = { .name_offset = add_name(&extract, "") };

	extract.elf = (struct elf){ .big_endian = elf->big_endian,
				    .word_size = elf->word_size,
				    .type = elf->type,
				    .machine = elf->machine,
				    .flags = elf->flags };
	buffer_bytes(out, bytes_slice(elf->image, 0, sizeof(Elf64_Ehdr)));
	vector_each(segment, &elf->segments)
		if (segment->type == PT_LOAD)
			vector_push(&extract.elf.segments, *segment);
	vector_push(&extract.elf.sections, section);
	for (; *names; names++) {
		const struct elf_section *found = elf_section_named(elf, *names);

		if (!found)
			continue;
		section = *found;
		section.name_offset = add_name(&extract, *names);
		TRY(error_within(add_section(&extract, section), "section %s", *names));
	}
	section = (struct elf_section){ .type = SHT_STRTAB,
					.name_offset = add_name(&extract, ".shstrtab") };
	section.content = buffer_as_bytes(&extract.names);
	TRY(add_section(&extract, section));
	finish(&extract);
	return NULL;
}
