#include "formats/tracedat/page_spool.h"

#include <unistd.h>

#define SPOOL_NAME "a temporary file in " P_tmpdir

struct error *page_spool_init(struct page_spool *spool, bool big_endian, uint8_t word_size)
{
	*spool = (struct page_spool){ .ring = { big_endian, word_size, 8U + word_size },
				      .file = tmpfile() };
	return spool->file ? NULL : error_from_errno("cannot create " SPOOL_NAME);
}

void page_spool_deinit(struct page_spool *spool)
{
	vector_each(cpu, &spool->cpus) {
		vector_deinit(&cpu->page_offsets);
		buffer_deinit(&cpu->page);
	}
	vector_deinit(&spool->cpus);
	if (spool->file)
		fclose(spool->file);
}

void page_spool_describe(const struct page_spool *spool, struct buffer *header_page,
			 struct buffer *header_event)
{
	unsigned entries = spool->ring.entries_offset;

	buffer_printf(header_page,
		      "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
		      "\tfield: local_t commit;\toffset:8;\tsize:%u;\tsigned:1;\n"
		      "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
		      "\tfield: char data;\toffset:%u;\tsize:%u;\tsigned:1;\n",
		      spool->ring.word_size, entries, (unsigned)SPOOL_PAGE_SIZE - entries);
	buffer_printf(
		header_event,
		"# compressed entry header\n"
		"\ttype_len    :    %d bits\n\ttime_delta  :   %d bits\n\tarray       :   32 bits\n\n"
		"\tpadding     : type == %d\n\ttime_extend : type == %d\n\ttime_stamp : type == %d\n"
		"\tdata max type_len  == %d\n",
		RING_TYPE_BITS, RING_DELTA_BITS, RING_PADDING, RING_TIME_EXTEND, RING_TIME_STAMP,
		RING_MAX_SHORT_EVENT);
}

static struct error *close_page(struct page_spool *spool, struct spooled_cpu *cpu)
{
	const struct ring_layout *ring = &spool->ring;

	if (!cpu->page.length)
		return NULL;
	struct ring_header header = { cpu->page_time, cpu->page.length - ring->entries_offset };

	if (cpu->follows_loss)
		header.commit |=
			RING_MISSED_EVENTS | (cpu->lost_count ? RING_MISSED_COUNT_STORED : 0);
	buffer_uint(&cpu->page, cpu->lost_count, ring->word_size, ring->big_endian);
	buffer_repeat(&cpu->page, '\0', (ptrdiff_t)(SPOOL_PAGE_SIZE - cpu->page.length));
	struct codec codec =
		codec_writer((uint8_t *)cpu->page.data, SPOOL_PAGE_SIZE, ring->big_endian);

	ring_header_layout(&codec, ring, &header);
	TRY(write_fully(fileno(spool->file), buffer_as_bytes(&cpu->page), SPOOL_NAME));
	vector_push(&cpu->page_offsets, spool->file_size);
	spool->file_size += SPOOL_PAGE_SIZE;
	cpu->page.length = 0;
	cpu->follows_loss = false;
	cpu->lost_count = 0;
	return NULL;
}

static void add_entry_header(struct buffer *page, uint64_t type, uint64_t delta, bool big_endian)
{
	buffer_uint(page,
		    type << ring_type_shift(big_endian) | low_bits(delta, RING_DELTA_BITS)
								  << ring_delta_shift(big_endian),
		    4, big_endian);
}

struct error *page_spool_add(struct page_spool *spool, uint32_t cpu_number, uint64_t time,
			     struct bytes payload, uint8_t **ret)
{
	struct spooled_cpu *cpu = vector_slot(&spool->cpus, cpu_number);
	struct buffer *page = &cpu->page;
	bool big_endian = spool->ring.big_endian;
	size_t size = (size_t)align_up(payload.size, 4);

	// Only a page's own time stamp can go backwards.
	if (page->length + size > MAX_SPOOLED_EVENT_SIZE + spool->ring.entries_offset ||
	    (time - cpu->last_time) >> RING_STAMP_BITS)
		TRY(close_page(spool, cpu));
	if (!page->length) {
		buffer_extend(page, spool->ring.entries_offset);
		cpu->page_time = cpu->last_time = time;
	}
	uint64_t delta = time - cpu->last_time;
	bool is_long = size > 4 * RING_MAX_SHORT_EVENT;

	if (delta >> RING_DELTA_BITS) {
		add_entry_header(page, RING_TIME_EXTEND, delta, big_endian);
		buffer_uint(page, delta >> RING_DELTA_BITS, 4, big_endian);
		delta = 0;
	}
	add_entry_header(page, is_long ? RING_LONG_EVENT : size / 4, delta, big_endian);
	if (is_long)
		buffer_uint(page, size + 4, 4, big_endian);
	*ret = buffer_extend(page, size);
	memset(*ret + size - 4, 0, 4);
	memcpy(*ret, payload.data, payload.size);
	cpu->last_time = time;
	return NULL;
}

struct error *page_spool_add_loss(struct page_spool *spool, uint32_t cpu_number, uint64_t count)
{
	struct spooled_cpu *cpu = vector_slot(&spool->cpus, cpu_number);

	TRY(close_page(spool, cpu));
	cpu->follows_loss = true;
	cpu->lost_count += count;
	return NULL;
}

struct error *page_spool_finish(struct page_spool *spool)
{
	vector_each(cpu, &spool->cpus)
		TRY(close_page(spool, cpu));
	return NULL;
}

struct error *page_spool_write(const struct page_spool *spool, struct output *output)
{
	AUTO_BUFFER page = { 0 };

	vector_each(cpu, &spool->cpus) {
		vector_each(offset, &cpu->page_offsets) {
			if (pread(fileno(spool->file), buffer_extend(&page, SPOOL_PAGE_SIZE),
				  SPOOL_PAGE_SIZE, (off_t)*offset) != SPOOL_PAGE_SIZE)
				return error_from_errno("cannot read back " SPOOL_NAME);
			TRY(output_flush(output, &page));
		}
	}
	return NULL;
}
