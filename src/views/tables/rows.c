#include "views/tables/rows.h"

#include "base/escape.h"
#include "unwind/stack.h"
#include "views/json_value.h"

struct syscall_field {
	bool is_known;
	int index; // as syscall_field_of gives it
};

void row_maker_deinit(struct row_maker *maker)
{
	vector_deinit(&maker->facts);
	table_deinit(&maker->known_keys);
	vector_deinit(&maker->frame_ids);
	vector_deinit(&maker->syscall_fields);
	buffer_deinit(&maker->text);
}

static struct cell value_cell(struct row_maker *maker, const struct value *value)
{
	if (!value->field)
		return (struct cell){ 0 };
	switch (value->field->kind) {
	case FIELD_UNSIGNED:
	case FIELD_BOOLEAN:
		return unsigned_cell(maker->arena, value->number);
	case FIELD_SIGNED:
		return integer_cell(value->signed_number);
	case FIELD_REAL:
		return (struct cell){ CELL_REAL, .real = value->real };
	case FIELD_STRING:
		return text_cell(maker->arena, value_text(value));
	default:
		json_print_value(&maker->text, value);
		return buffer_cell(maker->arena, &maker->text);
	}
}

// The same on every host, so that exports from many machines agree.
static uint64_t hash_cells(const struct cell *cells, size_t count)
{
	uint64_t hash = 0;

	for (const struct cell *cell = cells; cell < cells + count; cell++) {
		bool is_text = cell->kind == CELL_TEXT || cell->kind == CELL_UNSIGNED;

		hash = hash_combine(hash + cell->kind,
				    is_text ? hash_text(cell_text(cell)) : (uint64_t)cell->integer);
	}
	return hash;
}

static void add_fact(struct row_maker *maker, enum fixed_table table, uint64_t key,
		     const struct cell *cells)
{
	if (table_add_key(&maker->known_keys, key))
		vector_push(&maker->facts,
			    (struct fact){
				    table, key,
				    arena_copy(maker->arena, cells,
					       fixed_tables[table].column_count * sizeof(*cells)),
				    1 });
}

// A named frame leaves out its address, which for the kernel changes from boot to boot.
static uint64_t describe_frame(struct row_maker *maker, const struct frame *frame)
{
	const struct module *module = frame->module;
	struct arena *arena = maker->arena;

	if (module)
		buffer_hex_bytes(&maker->text, build_id_bytes(&module->build_id));
	struct cell build_id = buffer_cell(arena, &maker->text);
	struct cell cells[] = {
		{ 0 },
		name_cell(arena, frame->symbol ? &frame->symbol->name : NULL),
		cell_if(frame->symbol, unsigned_cell(arena, frame->symbol_offset)),
		name_cell(arena, module ? &module->path : NULL),
		cell_if(build_id.length, build_id),
		cell_if(!frame->symbol, unsigned_cell(arena, frame->address)),
		integer_cell(frame->is_kernel),
		integer_cell(frame->is_inlined),
	};
	uint64_t hash = hash_cells(cells, ARRAY_LENGTH(cells));

	cells[0] = id_cell(hash);
	add_fact(maker, TABLE_FRAMES, hash, cells);
	return hash;
}

static uint64_t frame_hash(struct row_maker *maker, const struct frame *frame)
{
	uint64_t *known = vector_slot(&maker->frame_ids, frame->id);

	if (unlikely(!*known))
		*known = describe_frame(maker, frame);
	return *known;
}

static struct cell describe_stack(struct row_maker *maker, struct stack stack)
{
	uint64_t hash = stack.depth;

	for (size_t i = 0; i < stack.depth; i++)
		hash = hash_combine(hash, frame_hash(maker, stack.entries[i].frame));
	if (stack.depth && table_add_key(&maker->known_keys, hash)) {
		struct cell *cells = arena_take(maker->arena, 3 * stack.depth * sizeof(*cells));

		for (size_t i = 0; i < stack.depth; i++) {
			cells[3 * i] = id_cell(hash);
			cells[3 * i + 1] = integer_cell((int64_t)i);
			cells[3 * i + 2] = id_cell(frame_hash(maker, stack.entries[i].frame));
		}
		vector_push(&maker->facts, (struct fact){ TABLE_STACKS, hash, cells, stack.depth });
	}
	return cell_if(stack.depth, id_cell(hash));
}

