// Turns --sort, --fields and the rest into columns, by perf's rules.
#include "views/report/layout.h"

#include "base/text.h"

static const char *const default_keys[] = {
	[REPORT_SAMPLES] = "comm,dso,symbol",
	[REPORT_BRANCHES] = "comm,dso_from,symbol_from,symbol_to,cycles",
	[REPORT_MEMORY] = ("local_weight,mem,sym,dso,symbol_daddr,dso_daddr,snoop,tlb,locked,"
			   "blocked,local_ins_lat,local_p_stage_cyc"),
};

#define PACKET_KEYS "pcie:tlp.kind,pcie:tlp.requester"

// What the inputs' events have between them.
struct survey {
	uint64_t sample_parts;
	bool has_branch_history, all_are_traced;
	bool has_packets, has_other_events; // packets have neither a thread nor an address
	const struct trace *trace;
};

// CTF has no families of events. A profile that was converted to it has perf's fields and no
// others.
static bool is_converted_profile(const struct event_class *cls)
{
	for (size_t i = 0; i < cls->field_count; i++)
		if (cls->fields[i].scope == SCOPE_PAYLOAD &&
		    !text_starts_with(text_of(cls->fields[i].name), TEXT("perf_")))
			return false;
	return class_find_field(cls, "perf_ip") >= 0;
}

// Always false, so that any_future_class shows it every class.
static bool survey_class(const struct event_class *cls, void *context)
{
	struct survey *survey = context;
	bool is_converted = is_converted_profile(cls);

	if (cls->kind != EVENT_SAMPLE)
		return false;
	survey->sample_parts |= cls->sample_parts;
	if (is_converted && class_find_field(cls, "perf_callchain") >= 0)
		survey->sample_parts |= SAMPLE_CALLCHAIN;
	survey->all_are_traced &= cls->family == FAMILY_TRACE && !is_converted;
	survey->has_branch_history |=
		cls->sample_parts & SAMPLE_BRANCH_STACK && !cls->has_branch_call_stack;
	if (text_is(cls->name.raw, "pcie:tlp"))
		survey->has_packets = true;
	else if (!cls->is_tracking_only && !text_starts_with(cls->name.raw, TEXT("hisi_ptt")))
		survey->has_other_events = true;
	return false;
}

static struct survey survey_events(const struct catalog *catalog)
{
	struct survey survey = { .all_are_traced = true, .trace = catalog->traces.items[0] };

	vector_each(cls, &catalog->classes)
		survey_class(*cls, &survey);
	vector_each(trace, &catalog->traces)
		if ((*trace)->any_future_class)
			(*trace)->any_future_class(*trace, survey_class, &survey);
	return survey;
}

static struct error *choose_mode(struct layout *layout, const struct survey *survey)
{
	const struct report_options *options = layout->options;
	const char *path = survey->trace->path;
	bool has_stacks = survey->sample_parts & SAMPLE_CALLCHAIN;

	if (options->branches == CHOICE_YES && options->memory)
		return error_usage("-b and --mem-mode cannot be used together");
	if (options->branches == CHOICE_YES && !(survey->sample_parts & SAMPLE_BRANCH_STACK))
		return error_failed("%s has no branch stacks for -b: record with -b", path);
	if (options->memory && !(survey->sample_parts & SAMPLE_DATA_SRC))
		return error_failed("%s has no memory accesses for --mem-mode: record with -d",
				    path);
	if (options->graph.is_shown == CHOICE_YES && !has_stacks)
		return error_failed("%s has no call stacks for -g: record with -g", path);

	if (options->memory)
		layout->mode = REPORT_MEMORY;
	else if (options->branches == CHOICE_YES ||
		 (options->branches == CHOICE_AUTOMATIC && survey->has_branch_history &&
		  !(survey->sample_parts & SAMPLE_STACK_USER)))
		layout->mode = REPORT_BRANCHES;
	layout->with_children = has_stacks && options->children && layout->mode == REPORT_SAMPLES;
	layout->with_graph = has_stacks && options->graph.is_shown != CHOICE_NO &&
			     layout->mode != REPORT_BRANCHES;
	layout->callers_first = options->graph.callers_first == CHOICE_AUTOMATIC
					? options->children
					: options->graph.callers_first == CHOICE_YES;
	return NULL;
}

