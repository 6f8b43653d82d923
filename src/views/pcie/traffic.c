#include "views/pcie/traffic.h"

#include "formats/pcie/tlp_text.h"

#define WITHOUT_PAYLOAD                                                                        \
	(TLP_ONLY(TLP_MRD) | TLP_ONLY(TLP_MRDLK) | TLP_ONLY(TLP_IORD) | TLP_ONLY(TLP_CFGRD0) | \
	 TLP_ONLY(TLP_CFGRD1))

void traffic_deinit(struct traffic *traffic)
{
	vector_each(device, &traffic->devices) {
		tally_deinit(&(*device)->pages);
		latencies_deinit(&(*device)->latencies);
	}
	vector_deinit(&traffic->devices);
	arena_deinit(&traffic->arena);
}

static struct device_traffic *add_device(struct traffic *traffic, unsigned id)
{
	struct device_traffic *device = ARENA_NEW(&traffic->arena, struct device_traffic);

	device->id = id;
	device->pages.shift = RANGE_MIN_SHIFT;
	vector_push(&traffic->devices, device);
	return traffic->by_id[id] = device;
}

ALWAYS_INLINE struct device_traffic *device_of(struct traffic *traffic, unsigned id)
{
	return likely(traffic->by_id[id]) ? traffic->by_id[id] : add_device(traffic, id);
}

ALWAYS_INLINE struct kind_traffic *kind_of(struct traffic *traffic, struct device_traffic *device,
					   enum tlp_kind kind)
{
	if (unlikely(!device->kinds[kind]))
		device->kinds[kind] = ARENA_NEW(&traffic->arena, struct kind_traffic);
	return device->kinds[kind];
}

ALWAYS_INLINE unsigned size_class_of(unsigned bytes)
{
	// Counting leading zeros is slow on some processors.
	static const uint8_t by_words[] = {
		0,
		1,
		2,
		[3 ... 4] = 3,
		[5 ... 8] = 4,
		[9 ... 16] = 5,
		[17 ... 32] = 6,
		[33 ... 64] = 7,
		[65 ... 128] = 8,
		[129 ... 256] = 9,
		[257 ... 512] = 10,
		[513 ... 1024] = 11,
	};

	return by_words[(bytes + 3) / 4];
}

ALWAYS_INLINE void add_packet(struct traffic *traffic, const struct tlp *tlp, unsigned bytes)
{
	struct device_traffic *device = device_of(traffic, tlp_requester(tlp));
	struct kind_traffic *kind = kind_of(traffic, device, tlp->kind);
	unsigned problems = tlp_problems(tlp);

	if (tlp_is(tlp, TLP_MEMORY))
		tally_add(&device->pages, tlp_address(tlp), 1, bytes);
	kind->bytes += bytes;
	kind->packets_by_size[size_class_of(bytes)]++;
	for (; unlikely(problems); problems &= problems - 1)
		device->problems[__builtin_ctz(problems)]++;
}

ALWAYS_INLINE void add_packets(struct ptt_walk *walk, struct traffic *traffic,
			       const struct packet_filter *filter)
{
	struct ptt_entry entry;

	while (ptt_walk_next(walk, &entry)) {
		if (filter && !packet_filter_accepts(filter, entry.tlp))
			continue;
		// Completions get their own copy, from which all tests of other kinds drop out.
		if (tlp_is(&entry.tlp, TLP_COMPLETION))
			add_packet(traffic, &entry.tlp, tlp_completed_bytes(&entry.tlp));
		else if (entry.tlp.kind != TLP_INVALID)
			add_packet(traffic, &entry.tlp, tlp_bytes(&entry.tlp));
		else
			traffic->undefined_count++;
	}
}

void traffic_add_piece(struct traffic *traffic, const struct ptt_piece *piece,
		       const struct packet_filter *filter)
{
	struct ptt_walk walk = ptt_walk_over(piece);

	if (!packet_filter_is_empty(filter))
		add_packets(&walk, traffic, filter);
	else
		PTT_SPECIALISED(walk, add_packets(&walk, traffic, NULL));
}

void traffic_add_transaction(struct traffic *traffic, const struct transaction *transaction,
			     enum ending ending, const uint64_t *latency)
{
	struct device_traffic *device = device_of(traffic, transaction_requester(transaction));

	device->endings[ending]++;
	if (latency)
		latencies_add(&device->latencies, *latency);
}

static void add_counts(uint64_t *into, const uint64_t *from, size_t count)
{
	for (size_t i = 0; i < count; i++)
		into[i] += from[i];
}

static void merge_device(struct traffic *traffic, const struct device_traffic *from)
{
	struct device_traffic *into = device_of(traffic, from->id);

	for (enum tlp_kind kind = 0; kind < TLP_KIND_COUNT; kind++) {
		if (!from->kinds[kind])
			continue;
		struct kind_traffic *sum = kind_of(traffic, into, kind);

		sum->bytes += from->kinds[kind]->bytes;
		add_counts(sum->packets_by_size, from->kinds[kind]->packets_by_size,
			   SIZE_CLASS_COUNT);
	}
	add_counts(into->problems, from->problems, TLP_PROBLEM_COUNT);
	tally_merge(&into->pages, &from->pages);
	add_counts(into->endings, from->endings, ENDING_COUNT);
	latencies_merge(&into->latencies, &from->latencies);
}

void traffic_merge(struct traffic *into, const struct traffic *from)
{
	into->undefined_count += from->undefined_count;
	vector_each(device, &from->devices)
		merge_device(into, *device);
}

void device_print_id(struct buffer *out, const struct device_traffic *device)
{
	buffer_commit(out, put_device(buffer_reserve(out, sizeof("00:00.0")), device->id));
}

uint64_t kind_packets(const struct kind_traffic *kind)
{
	uint64_t count = 0;

	for (size_t i = 0; kind && i < SIZE_CLASS_COUNT; i++)
		count += kind->packets_by_size[i];
	return count;
}

uint64_t device_payload(const struct device_traffic *device)
{
	uint64_t bytes = 0;

	for (enum tlp_kind kind = 0; kind < TLP_KIND_COUNT; kind++)
		if (device->kinds[kind] && !(WITHOUT_PAYLOAD & TLP_ONLY(kind)))
			bytes += device->kinds[kind]->bytes;
	return bytes;
}
