#include "symbols/jitdump.h"

#include "base/cursor.h"
#include "base/table.h"
#include "symbols/bisect.h"

#define JITDUMP_MAGIC 0x4a695444
#define HEADER_SIZE 40
#define RECORD_HEADER_SIZE 16
#define FLAG_CPU_TIMES 1
// V8 signs the header's padding. It adds to the addresses of its lines the size of the ELF header
// that `perf inject` once put before each function.
#define V8_PADDING 0xdeadbeef
#define V8_LINE_SHIFT 0x40

enum record_type {
	RECORD_LOAD,
	RECORD_MOVE,
	RECORD_LINES,
};

struct reader {
	struct jitdump *dump;
	struct symbol_table *symbols;
	struct table code_numbers; // one more than the index in `dump->code`, by the compiler's
	struct cursor lines;       // of the function that is loaded next
	uint64_t line_shift;
	uint64_t next_address;
};

static void add_lines(struct reader *reader, const struct jit_code *code)
{
	struct cursor *cursor = &reader->lines;
	struct jit_line row = { .start = code->module_address };
	bool is_for_this_code = cursor_u64(cursor) == code->start;

	for (uint64_t count = cursor_u64(cursor); is_for_this_code && count && cursor->left;
	     count--) {
		uint64_t offset = cursor_u64(cursor) - reader->line_shift - code->start;

		row.line = cursor_u32(cursor);
		cursor_skip(cursor, sizeof(uint32_t)); // the column
		struct text file = cursor_string(cursor);

		if (!text_is(file, "\xff")) // which repeats the last one
			row.file = file;
		if (offset < code->size && code->module_address + offset >= row.start &&
		    !cursor->overrun) {
			row.start = code->module_address + offset;
			vector_push(&reader->dump->lines, row);
		}
	}
	if (row.file.length)
		vector_push(&reader->dump->lines,
			    (struct jit_line){ .start = code->module_address + code->size });
	*cursor = (struct cursor){ 0 };
}

static void read_load(struct reader *reader, struct cursor *record, uint64_t time)
{
	struct jit_code code = { .time = time, .module_address = reader->next_address };

	cursor_skip(record, 16); // the process, the thread and the address again
	code.start = cursor_u64(record);
	code.size = cursor_u64(record);
	uint64_t number = cursor_u64(record);
	struct text name = cursor_string(record);

	if (record->overrun || !code.size || code.size > UINT32_MAX)
		return;
	reader->next_address += code.size;
	vector_push(&reader->dump->code, code);
	// NOLINTNEXTLINE(performance-no-int-to-ptr)
	table_put(&reader->code_numbers, number, (void *)(uintptr_t)reader->dump->code.count);
	symbol_table_add(reader->symbols, code.module_address, code.size, name, SYMBOL_MANGLED);
	add_lines(reader, &code);
}

static void read_move(struct reader *reader, struct cursor *record, uint64_t time)
{
	cursor_skip(record, 24); // the process, the thread, the new address again and the old one
	uint64_t start = cursor_u64(record);

	cursor_skip(record, sizeof(uint64_t)); // the size
	uintptr_t moved = (uintptr_t)table_get(&reader->code_numbers, cursor_u64(record));

	if (!moved || record->overrun)
		return;
	struct jit_code code = reader->dump->code.items[moved - 1];

	code.time = time;
	code.start = start;
	vector_push(&reader->dump->code, code);
}

static void read_records(struct reader *reader, struct cursor cursor)
{
	while (cursor.left) {
		uint32_t type = cursor_u32(&cursor);
		uint64_t size = cursor_u32(&cursor);
		uint64_t time = cursor_u64(&cursor);
		struct cursor record = cursor_over(cursor_bytes(&cursor, size - RECORD_HEADER_SIZE),
						   cursor.big_endian);

		if (type == RECORD_LOAD)
			read_load(reader, &record, time);
		else if (type == RECORD_MOVE)
			read_move(reader, &record, time);
		else if (type == RECORD_LINES)
			reader->lines = record;
	}
}

bool jitdump_read(struct bytes file, struct jitdump *dump, struct symbol_table *symbols)
{
	struct reader reader = { .dump = dump, .symbols = symbols };

	if (file.size < HEADER_SIZE)
		return false;
	struct cursor header = cursor_over(file, load_u32(file.data, true) == JITDUMP_MAGIC);

	if (cursor_u32(&header) != JITDUMP_MAGIC)
		return false;
	cursor_skip(&header, sizeof(uint32_t)); // the version
	uint32_t size = cursor_u32(&header);

	cursor_skip(&header, sizeof(uint32_t)); // the machine
	reader.line_shift = cursor_u32(&header) == V8_PADDING ? V8_LINE_SHIFT : 0;
	cursor_skip(&header, 12); // the process and the time
	dump->has_monotonic_times = !(cursor_u64(&header) & FLAG_CPU_TIMES);
	read_records(&reader, cursor_over(bytes_slice(file, size, UINT64_MAX), header.big_endian));
	table_deinit(&reader.code_numbers);
	return true;
}

void jitdump_deinit(struct jitdump *dump)
{
	vector_deinit(&dump->code);
	vector_deinit(&dump->lines);
}

const struct jit_line *jitdump_find_line(const struct jitdump *dump, uint64_t module_address)
{
	size_t count = count_starting_by(&dump->lines, module_address);

	return count && dump->lines.items[count - 1].line ? &dump->lines.items[count - 1] : NULL;
}
