// The layouts of the records that the kernel writes.
#include "formats/perf/body_layout.h"

// Before Linux 3.16, and in RHEL 7.0, the path came where the protection and flags now are.
static bool starts_with_path(const struct codec *codec)
{
	return codec->cursor.left &&
	       (*codec->cursor.position == '/' || *codec->cursor.position == '[');
}

static void mmap_layout(struct codec *codec, const struct record_header *header,
			struct mmap_record *mmap)
{
	codec_i32(codec, &mmap->pid);
	codec_i32(codec, &mmap->tid);
	codec_u64(codec, &mmap->start);
	codec_u64(codec, &mmap->size);
	codec_u64(codec, &mmap->file_offset);
	if (header->type == RECORD_MMAP2 && header->misc & MISC_MMAP_BUILD_ID) {
		size_t size = (size_t)codec_uint(codec, mmap->build_id.size, 1);

		codec_pad(codec, 3);
		codec_bytes(codec, &mmap->build_id, BUILD_ID_FIELD_SIZE);
		mmap->build_id.size = MIN(size, mmap->build_id.size);
	} else if (header->type == RECORD_MMAP2) {
		codec_u32(codec, &mmap->major);
		codec_u32(codec, &mmap->minor);
		codec_u64(codec, &mmap->inode);
		codec_u64(codec, &mmap->generation);
	}
	if (header->type == RECORD_MMAP2 && codec_reading(codec) && starts_with_path(codec)) {
		mmap->protection = MMAP_READ | (header->misc & MISC_MMAP_DATA ? 0 : MMAP_EXECUTE);
	} else if (header->type == RECORD_MMAP2) {
		codec_u32(codec, &mmap->protection);
		codec_u32(codec, &mmap->flags);
	}
	final_text_layout(codec, &mmap->path);
}

static void task_layout(struct codec *codec, struct task_record *task)
{
	codec_i32(codec, &task->pid);
	codec_i32(codec, &task->parent_pid);
	codec_i32(codec, &task->tid);
	codec_i32(codec, &task->parent_tid);
	if (!codec_reading(codec) || codec->cursor.left) // not in the first kernels
		codec_u64(codec, &task->time);
}

static void thread_layout(struct codec *codec, uint32_t type, union record_body *body)
{
	struct words *words = &body->thread.words;

	codec_i32(codec, &body->thread.pid);
	codec_i32(codec, &body->thread.tid);
	if (type == RECORD_COMM) {
		final_text_layout(codec, &body->thread.comm);
	} else if (type == RECORD_READ) {
		final_words_layout(codec, words);
	} else if (type == RECORD_NAMESPACES) {
		uint64_t count = codec_uint(codec, words->count / 2, 8);

		codec_words(codec, words, MIN(count, UINT16_MAX) * 2, 8);
	}
}

void kernel_body_layout(struct codec *codec, const struct record_header *header,
			union record_body *body)
{
	switch (header->type) {
	case RECORD_MMAP:
	case RECORD_MMAP2:
		mmap_layout(codec, header, &body->mmap);
		break;
	case RECORD_LOST:
	case RECORD_LOST_SAMPLES:
		if (header->type == RECORD_LOST)
			codec_u64(codec, &body->lost.id);
		codec_u64(codec, &body->lost.count);
		break;
	case RECORD_COMM:
	case RECORD_READ:
	case RECORD_ITRACE_START:
	case RECORD_SWITCH_CPU_WIDE:
	case RECORD_NAMESPACES:
		thread_layout(codec, header->type, body);
		break;
	case RECORD_EXIT:
	case RECORD_FORK:
		task_layout(codec, &body->task);
		break;
	case RECORD_THROTTLE:
	case RECORD_UNTHROTTLE:
		codec_u64(codec, &body->throttle.time);
		codec_u64(codec, &body->throttle.id);
		codec_u64(codec, &body->throttle.stream_id);
		break;
	case RECORD_AUX:
		codec_u64(codec, &body->aux.offset);
		codec_u64(codec, &body->aux.size);
		codec_u64(codec, &body->aux.flags);
		break;
	case RECORD_SWITCH:
		break;
	case RECORD_KSYMBOL:
		codec_u64(codec, &body->ksymbol.address);
		codec_u32(codec, &body->ksymbol.size);
		codec_u16(codec, &body->ksymbol.type);
		codec_u16(codec, &body->ksymbol.flags);
		final_text_layout(codec, &body->ksymbol.name);
		break;
	case RECORD_BPF_EVENT:
		codec_u16(codec, &body->bpf_event.type);
		codec_u16(codec, &body->bpf_event.flags);
		codec_u32(codec, &body->bpf_event.id);
		codec_bytes(codec, &body->bpf_event.tag, 8);
		break;
	case RECORD_CGROUP:
		codec_u64(codec, &body->named.id);
		final_text_layout(codec, &body->named.name);
		break;
	case RECORD_TEXT_POKE:
		codec_u64(codec, &body->text_poke.address);
		codec_u16(codec, &body->text_poke.old_size);
		codec_u16(codec, &body->text_poke.new_size);
		codec_bytes(codec, &body->text_poke.code,
			    (size_t)body->text_poke.old_size + body->text_poke.new_size);
		break;
	case RECORD_AUX_OUTPUT_HW_ID:
		codec_u64(codec, &body->hardware_id);
		break;
	case RECORD_CALLCHAIN_DEFERRED:
		codec_u64(codec, &body->deferred.cookie);
		counted_words_layout(codec, &body->deferred.chain);
		break;
	default:
		final_bytes_layout(codec, &body->bytes);
	}
}
