// `pcie transactions`: a line for each request, with what became of it.
//
// Lines come in the order of the requests, so one that has ended waits for the older ones. A
// request that stays open for a whole window of later ones stops holding them up, and gets its line
// when it ends.
#include "base/text.h"
#include "formats/pcie/tlp_text.h"
#include "views/pcie/pairing.h"
#include "views/pcie/view.h"

#define ORDER_WINDOW 16384
#define LINE_MAX_LENGTH (2 * TLP_TEXT_MAX_LENGTH)

struct waiting_line {
	bool has_ended;
	struct buffer text;
};

struct transactions {
	struct pcie_view view;
	struct pairing pairing;
	struct buffer *out;
	uint64_t next_number; // of the first transaction that is neither printed nor passed over
	struct waiting_line window[ORDER_WINDOW];
};

static struct transactions *transactions_of(struct pcie_view *view)
{
	return CONTAINER_OF(view, struct transactions, view);
}

static void print_completion_rows(struct buffer *out, const struct transaction_details *transaction)
{
	vector_each(row, &transaction->completion_rows) {
		if (row != transaction->completion_rows.items)
			buffer_char(out, ',');
		buffer_unsigned(out, *row);
	}
}

static char *put_outcome(char *to, const struct pairing *pairing,
			 const struct transaction_details *transaction, enum ending ending)
{
	const struct tlp *completion = &transaction->completion;

	if (ending == ENDED_COMPLETED || ending == ENDED_NO_REQUEST) {
		to = put_text(to, tlp_status_meaning(tlp_status(completion)));
		to = put_device(PUT(to, " from "), tlp_sender(completion));
		if (transaction_has_latency(pairing, ending))
			to = put_duration(PUT(to, " after "), &pairing->clock,
					  transaction->latency);
		return to;
	}
	if (transaction->completion_rows.count)
		to = PUT(put_unsigned(PUT(to, "only "), transaction->bytes), " bytes");
	else
		to = PUT(to, "no completion");
	if (ending == ENDED_NOT_TRACED)
		return PUT(to, ", which the trace's settings may leave out");
	if (ending == ENDED_TAG_REUSED)
		return PUT(to, " before the tag was used again");
	return put_unsigned(PUT(to, " before the trace ended at row "), pairing->row_count - 1);
}

static void print_line(struct buffer *out, const struct pairing *pairing,
		       const struct transaction_details *transaction, enum ending ending)
{
	const struct tlp *request = &transaction->request;
	char *to = buffer_reserve(out, LINE_MAX_LENGTH);

	to = put_unsigned_right(to, transaction->row, 8);
	to = put_unsigned_right(to, transaction->request_time, 11);
	to = put_tlp_kind(PUT(to, "  "), request->kind);
	to = put_unsigned_right(put_device(to, tlp_requester(request)), tlp_tag(request), 6);
	to = PUT(to, "  ");
	to = ending == ENDED_NO_REQUEST ? PUT(to, "no request in the trace")
					: put_tlp_span(to, request);
	buffer_commit(out, put_outcome(PUT(to, ": "), pairing, transaction, ending));
	if (transaction->completion_rows.count && ending != ENDED_NO_REQUEST) {
		buffer_text(out, transaction->completion_rows.count > 1 ? TEXT(", rows ")
									: TEXT(", row "));
		print_completion_rows(out, transaction);
	}
	to = put_tlp_flags(buffer_reserve(out, LINE_MAX_LENGTH), transaction->problems);
	buffer_commit(out, PUT(to, "\n"));
}

static char *put_outcome_cells(char *to, const struct pairing *pairing,
			       const struct transaction_details *transaction, enum ending ending)
{
	static const char *const missing[ENDING_COUNT] = {
		[ENDED_COMPLETED] = "",
		[ENDED_NOT_TRACED] = "not_traced",
		[ENDED_TAG_REUSED] = "tag_reused",
		[ENDED_TRACE_ENDED] = "trace_ended",
		[ENDED_NO_REQUEST] = "no_request",
	};
	bool has_latency = transaction_has_latency(pairing, ending);

	if (ending == ENDED_COMPLETED || ending == ENDED_NO_REQUEST)
		to = put_text(to, tlp_status_name(tlp_status(&transaction->completion)));
	else
		to = PUT(to, "none");
	*to++ = ',';
	if (has_latency)
		to = put_unsigned(to, transaction->latency);
	*to++ = ',';
	if (has_latency && pairing->clock.tick_ns > 0)
		to = put_ticks_as_ns(to, &pairing->clock, transaction->latency);
	return put_text(PUT(to, ","), text_of(missing[ending]));
}

static char *put_request_cells(char *to, const struct transaction_details *transaction)
{
	const struct tlp *request = &transaction->request;

	if (tlp_is(request, TLP_COMPLETION))
		return PUT(to, ",,,,");
	to = PUT(put_unsigned(to, transaction->request_time), ",");
	if (tlp_is(request, TLP_CONFIG)) {
		to = put_device(PUT(to, ","), tlp_target(request));
		to = put_hex(PUT(to, ",0x"), 4 * tlp_register_number(request));
	} else {
		to = PUT(put_hex(PUT(to, "0x"), tlp_address(request)), ",,");
	}
	return put_unsigned(PUT(to, ","), tlp_bytes(request));
}

