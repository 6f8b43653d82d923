#include "formats/perf/translate.h"

#include "base/text.h"
#include "formats/perf/record_text.h"

static enum event_kind kind_of(uint32_t type)
{
	switch (type) {
	case RECORD_MMAP:
	case RECORD_MMAP2:
	case RECORD_KSYMBOL:
		return EVENT_MAPPING;
	case RECORD_COMM:
		return EVENT_COMM;
	case RECORD_FORK:
		return EVENT_FORK;
	case RECORD_EXIT:
		return EVENT_EXIT;
	case RECORD_SWITCH:
	case RECORD_SWITCH_CPU_WIDE:
		return EVENT_SWITCH;
	case RECORD_LOST:
	case RECORD_LOST_SAMPLES:
		return EVENT_LOST;
	case RECORD_AUXTRACE:
		return EVENT_AUX;
	default:
		return EVENT_OTHER;
	}
}

// Makes `*known` the first time.
static const struct event_class *made_class(struct translator *translator,
					    const struct event_class **known, enum event_kind kind,
					    uint32_t type)
{
	if (!*known) {
		const char *name = record_type_name(type);
		AUTO_FREE char *full_name =
			format_string("PERF_RECORD_%s", name ? name : "UNKNOWN");
		struct event_class *cls = trace_new_class(translator->file->trace, kind, full_name);

		cls->methods.print = perf_record_print;
		*known = cls;
	}
	return *known;
}

static const struct event_class *class_of(struct translator *translator, uint32_t type)
{
	size_t index = record_type_name(type) ? type : RECORD_TYPE_COUNT;

	return made_class(translator, &translator->classes[index], kind_of(type), type);
}

struct event *add_record_event(struct translator *translator, const struct record *record,
			       const struct perf_event *owner, struct batch *batch)
{
	struct event *event = batch_add(batch, class_of(translator, record->header.type));

	event->record = record_for_batch(record, batch);
	event->offset = record->offset;
	event->format_flags = owner ? (uint16_t)owner->index : PERF_NO_OWNER;
	event->mode = owner ? record->header.misc & MISC_CPU_MODE : MODE_UNKNOWN;
	return event;
}

static enum mapping_kind kernel_mapping_kind(struct text path)
{
	if (text_starts_with(path, TEXT("[kernel.kallsyms")))
		return MAPPING_KERNEL;
	if (text_starts_with(path, TEXT("/")) || text_starts_with(path, TEXT("[")))
		return MAPPING_KERNEL_MODULE;
	return MAPPING_KERNEL_SYMBOL; // such as x86's entry trampoline
}

static void describe_mmap(struct record_header header, const struct mmap_record *mmap,
			  struct mapping_change *ret)
{
	enum cpu_mode mode = header.misc & MISC_CPU_MODE;

	*ret = (struct mapping_change){
		.kind = mode == MODE_KERNEL ? kernel_mapping_kind(mmap->path) : MAPPING_USER,
		.is_executable = !(header.misc & MISC_MMAP_DATA),
		.is_huge = mmap->flags & MMAP_HUGE_PAGES,
		.pid = mmap->pid,
		.tid = mmap->tid,
		.start = mmap->start,
		.size = mmap->size,
		.file_offset = mmap->file_offset,
		.path = mmap->path,
		.build_id = build_id_from(mmap->build_id),
		.device_major = mmap->major,
		.device_minor = mmap->minor,
		.inode = mmap->inode,
	};
	if (mode == MODE_GUEST_KERNEL)
		ret->size = 0; // another machine's addresses
	else if (ret->kind == MAPPING_KERNEL && !mmap->start && !mmap->size)
		ret->size = UINT64_MAX; // kptr_restrict hid them from the recorder
}

static void describe_mapping(struct record_header header, const union record_body *body,
			     struct mapping_change *ret)
{
	if (header.type != RECORD_KSYMBOL) {
		describe_mmap(header, &body->mmap, ret);
		return;
	}
	*ret = (struct mapping_change){
		.kind = MAPPING_KERNEL_SYMBOL,
		.is_removal = body->ksymbol.flags & KSYMBOL_UNREGISTER,
		.is_executable = true,
		.pid = -1,
		.tid = -1,
		.start = body->ksymbol.address,
		.size = body->ksymbol.size,
		.path = body->ksymbol.name,
	};
}

