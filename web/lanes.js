// Draws the time line's strips: the whole recording, and each CPU and thread.
import { drawLabel, INK_ON_COLOUR, themed } from "./canvas.js";
import { choice, isChosen } from "./choice.js";
import { formatCounted, formatTime, joinFacts } from "./format.js";
import { Raster } from "./raster.js";
import { LABEL_WIDTH } from "./ruler.js";

/**
 * @import { Pen } from "./canvas.js"
 * @import { Placement } from "./raster.js"
 * @import { Context, Lane, Recording, Rows, Span } from "./recording.js"
 * @import { Ruler } from "./ruler.js"
 */

export const LANE_HEIGHT = 22;
const BAND_HEIGHT = 18;
const BAND_UNDER_RUNS = 4;
const SAMPLE_COLUMN_WIDTH = 2;
const GAP_EDGE = 2;

/** A CPU's lane heeds the chosen thread, and a thread's the chosen CPU. @param {Context} context */
function lanesOf(context) {
	return [
		isChosen(context, { ...choice, cpu: undefined }) ? context.cpu : undefined,
		isChosen(context, { ...choice, thread: undefined }) ? context.thread : undefined,
	];
}

/**
 * Any thread may have run in a CPU's gap, and a gap that names no CPU may be any CPU's.
 * @param {Context} gap @param {Lane} [lane] none for the whole recording
 */
function gapTouches(gap, lane) {
	if (lane && lane.input !== gap.input) return false;
	const cpu = lane?.isCpu ? lane : choice.cpu;
	return !cpu || (gap.input === cpu.input && (gap.cpuId === cpu.id || gap.cpuId === -1));
}

/** @param {Rows} gaps @param {Span} span @param {Lane} [lane] */
export function describeGaps(gaps, { from, to }, lane) {
	const isShown = gaps.contexts.map((gap) => gapTouches(gap, lane));
	let count = 0;
	for (let row = 0; row < gaps.length; row++)
		if (
			isShown[gaps.context[row]] &&
			gaps.time[row] < to &&
			gaps.time[row] + gaps.weight[row] > from
		)
			count += gaps.count[row];
	return count ? `events were lost in ${formatCounted(count, "gap")}` : "";
}

/**
 * Drawn over the bars, so that a short gap shows in a busy lane.
 * @param {Pen} pen @param {Rows} gaps @param {Ruler} ruler
 * @param {(Lane | undefined)[]} lanes @param {number} laneHeight
 */
function drawGaps(pen, gaps, ruler, lanes, laneHeight) {
	const raster = new Raster(
		gaps,
		ruler.span,
		ruler.width / SAMPLE_COLUMN_WIDTH,
		lanes.length,
		(gap) => lanes.flatMap((lane, strip) => (gapTouches(gap, lane) ? strip : [])),
	);
	const [edge, tint] = ["loss", "loss-tint"].map(themed);
	for (let strip = 0; strip < lanes.length; strip++)
		raster.eachStretch(strip, (stretch) => {
			const top = strip * laneHeight + GAP_EDGE;
			pen.fillStyle = tint;
			ruler.fill(pen, stretch, top, laneHeight - 2 * GAP_EDGE);
			pen.fillStyle = edge;
			ruler.fill(pen, stretch, top, GAP_EDGE);
		});
}

/** @param {Pen} pen @param {Recording} recording @param {Ruler} ruler @param {number} height */
export function drawOverview(pen, { samples, runs, gaps }, ruler, height) {
	const raster = new Raster(
		samples.length ? samples : runs,
		ruler.span,
		ruler.width / SAMPLE_COLUMN_WIDTH,
		1,
		(context) => (isChosen(context, choice) ? [0] : []),
	);
	const peak = raster.peak();
	pen.fillStyle = themed("faint");
	pen.fillText("Whole recording", 12, height / 2);
	pen.fillStyle = themed("quiet");
	raster.eachStretch(0, (span, amount) =>
		ruler.fill(pen, span, height, -Math.max((amount / peak) * (height - 4), 1)),
	);
	drawGaps(pen, gaps, ruler, [undefined], height);
}

/**
 * Runs are bars as high as the share of the time that they fill. Samples are bars on one scale.
 * @param {Pen} pen whose origin is the top of the first lane
 * @param {Recording} recording @param {Ruler} ruler @param {Lane[]} lanes
 */