// Unless it starts with '+', a list replaces the default one.
static bool replaces_default(const char *list)
{
	return list && list[0] != '+';
}

static const char *default_keys_for(struct layout *layout, const struct survey *survey)
{
	if (layout->mode != REPORT_SAMPLES)
		return default_keys[layout->mode];
	const char *keys = survey->all_are_traced ? "trace" : default_keys[REPORT_SAMPLES];

	if (!survey->has_packets)
		return keys;
	return survey->has_other_events ? arena_printf(&layout->arena, "%s," PACKET_KEYS, keys)
					: PACKET_KEYS;
}

static const char *choose_sort_keys(struct layout *layout, const struct survey *survey)
{
	const char *sort = layout->options->sort, *keys = default_keys_for(layout, survey);

	if (!sort)
		return replaces_default(layout->options->fields) ? "" : keys;
	keys = replaces_default(sort) ? sort
				      : arena_printf(&layout->arena, "%s,%s", keys, sort + 1);
	return strstr(sort, "symbol") ? arena_printf(&layout->arena, "%s,ipc_null", keys) : keys;
}

static bool has_field(const struct event_class *cls, void *column)
{
	return column_field(column, cls) >= 0;
}

// "FIELD" or "EVENT.FIELD". False if no event has it.
static bool parse_field(struct layout *layout, struct text name, const struct catalog *catalog,
			struct column *ret)
{
	struct text event = TEXT("");

	if (memchr(name.data, '.', name.length))
		text_split(&name, '.', &event);
	*ret = (struct column){ &field_key, arena_string(&layout->arena, name),
				.event_name = arena_string(&layout->arena, event) };
	vector_each(cls, &catalog->classes)
		if (has_field(*cls, ret))
			return true;
	vector_each(trace, &catalog->traces)
		if ((*trace)->any_future_class &&
		    (*trace)->any_future_class(*trace, has_field, ret))
			return true;
	return false;
}

// The second and third weights mean something else on each architecture.
static const char *heading_for(const struct sort_key *key, const struct arch *arch)
{
	static const char *const powerpc_headings[][2] = {
		{ "local_ins_lat", "Finish Cyc" },
		{ "ins_lat", "Global Finish_cyc" },
		{ "local_p_stage_cyc", "Dispatch Cyc" },
		{ "p_stage_cyc", "Global Dispatch_cyc" },
	};

	if (arch && text_starts_with(text_of(arch->name), TEXT("ppc")))
		for (size_t i = 0; i < ARRAY_LENGTH(powerpc_headings); i++)
			if (!strcmp(key->name, powerpc_headings[i][0]))
				return powerpc_headings[i][1];
	return key->heading;
}

static struct error *unknown_key(const struct layout *layout, struct text name)
{
	AUTO_BUFFER keys = { 0 };

	sort_keys_list(&keys, layout->mode);
	return error_usage("there is no sort key '%.*s'; choose from %sor a field of an event",
			   TEXT_ARGUMENTS(name), buffer_terminate(&keys));
}

static struct error *parse_column(struct layout *layout, struct text name,
				  const struct catalog *catalog, struct column *ret)
{
	const struct sort_key *key = sort_key_find(name);
	bool fits_mode = key && sort_key_fits(key, layout->mode);

	// A field's whole name wins over a mere abbreviation of a key.
	if (!(fits_mode && text_is(name, key->name)) && parse_field(layout, name, catalog, ret))
		return NULL;
	if (!key)
		return unknown_key(layout, name);
	if (!fits_mode)
		return error_usage("the sort key '%s' needs %s", key->name,
				   key->only_in == REPORT_MEMORY ? "--mem-mode" : "-b");
	*ret = (struct column){ key, heading_for(key, catalog->traces.items[0]->arch),
				.event_name = "" };
	return NULL;
}

static struct column *intern_column(struct layout *layout, const struct column *wanted)
{
	vector_each(item, &layout->columns)
		if ((*item)->key == wanted->key && !strcmp((*item)->heading, wanted->heading) &&
		    !strcmp((*item)->event_name, wanted->event_name))
			return *item;
	struct column *column = arena_copy(&layout->arena, wanted, sizeof(*wanted));