static void describe_task_change(const struct event *event, struct record_header header,
				 const union record_body *body, struct task_change *ret)
{
	*ret = (struct task_change){ event->pid, event->tid, -1, -1, .comm = TEXT("") };
	if (header.type == RECORD_COMM) {
		ret->pid = body->thread.pid;
		ret->tid = body->thread.tid;
		ret->comm = body->thread.comm;
		ret->is_exec = header.misc & MISC_COMM_EXEC;
	} else if (event->cls->kind == EVENT_SWITCH) {
		ret->is_out = header.misc & MISC_SWITCH_OUT;
		ret->is_preempted = header.misc & MISC_SWITCH_PREEMPTED;
		if (header.type == RECORD_SWITCH_CPU_WIDE) {
			ret->other_pid = body->thread.pid;
			ret->other_tid = body->thread.tid;
		}
	} else {
		ret->pid = body->task.pid;
		ret->tid = body->task.tid;
		ret->other_pid = body->task.parent_pid;
		ret->other_tid = body->task.parent_tid;
		ret->is_snapshot = header.misc & MISC_FORK_SYNTHESIZED;
	}
}

// A recorder closes a file with each event's total of lost samples, which repeats what the kernel's
// LOST records say. Having no time, the totals overtake some of those, so they are set aside.
static void count_loss(struct translator *translator, struct record_header header, uint64_t count,
		       struct event *event)
{
	bool was_filtered = header.misc & MISC_LOST_TO_FILTER;

	if (header.type == RECORD_LOST) {
		translator->lost_in_rings += count;
		event->lost = count;
		return;
	}
	translator->file->trace->lost_samples += was_filtered ? 0 : count;
	if (event->time && !was_filtered) {
		event->lost = count;
		return;
	}
	translator->lost_in_totals += was_filtered ? 0 : count;
	event->cls = made_class(translator, &translator->total_class, EVENT_OTHER, header.type);
}

void add_unplaced_losses(struct translator *translator, struct batch *batch)
{
	if (translator->lost_in_totals <= translator->lost_in_rings)
		return;
	struct event *event = batch_add(batch, trace_new_class(translator->file->trace, EVENT_LOST,
							       "PERF_RECORD_LOST_SAMPLES"));

	event->lost = translator->lost_in_totals - translator->lost_in_rings;
	event->format_flags = PERF_NO_OWNER;
}

static void describe_aux(const struct perf_file *file, const struct auxtrace_record *auxtrace,
			 struct event *event, struct aux_piece *ret)
{
	*ret = file->aux;
	ret->stream_offset = auxtrace->offset;
	ret->chunk_size = auxtrace->size;
	event->cpu = auxtrace->cpu;
	event->has |= auxtrace->cpu >= 0 ? HAS_CPU : 0;
	// The hardware's is the first event on a PMU of its own. Most kinds note that PMU's number
	// in their first word.
	vector_each(each, &file->events) {
		const struct perf_attr *attr = &(*each)->attr;
		bool is_noted = ret->info.count && words_at(ret->info, 0) == attr->type;

		if (attr->type > ATTR_BREAKPOINT && (is_noted || !ret->pmu)) {
			ret->pmu = (*each)->cls.name.raw.data;
			ret->config = attr->config;
			if (is_noted)
				break;
		}
	}
}

static void describe(struct translator *translator, struct event *event,
		     struct record_header header, const union record_body *body,
		     struct arena *arena)
{
	enum event_kind kind = event->cls->kind;

	if (kind == EVENT_MAPPING) {
		struct mapping_change *mapping = arena_take(arena, sizeof(*mapping));

		describe_mapping(header, body, mapping);
		event->mapping = mapping;
	} else if (kind == EVENT_LOST) {
		count_loss(translator, header, body->lost.count, event);
	} else if (kind == EVENT_AUX) {
		struct aux_piece *aux = arena_take(arena, sizeof(*aux));

		describe_aux(translator->file, &body->auxtrace, event, aux);
		event->aux = aux;
	} else if (kind != EVENT_OTHER) {
		struct task_change *change = arena_take(arena, sizeof(*change));

		describe_task_change(event, header, body, change);
		event->task_change = change;
	} else if (header.type == RECORD_CGROUP) {
		perf_file_name_cgroup(translator->file, body->named.id, body->named.name);
	}
}

struct event *translate_record(struct translator *translator, const struct record *record,
			       struct batch *batch)
{
	struct perf_file *file = translator->file;
	struct record_header header = record->header;
	const struct perf_event *owner = NULL;
	union record_body body = { 0 };
	struct sample trailer = { 0 };

	if (header.type < RECORD_FIRST_USER_TYPE && record_type_name(header.type))
		owner = perf_event_of_trailer(file, record->data, header);
	struct event *event = add_record_event(translator, record, owner, batch);

	if (!perf_parse_record(owner, event->record, file->big_endian, &body, &trailer)) {
		trace_damage(file->trace, record->offset,
			     "a %s record is too short and is left out",
			     record_type_name(header.type));
		batch->count--;
		return NULL;
	}
	if (owner && owner->trailer_size)
		event_set_context(event, owner->shape.parts, &trailer);
	describe(translator, event, header, &body, &batch->arena);
	return event;
}
