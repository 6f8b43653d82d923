// The payload as the views use it. Times count from the first event.
import { NANOSECONDS, TICKS } from "./format.js";

/**
 * @import { Numbers, readPayload } from "./payload.js"
 * @typedef {Awaited<ReturnType<typeof readPayload>>} Payload
 * @typedef {ReturnType<typeof readRecording>} Recording
 * @typedef {ReturnType<typeof readRows>} Rows
 * @typedef {{device: string, kind: string, packets: number, bytes: number}} Traffic
 * @typedef {{path: string, format: string, machine: string, countsTicks: boolean,
 *            traffic: Traffic[]}} Input
 * @typedef {{name: string, input: number, isTrace: boolean, count: number}} EventClass
 * @typedef {{from: number, to: number}} Span
 *
 * @typedef {object} Lane a CPU or a thread
 * @property {number} input
 * @property {number} id
 * @property {boolean} [isCpu]
 * @property {Set<string>} names all that a thread went by, the latest last
 * @property {string} label
 * @property {number} [hue] of a thread
 * @property {number} runTime
 * @property {number} count of samples
 *
 * @typedef {object} Context who did something, and where
 * @property {number} input
 * @property {EventClass} [event] none for a run or a gap
 * @property {number} cpuId -1 if unknown
 * @property {Lane} [cpu] none for a gap, whose CPU may have no lane
 * @property {Lane} [thread]
 * @property {string} comm the thread's name at the time
 * @property {boolean} hasTime
 */

const THREAD_HUES = [218, 28, 160, 340, 262, 46, 190, 4, 100, 300];

/**
 * A sample weighs its period. A run, or a gap in which events were lost, weighs its length.
 * @param {Payload} payload @param {"samples" | "runs" | "gaps"} name @param {Context[]} contexts
 */
function readRows({ values, columns }, name, contexts) {
	/** @type {{bin: number, timeUnit: number, first: number, last: number}} */
	const { bin, timeUnit, first, last } = values[name];
	const [steps, context, stack, count, weight] = [
		"time",
		"context",
		"stack",
		"count",
		"weight",
	].map((field) => columns[`${name}.${field}`]);
	const time = new Float64Array(steps.length);
	for (let row = 0, now = 0; row < steps.length; row++) {
		now += steps[row] % 2 ? -(steps[row] + 1) / 2 : steps[row] / 2;
		time[row] = now * timeUnit;
	}
	const columnsByName = { time, context, stack, count, weight };
	const areSpans = name !== "samples";
	return { bin, first, last, contexts, areSpans, length: time.length, ...columnsByName };
}

/** @param {Payload} payload */
function readGaps(payload) {
	/** @type {[input: number, cpuId: number][]} */
	const places = payload.values.gapPlaces;
	const contexts = places.map(([input, cpuId]) => ({ input, cpuId, comm: "", hasTime: true }));
	return readRows(payload, "gaps", contexts);
}

/** @param {Map<string, Lane>} lanes @param {number} input @param {number} id */
function findLane(lanes, input, id) {
	if (id === -1) return undefined;
	const key = `${input} ${id}`;
	if (!lanes.has(key))
		lanes.set(key, { input, id, names: new Set(), label: "", runTime: 0, count: 0 });
	return lanes.get(key);
}

/** @param {Rows} samples @param {Rows} runs */
function addUpContexts(samples, runs) {
	for (let row = 0; row < samples.length; row++) {
		const { event, thread } = samples.contexts[samples.context[row]];
		if (event) event.count += samples.count[row];
		if (thread) thread.count += samples.count[row];
	}
	for (let row = 0; row < runs.length; row++) {
		const { thread } = runs.contexts[runs.context[row]];
		if (thread) thread.runTime += runs.weight[row];
	}
}

/** @param {Lane[]} cpus @param {Lane[]} threads @param {(input: number) => string} prefix */
function arrangeLanes(cpus, threads, prefix) {
	cpus.sort((a, b) => a.input - b.input || a.id - b.id);
	threads.sort((a, b) => b.runTime - a.runTime || b.count - a.count);
	for (const cpu of cpus) {
		cpu.label = `${prefix(cpu.input)}CPU ${cpu.id}`;
		cpu.isCpu = true;
	}
	threads.forEach((thread, rank) => {
		thread.label = `${prefix(thread.input)}${[...thread.names].pop() ?? "thread"} ${thread.id}`;
		thread.hue = THREAD_HUES[rank % THREAD_HUES.length];
	});
}

/** @param {Payload} payload */
export function readRecording(payload) {
	const { values } = payload;
	/** @type {Input[]} */
	const inputs = values.inputs;
	/** @type {EventClass[]} */
	const classes = values.events;
	/** @type {[input: number, event: number, cpu: number, tid: number, boolean, string][]} */
	const described = values.contexts;
	/** @type {Map<string, Lane>[]} */
	const [cpusByKey, threadsByKey] = [new Map(), new Map()];
	const prefix = (/** @type {number} */ input) => (inputs.length > 1 ? `[${input + 1}] ` : "");

	/** @type {Context[]} */
	const contexts = described.map(([input, event, cpu, tid, hasTime, comm]) => {
		const thread = findLane(threadsByKey, input, tid);
		if (comm !== `:${tid}`) thread?.names.add(comm);
		return {
			input,
			event: classes[event],
			cpuId: cpu,
			cpu: findLane(cpusByKey, input, cpu),
			thread,
			comm,
			hasTime,
		};
	});
	const samples = readRows(payload, "samples", contexts);
	const runs = readRows(payload, "runs", contexts);
	const [cpus, threads] = [[...cpusByKey.values()], [...threadsByKey.values()]];
	for (const event of classes)
		Object.assign(event, { name: prefix(event.input) + event.name, count: 0 });
	addUpContexts(samples, runs);
	arrangeLanes(cpus, threads, prefix);

	const [first, last] = [Math.min(samples.first, runs.first), Math.max(samples.last, runs.last)];
	const events = classes.filter((event) => event.count).sort((a, b) => b.count - a.count);
	const units = inputs.some((input) => input.countsTicks) ? TICKS : NANOSECONDS;
	/** @type {Span} */
	const whole = { from: Math.floor(first / samples.bin) * samples.bin, to: last + 1 };
	return {
		inputs,
		events,
		contexts,
		cpus,
		threads,
		samples,
		runs,
		gaps: readGaps(payload),
		units,
		whole,
		duration: last - first,
		prefix,
	};
}
