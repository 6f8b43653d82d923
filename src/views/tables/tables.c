// The sink: workers make rows, and each commit numbers them and hands them over table by table.
#include "event/per_worker.h"
#include "views/tables/rows.h"

struct pending {
	const struct relation *table;
	VECTOR(const struct cell *) rows;
};

struct tables {
	struct sink sink;
	const struct catalog *catalog;
	struct row_writer *writer;
	PER_WORKER(struct row_maker) makers;

	struct schema schema;
	struct table written_facts;
	VECTOR(struct pending) pending;      // by table
	VECTOR(size_t) touched;              // the tables that have rows pending
	VECTOR(uint64_t) class_counts, lost; // by class and by trace
	int64_t event_count;
};

static void process(struct sink *sink, struct worker *worker, const struct batch *batch)
{
	struct tables *tables = CONTAINER_OF(sink, struct tables, sink);

	make_rows(per_worker_get(&tables->makers, worker), worker, batch,
		  tables->writer->wants_one_event_table);
}

static void add_row(struct tables *tables, const struct relation *table, const struct cell *row)
{
	struct pending *pending = vector_slot(&tables->pending, table->index);

	if (!pending->rows.count)
		vector_push(&tables->touched, table->index);
	pending->table = table;
	vector_push(&pending->rows, row);
}

static struct error *flush(struct tables *tables)
{
	vector_each(index, &tables->touched) {
		struct pending *pending = &tables->pending.items[*index];

		TRY(tables->writer->write(tables->writer, pending->table, pending->rows.items,
					  pending->rows.count));
		pending->rows.count = 0;
	}
	tables->touched.count = 0;
	return NULL;
}

static struct error *commit(struct sink *sink, struct worker *worker, const struct batch *batch)
{
	struct tables *tables = CONTAINER_OF(sink, struct tables, sink);
	struct row_maker *maker = per_worker_get(&tables->makers, worker);

	vector_each(fact, &maker->facts) {
		const struct relation *table = &fixed_tables[fact->table];

		if (!table_add_key(&tables->written_facts, fact->key))
			continue;
		for (size_t i = 0; i < fact->row_count; i++)
			add_row(tables, table, fact->cells + i * table->column_count);
	}
	for (size_t i = 0; i < batch->count; i++) {
		const struct event_class *cls = batch->events[i].cls;

		if (cls->kind == EVENT_LOST) {
			*vector_slot(&tables->lost, cls->trace->index) += batch->events[i].lost;
			continue;
		}
		maker->rows[i][AT_ID] = integer_cell(++tables->event_count);
		++*vector_slot(&tables->class_counts, cls->index);
		add_row(tables,
			tables->writer->wants_one_event_table
				? &fixed_tables[TABLE_EVENTS]
				: schema_table_of(&tables->schema, cls),
			maker->rows[i]);
	}
	return flush(tables);
}

static struct error *start(struct sink *sink, struct worker *worker UNUSED)
{
	struct row_writer *writer = CONTAINER_OF(sink, struct tables, sink)->writer;

	for (size_t i = 0; i < FIXED_TABLE_COUNT; i++)
		if (i != TABLE_EVENTS || writer->wants_one_event_table)
			TRY(writer->write(writer, &fixed_tables[i], NULL, 0));
	return NULL;
}

static void describe_recording(struct tables *tables, const struct trace *trace,
			       struct arena *arena)
{
	struct cell row[] = {
		id_cell(trace->identity),
		string_cell(arena, trace->path),
		string_cell(arena, trace->format),
		string_cell(arena, trace->hostname),
		string_cell(arena, trace->machine),
		string_cell(arena, trace->os_release),
		string_cell(arena, trace->clock.name),
		cell_if(trace->clock.has_epoch, integer_cell(trace->clock.epoch_offset)),
		unsigned_cell(arena, *vector_slot(&tables->lost, trace->index)),
	};

	add_row(tables, &fixed_tables[TABLE_RECORDINGS], arena_copy(arena, row, sizeof(row)));
}

static struct error *describe_class(struct tables *tables, const struct event_class *cls,
				    struct arena *arena)
{
	uint64_t count = *vector_slot(&tables->class_counts, cls->index);

	if (!count && !class_was_asked_for(cls))
		return NULL;
	const struct relation *table = schema_table_of(&tables->schema, cls);
	struct cell row[] = { id_cell(cls->trace->identity), string_cell(arena, cls->name.raw.data),
			      string_cell(arena, table->name), string_cell(arena, cls->period_unit),
			      unsigned_cell(arena, count) };

	add_row(tables, &fixed_tables[TABLE_CLASSES], arena_copy(arena, row, sizeof(row)));
	return tables->writer->wants_one_event_table
		       ? NULL
		       : tables->writer->write(tables->writer, table, NULL, 0);
}

static struct error *finish(struct sink *sink, struct worker *worker)
{
	struct tables *tables = CONTAINER_OF(sink, struct tables, sink);

	vector_each(trace, &tables->catalog->traces)
		describe_recording(tables, *trace, &worker->scratch);
	vector_each(cls, &tables->catalog->classes)
		TRY(describe_class(tables, *cls, &worker->scratch));
	TRY(flush(tables));
	return tables->writer->finish(tables->writer);
}

static void destroy(struct sink *sink)
{
	struct tables *tables = CONTAINER_OF(sink, struct tables, sink);

	tables->writer->destroy(tables->writer);
	per_worker_deinit(&tables->makers, row_maker_deinit);
	vector_each(pending, &tables->pending)
		vector_deinit(&pending->rows);
	vector_deinit(&tables->pending);
	vector_deinit(&tables->touched);
	vector_deinit(&tables->class_counts);
	vector_deinit(&tables->lost);
	table_deinit(&tables->written_facts);
	schema_deinit(&tables->schema);
	free(tables);
}

struct sink *tables_sink_create(const struct catalog *catalog, struct row_writer *writer)
{
	struct tables *tables = NEW(struct tables);

	tables->sink = (struct sink){ .kinds = KIND(EVENT_SAMPLE) | KIND(EVENT_LOST),
				      .start = start,
				      .process = process,
				      .commit = commit,
				      .finish = finish,
				      .destroy = destroy };
	tables->catalog = catalog;
	tables->writer = writer;
	return &tables->sink;
}
