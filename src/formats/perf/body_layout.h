// What the layouts of the kernel's records and of the recorder's share.
#pragma once

#include "formats/perf/records.h"
#include "formats/perf/sample_layout.h"

#define BUILD_ID_FIELD_SIZE 20

// The two halves of record_body_layout.
void kernel_body_layout(struct codec *codec, const struct record_header *header,
			union record_body *body);
void user_body_layout(struct codec *codec, const struct record_header *header,
		      union record_body *body);

// These three fill the rest of the body.

static inline void final_text_layout(struct codec *codec, struct text *text)
{
	codec_text(codec, text, codec_reading(codec) ? codec->cursor.left : text->length + 1);
}

static inline void final_bytes_layout(struct codec *codec, struct bytes *bytes)
{
	codec_bytes(codec, bytes, codec_reading(codec) ? codec->cursor.left : bytes->size);
}

static inline void final_words_layout(struct codec *codec, struct words *words)
{
	codec_words(codec, words, codec_reading(codec) ? codec->cursor.left / 8 : words->count, 8);
}
