// Words gather until there are four, so a header may be wrapped by a mail program, or typed one
// word to a line.
#include "formats/pcie/pasted.h"

#include "formats/pcie/pasted_dump.h"
#include "formats/pcie/pasted_line.h"
#include "formats/pcie/pasted_tokens.h"
#include "formats/pcie/tlp_text.h"

#define CUT_HEADER "the header is cut short: it needs three or four words of 8 hex digits"

// Which hex numbers count as words. A program prints all 8 digits, so there fewer mean a cut line.
enum word_rule {
	STRICT_WORDS,
	MARKED_WORDS, // also shorter ones with 0x
	ANY_WORDS,
};

struct pasted_reader {
	const char *path;
	enum dump_order order;
	struct diagnostics *diagnostics;

	size_t line;
	struct reporter device; // the last that a line was about
	bool has_log;
	struct pasted_header pending;
	bool expects_words; // a log line ended before its header did

	VECTOR(uint32_t) run; // consecutive words of the current line
	struct pasted_dump dump;
	struct pasted_headers headers;
};

struct pasted_reader *pasted_reader_create(const char *path, enum dump_order order,
					   struct diagnostics *diagnostics)
{
	struct pasted_reader *reader = NEW(struct pasted_reader);

	*reader =
		(struct pasted_reader){ .path = path, .order = order, .diagnostics = diagnostics };
	return reader;
}

void pasted_reader_destroy(struct pasted_reader *reader)
{
	vector_deinit(&reader->run);
	vector_deinit(&reader->dump.entries);
	vector_deinit(&reader->headers);
	free(reader);
}

static void leave_out(struct pasted_reader *reader, size_t line, const char *cause)
{
	reader->diagnostics->damage_count++;
	diagnose(reader->diagnostics, "%s: line %zu: %s; left out", reader->path, line, cause);
}

static bool pending_is_whole(const struct pasted_reader *reader)
{
	struct tlp tlp = tlp_decode(reader->pending.entry.words[0], 0, 0, 0);

	return reader->pending.word_count >= 3 + tlp_has_four_words(&tlp);
}

static void end_header(struct pasted_reader *reader)
{
	struct pasted_header header = reader->pending;
	// In a log, a number alone on a line is likelier something else than a cut header.
	bool is_stray = header.origin == ORIGIN_AMONG_TEXT ||
			(header.origin == ORIGIN_BARE && reader->pending.word_count == 1 &&
			 reader->has_log);

	if (pending_is_whole(reader)) {
		header.entry =
			ptt_entry_from_8dw(header.entry.words, header.entry.tlp.prefix, 0, false);
		header.sequence = reader->headers.count;
		vector_push(&reader->headers, header);
	} else if (reader->pending.word_count && !is_stray) {
		leave_out(reader, header.line, CUT_HEADER);
	}
	reader->pending = (struct pasted_header){ 0 };
	reader->expects_words = false;
}

// A TLP may have several prefixes, of which the PASID says the most.
static void add_prefix(struct pasted_reader *reader, uint32_t word)
{
	struct tlp *tlp = &reader->pending.entry.tlp;

	if (tlp_word_is_prefix(word) && !tlp_has_pasid(tlp))
		tlp->prefix = word;
}

static void add_run(struct pasted_reader *reader, enum header_origin origin)
{
	for (size_t i = 0; i < reader->run.count; i++) {
		uint32_t word = reader->run.items[i];

		if (!reader->pending.word_count && !reader->expects_words) {
			reader->pending.origin = origin;
			reader->pending.line = reader->line;
		}
		if (!reader->pending.word_count && tlp_word_is_prefix(word) &&
		    reader->run.count - i > TLP_HEADER_WORDS) {
			add_prefix(reader, word);
			continue;
		}
		reader->pending.entry.words[reader->pending.word_count++] = word;
		if (reader->pending.word_count == TLP_HEADER_WORDS)
			end_header(reader);
	}
}

// Between the words of a header; other punctuation makes a time, a range or a device of them.
static bool is_separator(struct token token)
{
	return !gap_has(token, ':') && !gap_has(token, '.') && !gap_has(token, '-');
}

