// `pcie decode`: TLP headers from arguments, a file or standard input.
#include <unistd.h>

#include "cli/commands.h"
#include "formats/perf/reader.h"
#include "views/pcie/decode.h"

#define READ_SIZE ((size_t)64 << 10)

static const char *input_path;
static enum dump_order dump_order = DUMP_UNKNOWN;
static bool csv;

static struct error *parse_byte_order(const char *argument)
{
	static const char *const orders[] = { [DUMP_LITTLE] = "little", [DUMP_BIG] = "big", NULL };
	unsigned choice;

	TRY(options_choose("--byte-order", argument, orders, &choice));
	dump_order = choice;
	return NULL;
}

static const struct option_spec decode_options[] = {
	{ 'i', "input", "FILE", "Read this text in place of standard input",
	  .string = &input_path },
	{ 0, "byte-order", "ORDER", "Of a perf dump: little (01 00 00 60) or big (60 00 00 01)",
	  .parse = parse_byte_order },
	{ 0, "csv", NULL, "Print CSV", .flag = &csv },
	{ 0 },
};

// An operand with a space in it is a line of its own; single words share one.
static void read_operands(struct pasted_reader *reader, char **operands)
{
	AUTO_BUFFER text = { 0 };

	for (; *operands; operands++) {
		buffer_string(&text, *operands);
		buffer_char(&text, strchr(*operands, ' ') ? '\n' : ' ');
	}
	pasted_reader_add(reader, buffer_as_text(&text));
}

// A journal may be far larger than memory, so only a block of lines is held at a time.
static struct error *read_stream(struct pasted_reader *reader, struct input *input)
{
	AUTO_BUFFER held = { 0 };
	size_t size = input->content.size;

	buffer_bytes(&held, input->content);
	while (size) {
		const char *newline = memrchr(held.data + held.length - size, '\n', size);
		size_t whole = newline ? (size_t)(newline + 1 - held.data) : 0;

		if (whole) {
			pasted_reader_add(reader, (struct text){ held.data, whole });
			held.length -= whole;
			memmove(held.data, held.data + whole, held.length);
		}
		TRY(input_read(input, buffer_reserve(&held, READ_SIZE), READ_SIZE, &size));
		held.length += size;
	}
	pasted_reader_add(reader, buffer_as_text(&held));
	return NULL;
}

static struct error *read_input(struct pasted_reader *reader, const char *path)
{
	AUTO_INPUT input = { 0 };

	TRY(input_open(&input, path));
	if (input.kind == INPUT_DIRECTORY)
		return error_failed("%s is a folder; give a file of text", path);
	if (perf_format.recognise(&input))
		return error_failed("%s is a recording; use `crosstrace pcie list -i %s`", path,
				    path);
	if (input.kind == INPUT_STREAM)
		return read_stream(reader, &input);
	pasted_reader_add(reader, bytes_as_text(input.content));
	return NULL;
}

static void destroy_reader(struct pasted_reader **reader)
{
	pasted_reader_destroy(*reader);
}

static struct error *run(char **operands)
{
	bool has_words = *operands && strcmp(*operands, "-") != 0;
	const char *name = has_words ? "arguments" : input_path ? input_path : "standard input";
	struct diagnostics diagnostics = { .listener = cli_listener };
	CLEANUP(destroy_reader)
	struct pasted_reader *reader = pasted_reader_create(name, dump_order, &diagnostics);
	const struct pasted_headers *headers;

	if (has_words && input_path)
		return error_usage("give either words or -i FILE, not both");
	if (has_words && !access(*operands, F_OK))
		return error_usage("'%s' is a file; read it with -i", *operands);
	if (!*operands && !input_path && isatty(STDIN_FILENO))
		cli_message("paste the text, then press Ctrl-D");
	if (has_words)
		read_operands(reader, operands);
	else
		TRY(read_input(reader, input_path ? input_path : "-"));
	TRY(pasted_reader_finish(reader, &headers));
	if (diagnostics.damage_count)
		cli_set_exit_status(EXIT_DAMAGED);
	return print_pasted_headers(headers, csv, cli_stdout());
}

const struct command pcie_decode_command = {
	.name = "pcie decode",
	.summary = "Decode TLP headers in kernel logs, lspci -vv, perf dumps or bare words",
	.operands = "[WORD...]",
	.examples = "crosstrace pcie decode 60000001 0100000f 000000ff ffffe000\n"
		    "crosstrace pcie decode --csv -i dmesg.txt\n",
	.options = { decode_options },
	.run = run,
};
