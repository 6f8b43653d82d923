// A flame graph as one SVG file. Each box is an <svg> of its own, placed by percentages, so that
// the picture fills any window and the browser cuts the names to fit.
#include <inttypes.h>

#include "base/escape.h"
#include "base/text.h"
#include "event/trace.h"
#include "views/flush.h"
#include "views/profile/named_tree.h"

// About a tenth of a pixel.
#define LEAST_SHARE 0.0001

enum {
	ROW_HEIGHT = 17,
	TOP_MARGIN = 10,
	CAPTION_HEIGHT = 80
};

static const char style[] =
	"<style>\n"
	":root { font: 12px system-ui, sans-serif; background: #fff; color: #222 }\n"
	"text { fill: currentColor }\n"
	"#boxes { cursor: pointer; color: #111 }\n"
	"#boxes rect { width: 100%; height: 100%; stroke: #fff; stroke-width: .5 }\n"
	"#boxes .found rect { fill: #e060e0 }\n"
	"#boxes .outer { opacity: .5 }\n"
	"#search { cursor: pointer; text-decoration: underline }\n"
	"@media (prefers-color-scheme: dark) {\n"
	"  :root { background: #1b1b1f; color: #ddd }\n"
	"  #boxes rect { stroke: #1b1b1f }\n"
	"}\n"
	"</style>\n";

static const char script[] =
	"<script><![CDATA[\n"
	"const byId = id => document.getElementById(id);\n"
	"const boxes = [...byId('boxes').children].map(node => {\n"
	"  const [x, y, width] = ['x', 'y', 'width'].map(a => parseFloat(node.getAttribute(a)));\n"
	"  return {node, x, y, width, name: node.lastChild.textContent};\n"
	"});\n"
	"const boxOf = event => boxes.find(box => box.node === event.target.parentNode);\n"
	"function zoom(to) {\n"
	"  const holds = (a, b) => a.x <= b.x + b.width / 2 && b.x + b.width / 2 < a.x + a.width;\n"
	"  for (const box of boxes) {\n"
	"    const outer = box.y > to.y && holds(box, to), inner = box.y <= to.y && holds(to, box);\n"
	"    box.node.style.display = outer || inner ? '' : 'none';\n"
	"    box.node.classList.toggle('outer', outer);\n"
	"    box.node.setAttribute('x', (inner ? 100 * (box.x - to.x) / to.width : 0) + '%');\n"
	"    box.node.setAttribute('width', (inner ? 100 * box.width / to.width : 100) + '%');\n"
	"  }\n"
	"}\n"
	"function search(text) {\n"
	"  let share = 0, end = 0;\n"
	"  for (const box of boxes) {\n"
	"    if (box.node.classList.toggle('found', !!text && box.name.includes(text)) &&\n"
	"        box.x + box.width / 2 > end) {\n"
	"      share += box.width;\n"
	"      end = box.x + box.width;\n"
	"    }\n"
	"  }\n"
	"  byId('search').textContent = text ? `${text}: ${share.toFixed(1)}%` : 'Search';\n"
	"}\n"
	"const ask = () => search(prompt('Mark the functions whose names contain'));\n"
	"byId('search').onclick = ask;\n"
	"byId('boxes').onclick = event => zoom(boxOf(event));\n"
	"byId('boxes').onmouseover = event =>\n"
	"  byId('details').textContent = boxOf(event).node.firstChild.textContent;\n"
	"onkeydown = event => {\n"
	"  if (event.key === '/') ask();\n"
	"  if (event.key === 'Escape') zoom(boxes[0]), search('');\n"
	"};\n"
	"onload = () => scrollTo(0, document.documentElement.height.baseVal.value);\n"
	"]]></script>\n";

struct painter {
	const struct named_tree *tree;
	size_t row_count;
	struct buffer *out;
	struct output *output;
};

static size_t count_rows(const struct call_node *node)
{
	size_t most = 0;

	for (size_t i = 0; i < node->child_count; i++) {
		size_t rows = count_rows(&node->children[i]);

		most = MAX(most, rows);
	}
	return node->step_count + most;
}

