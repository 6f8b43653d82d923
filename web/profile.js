// The chosen samples, added up by path, by function, and as a tree.
import { isChosen } from "./choice.js";
import { NO_STEP } from "./stacks.js";

/**
 * @import { Choice } from "./choice.js"
 * @import { Recording } from "./recording.js"
 * @import { Paths } from "./stacks.js"
 * @typedef {{step: number, level: number, weight: number, count: number, members: number[],
 *            children?: CallNode[]}} CallNode
 */

export class Profile {
	/** @type {number[]} the paths that have samples */
	members = [];
	weight = 0;
	count = 0;

	/** @param {Recording} recording @param {Paths} paths */
	constructor(recording, paths) {
		this.recording = recording;
		this.paths = paths;
		this.weights = new Float64Array(paths.root.length);
		this.counts = new Float64Array(paths.root.length);
	}

	/** @param {Choice} choice */
	select(choice) {
		const { samples, contexts, whole } = this.recording;
		const { from, to } = choice.span ?? whole;
		const passes = contexts.map((context) => isChosen(context, choice));
		// The periods of different events have different units.
		const weights = choice.event ? samples.weight : samples.count;
		this.weights.fill(0);
		this.counts.fill(0);
		for (let row = 0; row < samples.length; row++) {
			const time = samples.time[row];
			if (time < from || time >= to || !passes[samples.context[row]]) continue;
			this.weights[this.paths.ofRow[row]] += weights[row];
			this.counts[this.paths.ofRow[row]] += samples.count[row];
		}
		this.members = [];
		this.weight = this.count = 0;
		for (let path = 0; path < this.counts.length; path++) {
			if (this.counts[path]) this.members.push(path);
			this.weight += this.weights[path];
			this.count += this.counts[path];
		}
	}

	/** By step. Recursion counts once in `total`. */
	byFunction() {
		const { frames, start, end, steps } = this.paths;
		const [self, total] = [new Float64Array(steps.length), new Float64Array(steps.length)];
		const lastPath = new Int32Array(steps.length).fill(-1);
		for (const path of this.members) {
			const weight = this.weights[path];
			self[frames[end[path] - 1]] += weight;
			for (let at = start[path]; at < end[path]; at++) {
				if (lastPath[frames[at]] === path) continue;
				lastPath[frames[at]] = path;
				total[frames[at]] += weight;
			}
		}
		return { self, total };
	}

	/** @param {boolean[]} isWanted by step @returns the weight of the paths that have one */
	weightThrough(isWanted) {
		const { frames, root, start, end } = this.paths;
		let weight = 0;
		for (const path of this.members) {
			let isFound = isWanted[root[path]];
			for (let at = start[path]; at < end[path] && !isFound; at++)
				isFound = isWanted[frames[at]];
			if (isFound) weight += this.weights[path];
		}
		return weight;
	}

	/** @returns {CallNode} */
	tree() {
		const { weight, count, members } = this;
		return { step: NO_STEP, level: 0, weight, count, members };
	}

	/**
	 * The heaviest first. Made on demand, so the cost follows what is wide enough to be drawn.
	 * @param {CallNode} node
	 * @param {boolean} isInverted
	 */
	childrenOf(node, isInverted) {
		if (node.children) return node.children;
		/** @type {Map<number, CallNode>} */
		const byStep = new Map();
		/** @type {CallNode | undefined} */
		let child;
		for (const path of node.members) {
			const step = this.paths.stepAt(path, node.level, isInverted);
			if (step === NO_STEP) continue;
			if (child?.step !== step) child = byStep.get(step);
			if (!child) {
				child = { step, level: node.level + 1, weight: 0, count: 0, members: [] };
				byStep.set(step, child);
			}
			child.weight += this.weights[path];
			child.count += this.counts[path];
			child.members.push(path);
		}
		node.members = [];
		node.children = [...byStep.values()].sort((a, b) => b.weight - a.weight || a.step - b.step);
		return node.children;
	}
}
