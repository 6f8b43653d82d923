#include "formats/perf/file_header.h"

void section_layout(struct codec *codec, struct section *section)
{
	codec_u64(codec, &section->offset);
	codec_u64(codec, &section->size);
}

void file_header_layout(struct codec *codec, struct file_header *header)
{
	codec_u64(codec, &header->magic);
	codec_u64(codec, &header->size);
	if (header->size == PIPE_HEADER_SIZE)
		return;
	codec_u64(codec, &header->attr_entry_size);
	section_layout(codec, &header->attrs);
	section_layout(codec, &header->data);
	section_layout(codec, &header->event_types);
	if (header->size < FILE_HEADER_SIZE) // from before there were features
		return;
	for (size_t i = 0; i < ARRAY_LENGTH(header->features); i++)
		codec_u64(codec, &header->features[i]);
}

void file_header_exchange_halves(struct file_header *header)
{
	for (size_t i = 0; i < ARRAY_LENGTH(header->features); i++)
		header->features[i] = header->features[i] << 32 | header->features[i] >> 32;
}
