// `convert --to trace-event`.
#include "cli/convert.h"
#include "views/timeline/trace_event.h"

static struct error *create_sink(const struct conversion *conversion, struct sink **ret)
{
	struct catalog *catalog = session_catalog(conversion->session);

	TRY(timeline_check_clocks(catalog));
	*ret = trace_event_sink_create(catalog, session_take_filter(conversion->session),
				       conversion->output);
	return NULL;
}

const struct convert_target trace_event_target = {
	.name = "trace-event",
	.suffixes = ".json",
	.is_text = true,
	.create_sink = create_sink,
};
