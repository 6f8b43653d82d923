// Adds up samples, runs or gaps in the columns of a picture.

/**
 * @import { Context, Lane, Rows, Span } from "./recording.js"
 * @typedef {(context: Context) => number[]} Placement the strips that a context counts in
 */

export class Raster {
	/**
	 * A column is a whole number of bins, or neighbours would seem to differ when they do not.
	 * @param {Rows} rows samples are counted, and the time of spans is spread
	 * @param {Span} span
	 * @param {number} mostColumns
	 * @param {number} stripCount
	 * @param {Placement} stripsOf
	 */
	constructor(rows, span, mostColumns, stripCount, stripsOf) {
		const { contexts, areSpans } = rows;
		this.step =
			Math.ceil((span.to - span.from) / Math.max(mostColumns, 1) / rows.bin) * rows.bin;
		this.from = Math.floor(span.from / rows.bin) * rows.bin;
		this.width = Math.ceil((span.to - this.from) / this.step);
		this.amounts = new Float64Array(stripCount * this.width);
		/** @type {(Lane | undefined)[]} the thread with the most in each column, if one has half */
		this.owners = new Array(this.amounts.length).fill(undefined);
		this.leads = new Float64Array(this.amounts.length);

		const strips = contexts.map((context) => (context.hasTime ? stripsOf(context) : []));
		const end = this.from + this.width * this.step;
		for (let row = 0; row < rows.length; row++) {
			const start = rows.time[row];
			const stop = start + (areSpans ? rows.weight[row] : 1);
			if (stop <= this.from || start >= end) continue;
			const { thread } = contexts[rows.context[row]];
			const density = areSpans ? 1 : rows.count[row];
			for (const strip of strips[rows.context[row]])
				this.spread(strip, start - this.from, stop - this.from, density, thread);
		}
	}

	/**
	 * @param {number} strip @param {number} start @param {number} stop @param {number} density
	 * @param {Lane | undefined} thread
	 */
	spread(strip, start, stop, density, thread) {
		const { step, width, amounts, owners, leads } = this;
		for (
			let column = Math.max(Math.floor(start / step), 0);
			column < width && column * step < stop;
			column++
		) {
			const amount =
				density * (Math.min(stop, (column + 1) * step) - Math.max(start, column * step));
			const at = strip * width + column;
			amounts[at] += amount;
			// A majority vote in one pass.
			leads[at] += owners[at] === thread ? amount : -amount;
			if (leads[at] < 0) [owners[at], leads[at]] = [thread, -leads[at]];
		}
	}

	peak() {
		return this.amounts.reduce((most, amount) => Math.max(most, amount), 0);
	}

	/**
	 * Visits each stretch of columns that are alike and not empty.
	 * @param {number} strip
	 * @param {(span: Span, amount: number, owner: Lane | undefined) => void} visit
	 */
	eachStretch(strip, visit) {
		const { step, width, amounts, owners } = this;
		for (let column = 0, next = 1; column < width; column = next++) {
			const at = strip * width + column;
			const isAlike = (/** @type {number} */ other) =>
				amounts[other] === amounts[at] && owners[other] === owners[at];
			while (next < width && isAlike(strip * width + next)) next++;
			if (amounts[at])
				visit(
					{ from: this.from + column * step, to: this.from + next * step },
					amounts[at],
					owners[at],
				);
		}
	}
}
