// The flame graph. It hangs from its root, so that what matters most is in sight first.
import { drawLabel, INK_ON_COLOUR, ScrollingRows, themed } from "./canvas.js";
import { choice } from "./choice.js";
import { byId, onKeys } from "./dom.js";
import { formatCounted, formatShare, joinFacts } from "./format.js";

/**
 * @import { CallNode, Profile } from "./profile.js"
 * @import { Step } from "./stacks.js"
 * @typedef {{node: CallNode, parent?: Box, x: number, width: number}} Box
 */

const BOX_HEIGHT = 18;
const NARROWEST_BOX = 0.75;
const LEVELS_AHEAD = 4; // laid out below those in sight, so that there is something to scroll to
/** @type {Step} */
const ROOT_STEP = { name: "all", binary: "", kind: "thread" };

/** The shade follows the name, as in the SVG. @param {Step} step @param {Record<string, string>} tones */
function colourOf({ name, kind }, tones) {
	let shade = 0;
	for (let i = 0; i < Math.min(name.length, 40); i++)
		shade = (shade * 31 + name.charCodeAt(i)) % 9973;
	if (kind === "user") return `hsl(${12 + (shade % 34)} ${tones.user})`;
	if (kind === "kernel") return `hsl(${188 + (shade % 34)} ${tones.kernel})`;
	if (kind === "event") return `hsl(${130 + (shade % 44)} ${tones.kernel})`;
	return `hsl(40 ${tones.unnamed})`;
}

export class FlameGraph {
	/** @type {Box[][]} by level, from left to right */
	levels = [];
	/** @type {number[]} the steps from the root to the box that fills the width */
	zoom = [];
	/** @type {Box | undefined} under the pointer, or where the keys have led */
	current;
	/** @type {boolean[] | undefined} by step */
	found;

	/** @param {Profile} profile */
	constructor(profile) {
		const view = byId("flame");
		this.profile = profile;
		this.root = profile.tree();
		this.isInverted = false;
		this.laidOutWidth = 0;
		this.rows = new ScrollingRows(view, BOX_HEIGHT, () => this.draw());
		view.addEventListener("pointermove", (event) => this.point(this.boxAt(event)));
		view.addEventListener("pointerleave", () => this.point(undefined));
		view.addEventListener("click", (event) => this.zoomTo(this.boxAt(event)));
		onKeys(view, {
			ArrowUp: () => this.walk((box) => box.parent),
			ArrowDown: () =>
				this.walk((box) =>
					this.levels[box.node.level + 1]?.find(({ parent }) => parent === box),
				),
			ArrowLeft: () => this.walk((box) => this.beside(box, -1)),
			ArrowRight: () => this.walk((box) => this.beside(box, 1)),
			Enter: () => this.zoomTo(this.current),
			Escape: () => this.zoomTo(this.levels[0][0]),
		});
	}

	/** After the profile or the direction has changed. */
	regrow() {
		if (this.isInverted !== !!choice.isInverted) this.zoom = [];
		this.isInverted = !!choice.isInverted;
		this.root = this.profile.tree();
		this.layOut();
	}

	/** @param {boolean[] | undefined} found */
	highlight(found) {
		this.found = found;
		this.draw();
	}

	/** Begins anew, as far along `zoom` as there are samples, and returns the last box. */
	layOut() {
		const width = this.rows.canvas.clientWidth;
		/** @type {Box} */
		let focus = { node: this.root, x: 0, width };
		this.levels = [[focus]];
		for (const step of this.zoom) {
			const node = this.childrenOf(focus).find((child) => child.step === step);
			if (!node) break;
			focus = { node, parent: focus, x: 0, width };
			this.levels.push([focus]);
		}
		this.laidOutWidth = width;
		this.current = undefined;
		return focus;
	}

	/** Lays out further levels, as far as there are any. @param {number} count */
	deepen(count) {
		while (this.levels.length < count) {
			const level = this.levels[this.levels.length - 1].flatMap((box) =>
				this.boxesUnder(box),
			);
			if (!level.length) return;
			this.levels.push(level);
		}
	}

	/** @param {Box} parent */
	boxesUnder(parent) {
		const scale = parent.width / parent.node.weight;
		let end = parent.x;
		return this.childrenOf(parent)
			.filter((node) => node.weight * scale >= NARROWEST_BOX)
			.map((node) => {
				const x = end;
				end += node.weight * scale;
				return { node, parent, x, width: end - x };
			});
	}

	/** @param {Box} box */
	childrenOf(box) {
		return this.profile.childrenOf(box.node, this.isInverted);
	}

	/** @param {Box} box */
	stepOf(box) {
		return this.profile.paths.steps[box.node.step] ?? ROOT_STEP;
	}

	draw() {
		const { scrollTop, clientHeight } = this.rows.scroller;
		if (this.rows.canvas.clientWidth !== this.laidOutWidth) this.layOut();
		this.deepen((scrollTop + clientHeight) / BOX_HEIGHT + LEVELS_AHEAD);
		const { pen, first, end } = this.rows.begin(this.levels.length);
		const tones = Object.fromEntries(
			["user", "kernel", "unnamed"].map((tone) => [tone, themed(tone)]),
		);
		const [faded, faint] = [themed("line"), themed("faint")];
		for (const box of this.levels.slice(first, end).flat()) {
			const y = box.node.level * BOX_HEIGHT;
			const isFaded = this.found
				? !this.found[box.node.step]
				: box.node.level < this.zoom.length;
			pen.fillStyle = isFaded ? faded : colourOf(this.stepOf(box), tones);
			pen.fillRect(box.x, y, box.width - Math.min(1, box.width / 4), BOX_HEIGHT - 1);
			pen.fillStyle = isFaded ? faint : INK_ON_COLOUR;
			if (box.width > 28)
				drawLabel(pen, this.stepOf(box).name, box.x + 4, y + BOX_HEIGHT / 2, box.width - 8);
		}
		if (this.current) {
			const { x, width, node } = this.current;
			pen.strokeStyle = themed("ink");
			pen.strokeRect(x + 0.5, node.level * BOX_HEIGHT + 0.5, width - 2, BOX_HEIGHT - 2);
		}
		byId("flame-detail").textContent = this.current ? this.describe(this.current) : "";
	}

	/** @param {Box} box */
	describe(box) {
		const { name, binary } = this.stepOf(box);
		const share = formatShare(box.node.weight, this.profile.weight);
		return joinFacts(share, formatCounted(box.node.count, "sample"), name, binary);
	}

	/** @param {MouseEvent} event */
	boxAt(event) {
		const { x, row } = this.rows.locate(event);
		return this.levels[row]?.find((box) => box.x <= x && x < box.x + box.width);
	}

	/** @param {Box} box @param {number} direction */
	beside(box, direction) {
		const level = this.levels[box.node.level];
		return level[level.indexOf(box) + direction];
	}

	/** @param {Box | undefined} box */
	point(box) {
		if (box === this.current) return;
		this.current = box;
		this.draw();
	}

	/** @param {(from: Box) => Box | undefined} next */
	walk(next) {
		const from = this.current ?? this.levels[0][0];
		const box = next(from) ?? from;
		this.rows.reveal(box.node.level);
		this.point(box);
	}

	/** @param {Box | undefined} target */
	zoomTo(target) {
		if (!target) return;
		this.zoom = [];
		for (let box = target; box.parent; box = box.parent) this.zoom.unshift(box.node.step);
		this.point(this.layOut());
		this.rows.reveal(target.node.level);
	}
}
