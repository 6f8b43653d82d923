// Drawing: sharp canvases, the theme's colours, and a canvas that scrolls.
import { element } from "./dom.js";

/** @typedef {CanvasRenderingContext2D} Pen */

export const INK_ON_COLOUR = "#16181d";
const DARK_THEME = matchMedia("(prefers-color-scheme: dark)");

/** @param {string} name of a variable in page.css */
export function themed(name) {
	return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/** Clears the canvas, and returns a pen that measures in CSS pixels. @param {HTMLElement} node */
export function freshPen(node) {
	const canvas = /** @type {HTMLCanvasElement} */ (node);
	canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
	canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
	const pen = /** @type {Pen} */ (canvas.getContext("2d"));
	pen.scale(devicePixelRatio, devicePixelRatio);
	pen.font = "12px system-ui, sans-serif";
	pen.textBaseline = "middle";
	return pen;
}

/**
 * Cuts the text to fit.
 * @param {Pen} pen @param {string} text @param {number} x @param {number} y @param {number} room
 */
export function drawLabel(pen, text, x, y, room) {
	let [shown, length] = [text, text.length];
	for (
		let width = pen.measureText(shown).width;
		width > room;
		width = pen.measureText(shown).width
	) {
		length = Math.min(length - 1, Math.floor((length * room) / width));
		if (length < 2) return;
		shown = `${text.slice(0, length)}…`;
	}
	pen.fillText(shown, x, y);
}

/** Any number of rows, of which only those in sight are drawn. */
export class ScrollingRows {
	/** @param {HTMLElement} scroller @param {number} rowHeight @param {() => void} draw */
	constructor(scroller, rowHeight, draw) {
		this.scroller = scroller;
		this.rowHeight = rowHeight;
		this.canvas = element("canvas", {});
		this.extent = scroller.appendChild(element("div", {}, this.canvas));
		scroller.addEventListener("scroll", draw);
		new ResizeObserver(() => requestAnimationFrame(draw)).observe(scroller);
		DARK_THEME.addEventListener("change", draw);
	}

	/** Returns a pen whose origin is the top of row 0, and the rows in sight. @param {number} count */
	begin(count) {
		const { scroller, rowHeight } = this;
		this.extent.style.height = `${count * rowHeight}px`;
		this.canvas.style.height = `${Math.min(scroller.clientHeight, count * rowHeight)}px`;
		const pen = freshPen(this.canvas);
		const top = Math.round(scroller.scrollTop);
		pen.translate(0, -top);
		const end = Math.min(count, Math.ceil((top + scroller.clientHeight) / rowHeight));
		return { pen, first: Math.floor(top / rowHeight), end };
	}

	/** @param {MouseEvent} event */
	locate(event) {
		const { left, top } = this.extent.getBoundingClientRect();
		return { x: event.clientX - left, row: Math.floor((event.clientY - top) / this.rowHeight) };
	}

	/** @param {number} row */
	reveal(row) {
		const { scroller, rowHeight } = this;
		const least = (row + 1) * rowHeight - scroller.clientHeight;
		scroller.scrollTop = Math.min(Math.max(scroller.scrollTop, least), row * rowHeight);
	}
}
