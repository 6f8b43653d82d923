// A tracer only appends to its metadata, so the chunks of a rotated session hold beginnings of one
// text. They share the layout of the longest, and so their event classes and their streams.
#include "formats/ctf/layout_set.h"

#include "base/text.h"

struct metadata_text {
	struct buffer text;
	struct error *error;
	size_t folder;
};

// This puts a text just before those that it begins with.
static int compare_descending(const void *a, const void *b)
{
	const struct metadata_text *first = a, *second = b;
	int order = text_compare(buffer_as_text(&second->text), buffer_as_text(&first->text));

	return order ? order : COMPARE(first->folder, second->folder);
}

static struct error *add_layout(struct ctf_layout_set *set, struct text text, struct trace *trace)
{
	struct ctf_layout *layout = NEW(struct ctf_layout);
	struct error *error = ctf_layout_compile(layout, text, trace);

	if (error)
		vector_push(&set->failed, layout);
	else
		vector_push(&set->usable, layout);
	return error;
}

static void compile_texts(struct ctf_layout_set *set, struct metadata_text *texts, size_t count,
			  struct trace *trace)
{
	struct text compiled = TEXT("");

	qsort(texts, count, sizeof(*texts), compare_descending);
	for (struct metadata_text *each = texts; each < texts + count; each++) {
		struct text text = buffer_as_text(&each->text);

		if (!each->error && (!text.length || !text_starts_with(compiled, text))) {
			each->error = add_layout(set, text, trace);
			compiled = each->error ? compiled : text;
		}
		if (!each->error)
			set->by_folder[each->folder] = set->usable.items[set->usable.count - 1];
	}
}

struct error *ctf_layout_set_compile(struct ctf_layout_set *set, const struct ctf_folders *folders,
				     struct trace *trace)
{
	size_t count = folders->count;
	AUTO_FREE struct metadata_text *texts = allocate(count, sizeof(*texts));
	struct error *error = NULL;

	set->by_folder = allocate(count, sizeof(*set->by_folder));
	for (size_t i = 0; i < count; i++) {
		texts[i].folder = i;
		texts[i].error =
			ctf_metadata_unpack(folders->items[i].metadata.content, &texts[i].text);
	}
	compile_texts(set, texts, count, trace);
	for (struct metadata_text *each = texts; each < texts + count; each++) {
		const char *path = folders->items[each->folder].metadata.path;

		if (each->error && set->usable.count) {
			diagnose_damage(&trace->catalog->diagnostics, path, 0,
					"%s; this trace is left out", each->error->message);
			error_destroy(each->error);
		} else {
			error = error_first(error, error_within(each->error, "%s", path));
		}
		buffer_deinit(&each->text);
	}
	return error;
}

static void destroy_layouts(struct ctf_layout **layouts, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		ctf_layout_deinit(layouts[i]);
		free(layouts[i]);
	}
	free(layouts);
}

void ctf_layout_set_deinit(struct ctf_layout_set *set)
{
	destroy_layouts(set->usable.items, set->usable.count);
	destroy_layouts(set->failed.items, set->failed.count);
	free(set->by_folder);
}
