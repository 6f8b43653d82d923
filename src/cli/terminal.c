#include "cli/terminal.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/escape.h"

#define PROGRESS_DELAY_MS 500
#define PROGRESS_INTERVAL_MS 100
#define PROGRESS_WIDTH 30

// Waits for the first line, so that the progress bar has the screen until then. If the pager is
// not found, the text still appears.
#define PAGER_COMMAND                                                        \
	"IFS= read -r line || exit 0; { printf '%s\\n' \"$line\"; cat; } | " \
	"{ LESS=${LESS-FRSX} sh -c \"${PAGER:-$(command -v less || echo cat)}\"; [ $? != 127 ] || cat; }"

bool terminal_no_pager;

static struct output standard_output;
static bool is_terminal;
static FILE *pager;
static struct buffer held_messages;
static bool shows_progress;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

struct output *cli_stdout(void)
{
	if (standard_output.path)
		return &standard_output;
	is_terminal = isatty(STDOUT_FILENO);
	error_destroy(output_open(&standard_output, "-", false));
	if (is_terminal && !terminal_no_pager)
		pager = popen(PAGER_COMMAND, "we");
	if (pager)
		standard_output.descriptor = fileno(pager);
	return &standard_output;
}

struct error *terminal_refuse_binary(const char *path)
{
	if (!strcmp(path, "-") && isatty(STDOUT_FILENO))
		return error_usage("-o -: this output is not text; name a file, or redirect it");
	return NULL;
}

bool cli_use_colour(void)
{
	const char *no_colour = getenv("NO_COLOR"), *kind = getenv("TERM");

	return isatty(STDOUT_FILENO) && !(no_colour && *no_colour) && kind &&
	       strcmp(kind, "dumb") != 0;
}

static void clear_progress(void)
{
	if (shows_progress)
		fputs("\r\033[K", stderr);
	shows_progress = false;
}

void terminal_clear_progress(void)
{
	pthread_mutex_lock(&lock);
	clear_progress();
	pthread_mutex_unlock(&lock);
}

void cli_message(const char *format, ...)
{
	AUTO_BUFFER message = { 0 };
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(&message, format, arguments);
	va_end(arguments);
	pthread_mutex_lock(&lock);
	buffer_string(&held_messages, "crosstrace: ");
	buffer_plain_lines(&held_messages, buffer_as_text(&message)); // it may quote a trace
	buffer_char(&held_messages, '\n');
	if (!pager) {
		clear_progress();
		fputs(buffer_terminate(&held_messages), stderr);
		held_messages.length = 0;
	}
	pthread_mutex_unlock(&lock);
}

void cli_listener(void *context UNUSED, const char *message)
{
	cli_message("%s", message);
}

void terminal_show_progress(uint64_t done, uint64_t total)
{
	static const char bar[PROGRESS_WIDTH + 1] = "==============================";
	static uint64_t due_ms;
	uint64_t now = milliseconds_now();

	if (!due_ms)
		due_ms = now + PROGRESS_DELAY_MS;
	if (now < due_ms || (is_terminal && standard_output.has_begun))
		return;
	due_ms = now + PROGRESS_INTERVAL_MS;
	double share = total ? (double)MIN(done, total) / (double)total : 0;

	pthread_mutex_lock(&lock);
	if (total)
		fprintf(stderr, "\r[%-*.*s] %3.0f%%\r", PROGRESS_WIDTH,
			(int)(share * PROGRESS_WIDTH), bar, share * 100);
	else
		fprintf(stderr, "\r%.0f MiB read\r", (double)done / (1 << 20));
	shows_progress = true;
	pthread_mutex_unlock(&lock);
}

void terminal_close(void)
{
	terminal_clear_progress();
	if (pager) {
		pclose(pager);
		standard_output.descriptor = -1;
		pager = NULL;
	}
	fputs(buffer_terminate(&held_messages), stderr);
	buffer_deinit(&held_messages);
	output_deinit(&standard_output);
}
