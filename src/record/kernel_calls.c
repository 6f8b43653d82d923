#include "record/kernel_calls.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static int real_open(void *context UNUSED, const struct perf_attr *attr, int tid, int cpu,
		     int leader)
{
	uint64_t native[ATTR_SIZE_KNOWN / 8];
	struct codec codec = codec_writer((uint8_t *)native, sizeof(native), HOST_BIG_ENDIAN);
	struct perf_attr copy = *attr;

	attr_layout(&codec, &copy);
	long descriptor =
		syscall(SYS_perf_event_open, native, tid, cpu, leader, PERF_FLAG_FD_CLOEXEC);

	return descriptor < 0 ? -errno : (int)descriptor;
}

static int real_control(void *context UNUSED, int descriptor, unsigned long request,
			uintptr_t argument)
{
	return ioctl(descriptor, request, argument) < 0 ? -errno : 0;
}

const struct kernel_calls real_kernel = { real_open, real_control, NULL };
