// Relates times to places on the time line, and draws its axis.
import { freshPen, themed } from "./canvas.js";
import { clamp, formatTime } from "./format.js";

/**
 * @import { Pen } from "./canvas.js"
 * @import { Units } from "./format.js"
 * @import { Span } from "./recording.js"
 */

export const LABEL_WIDTH = 170;
const RIGHT_MARGIN = 2;
const TICK_SPACING = 90;

export class Ruler {
	/** @param {Span} span @param {number} canvasWidth */
	constructor(span, canvasWidth) {
		this.span = span;
		this.width = Math.max(canvasWidth - LABEL_WIDTH - RIGHT_MARGIN, 1);
		this.perPixel = (span.to - span.from) / this.width;
	}

	/** @param {number} time */
	placeOf(time) {
		return LABEL_WIDTH + clamp((time - this.span.from) / this.perPixel, 0, this.width);
	}

	/** @param {number} x */
	timeAt(x) {
		return this.span.from + clamp(x - LABEL_WIDTH, 0, this.width) * this.perPixel;
	}

	/** Between whole pixels, so that neighbours leave no seam. @param {Pen} pen @param {Span} span @param {number} y @param {number} height */
	fill(pen, span, y, height) {
		const [left, right] = [span.from, span.to].map((time) => Math.round(this.placeOf(time)));
		pen.fillRect(left, y, Math.max(right - left, 1), height);
	}

	/** @param {HTMLElement} canvas @param {Units} units */
	drawAxis(canvas, units) {
		const pen = freshPen(canvas);
		const least = Math.max(this.perPixel * TICK_SPACING, 1);
		const decade = 10 ** Math.floor(Math.log10(least));
		const step = decade * ([1, 2, 5].find((factor) => factor * decade >= least) ?? 10);
		const first = Math.ceil(this.span.from / step);
		pen.font = "11px system-ui, sans-serif";
		for (let tick = 0; tick * TICK_SPACING <= this.width; tick++) {
			const time = (first + tick) * step;
			if (time >= this.span.to) break;
			const x = Math.round(this.placeOf(time));
			const label = formatTime(units, time, step, this.span.to);
			pen.fillStyle = themed("quiet");
			pen.fillRect(x, 8, 1, 14);
			pen.fillStyle = themed("faint");
			if (x + 4 + pen.measureText(label).width < canvas.clientWidth)
				pen.fillText(label, x + 4, 13);
		}
	}
}
