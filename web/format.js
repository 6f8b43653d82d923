// Numbers as people read them.

/** @param {number} count */
export function formatCount(count) {
	return count.toLocaleString("en");
}

/** @param {number} count @param {string} noun */
export function formatCounted(count, noun) {
	return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} part @param {number} whole */
export function formatShare(part, whole) {
	return `${(whole ? (100 * part) / whole : 0).toFixed(2)}%`;
}

/** Leaves out those that are empty or zero. @param {(string | number)[]} facts */
export function joinFacts(...facts) {
	return facts.filter(Boolean).join(" · ");
}

/** @typedef {[size: number, name: string][]} Units the largest first */

/** @type {Units} */
export const NANOSECONDS = [
	[1e9, "s"],
	[1e6, "ms"],
	[1e3, "µs"],
	[1, "ns"],
];
/** @type {Units} */
export const TICKS = [[1, "ticks"]];

/**
 * @param {Units} units
 * @param {number} time
 * @param {number} [precision] the least difference that must show
 * @param {number} [magnitude] what chooses the unit
 */
export function formatTime(units, time, precision = time / 100, magnitude = time) {
	const [size, name] = units.find(([size]) => magnitude >= size) ?? units[units.length - 1];
	const decimals = Math.ceil(Math.log10(size / Math.max(precision, 1)) - 1e-9);
	return `${(time / size).toFixed(Math.max(decimals, 0))} ${name}`;
}

/** @param {number} value @param {number} least @param {number} most */
export function clamp(value, least, most) {
	return Math.max(least, Math.min(value, most));
}