// Fills `run` from the front of `rest`.
static void take_run(struct pasted_reader *reader, struct text *rest, enum word_rule rule)
{
	reader->run.count = 0;
	for (struct text after = *rest;; *rest = after) {
		struct token token = take_token(&after);
		uint32_t word;
		size_t digits = token_hex(token, &word);
		bool may_be_short =
			rule == ANY_WORDS || (rule == MARKED_WORDS && token_has_0x(token));

		if (digits < (may_be_short ? 1 : 8) || (reader->run.count && !is_separator(token)))
			return;
		vector_push(&reader->run, word);
	}
}

static bool has_token(struct text rest)
{
	return take_token(&rest).text.length;
}

static bool starts_with_device(struct text text, struct reporter *ret)
{
	take_while(&text, false);
	bool found = text_consume_device(&text, &ret->domain, &ret->id);

	ret->is_known |= found;
	return found;
}

static bool find_device(struct text line, struct reporter *ret)
{
	for (; line.length; take_token(&line))
		if (starts_with_device(line, ret))
			return true;
	return false;
}

// lspci starts an earlier line with the device, and a report from firmware has it as "device_id".
static void note_device(struct pasted_reader *reader, struct text line)
{
	if (starts_with_device(line, &reader->device))
		return;
	while (line.length)
		if (token_is(take_token(&line), "device") && take_word(&line, "id"))
			starts_with_device(line, &reader->device);
}

// Takes all up to and including "TLP Header" or "HeaderLog".
static bool take_log_label(struct text *rest)
{
	while (rest->length) {
		struct token token = take_token(rest);

		if (token_is(token, "HeaderLog") ||
		    (token_is(token, "TLP") && take_word(rest, "Header")))
			return true;
	}
	return false;
}

static void take_logged_prefixes(struct pasted_reader *reader, struct text rest)
{
	while (rest.length && !token_is(take_token(&rest), "Prefixes"))
		;
	take_run(reader, &rest, STRICT_WORDS);
	vector_each(word, &reader->run)
		add_prefix(reader, *word);
}

static bool add_log_line(struct pasted_reader *reader, struct text line)
{
	struct text rest = line;
	uint32_t word;

	if (!take_log_label(&rest))
		return false;
	end_header(reader);
	if (take_word(&rest, "Flit")) {
		leave_out(reader, reader->line,
			  "flit mode has another header layout, not supported");
		return true;
	}
	take_logged_prefixes(reader, rest);
	take_run(reader, &rest, STRICT_WORDS);
	if (!reader->run.count && has_token(rest)) {
		// Either the first word is cut, or this is prose about a TLP header.
		if (token_hex(take_token(&rest), &word) >= 4)
			leave_out(reader, reader->line, CUT_HEADER);
		return false;
	}
	reader->pending.origin = ORIGIN_LOG;
	reader->pending.line = reader->line;
	if (!find_device(line, &reader->pending.reporter))
		reader->pending.reporter = reader->device;
	reader->device.is_known = false;
	reader->expects_words = true;
	reader->has_log |= reader->run.count > 0;
	reader->run.count = MIN(reader->run.count, TLP_HEADER_WORDS);
	add_run(reader, ORIGIN_LOG);
	return true;
}

// The rest of a log line that was wrapped.
static bool add_continuation(struct pasted_reader *reader, struct text line)
{
	take_logged_prefixes(reader, line);
	take_run(reader, &line, STRICT_WORDS);
	if (!reader->run.count || reader->pending.word_count + reader->run.count > TLP_HEADER_WORDS)
		return false;
	add_run(reader, ORIGIN_LOG);
	return true;
}

// Words at the start of a line. On a line that has nothing else, only the first must be written
// in full.
static bool add_bare_line(struct pasted_reader *reader, struct text line)
{
	struct text rest = line, after_marked = line;

	take_run(reader, &after_marked, MARKED_WORDS);
	if (!reader->run.count)
		return false;
	take_run(reader, &rest, ANY_WORDS);
	if (has_token(rest)) {
		take_run(reader, &line, MARKED_WORDS);
		if (reader->run.count < 3)
			return false;
	}
	if (reader->run.count >= TLP_HEADER_WORDS || reader->expects_words)
		end_header(reader);
	add_run(reader, ORIGIN_BARE);
	if (reader->run.count >= 3 && pending_is_whole(reader))
		end_header(reader);
	return true;
}

