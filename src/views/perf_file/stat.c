// Gathers STAT records into rounds.
#include "views/perf_file/stat.h"

#define AGGREGATION_NONE 0

struct stat_sink {
	struct sink sink;
	stat_printer *print;
	struct stat_round round;
	VECTOR(struct stat_count) counts;
	struct table totals; // of struct stat_record: each counter's previous reading
	bool is_scaled;
	struct cpu_list cpus;
	struct table own_cpus; // of struct cpu_list, by the index of an event that has its own
	VECTOR(int32_t) tids;
	struct arena arena;
};

static int32_t cpu_at(const struct stat_sink *stat, const struct perf_event *event,
		      int32_t position)
{
	const struct cpu_list *own = table_get(&stat->own_cpus, event->index),
			      *cpus = own ? own : &stat->cpus;

	return (size_t)position < cpus->count ? cpus->items[position] : -1;
}

static void add_count(struct stat_sink *stat, const struct stat_record *now)
{
	const struct perf_event *event = perf_event_by_id(stat->round.file, now->id);

	if (!event)
		return;
	uint64_t key =
		hash_combine(hash_combine(event->index, (uint32_t)now->cpu), (uint32_t)now->thread);
	struct stat_record *before = table_get(&stat->totals, key);

	if (!before) {
		before = ARENA_NEW(&stat->arena, struct stat_record);
		table_put(&stat->totals, key, before);
	}
	struct stat_count count = {
		.event = event,
		.cpu = cpu_at(stat, event, now->cpu),
		.tid = (size_t)now->thread < stat->tids.count ? stat->tids.items[now->thread] : -1,
		.value = now->value - before->value,
		.time_enabled = now->time_enabled - before->time_enabled,
		.time_running = now->time_running - before->time_running,
	};
	double scaled = count.time_running ? (double)count.value * (double)count.time_enabled /
						     (double)count.time_running
					   : 0;

	if (stat->is_scaled && count.time_running < count.time_enabled)
		count.value = (uint64_t)MIN(scaled, 0x1p63);
	*before = *now;
	vector_push(&stat->counts, count);
}

static int compare_counts(const void *left, const void *right)
{
	const struct stat_count *a = left, *b = right;

	if (a->event != b->event)
		return COMPARE(a->event->index, b->event->index);
	return a->tid != b->tid ? COMPARE(a->tid, b->tid) : COMPARE(a->cpu, b->cpu);
}

static void end_round(struct stat_sink *stat, const union record_body *body, struct buffer *out)
{
	struct stat_round *round = &stat->round;

	vector_sort(&stat->counts, compare_counts);
	round->counts = stat->counts.items;
	round->count = stat->counts.count;
	round->duration = body->stat_round.time - round->time;
	round->time = body->stat_round.time;
	round->is_final = body->stat_round.type == STAT_ROUND_FINAL;
	stat->print(out, round);
	round->is_first = false;
	stat->counts.count = 0;
}

static void set_own_cpus(struct stat_sink *stat, const struct event_update_record *update)
{
	const struct perf_event *event = perf_event_by_id(stat->round.file, update->id);

	if (!event || update->type != UPDATE_CPUS || table_get(&stat->own_cpus, event->index))
		return;
	struct cpu_list *cpus = ARENA_NEW(&stat->arena, struct cpu_list);

	cpu_map_expand(&update->cpus, cpus);
	table_put(&stat->own_cpus, event->index, cpus);
}

static void take_record(struct stat_sink *stat, const struct event *event, struct buffer *out)
{
	union record_body body;

	switch (perf_record_of(event, &body).type) {
	case RECORD_THREAD_MAP:
		stat->tids.count = 0;
		for (size_t i = 0; i < body.thread_map.entries.size / THREAD_MAP_ENTRY_SIZE; i++)
			vector_push(&stat->tids,
				    (int32_t)thread_map_entry(&body.thread_map, i).tid);
		break;
	case RECORD_CPU_MAP:
		stat->cpus.count = 0;
		cpu_map_expand(&body.cpu_map, &stat->cpus);
		break;
	case RECORD_EVENT_UPDATE:
		set_own_cpus(stat, &body.event_update);
		break;
	case RECORD_STAT_CONFIG:
		stat->is_scaled = stat_config_term(&body, STAT_SCALE);
		stat->round.is_by_cpu =
			stat_config_term(&body, STAT_AGGREGATION) == AGGREGATION_NONE;
		break;
	case RECORD_STAT:
		add_count(stat, &body.stat);
		break;
	case RECORD_STAT_ROUND:
		end_round(stat, &body, out);
		break;
	default:
		break;
	}
}

static struct error *commit(struct sink *sink, struct worker *worker, const struct batch *batch)
{
	batch_each(event, batch)
		take_record(CONTAINER_OF(sink, struct stat_sink, sink), event, &worker->out);
	return NULL;
}

static void destroy(struct sink *sink)
{
	struct stat_sink *stat = CONTAINER_OF(sink, struct stat_sink, sink);

	table_each(struct cpu_list, cpus, &stat->own_cpus)
		vector_deinit(cpus);
	table_deinit(&stat->own_cpus);
	table_deinit(&stat->totals);
	vector_deinit(&stat->counts);
	vector_deinit(&stat->cpus);
	vector_deinit(&stat->tids);
	arena_deinit(&stat->arena);
	free(stat);
}

struct sink *stat_sink_create(const struct perf_file *file, stat_printer *print,
			      struct output *output)
{
	struct stat_sink *stat = NEW(struct stat_sink);

	stat->sink = (struct sink){
		.kinds = KIND(EVENT_OTHER), .output = output, .commit = commit, .destroy = destroy
	};
	stat->print = print;
	stat->round = (struct stat_round){ .file = file, .is_first = true };
	return &stat->sink;
}