export function drawLanes(pen, recording, ruler, lanes) {
	/** @type {Map<Lane | undefined, number>} */
	const strips = new Map(lanes.map((lane, strip) => [lane, strip]));
	/** @type {Placement} */
	const stripsOf = (context) =>
		strips.has(context.cpu) || strips.has(context.thread)
			? lanesOf(context).flatMap((lane) => strips.get(lane) ?? [])
			: [];
	const { span, width } = ruler;
	const runs = new Raster(recording.runs, span, width, lanes.length, stripsOf);
	const samples = new Raster(
		recording.samples,
		span,
		width / SAMPLE_COLUMN_WIDTH,
		lanes.length,
		stripsOf,
	);
	const [peak, hasRuns] = [samples.peak(), recording.runs.length > 0];
	const sampleBand = hasRuns ? BAND_UNDER_RUNS : BAND_HEIGHT;
	const runBand = BAND_HEIGHT - BAND_UNDER_RUNS - 1;
	const [tone, faint, ink, stripe, tint] = ["thread", "faint", "ink", "stripe", "tint"].map(
		themed,
	);
	const colour = (/** @type {Lane | undefined} */ thread) =>
		thread?.hue ? `hsl(${thread.hue} ${tone})` : faint;

	lanes.forEach((lane, strip) => {
		const top = strip * LANE_HEIGHT + (LANE_HEIGHT - BAND_HEIGHT) / 2;
		pen.fillStyle = stripe;
		ruler.fill(pen, span, top, BAND_HEIGHT);
		pen.fillStyle = tint;
		if (lane === choice.cpu || lane === choice.thread)
			pen.fillRect(0, strip * LANE_HEIGHT, LABEL_WIDTH + width, LANE_HEIGHT);
		pen.fillStyle = colour(lane);
		pen.fillRect(12, top + 5, 8, 8);
		pen.fillStyle = ink;
		drawLabel(pen, lane.label, 26, top + BAND_HEIGHT / 2, LABEL_WIDTH - 32);
		runs.eachStretch(strip, (stretch, time, thread) => {
			const [left, right] = [ruler.placeOf(stretch.from), ruler.placeOf(stretch.to)];
			pen.fillStyle = colour(thread);
			ruler.fill(
				pen,
				stretch,
				top + runBand,
				-Math.max(Math.min(time / runs.step, 1) * runBand, 1),
			);
			pen.fillStyle = INK_ON_COLOUR;
			if (thread && thread !== lane && time === runs.step && right - left > 40)
				drawLabel(pen, thread.label, left + 3, top + runBand / 2 + 1, right - left - 6);
		});
		samples.eachStretch(strip, (stretch, count, thread) => {
			pen.fillStyle = hasRuns ? faint : colour(thread);
			ruler.fill(pen, stretch, top + BAND_HEIGHT, -Math.max((count / peak) * sampleBand, 1));
		});
	});
	drawGaps(pen, recording.gaps, ruler, lanes, LANE_HEIGHT);
}

/** @param {Recording} recording @param {Lane} lane @param {Span} span */
export function describeLane({ contexts, samples, runs, gaps, units }, lane, span) {
	const { from, to } = span;
	const belongs = contexts.map(
		(context) =>
			context.hasTime &&
			(context.cpu === lane || context.thread === lane) &&
			lanesOf(context).includes(lane),
	);
	let [count, time] = [0, 0];
	for (let row = 0; row < samples.length; row++)
		if (belongs[samples.context[row]] && samples.time[row] >= from && samples.time[row] < to)
			count += samples.count[row];
	for (let row = 0; row < runs.length; row++)
		if (belongs[runs.context[row]])
			time += Math.max(
				Math.min(runs.time[row] + runs.weight[row], to) - Math.max(runs.time[row], from),
				0,
			);
	const earlier =
		lane.names.size > 1 ? ` (earlier ${[...lane.names].slice(0, -1).join(", ")})` : "";
	return joinFacts(
		lane.label + earlier,
		formatCounted(count, "sample"),
		time && `ran for ${formatTime(units, time)}`,
		describeGaps(gaps, span, lane),
	);
}
