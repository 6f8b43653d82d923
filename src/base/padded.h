// Text that is printed again and again. It has PUT_SLACK readable bytes after it, so it can be
// copied in whole blocks, which is quicker than copying exactly.
#pragma once

#include "base/arena.h"
#include "base/buffer.h"

// A copy that has those bytes.
static inline struct text padded_text(struct arena *arena, struct text text)
{
	char *copy = arena_zeroed(arena, text.length + PUT_SLACK);

	put_text(copy, text);
	return (struct text){ copy, text.length };
}

// Likewise, but the arena's next pieces are the padding, so only its own thread may print it.
static inline struct text padded_text_packed(struct arena *arena, struct text text)
{
	struct text copy = padded_text(arena, text);

	arena_give_back(arena, PUT_SLACK);
	return copy;
}

ALWAYS_INLINE char *put_padded(char *to, struct text padded)
{
	if (likely(padded.length))
		memcpy(to, padded.data, PUT_SLACK);
	for (size_t done = PUT_SLACK; unlikely(done < padded.length); done += PUT_SLACK)
		memcpy(to + done, padded.data + done, PUT_SLACK);
	return to + padded.length;
}

ALWAYS_INLINE void buffer_padded(struct buffer *buffer, struct text padded)
{
	put_padded((char *)buffer_extend(buffer, padded.length), padded);
}
