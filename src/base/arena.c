#include "base/arena.h"

#include "base/buffer.h"

// From these sizes on an arena grows by huge pages, which are quicker and waste more.
#define HUGE_ARENA_SIZE ((size_t)12 << 20)
#define HUGE_INDEX_SIZE ((size_t)256 << 10)
#define FIRST_BLOCK_SIZE ((size_t)4 << 10)
#define LARGEST_BLOCK_SIZE (HUGE_PAGE_SIZE - sizeof(struct arena_block))

struct arena_block {
	struct arena_block *older;
	size_t size;
	uint64_t data[];
};

static void free_blocks(struct arena_block *block)
{
	for (struct arena_block *older; block; block = older) {
		older = block->older;
		free(block);
	}
}

void arena_deinit(struct arena *arena)
{
	free_blocks(arena->blocks);
	*arena = (struct arena){ 0 };
}

void arena_reset(struct arena *arena)
{
	struct arena_block *newest = arena->blocks;

	if (!newest)
		return;
	free_blocks(newest->older);
	newest->older = NULL;
	*arena =
		(struct arena){ newest, (uint8_t *)newest->data, newest->size, 0, arena->is_index };
}

void arena_adopt(struct arena *arena, struct arena *other)
{
	struct arena_block **last = &other->blocks;

	while (*last)
		last = &(*last)->older;
	*last = arena->blocks;
	other->used += arena->used;
	if (other->blocks != arena->blocks)
		*arena = *other;
	*other = (struct arena){ 0 };
}

void arena_grow(struct arena *arena, size_t size)
{
	size_t usual =
		arena->blocks ? MIN(arena->blocks->size * 2, LARGEST_BLOCK_SIZE) : FIRST_BLOCK_SIZE;
	bool is_huge = size <= LARGEST_BLOCK_SIZE &&
		       arena->used >= (arena->is_index ? HUGE_INDEX_SIZE : HUGE_ARENA_SIZE);
	size_t block_size = is_huge ? LARGEST_BLOCK_SIZE : MAX(size, usual);
	struct arena_block *block =
		is_huge ? allocate_huge_page() : reallocate(NULL, 1, sizeof(*block) + block_size);

	block->older = arena->blocks;
	block->size = block_size;
	*arena = (struct arena){ block, (uint8_t *)block->data, block_size, arena->used,
				 arena->is_index };
}

char *arena_string(struct arena *arena, struct text text)
{
	char *copy = arena_take(arena, text.length + 1);

	if (text.length)
		memcpy(copy, text.data, text.length);
	copy[text.length] = '\0';
	return copy;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
	AUTO_BUFFER text = { 0 };
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(&text, format, arguments);
	va_end(arguments);
	return arena_string(arena, buffer_as_text(&text));
}
