#include "record/rtems.h"

#include <errno.h>
#include <inttypes.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/signals.h"
#include "base/text.h"
#include "formats/rtems/item.h"
#include "record/recording_file.h"

#define DEFAULT_PORT "1234" // rtems-record-lttng's
#define SILENCE_SECONDS 5   // before probing the link, and between probes

struct capture {
	const char *address;
	struct diagnostics *diagnostics;
	int socket, signals; // -1 until they are open
	struct recording_file file;
	uint64_t size;
	bool was_cut;
};

static void capture_deinit(struct capture *capture)
{
	if (capture->socket >= 0)
		close(capture->socket);
	if (capture->signals >= 0)
		close(capture->signals);
	recording_file_close(&capture->file);
}

static struct error *look_up(const char *address, struct sockaddr_in *ret)
{
	AUTO_FREE char *host = copy_string(address);
	char *colon = strchr(host, ':');
	const char *port = colon ? colon + 1 : DEFAULT_PORT;
	// The target's server has no IPv6.
	struct addrinfo hints = { .ai_family = AF_INET, .ai_socktype = SOCK_STREAM };
	uint64_t number;

	if (colon)
		*colon = '\0';
	if (!*host || !text_to_unsigned(text_of(port), 10, &number) || !number ||
	    number > UINT16_MAX)
		return error_usage(
			"--rtems: '%s' is not HOST or HOST:PORT with a port from 1 to 65535",
			address);
	struct addrinfo *found;
	int status = getaddrinfo(host, port, &hints, &found);

	if (status)
		return error_failed("%s: cannot find the host: %s", host, gai_strerror(status));
	memcpy(ret, found->ai_addr, sizeof(*ret));
	freeaddrinfo(found);
	return NULL;
}

// A target that is reset closes nothing; only a probe shows that it has gone.
static void keep_alive(int socket)
{
	const int on = 1, seconds = SILENCE_SECONDS;

	setsockopt(socket, SOL_SOCKET, SO_KEEPALIVE, &on, sizeof(on));
	setsockopt(socket, IPPROTO_TCP, TCP_KEEPIDLE, &seconds, sizeof(seconds));
	setsockopt(socket, IPPROTO_TCP, TCP_KEEPINTVL, &seconds, sizeof(seconds));
}

static struct error *connect_to_target(struct capture *capture)
{
	struct sockaddr_in target;

	TRY(look_up(capture->address, &target));
	capture->socket = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (capture->socket < 0 ||
	    connect(capture->socket, (const struct sockaddr *)&target, sizeof(target)))
		return error_failed("%s: cannot connect: %s; check that the application calls "
				    "rtems_record_start_server with this port",
				    capture->address, strerror(errno));
	keep_alive(capture->socket);
	return NULL;
}

static struct error *expect_signature(const struct capture *capture)
{
	uint8_t start[RTEMS_SIGNATURE_SIZE];
	struct rtems_encoding encoding;
	ssize_t size = recv(capture->socket, start, sizeof(start), MSG_PEEK | MSG_WAITALL);

	if (size < 0)
		return error_from_errno("%s: cannot receive", capture->address);
	if (!rtems_read_signature((struct bytes){ start, (size_t)size }, &encoding))
		return error_failed("%s: the server sends no RTEMS record stream; check the port",
				    capture->address);
	return NULL;
}

static struct error *catch_signals(struct capture *capture)
{
	sigset_t signals = stop_signals();

	sigprocmask(SIG_BLOCK, &signals, NULL);
	capture->signals = signalfd(-1, &signals, SFD_CLOEXEC);
	return capture->signals < 0 ? error_from_errno("cannot wait for signals") : NULL;
}

static struct error *store_until_stopped(struct capture *capture)
{
	struct pollfd waits[] = { { capture->socket, POLLIN, 0 }, { capture->signals, POLLIN, 0 } };
	uint8_t bytes[1 << 16];

	// The target sends each item once, so what has arrived by the time of a signal is stored.
	for (uint64_t final_size = UINT64_MAX; capture->size < final_size;) {
		int waiting = 0;

		if (TEMP_FAILURE_RETRY(poll(waits, ARRAY_LENGTH(waits), -1)) < 0)
			return error_from_errno("%s: cannot wait for data", capture->address);
		if (waits[1].revents && final_size == UINT64_MAX) {
			ioctl(capture->socket, FIONREAD, &waiting);
			final_size = capture->size + (unsigned)waiting;
			continue;
		}
		ssize_t size = recv(capture->socket, bytes, sizeof(bytes), 0);

		if (size < 0) {
			diagnose(capture->diagnostics, "%s: the link was lost: %s",
				 capture->address, strerror(errno));
			capture->was_cut = true;
		}
		if (size <= 0)
			break;
		TRY(output_write(&capture->file.output, (struct bytes){ bytes, (size_t)size }));
		capture->size += (size_t)size;
	}
	return NULL;
}

struct error *record_rtems(const char *address, const char *output_path,
			   struct diagnostics *diagnostics, bool *was_cut)
{
	CLEANUP(capture_deinit)
	struct capture capture = { address, diagnostics, .socket = -1, .signals = -1 };

	// An earlier recording stays as it is until there is a new one to take its place.
	TRY(connect_to_target(&capture));
	TRY(expect_signature(&capture));
	TRY(catch_signals(&capture));
	TRY(recording_file_open(&capture.file, output_path));
	diagnose(diagnostics, "recording from %s; Ctrl-C stops", address);
	TRY(store_until_stopped(&capture));
	*was_cut = capture.was_cut;
	diagnose(diagnostics, "wrote %" PRIu64 " bytes to %s", capture.size, output_path);
	return NULL;
}
