// The few compiler extensions and small macros that the whole tree uses.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __OPTIMIZE_SIZE__
#define ALWAYS_INLINE static inline
#else
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#endif
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define UNUSED __attribute__((unused))
// Calls `function` with the variable's address when it goes out of scope.
#define CLEANUP(function) __attribute__((cleanup(function)))

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

#define ARRAY_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, type, member) \
	((type *)(void *)((char *)(pointer)-offsetof(type, member)))
#define BIT(number) (UINT64_C(1) << (number))

// These evaluate their arguments twice.
#undef MIN
#undef MAX
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#define NS_PER_MS 1000000
#define NS_PER_SECOND UINT64_C(1000000000)

// `alignment` is a power of two.
static inline uint64_t align_up(uint64_t value, uint64_t alignment)
{
	return (value + alignment - 1) & ~(alignment - 1);
}

// `width` is 1 to 64.
static inline uint64_t low_bits(uint64_t value, unsigned width)
{
	return value & (UINT64_MAX >> (64 - width));
}

static inline uint64_t bits_at(uint64_t value, unsigned shift, unsigned width)
{
	return low_bits(value >> shift, width);
}

static inline int64_t sign_extend(uint64_t value, unsigned width)
{
	return (int64_t)(value << (64 - width)) >> (64 - width);
}
