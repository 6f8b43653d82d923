#include "views/pcie/decode.h"

#include "formats/pcie/tlp_text.h"
#include "views/flush.h"
#include "views/pcie/tlp_csv.h"

static char *put_reporter(char *to, struct reporter reporter)
{
	if (reporter.domain >= 0)
		to = PUT(put_hex_zeros(to, (uint64_t)reporter.domain, 4), ":");
	return put_device(to, reporter.id);
}

static void print_line(struct buffer *out, const struct pasted_header *header)
{
	char *to = buffer_reserve(out, 2 * TLP_TEXT_MAX_LENGTH);

	to = put_header_words(to, header->entry.words, header->word_count);
	if (header->word_count < TLP_HEADER_WORDS)
		to = put_spaces(to, sizeof("00000000"));
	to = put_tlp(PUT(to, "  "), &header->entry.tlp);
	if (header->reporter.is_known)
		to = PUT(put_reporter(PUT(to, " (logged by "), header->reporter), ")");
	if (header->has_time)
		to = PUT(put_unsigned(PUT(to, " (raw time "), header->entry.time), ")");
	buffer_commit(out, PUT(to, "\n"));
}

static void print_headings(struct buffer *out)
{
	buffer_string(out, "header,");
	buffer_tlp_headings(out, COLUMN_KIND, COLUMN_PROBLEMS);
	buffer_tlp_headings(out, COLUMN_PREFIX, COLUMN_PASID);
	buffer_string(out, "time,logged_by,line\n");
}

static void print_row(struct buffer *out, const struct pasted_header *header, struct arena *scratch)
{
	struct value values[TLP_COLUMN_COUNT];
	char *to = buffer_reserve(out, TLP_TEXT_MAX_LENGTH);

	buffer_commit(out, PUT(put_header_words(to, header->entry.words, header->word_count), ","));
	tlp_values(&header->entry.tlp, scratch, values);
	buffer_tlp_cells(out, values, COLUMN_KIND, COLUMN_PROBLEMS);
	buffer_tlp_cells(out, values, COLUMN_PREFIX, COLUMN_PASID);
	arena_reset(scratch);
	to = buffer_reserve(out, TLP_TEXT_MAX_LENGTH);
	if (header->has_time)
		to = put_unsigned(to, header->entry.time);
	*to++ = ',';
	if (header->reporter.is_known)
		to = put_reporter(to, header->reporter);
	buffer_commit(out, PUT(put_unsigned(PUT(to, ","), header->line), "\n"));
}

struct error *print_pasted_headers(const struct pasted_headers *headers, bool csv,
				   struct output *output)
{
	AUTO_BUFFER out = { 0 };
	AUTO_ARENA scratch = { 0 };

	if (csv)
		print_headings(&out);
	vector_each(header, headers) {
		if (csv)
			print_row(&out, header, &scratch);
		else
			print_line(&out, header);
		TRY(flush_if_full(output, &out));
	}
	return output_flush(output, &out);
}
