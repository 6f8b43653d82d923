// -D: each record's bytes, and then what they mean.
#include <inttypes.h>

#include "base/escape.h"
#include "formats/pcie/ptt.h"
#include "formats/perf/record_text.h"
#include "symbols/resolver.h"
#include "views/perf_file/perf_file.h"

#define ROW_BYTES 16
#define ROW_LENGTH 80    // with an offset of up to eight digits
#define LONGEST_LINE 160 // of numbers and fixed words

// Four bytes as " xx xx xx xx".
ALWAYS_INLINE char *put_hex_group(char *to, const uint8_t *bytes)
{
	uint64_t digits =
		__builtin_bswap64(spread_hex(load_u32(bytes, true))); // first digit lowest

	store_u64(to,
		  UINT64_C(0x0020000020000020) | (digits & 0xffff) << 8 |
			  (digits & 0xffff0000) << 16 | (digits & UINT64_C(0xff00000000)) << 24,
		  false);
	store_u32(to + 8,
		  (uint32_t)(digits >> 40 & 0xff) | ' ' << 8 | (uint32_t)(digits >> 48) << 16,
		  false);
	return to + 12;
}

// A loop of this shape compiles to a few vector instructions.
ALWAYS_INLINE void put_characters(char *restrict to, const uint8_t *restrict row)
{
	for (size_t i = 0; i < ROW_BYTES; i++)
		to[i] = (char)((uint8_t)(row[i] - ' ') < 0x7f - ' ' ? row[i] : '.');
}

ALWAYS_INLINE char *put_row(char *to, size_t offset, const uint8_t *row)
{
	to = put_text(put_hex_zeros(put_text(to, TEXT(".  ")), offset, 4), TEXT(": "));
	for (size_t i = 0; i < ROW_BYTES; i += 4)
		to = put_hex_group(to, row + i);
	to = put_text(to, TEXT("  "));
	put_characters(to, row);
	return put_text(to + ROW_BYTES, TEXT("\n"));
}

static char *put_rows(char *to, const uint8_t *bytes, size_t size)
{
	size_t rest = size % ROW_BYTES, missing = ROW_BYTES - rest;
	uint8_t last[ROW_BYTES] = { 0 };

	for (size_t offset = 0; offset < size - rest; offset += ROW_BYTES)
		to = put_row(to, offset, bytes + offset);
	if (!rest)
		return to;
	memcpy(last, bytes + size - rest, rest);
	to = put_row(to, size - rest, last);
	memset(to - 1 - missing, ' ', missing);
	memset(to - 1 - ROW_BYTES - 2 - 3 * missing, ' ', 3 * missing);
	return to;
}

static char *put_extent(char *to, size_t size)
{
	return put_text(put_prefixed_hex(put_text(to, TEXT(" [")), size), TEXT("]: "));
}

static char *put_cpu_and_time(char *to, const struct event *event, uint32_t type, uint64_t parts)
{
	const struct perf_file *file = event->cls->trace->format_data;
	bool is_recorders = type >= RECORD_FIRST_USER_TYPE;

	if (type != RECORD_SAMPLE && !attr_flag(&file->events.items[0]->attr, ATTR_SAMPLE_ID_ALL))
		return put_text(to, TEXT("-1 -1 "));
	if (parts & SAMPLE_CPU)
		to = put_text(put_unsigned(to, is_recorders ? 0 : (uint32_t)event->cpu), TEXT(" "));
	return parts & SAMPLE_TIME ? put_text(put_unsigned(to, event->time), TEXT(" ")) : to;
}

// Up to the record's name.
static void print_bytes(struct buffer *out, const struct dump_context *context,
			const struct event *event, struct record_header header)
{
	size_t size = record_size(header);
	char *to = buffer_reserve(out, 2 * LONGEST_LINE + context->path.length +
					       (size / ROW_BYTES + 1) * ROW_LENGTH);

	to = put_text(put_prefixed_hex(put_text(to, TEXT("\n")), event->offset), TEXT("@"));
	to = put_extent(put_text(to, context->path), size);
	to = put_unsigned(put_text(to, TEXT("event: ")), header.type);
	to = put_unsigned(put_text(to, TEXT("\n.\n. ... raw event: size ")), size);
	to = put_rows(put_text(to, TEXT(" bytes\n")), event->record, size);
	to = put_cpu_and_time(put_text(to, TEXT("\n")), event, header.type, context->parts);
	buffer_commit(out, put_extent(put_prefixed_hex(to, event->offset), size));
}