static void fill_header(struct row_maker *maker, const struct event *event, struct stack stack,
			struct cell *row)
{
	bool has_thread = event->has & HAS_TID;

	row[AT_RECORDING] = id_cell(event->cls->trace->identity);
	row[AT_TIME] = cell_if(event->has & HAS_TIME, unsigned_cell(maker->arena, event->time));
	row[AT_CPU] = cell_if(event->has & HAS_CPU, integer_cell(event->cpu));
	row[AT_PID] = cell_if(event->has & HAS_PID, integer_cell(event->pid));
	row[AT_TID] = cell_if(has_thread, integer_cell(event->tid));
	row[AT_COMM] = name_cell(maker->arena,
				 has_thread && event->task->is_named ? event->task->comm : NULL);
	row[AT_PERIOD] =
		cell_if(event->has & HAS_PERIOD, unsigned_cell(maker->arena, event->period));
	row[AT_STACK] = describe_stack(maker, stack);
	if (has_thread && event->task != maker->last_task) {
		struct cell thread[] = { row[AT_RECORDING], row[AT_PID], row[AT_TID],
					 row[AT_COMM] };

		add_fact(maker, TABLE_THREADS, hash_cells(thread, ARRAY_LENGTH(thread)), thread);
		maker->last_task = event->task;
	}
}

static void fill_fields(struct row_maker *maker, const struct event *event, struct cell *cell)
{
	const struct event_class *cls = event->cls;
	const struct value *values = event_values(event, maker->arena);
	struct syscall_field *syscall = vector_slot(&maker->syscall_fields, cls->index);

	for (size_t i = 0; i < cls->field_count; i++)
		if (field_has_column(cls, &cls->fields[i]))
			*cell++ = value_cell(maker, &values[i]);
	if (unlikely(!syscall->is_known))
		*syscall = (struct syscall_field){ true, syscall_field_of(cls) };
	if (syscall->index < 0)
		return;
	const struct value *number = &values[syscall->index];
	const char *name =
		number->field ? arch_syscall_name(cls->trace->arch, number->signed_number) : NULL;

	*cell = string_cell(maker->arena, name);
}

static void fill_summary(struct row_maker *maker, const struct event *event, struct stack stack,
			 struct cell *cell)
{
	const struct frame *leaf = stack.depth ? stack.entries->frame : NULL;

	*cell++ = name_cell(maker->arena, &event->cls->name);
	*cell++ = name_cell(maker->arena, leaf && leaf->symbol ? &leaf->symbol->name : NULL);
	*cell++ = name_cell(maker->arena, leaf && leaf->module ? &leaf->module->path : NULL);
	json_print_members(&maker->text, event_values(event, maker->arena),
			   event->cls->field_count);
	*cell = cell_if(event->cls->field_count, buffer_cell(maker->arena, &maker->text));
}

void make_rows(struct row_maker *maker, struct worker *worker, const struct batch *batch,
	       bool one_table)
{
	static const struct stack_options whole = { .max_depth = UINT16_MAX, .with_inlined = true };

	maker->arena = &worker->scratch;
	maker->facts.count = 0;
	for (size_t i = 0; i < batch->count; i++) {
		const struct event *event = &batch->events[i];

		if (event->cls->kind != EVENT_SAMPLE)
			continue;
		struct stack stack = unwind(worker->unwinder, event, &whole);
		size_t width = one_table ? fixed_tables[TABLE_EVENTS].column_count
					 : EVENT_COLUMN_COUNT + event->cls->field_count + 1;
		struct cell *row = maker->rows[i] = arena_take(maker->arena, width * sizeof(*row));

		fill_header(maker, event, stack, row);
		if (one_table)
			fill_summary(maker, event, stack, row + EVENT_COLUMN_COUNT);
		else
			fill_fields(maker, event, row + EVENT_COLUMN_COUNT);
	}
}
