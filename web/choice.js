// What the reader has chosen. Views change it with `choose`, and all redraw from it.

/**
 * @import { Context, EventClass, Lane, Span } from "./recording.js"
 * @import { Step } from "./stacks.js"
 *
 * @typedef {object} Choice where a member is undefined, it leaves nothing out
 * @property {Span} [span]
 * @property {EventClass} [event]
 * @property {Lane} [cpu]
 * @property {Lane} [thread]
 * @property {string} [search]
 * @property {Step} [marked] a function that was picked in the table
 * @property {boolean} [isInverted]
 */

/** @type {Choice} */
export const choice = {};

/** @type {{members: (keyof Choice)[], react: () => void}[]} */
const watchers = [];

/**
 * Calls `react` now, and whenever one of the members changes.
 * @param {(keyof Choice)[]} members
 * @param {() => void} react
 */
export function watch(members, react) {
	watchers.push({ members, react });
	react();
}

/** @param {Choice} changes */
export function choose(changes) {
	const before = { ...choice };
	Object.assign(choice, changes);
	for (const { members, react } of watchers)
		if (members.some((member) => before[member] !== choice[member])) react();
}

/** @type {(keyof Choice)[]} */
export const FILTERS = ["span", "event", "cpu", "thread"];

/** @param {Context} context @param {Choice} by */
export function isChosen(context, by) {
	return (
		(!by.span || context.hasTime) &&
		(!by.event || !context.event || context.event === by.event) &&
		(!by.cpu || context.cpu === by.cpu) &&
		(!by.thread || context.thread === by.thread)
	);
}
