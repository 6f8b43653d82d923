// Numbers the PTT entries that another source delivers, and turns them into events.
#include "formats/pcie/ptt.h"
#include "formats/pcie/tlp_fields.h"
#include "formats/pcie/tlp_text.h"

// The payload of a TLP event.
struct packet {
	struct ptt_entry entry;
	struct ptt_place place;
};

struct ptt_source {
	struct source source;
	struct source *inner;
	struct event_class *cls;
	uint64_t chunk_count, row_count;

	// One piece fills several batches, so those of the inner source's last batch wait here.
	VECTOR(struct ptt_piece) waiting;
	struct arena waiting_data;
	size_t current;
	struct ptt_walk walk; // within the current piece
};

static const struct packet *packet_of(const struct event *event)
{
	return (const void *)event->payload.data;
}

static void decode_packet(const struct event *event, struct arena *scratch, struct value *values)
{
	ptt_entry_values(&packet_of(event)->entry, packet_of(event)->place, scratch, values);
}

static void print_packet(const struct event *event, const struct print_context *context UNUSED,
			 struct buffer *out)
{
	const struct ptt_entry *entry = &packet_of(event)->entry;
	char *to = buffer_reserve(out, TLP_TEXT_MAX_LENGTH + NUMBER_MAX_LENGTH);

	to = PUT(put_tlp(to, &entry->tlp), " (raw time ");
	buffer_commit(out, PUT(put_unsigned(to, entry->time), ")"));
}

static void need_class(struct ptt_source *ptt)
{
	if (ptt->cls)
		return;
	ptt->cls = ARENA_NEW(&ptt->source.trace->arena, struct event_class);
	ptt->cls->kind = EVENT_SAMPLE;
	ptt->cls->fields = tlp_fields;
	ptt->cls->field_count = TLP_COLUMN_COUNT;
	ptt->cls->methods =
		(struct class_methods){ .decode = decode_packet, .print = print_packet };
	trace_add_class(ptt->source.trace, ptt->cls, TEXT("pcie:tlp"));
}

static struct ptt_piece number_piece(struct ptt_source *ptt, const struct event *event)
{
	struct ptt_piece piece = ptt_piece_from(event);

	if (!ptt->chunk_count && piece.setup.has_segments)
		trace_note(piece.trace,
			   "%s: recorded with pattern=1: segments and tag bits 13:10 are not "
			   "decoded, and addresses have 48 bits",
			   piece.trace->path);
	ptt->chunk_count += !ptt->chunk_count || !piece.aux.position;
	piece.chunk = ptt->chunk_count - 1;
	piece.first_row = ptt->row_count;
	ptt->row_count += ptt_piece_entry_count(&piece);
	return piece;
}

static void keep_waiting(struct ptt_source *ptt, struct ptt_piece piece)
{
	piece.aux.data.data =
		arena_copy(&ptt->waiting_data, piece.aux.data.data, piece.aux.data.size);
	if (!ptt->waiting.count)
		ptt->walk = ptt_walk_over(&piece);
	vector_push(&ptt->waiting, piece);
	need_class(ptt);
}

// Deals with the AUX events of a batch, and drops those that were read only for our sake.
static void take_pieces(struct ptt_source *ptt, struct batch *batch)
{
	unsigned wanted = ptt->source.wanted_kinds;
	size_t kept = 0;

	while (kept < batch->count && batch->events[kept].cls->kind != EVENT_AUX)
		kept++;
	for (size_t i = kept; i < batch->count; i++) {
		struct event *event = &batch->events[i];

		if (event_is_ptt(event)) {
			struct ptt_piece *piece = ARENA_NEW(&batch->arena, struct ptt_piece);

			*piece = number_piece(ptt, event);
			event->aux = &piece->aux;
			if (wanted & KIND(EVENT_SAMPLE))
				keep_waiting(ptt, *piece);
		}
		if (event->cls->kind != EVENT_AUX || (wanted & KIND(EVENT_AUX)))
			batch->events[kept++] = *event;
	}
	batch->count = kept;
}

static void finish_piece(struct ptt_source *ptt)
{
	ptt_piece_report_damage(&ptt->waiting.items[ptt->current++], ptt->walk.unmarked_count);
	if (ptt->current < ptt->waiting.count) {
		ptt->walk = ptt_walk_over(&ptt->waiting.items[ptt->current]);
	} else {
		ptt->current = ptt->waiting.count = 0;
		arena_reset(&ptt->waiting_data);
	}
}

static void add_waiting_packets(struct ptt_source *ptt, struct batch *batch)
{
	while (ptt->waiting.count && batch->count < BATCH_CAPACITY) {
		const struct ptt_piece *piece = &ptt->waiting.items[ptt->current];
		struct packet *packet = arena_take(&batch->arena, sizeof(*packet));

		if (!ptt_walk_next(&ptt->walk, &packet->entry)) {
			finish_piece(ptt);
			continue;
		}
		struct event *event = batch_add(batch, ptt->cls);

		packet->place = ptt_walk_place(&ptt->walk, piece);
		event->payload = (struct bytes){ (const uint8_t *)packet, sizeof(*packet) };
		event->offset = piece->file_offset;
	}
}

static struct error *read_batch(struct source *source, struct batch *batch)
{
	struct ptt_source *ptt = CONTAINER_OF(source, struct ptt_source, source);
	struct source *inner = ptt->inner;

	inner->wanted_kinds = source->wanted_kinds;
	inner->order = source->order;
	if (source->wanted_kinds & KIND(EVENT_SAMPLE))
		inner->wanted_kinds |= KIND(EVENT_AUX);
	for (add_waiting_packets(ptt, batch); !batch->count; add_waiting_packets(ptt, batch)) {
		arena_reset(&batch->arena);
		TRY(inner->read(inner, batch));
		source->bytes_read = inner->bytes_read;
		source->bytes_total = inner->bytes_total;
		if (!batch->count)
			break;
		take_pieces(ptt, batch);
	}
	return NULL;
}

static void destroy(struct source *source)
{
	struct ptt_source *ptt = CONTAINER_OF(source, struct ptt_source, source);

	ptt->inner->destroy(ptt->inner);
	vector_deinit(&ptt->waiting);
	arena_deinit(&ptt->waiting_data);
	free(ptt);
}

static bool has_ptt_event(const struct trace *trace)
{
	vector_each(cls, &trace->catalog->classes)
		if ((*cls)->trace == trace && text_starts_with((*cls)->name.raw, TEXT("hisi_ptt")))
			return true;
	return false;
}

struct source *ptt_source_wrap(struct source *inner)
{
	struct ptt_source *ptt = NEW(struct ptt_source);

	ptt->source = *inner;
	ptt->source.read = read_batch;
	ptt->source.destroy = destroy;
	ptt->inner = inner;
	// Early where possible, so that a filter can be checked against the fields.
	if (has_ptt_event(inner->trace))
		need_class(ptt);
	return &ptt->source;
}
