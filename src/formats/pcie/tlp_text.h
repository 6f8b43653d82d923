// TLP headers in words. The put_ functions work as those of base/digits.h do.
#pragma once

#include "base/buffer.h"
#include "formats/pcie/tlp_problems.h"

// Room enough for any one of these.
#define TLP_TEXT_MAX_LENGTH 768

#define PUT(to, literal) put_text(to, TEXT(literal))

// "01:00.0"
ALWAYS_INLINE char *put_device(char *to, unsigned id)
{
	// Spreads bus, device and function over the hex digits BB0DD0F0.
	uint32_t digits = (id & 0xff00) << 16 | (id & 0xf8) << 9 | (id & 7) << 4;

	store_u64(to, spread_hex(digits), true);
	to[2] = ':';
	to[5] = '.';
	return to + 7;
}

// Takes "01:00.0" or "0000:01:00.0" off the front, in either case. A TLP has no domain, so that
// is -1 where it is not written.
bool text_consume_device(struct text *text, int64_t *ret_domain, unsigned *ret_id);

// "60002008 010002ff 00000820 ab44e710"
char *put_header_words(char *to, const uint32_t *words, size_t count);
// "MWr      ", as wide for every kind.
char *put_tlp_kind(char *to, enum tlp_kind kind);
// "32 bytes at 0x820ab44e710", of a request.
char *put_tlp_span(char *to, const struct tlp *tlp);
// "MWr      memory write from 01:00.0, 32 bytes at 0x820ab44e710, relaxed ordering"
char *put_tlp(char *to, const struct tlp *tlp);
// "malformed: crosses a 4 KiB boundary; poisoned"
char *put_tlp_problems(char *to, unsigned problems);
// The same in brackets, to end a line; nothing if there are none.
char *put_tlp_flags(char *to, unsigned problems);
