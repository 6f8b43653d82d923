// The call stacks. A path is a stack with a thread's name as its outermost step.

/**
 * @import { Payload, Recording } from "./recording.js"
 * @typedef {{name: string, binary: string,
 *            kind: "user" | "kernel" | "unnamed" | "event" | "thread"}} Step
 */

export const RARE_STACKS = 0; // the step that stands for callers which were left out
export const NO_STEP = -1;

/**
 * All stacks end to end, and after them `spare` stacks of one step for the caller to fill.
 * @param {Payload} payload
 * @param {number} spare
 */
function expandStacks({ columns }, spare) {
	const [shared, added, steps] = ["shared", "added", "functions"].map(
		(field) => columns[`stacks.${field}`],
	);
	const starts = new Uint32Array(shared.length + spare + 1);
	for (let i = 0; i < shared.length + spare; i++)
		starts[i + 1] = starts[i] + (i < shared.length ? shared[i] + added[i] : 1);
	const frames = new Uint32Array(starts[starts.length - 1]);
	for (let i = 0, at = 0, next = 0; i < shared.length; i++) {
		for (let level = 0; level < shared[i]; level++)
			frames[at++] = frames[starts[i - 1] + level];
		while (at < starts[i + 1]) frames[at++] = steps[next++];
	}
	return { starts, frames, firstSpare: shared.length };
}

/** The distinct keys in order, and where each key is among them. @param {Float64Array} keys */
function rankKeys(keys) {
	/** @type {Map<number, number>} */
	const arrivals = new Map();
	const ranks = new Uint32Array(keys.length);
	for (let i = 0; i < keys.length; i++) {
		const arrival = arrivals.get(keys[i]);
		ranks[i] = arrival ?? arrivals.size;
		if (arrival === undefined) arrivals.set(keys[i], ranks[i]);
	}
	const distinct = new Float64Array(arrivals.keys()).sort();
	const rankOfArrival = new Uint32Array(distinct.length);
	distinct.forEach((key, rank) => {
		rankOfArrival[arrivals.get(key) ?? 0] = rank;
	});
	return { distinct, ranks: ranks.map((arrival) => rankOfArrival[arrival]) };
}

export class Paths {
	/** @param {Payload} payload @param {Recording} recording */
	constructor(payload, { events, contexts, samples }) {
		const { starts, frames, firstSpare } = expandStacks(payload, events.length);
		/** @type {Step[]} */
		this.steps = payload.values.functions;
		this.frames = frames;

		// An event without a stack shows as its own name.
		events.forEach(({ name }, i) => {
			frames[starts[firstSpare + i]] =
				this.steps.push({ name, binary: "", kind: "event" }) - 1;
		});
		const stackOfEvent = new Map(events.map((event, i) => [event, firstSpare + i]));
		const fallbacks = contexts.map(({ event }) => (event && stackOfEvent.get(event)) ?? 0);
		const roots = this.addThreadSteps(contexts.map(({ comm }) => comm));

		const keys = new Float64Array(samples.length);
		for (let row = 0; row < samples.length; row++) {
			const context = samples.context[row];
			const stack = samples.stack[row];
			const isEmpty = starts[stack] === starts[stack + 1];
			keys[row] =
				(roots[context] - roots[0]) * starts.length +
				(isEmpty ? fallbacks[context] : stack);
		}
		// In sorted order, neighbours in the flame graph are neighbours in memory.
		const { distinct, ranks } = rankKeys(keys);
		this.ofRow = ranks;
		this.root = new Uint32Array(distinct.map((key) => roots[0] + key / starts.length));
		this.start = new Uint32Array(distinct.map((key) => starts[key % starts.length]));
		this.end = new Uint32Array(distinct.map((key) => starts[(key % starts.length) + 1]));
	}

	/** @param {string[]} names @returns the step of each */
	addThreadSteps(names) {
		/** @type {Map<string, number>} */
		const known = new Map();
		for (const name of new Set(names))
			known.set(name, this.steps.push({ name, binary: "", kind: "thread" }) - 1);
		return names.map((name) => known.get(name) ?? NO_STEP);
	}

	/** @param {number} path @param {number} level @param {boolean} isInverted */
	stepAt(path, level, isInverted) {
		const depth = this.end[path] - this.start[path];
		if (level > depth) return NO_STEP;
		const inward = isInverted ? depth - level : level;
		return inward ? this.frames[this.start[path] + inward - 1] : this.root[path];
	}
}