static char *put_completion_cells(char *to, const struct transaction_details *transaction)
{
	if (!transaction->completion_rows.count)
		return PUT(to, ",,");
	to = PUT(put_unsigned(to, transaction->completion_time), ",");
	to = PUT(put_device(to, tlp_sender(&transaction->completion)), ",");
	return put_unsigned(to, transaction->bytes);
}

static void print_row(struct buffer *out, const struct pairing *pairing,
		      const struct transaction_details *transaction, enum ending ending)
{
	const struct tlp *request = &transaction->request;
	struct text quote = transaction->completion_rows.count > 1 ? TEXT("\"") : TEXT("");
	char *to = buffer_reserve(out, LINE_MAX_LENGTH);

	if (ending != ENDED_NO_REQUEST)
		to = put_unsigned(to, transaction->row);
	to = put_text(PUT(to, ","), tlp_kind_name(request->kind));
	to = put_device(PUT(to, ","), tlp_requester(request));
	to = put_unsigned(PUT(to, ","), tlp_tag(request));
	buffer_commit(out, put_text(PUT(to, ","), quote));
	print_completion_rows(out, transaction);
	to = put_text(buffer_reserve(out, LINE_MAX_LENGTH), quote);
	to = put_outcome_cells(PUT(to, ","), pairing, transaction, ending);
	to = put_request_cells(PUT(to, ","), transaction);
	to = put_completion_cells(PUT(to, ","), transaction);
	buffer_commit(out, PUT(put_tlp_problems(PUT(to, ","), transaction->problems), "\n"));
}

static void print_heading(struct pcie_view *view, struct buffer *out)
{
	buffer_string(out,
		      view->options->csv
			      ? "request_row,kind,requester,tag,completion_rows,outcome,"
				"latency_ticks,latency_ns,missing,request_time,address,target,"
				"cfg_offset,request_bytes,completion_time,completer,"
				"completed_bytes,problems\n"
			      : "#    row   raw time  kind     from      tag  request: outcome\n");
}

// Moves on from the oldest transaction, and prints those that were waiting for it.
static void advance(struct transactions *self)
{
	for (;;) {
		struct waiting_line *line = &self->window[++self->next_number % ORDER_WINDOW];

		if (!line->has_ended)
			return;
		buffer_text(self->out, buffer_as_text(&line->text));
		line->has_ended = false;
		line->text.length = 0;
	}
}

static void make_room(struct pairing *pairing)
{
	struct transactions *self = CONTAINER_OF(pairing, struct transactions, pairing);

	if (pairing->started_count - self->next_number == ORDER_WINDOW)
		advance(self);
}

static void add_line(struct pairing *pairing, const struct transaction *ended, enum ending ending)
{
	const struct transaction_details *transaction = ended->details;
	struct transactions *self = CONTAINER_OF(pairing, struct transactions, pairing);
	const struct pcie_options *options = self->view.options;
	struct buffer *out = self->out;
	size_t start = out->length;

	if (transaction_passes(transaction, ending, &options->filter))
		(options->csv ? print_row : print_line)(out, pairing, transaction, ending);
	if (transaction->number > self->next_number) {
		struct waiting_line *line = &self->window[transaction->number % ORDER_WINDOW];

		line->has_ended = true;
		buffer_text(&line->text, text_after(buffer_as_text(out), start));
		out->length = start;
	}
	if (transaction->number == self->next_number)
		advance(self);
}

static void commit(struct pcie_view *view, struct worker *worker, const struct ptt_piece *piece)
{
	struct transactions *self = transactions_of(view);

	self->out = &worker->out;
	ptt_piece_report_damage(piece, pairing_add_piece(&self->pairing, piece));
}

static void finish(struct pcie_view *view, struct worker *worker)
{
	struct transactions *self = transactions_of(view);

	self->out = &worker->out;
	pairing_finish(&self->pairing);
}

static void deinit(struct pcie_view *view)
{
	struct transactions *self = transactions_of(view);

	for (size_t i = 0; i < ORDER_WINDOW; i++)
		buffer_deinit(&self->window[i].text);
	pairing_deinit(&self->pairing);
}

struct sink *pcie_transactions_create(const struct pcie_options *options, struct output *output)
{
	static const struct pcie_methods methods = {
		.print_heading = print_heading, .commit = commit, .finish = finish, .deinit = deinit
	};
	struct transactions *self = pcie_view_create(sizeof(*self), &methods, options, output);

	self->pairing.clock = options->clock;
	self->pairing.keeps_details = true;
	self->pairing.on_start = make_room;
	self->pairing.on_end = add_line;
	return &self->view.sink;
}