static void print_sample(struct buffer *out, const struct event *event, struct record_header header)
{
	const struct perf_event *owner = perf_record_owner(event);
	uint64_t usual = SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME | SAMPLE_ID | SAMPLE_CPU |
			 SAMPLE_PERIOD | SAMPLE_RAW | SAMPLE_IDENTIFIER;
	bool is_usual = !(owner->shape.parts & ~usual) && event->cls->kind == EVENT_SAMPLE;
	struct sample sample;

	sample.ip = event->ip;
	sample.period = event->period;
	sample.address = 0;
	sample.pid = event->pid;
	sample.tid = event->tid;
	if (!is_usual) {
		sample = (struct sample){ .pid = -1,
					  .tid = -1,
					  .period = owner->attr.sample_period };
		owner->cls.methods.read_sample(event, &sample);
	}
	char *to = put_text(buffer_reserve(out, LONGEST_LINE), TEXT("PERF_RECORD_SAMPLE(IP, 0x"));

	to = put_signed(put_text(put_hex(to, header.misc), TEXT("): ")), sample.pid);
	to = put_text(put_signed(put_text(to, TEXT("/")), sample.tid), TEXT(": "));
	to = put_unsigned(put_text(put_prefixed_hex(to, sample.ip), TEXT(" period: ")),
			  sample.period);
	to = put_prefixed_hex(put_text(to, TEXT(" addr: ")), sample.address);
	buffer_commit(out, put_text(to, TEXT("\n")));
	if (!is_usual)
		dump_sample_parts(out, owner, event->record, &sample);
}

static void print_thread_and_module(struct worker *worker, const struct event *event)
{
	const struct module *module =
		resolve(worker->resolver, event->task, event->mode, event->ip)->module;
	struct text comm = event->task->comm->plain;
	struct text path = module                           ? module->path.plain
			   : event->mode == MODE_HYPERVISOR ? TEXT("[hypervisor]")
							    : TEXT("<not found>");
	char *to = buffer_reserve(&worker->out, LONGEST_LINE + comm.length + path.length);

	to = put_text(put_text(put_text(to, TEXT(" ... thread: ")), comm), TEXT(":"));
	to = put_text(put_signed(to, event->tid), TEXT("\n ...... dso: "));
	buffer_commit(&worker->out, put_text(put_text(to, path), TEXT("\n")));
}

// perf ends with "unhandled" the records that its report has no use for.
static const char *ending_of(uint32_t type)
{
	switch (type) {
	case RECORD_THROTTLE:
	case RECORD_UNTHROTTLE:
	case RECORD_FINISHED_INIT:
		return ": unhandled!\n";
	case RECORD_THREAD_MAP:
	case RECORD_CPU_MAP:
	case RECORD_STAT_CONFIG:
	case RECORD_STAT:
	case RECORD_STAT_ROUND:
	case RECORD_TIME_CONV:
		return "\n: unhandled!\n";
	default:
		return "\n";
	}
}

static void print_other_record(struct worker *worker, const struct event *event)
{
	struct buffer *out = &worker->out;
	union record_body body;
	struct record_header header = perf_record_of(event, &body);
	struct sample trailer = { 0 };

	buffer_text(out, event->cls->name.plain);
	if (header.type == RECORD_LOST) {
		buffer_printf(out, ": id:%" PRIu64 ": lost:%" PRIu64, body.lost.id,
			      body.lost.count);
	} else if (header.type == RECORD_LOST_SAMPLES) {
		perf_parse_record(perf_record_owner(event), event->record,
				  event->cls->trace->big_endian, &body, &trailer);
		buffer_printf(out, ": id:%" PRIu64 ": lost samples :%" PRIu64 "%s", trailer.id,
			      body.lost.count, header.misc & MISC_LOST_TO_FILTER ? " (BPF)" : "");
	} else {
		event_print(event, &worker->print, out);
	}
	buffer_string(out, ending_of(header.type));
	if (header.type == RECORD_AUXTRACE_INFO && body.auxtrace_info.type == AUX_TYPE_PTT &&
	    body.auxtrace_info.words.count)
		buffer_printf(out, "  PMU Type           %" PRIu64 "\n",
			      words_at(body.auxtrace_info.words, 0));
}

void dump_event(struct worker *worker, const struct dump_context *context,
		const struct event *event)
{
	if (unlikely(!event->record))
		return;
	struct record_header header =
		record_header_at(event->record, event->cls->trace->big_endian);

	if (likely(!(event->format_flags & PERF_CONTINUES_RECORD))) {
		print_bytes(&worker->out, context, event, header);
		if (likely(header.type == RECORD_SAMPLE))
			print_sample(&worker->out, event, header);
		else
			print_other_record(worker, event);
	}
	if (likely(event->cls->kind == EVENT_SAMPLE))
		print_thread_and_module(worker, event);
	else if (event->cls->kind == EVENT_AUX)
		ptt_dump_piece(event, &worker->out);
}