// Three or four words after a time stamp or any other text, unless they are a row of a hex dump.
static void add_other_line(struct pasted_reader *reader, struct text rest)
{
	end_header(reader);
	while (rest.length) {
		uint32_t offset;
		bool is_offset = token_hex(take_token(&rest), &offset) >= 4 &&
				 text_starts_with(rest, TEXT(": "));
		struct text after = rest;

		take_run(reader, &after, STRICT_WORDS);
		if (reader->run.count < 3)
			continue;
		if (!is_offset && reader->run.count <= TLP_HEADER_WORDS)
			add_run(reader, ORIGIN_AMONG_TEXT);
		end_header(reader);
		return;
	}
}

static void add_line(struct pasted_reader *reader, struct text line)
{
	reader->line++;
	if (!has_token(line) || add_log_line(reader, line) ||
	    (reader->expects_words && add_continuation(reader, line)))
		return;
	if (pasted_dump_add_line(&reader->dump, line, reader->line)) {
		end_header(reader);
		reader->has_log = true;
	} else if (!add_bare_line(reader, line)) {
		note_device(reader, line);
		add_other_line(reader, line);
	}
}

void pasted_reader_add(struct pasted_reader *reader, struct text lines)
{
	AUTO_BUFFER storage = { 0 };

	while (lines.length)
		add_line(reader, take_pasted_line(&lines, &storage));
}

static int compare_lines(const void *a, const void *b)
{
	const struct pasted_header *first = a, *second = b;

	return first->line != second->line ? COMPARE(first->line, second->line)
					   : COMPARE(first->sequence, second->sequence);
}

static struct error *add_dump(struct pasted_reader *reader)
{
	unsigned inferred;

	vector_each(entry, &reader->dump.entries)
		if (!dump_entry_is_whole(entry))
			leave_out(reader, entry->line,
				  "this entry of the dump lacks some of its rows");
	TRY(error_within(
		pasted_dump_decode(&reader->dump, reader->order, &reader->headers, &inferred), "%s",
		reader->path));
	for (enum dump_order order = 0; order < DUMP_UNKNOWN; order++)
		if (inferred >> order & 1)
			diagnose(
				reader->diagnostics,
				"%s: reading the dump as with --byte-order %s, which its entries fit",
				reader->path, order == DUMP_BIG ? "big" : "little");
	vector_sort(&reader->headers, compare_lines);
	return NULL;
}

// Drops what is not a packet, and returns how many of those were all zeros.
static size_t keep_packets(struct pasted_reader *reader)
{
	size_t kept = 0, zero_count = 0;

	vector_each(header, &reader->headers) {
		const uint32_t *words = header->entry.words;

		if (header->origin == ORIGIN_AMONG_TEXT && reader->has_log)
			continue;
		if (words[0] | words[1] | words[2] | words[3])
			reader->headers.items[kept++] = *header;
		else
			zero_count++;
	}
	reader->headers.count = kept;
	return zero_count;
}

struct error *pasted_reader_finish(struct pasted_reader *reader, const struct pasted_headers **ret)
{
	end_header(reader);
	TRY(add_dump(reader));
	size_t zero_count = keep_packets(reader);

	if (zero_count)
		diagnose(reader->diagnostics,
			 "%s: passed over %zu all-zero %s, in which no packet was saved",
			 reader->path, zero_count, zero_count == 1 ? "header" : "headers");
	else if (!reader->headers.count)
		return error_failed(
			"%s: no whole TLP header found; give three or four words such as "
			"60000001 0100000f 000000ff ffffe000, or UTF-8 text with \"TLP "
			"Header:\" lines, \"HeaderLog:\" lines or perf's dump",
			reader->path);
	*ret = &reader->headers;
	return NULL;
}