// Warm for user code, blue for the kernel, grey for threads and what has no name. The shade
// follows the name, so that a function looks the same in every graph.
static void print_colour(struct buffer *out, const struct named_step *step)
{
	unsigned shade = (unsigned)(hash_text(step->name) % 40);

	if (!step->frame || !step->frame->symbol)
		buffer_printf(out, "hsl(40,8%%,%u%%)", 72 + shade / 4);
	else if (step->frame->is_kernel)
		buffer_printf(out, "hsl(%u,65%%,74%%)", 180 + shade);
	else
		buffer_printf(out, "hsl(%u,90%%,68%%)", 10 + shade);
}

static double percent_of_all(const struct painter *painter, uint64_t period)
{
	return 100.0 * (double)period / (double)MAX(painter->tree->root.period, 1);
}

static void print_box(const struct painter *painter, const struct named_step *step,
		      const struct call_node *node, uint64_t offset, size_t row)
{
	struct buffer *out = painter->out;
	double share = percent_of_all(painter, node->period);

	buffer_printf(out, "<svg x=\"%.5f%%\" y=\"%zu\" width=\"%.5f%%\" height=\"%d\"><title>",
		      percent_of_all(painter, offset),
		      TOP_MARGIN + (painter->row_count - 1 - row) * ROW_HEIGHT, share, ROW_HEIGHT);
	buffer_markup(out, step->name);
	buffer_printf(out, " (%" PRIu64 " sample%s, %.2f%%)</title>", node->samples,
		      node->samples == 1 ? "" : "s", share);
	buffer_string(out, "<rect width=\"100%\" height=\"100%\" fill=\"");
	print_colour(out, step);
	buffer_string(out, "\"/><text x=\"4\" y=\"13\">");
	buffer_markup(out, step->name);
	buffer_string(out, "</text></svg>\n");
}

static struct error *print_boxes(const struct painter *painter, const struct call_node *node,
				 uint64_t offset, size_t row)
{
	for (size_t i = 0; i < node->step_count; i++)
		print_box(painter, named_tree_step(painter->tree, node, i), node, offset, row++);
	TRY(flush_if_full(painter->output, painter->out));
	for (size_t i = 0; i < node->child_count; offset += node->children[i++].period)
		TRY(print_boxes(painter, &node->children[i], offset, row));
	return NULL;
}

// It goes below the boxes, where a graph that is higher than the window opens.
static void print_caption(const struct painter *painter, size_t top)
{
	const struct event_choice *events = &painter->tree->events;
	struct buffer *out = painter->out;

	buffer_printf(out, "<svg x=\"1%%\" y=\"%zu\" width=\"98%%\">\n", top);
	buffer_string(out, "<text id=\"details\" y=\"18\"/>\n<text y=\"46\" font-size=\"17\">");
	vector_each(cls, &events->classes) {
		buffer_string(out, cls == events->classes.items ? "" : ", ");
		buffer_markup(out, (*cls)->name.plain);
	}
	buffer_string(out, " in ");
	buffer_markup(out, text_base_name(text_of(events->classes.items[0]->trace->path)));
	buffer_string(out,
		      "</text>\n<text y=\"66\">Click a box to zoom, / to search, Esc to reset. "
		      "The kernel is blue.</text>\n"
		      "<text id=\"search\" x=\"100%\" y=\"46\" text-anchor=\"end\">Search</text>\n"
		      "</svg>\n");
}

static struct error *write_flame_graph(const struct profile_output *to)
{
	static const struct naming naming = { .least_share = LEAST_SHARE };
	AUTO_NAMED_TREE tree = { 0 };
	AUTO_BUFFER out = { 0 };

	TRY(named_tree_build(&tree, to, &naming));
	struct painter painter = { &tree, 1 + count_rows(&tree.root), &out, to->output };
	size_t height = TOP_MARGIN + painter.row_count * ROW_HEIGHT;

	buffer_printf(
		&out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"100%%\" height=\"%zu\">\n%s",
		height + CAPTION_HEIGHT, style);
	buffer_string(&out, "<svg id=\"boxes\" x=\"1%\" width=\"98%\">\n");
	print_box(&painter, &(struct named_step){ .name = TEXT("all") }, &tree.root, 0, 0);
	TRY(print_boxes(&painter, &tree.root, 0, 1));
	buffer_string(&out, "</svg>\n");
	print_caption(&painter, height);
	buffer_printf(&out, "%s</svg>\n", script);
	return output_flush(to->output, &out);
}

const struct profile_writer flame_graph_writer = { FRAMES_BY_FUNCTION, .write = write_flame_graph };
