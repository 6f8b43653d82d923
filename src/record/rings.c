#include "record/rings.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <unistd.h>

#include "formats/perf/sample_layout.h"
#include "formats/perf/write_record.h"
#include "record/ptt.h"
#include "record/refusal.h"

static struct error *map_ring(struct cpu_ring *ring, struct host *host,
			      const struct record_options *options, bool has_aux)
{
	size_t size = ring_size_of(options);
	size_t aux_size = options->aux_size ? options->aux_size : ptt_default_aux_size();

	if (!ring_map(&ring->ring, ring->owner->descriptor, size))
		return explain_map_refusal(host, size, errno);
	if (has_aux && !ring_map_aux(&ring->ring, ring->owner->descriptor, aux_size))
		return explain_map_refusal(host, aux_size, errno);
	return NULL;
}

static struct error *share_ring(const struct cpu_ring *ring, const struct kernel_calls *kernel,
				const struct event_instance *instance)
{
	errno = -kernel->control(kernel->context, instance->descriptor, PERF_EVENT_IOC_SET_OUTPUT,
				 (uintptr_t)ring->owner->descriptor);
	return errno ? error_from_errno("cannot share the buffer of CPU %d", ring->cpu) : NULL;
}

// An event with an AUX area is the first of all, and so owns its CPU's ring, as it must.
struct error *rings_map(struct rings *rings, struct host *host,
			const struct record_options *options, const struct plan *plan)
{
	vector_each(event, &plan->events) {
		vector_each(instance, &event->instances) {
			if (instance->descriptor < 0)
				continue;
			struct cpu_ring *ring = vector_slot(rings, instance->cpu);

			if (ring->owner) {
				TRY(error_within(share_ring(ring, options->kernel, instance), "%s",
						 event->name));
				continue;
			}
			*ring = (struct cpu_ring){ .cpu = instance->cpu, .owner = instance };
			TRY(map_ring(ring, host, options, event == plan->aux));
		}
	}
	return NULL;
}

void rings_deinit(struct rings *rings)
{
	vector_each(ring, rings)
		ring_unmap(&ring->ring);
	vector_deinit(rings);
}

uint64_t count_losses(const struct event_list *events, int cpu)
{
	uint64_t total = 0, words[3];

	vector_each(event, events) {
		if (event->attr.read_format != (READ_ID | READ_LOST))
			continue;
		vector_each(instance, &event->instances)
			if (instance->cpu == cpu &&
			    read(instance->descriptor, words, sizeof(words)) == sizeof(words))
				total += counter_at(host_words(words, ARRAY_LENGTH(words)),
						    event->attr.read_format, 0)
						 .lost;
	}
	return total;
}
