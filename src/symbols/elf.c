#include "symbols/elf.h"

#include "base/text.h"
#include "symbols/elf_layout.h"

static struct codec reader_at(const struct elf *elf, uint64_t offset)
{
	return codec_reader(bytes_slice(elf->image, offset, UINT64_MAX), elf->big_endian);
}

static void read_segments(struct elf *elf, const struct elf_header *header)
{
	struct codec codec = reader_at(elf, header->segments_offset);

	for (size_t i = 0; i < header->segment_count; i++) {
		struct elf_segment segment = { 0 };

		elf_segment_layout(&codec, &segment, elf->word_size);
		if (codec_overrun(&codec))
			return;
		vector_push(&elf->segments, segment);
	}
}

static void read_sections(struct elf *elf, const struct elf_header *header)
{
	struct codec codec = reader_at(elf, header->sections_offset);

	for (uint64_t i = 0, count = MAX(header->section_count, 1); i < count; i++) {
		struct elf_section section = { 0 };

		elf_section_layout(&codec, &section, elf->word_size);
		if (codec_overrun(&codec))
			return;
		// A count that does not fit in the header is the size of the first section.
		if (!i && !header->section_count)
			count = section.size;
		if (i && section.type != SHT_NOBITS &&
		    bytes_contain(elf->image, section.offset, section.size))
			section.content = bytes_slice(elf->image, section.offset, section.size);
		vector_push(&elf->sections, section);
	}
}

static void name_sections(struct elf *elf, size_t names_section)
{
	if (names_section == SHN_XINDEX && elf->sections.count)
		names_section = elf->sections.items[0].link;
	if (names_section >= elf->sections.count)
		return;
	struct bytes names = elf->sections.items[names_section].content;

	vector_each(section, &elf->sections)
		section->name = text_of_bytes(bytes_slice(names, section->name_offset, UINT64_MAX));
}

bool elf_init(struct elf *elf, struct bytes image)
{
	struct elf_header header = { 0 };

	*elf = (struct elf){ 0 };
	if (image.size < sizeof(Elf64_Ehdr) || memcmp(image.data, ELFMAG, SELFMAG) != 0)
		return false;
	elf->image = image;
	elf->big_endian = image.data[EI_DATA] == ELFDATA2MSB;
	elf->word_size = image.data[EI_CLASS] == ELFCLASS64 ? 8 : 4;
	struct codec codec = reader_at(elf, EI_NIDENT);

	elf_header_layout(&codec, &header, elf->word_size);
	elf->type = header.type;
	elf->machine = header.machine;
	elf->flags = header.flags;
	read_segments(elf, &header);
	if (header.sections_offset)
		read_sections(elf, &header);
	name_sections(elf, header.names_section);
	return true;
}

void elf_deinit(struct elf *elf)
{
	vector_deinit(&elf->sections);
	vector_deinit(&elf->segments);
	*elf = (struct elf){ 0 };
}

// Before ELF had a flag for compression, GNU tools said so in the name.
static bool is_compressed_by_name(const struct elf_section *section)
{
	return text_starts_with(section->name, TEXT(".zdebug"));
}

bool elf_section_is_compressed(const struct elf_section *section)
{
	return (section->flags & SHF_COMPRESSED) || is_compressed_by_name(section);
}

const struct elf_section *elf_section_named(const struct elf *elf, const char *name)
{
	vector_each(section, &elf->sections)
		if (section->content.size &&
		    (is_compressed_by_name(section)
			     ? text_is(text_after(section->name, 2), name + 1)
			     : text_is(section->name, name)))
			return section;
	return NULL;
}

const struct elf_section *elf_section_of_type(const struct elf *elf, uint32_t type)
{
	vector_each(section, &elf->sections)
		if (section->type == type && section->content.size)
			return section;
	return NULL;
}

const struct elf_section *elf_section_at(const struct elf *elf, uint64_t address)
{
	vector_each(section, &elf->sections)
		if ((section->flags & (SHF_ALLOC | SHF_TLS)) == SHF_ALLOC &&
		    address - section->address < section->size)
			return section;
	return NULL;
}

bool elf_address_of_offset(const struct elf *elf, uint64_t offset, uint64_t *ret)
{
	vector_each(segment, &elf->segments) {
		if (segment->type == PT_LOAD &&
		    offset - segment->offset < MAX(segment->file_size, segment->memory_size)) {
			*ret = offset - segment->offset + segment->address;
			return true;
		}
	}
	return false;
}