	vector_push(&layout->columns, column);
	if (column->key->read) {
		column->word = layout->readers.count;
		vector_push(&layout->readers, column);
	}
	if (!(column->key->traits & KEY_SUM)) {
		column->cell = layout->keys.count;
		vector_push(&layout->keys, column);
	}
	layout->traits |= column->key->traits;
	return column;
}

static void give_precedence(struct layout *layout, struct column *column)
{
	vector_each(item, &layout->precedence)
		if (*item == column)
			return;
	vector_push(&layout->precedence, column);
}

// Adds those of the listed columns that are not there yet.
static struct error *add_columns(struct layout *layout, const char *list, bool orders_rows,
				 const struct catalog *catalog)
{
	for (size_t length; *list; list += MAX(length, 1)) {
		struct column wanted;

		length = strcspn(list, ", {}");
		if (!length)
			continue;
		TRY(parse_column(layout, (struct text){ list, length }, catalog, &wanted));
		if (wanted.key->sum == SUM_WITH_CHILDREN && !layout->with_children)
			continue;
		struct column *column = intern_column(layout, &wanted);

		if (orders_rows)
			give_precedence(layout, column);
	}
	return NULL;
}

static struct error *choose_columns(struct layout *layout, const struct catalog *catalog)
{
	const struct report_options *options = layout->options;
	const char *keys = layout->sort_keys, *fields = options->fields ? options->fields : "+";

	if (!replaces_default(fields)) {
		const char *sums =
			arena_printf(&layout->arena, "overhead_children,overhead,%s,%s,%s,%s",
				     options->show_cpu_modes ? "overhead_sys,overhead_us" : "",
				     options->show_samples ? "sample" : "",
				     options->show_period ? "period" : "", fields + 1);

		fields = sums;
		keys = arena_printf(&layout->arena, "%s,%s,%s",
				    strstr(keys, "overhead_children") ? "" : "overhead_children",
				    strstr(keys, "overhead") ? "" : "overhead", keys);
	}
	TRY(add_columns(layout, fields, false, catalog));
	TRY(add_columns(layout, keys, true, catalog));
	vector_each(column, &layout->columns)
		give_precedence(layout, *column);
	if (!layout->columns.count)
		return error_usage("--fields names no column");
	if (layout->with_children && !replaces_default(options->fields))
		layout->columns.items[1]->heading = "Self";
	return NULL;
}

static struct error *choose_widths(struct layout *layout, const char *list)
{
	struct text rest = text_of(list), piece;
	uint64_t width;

	for (size_t i = 0; i < layout->columns.count && text_split(&rest, ',', &piece); i++) {
		if (!text_to_unsigned(piece, 10, &width) || width > UINT16_MAX)
			return error_usage("-w takes widths such as 8,0,20, not '%s'", list);
		layout->columns.items[i]->chosen_width = (size_t)width;
	}
	return NULL;
}

const char *layout_only_value(const struct layout *layout, const struct column *column)
{
	const struct filter_options *filter = &layout->options->shown;
	const char *name = column->key->name;
	const char *list = !strcmp(name, "comm")     ? filter->comms
			   : !strcmp(name, "dso")    ? filter->dsos
			   : !strcmp(name, "symbol") ? filter->symbols
						     : NULL;

	return list && !strchr(list, ',') ? list : NULL;
}

static void elide_constant_columns(struct layout *layout)
{
	bool any_varies = false;

	vector_each(column, &layout->keys)
		any_varies |= !layout_only_value(layout, *column);
	vector_each(column, &layout->keys)
		(*column)->is_elided = any_varies && layout_only_value(layout, *column);
}

struct error *layout_init(struct layout *layout, const struct report_options *options,
			  const struct catalog *catalog)
{
	struct survey survey = survey_events(catalog);

	*layout = (struct layout){ .options = options };
	TRY(choose_mode(layout, &survey));
	layout->sort_keys = choose_sort_keys(layout, &survey);
	TRY(choose_columns(layout, catalog));
	elide_constant_columns(layout);
	return options->column_widths ? choose_widths(layout, options->column_widths) : NULL;
}

void layout_deinit(struct layout *layout)
{
	vector_deinit(&layout->columns);
	vector_deinit(&layout->precedence);
	vector_deinit(&layout->readers);
	vector_deinit(&layout->keys);
	arena_deinit(&layout->arena);
}
