// The time line. Its lanes show the chosen span of time, which also filters the other views.
import { freshPen, ScrollingRows } from "./canvas.js";
import { choice, choose, FILTERS, watch } from "./choice.js";
import { byId, element, onKeys } from "./dom.js";
import { clamp, formatTime } from "./format.js";
import { describeGaps, describeLane, drawLanes, drawOverview, LANE_HEIGHT } from "./lanes.js";
import { LABEL_WIDTH, Ruler } from "./ruler.js";

/** @import { Recording, Span } from "./recording.js" */

const SHORTEST_DRAG = 4; // in pixels
const FEWEST_BINS = 8; // in a span

export class Timeline {
	/** @type {Span | undefined} being dragged out */
	dragged;
	/** The lane under the pointer, or where the keys have led. */
	current = -1;

	/** @param {Recording} recording */
	constructor(recording) {
		const view = byId("lanes");
		this.recording = recording;
		this.lanes = [...recording.cpus, ...recording.threads];
		this.bin = Math.max(recording.samples.bin, recording.runs.bin);
		this.rows = new ScrollingRows(view, LANE_HEIGHT, () => this.draw());
		this.cursor = this.rows.extent.appendChild(element("div", { id: "lane-cursor" }));
		byId("timeline").hidden = false;
		byId("timeline-note").textContent =
			this.bin > 1 ? `Time is in bins of ${formatTime(recording.units, this.bin)}` : "";

		this.selectByDragging(
			byId("overview"),
			() => recording.whole,
			() => this.select(recording.whole),
		);
		this.selectByDragging(
			this.rows.canvas,
			() => this.span,
			(event) => this.toggle(this.rows.locate(event).row),
		);
		view.addEventListener("pointermove", (event) => this.point(this.rows.locate(event).row));
		view.addEventListener("pointerleave", () => this.point(-1));
		view.addEventListener("wheel", (event) => this.zoomByWheel(event), { passive: false });
		onKeys(view, {
			"+": () => this.zoom(1 / 2),
			"=": () => this.zoom(1 / 2),
			"-": () => this.zoom(2),
			ArrowLeft: () => this.pan(-1 / 4),
			ArrowRight: () => this.pan(1 / 4),
			ArrowUp: () => this.walk(-1),
			ArrowDown: () => this.walk(1),
			Enter: () => this.toggle(this.current),
			Escape: () => choose({ span: undefined, cpu: undefined, thread: undefined }),
		});
		watch(FILTERS, () => this.draw());
	}

	get span() {
		return choice.span ?? this.recording.whole;
	}

	/** @param {Span} span */
	ruler(span) {
		return new Ruler(span, this.rows.canvas.clientWidth);
	}

	draw() {
		const { recording, span } = this;
		const { pen, first, end } = this.rows.begin(this.lanes.length);
		const overview = byId("overview");
		pen.translate(0, first * LANE_HEIGHT);
		drawLanes(pen, recording, this.ruler(span), this.lanes.slice(first, end));
		drawOverview(
			freshPen(overview),
			recording,
			this.ruler(recording.whole),
			overview.clientHeight,
		);
		this.ruler(span).drawAxis(byId("axis"), recording.units);
		byId("gaps").textContent = describeGaps(recording.gaps, span);
		this.showSpan();
		this.showCurrent();
	}

	/** Marks the chosen span, or the one being dragged out. */
	showSpan() {
		const { units, whole } = this.recording;
		const shown = this.dragged ?? choice.span;
		/** @param {string} id @param {Span | undefined} span @param {Ruler} ruler */
		const mark = (id, span, ruler) => {
			byId(id).hidden = !span;
			if (!span) return;
			byId(id).style.left = `${ruler.placeOf(span.from)}px`;
			byId(id).style.width = `${ruler.placeOf(span.to) - ruler.placeOf(span.from)}px`;
		};
		mark("overview-span", shown, this.ruler(whole));
		mark("lanes-span", this.dragged, this.ruler(this.span));
		const { from, to } = shown ?? whole;
		const ends = [from, to].map((time) => formatTime(units, time, (to - from) / 100, to));
		byId("range").textContent = shown
			? `${ends.join(" to ")} (${formatTime(units, to - from)})`
			: "";
	}

	showCurrent() {
		const lane = this.lanes[this.current];
		this.cursor.hidden = !lane;
		this.cursor.style.top = `${this.current * LANE_HEIGHT}px`;
		byId("lanes-detail").textContent = lane
			? describeLane(this.recording, lane, this.span)
			: "";
	}

	/** Keeps the span within the recording, and its ends between bins. @param {Span} wanted */
	select(wanted) {
		const { bin } = this;
		const { whole } = this.recording;
		const length = Math.max(Math.round((wanted.to - wanted.from) / bin), FEWEST_BINS) * bin;
		const start = clamp(
			(wanted.from + wanted.to - length) / 2,
			whole.from,
			whole.to - length + bin / 2,
		);
		const from = Math.round(start / bin) * bin;
		choose({
			span: length < whole.to - whole.from - bin ? { from, to: from + length } : undefined,
		});
	}

	/** @param {number} factor @param {number} fixed the time that stays in its place */
	zoom(factor, fixed = (this.span.from + this.span.to) / 2) {
		const { from, to } = this.span;
		this.select({ from: fixed + (from - fixed) * factor, to: fixed + (to - fixed) * factor });
	}

	/** @param {WheelEvent} event */
	zoomByWheel(event) {
		if (!event.ctrlKey) return;
		event.preventDefault();
		const fixed = this.ruler(this.span).timeAt(this.rows.locate(event).x);
		this.zoom(2 ** clamp(event.deltaY / 100, -1, 1), fixed);
	}

	/** @param {number} share of the span's length */
	pan(share) {
		const { from, to } = this.span;
		this.select({ from: from + (to - from) * share, to: to + (to - from) * share });
	}

	/** @param {HTMLElement} canvas @param {() => Span} spanOf @param {(event: PointerEvent) => void} onClick */
	selectByDragging(canvas, spanOf, onClick) {
		let anchor = 0;
		canvas.addEventListener("pointerdown", (event) => {
			anchor = event.offsetX;
			if (event.button === 0) canvas.setPointerCapture(event.pointerId);
		});
		canvas.addEventListener("pointermove", (event) => {
			if (!canvas.hasPointerCapture(event.pointerId)) return;
			const [left, right] = [anchor, event.offsetX].sort((a, b) => a - b);
			const ruler = this.ruler(spanOf());
			const isDrag = right - left >= SHORTEST_DRAG && right > LABEL_WIDTH;
			this.dragged = isDrag
				? { from: ruler.timeAt(left), to: ruler.timeAt(right) }
				: undefined;
			this.showSpan();
		});
		canvas.addEventListener("pointerup", (event) => {
			if (this.dragged) this.select(this.dragged);
			else if (canvas.hasPointerCapture(event.pointerId)) onClick(event);
		});
		canvas.addEventListener("lostpointercapture", () => {
			this.dragged = undefined;
			this.showSpan();
		});
	}

	/** @param {number} row */
	point(row) {
		if (row === this.current) return;
		this.current = row;
		this.showCurrent();
	}

	/** @param {number} direction */
	walk(direction) {
		this.point(clamp(this.current + direction, 0, this.lanes.length - 1));
		this.rows.reveal(this.current);
	}

	/** @param {number} row */
	toggle(row) {
		const lane = this.lanes[row];
		const member = lane?.isCpu ? "cpu" : "thread";
		if (lane) choose({ [member]: choice[member] === lane ? undefined : lane });
	}
}
