// The flame graph and the table of functions, which show one profile.
import { choice, choose, FILTERS, watch } from "./choice.js";
import { byId, controlById, element } from "./dom.js";
import { FlameGraph } from "./flame.js";
import { formatCount, formatCounted, formatShare } from "./format.js";
import { Profile } from "./profile.js";
import { RARE_STACKS } from "./stacks.js";
import { describeCut, SortedTable } from "./table.js";

/**
 * @import { Recording } from "./recording.js"
 * @import { Paths, Step } from "./stacks.js"
 * @import { TableColumn } from "./table.js"
 * @typedef {{step: Step, self: number, total: number}} FunctionRow as shares of 1
 */

/** @param {FunctionRow} row */
function markButton({ step }) {
	const button = element(
		"button",
		{ type: "button", "aria-pressed": `${choice.marked === step}` },
		step.name,
	);
	button.addEventListener("click", () => {
		choose({ marked: choice.marked === step ? undefined : step });
		button.ariaPressed = `${choice.marked === step}`;
	});
	return button;
}

/** @param {string} title @param {(row: FunctionRow) => number} value @returns {TableColumn<FunctionRow>} */
function shareColumn(title, value) {
	return {
		title,
		style: "number",
		value,
		share: value,
		content: (row) => formatShare(value(row), 1),
	};
}

/** @type {TableColumn<FunctionRow>[]} */
const FUNCTION_COLUMNS = [
	shareColumn("Self", (row) => row.self),
	shareColumn("Total", (row) => row.total),
	{ title: "Function", style: "name", value: (row) => row.step.name, content: markButton },
	{ title: "Binary", style: "aside", value: (row) => row.step.binary },
];

/** @param {Profile} profile @returns {FunctionRow[]} by step */
function functionRows(profile) {
	const { self, total } = profile.byFunction();
	const whole = profile.weight || 1;
	return profile.paths.steps.map((step, i) => ({
		step,
		self: self[i] / whole,
		total: total[i] / whole,
	}));
}

/** @param {Step} step */
function matchesSearch(step) {
	return step.name.toLowerCase().includes(choice.search ?? "");
}

/** @param {Profile} profile @param {boolean[] | undefined} found */
function describeSelection(profile, found) {
	const share = found
		? ` · ${formatShare(profile.weightThrough(found), profile.weight)} match`
		: "";
	return formatCounted(profile.count, "sample") + share;
}

/** @param {Recording} recording @param {Paths} paths */
export function showFunctions(recording, paths) {
	byId("profile").hidden = false;
	const table = new SortedTable(byId("functions"), FUNCTION_COLUMNS, 0);
	const profile = new Profile(recording, paths);
	const flame = new FlameGraph(profile);
	/** @type {FunctionRow[]} */
	let rows = [];

	watch(FILTERS, () => {
		profile.select(choice);
		rows = functionRows(profile);
		const rare = rows[RARE_STACKS].total;
		byId("flame-note").textContent = rare
			? `To bound the page's size, ${formatShare(rare, 1)} lack their callers`
			: "";
	});
	watch([...FILTERS, "isInverted"], () => flame.regrow());
	watch([...FILTERS, "isInverted", "search", "marked"], () => {
		const { marked, search } = choice;
		const found =
			marked || search
				? paths.steps.map((step) => (marked ? step === marked : matchesSearch(step)))
				: undefined;
		flame.highlight(found);
		byId("selected").textContent = describeSelection(profile, found);
	});
	watch(["marked"], () => {
		for (const button of byId("functions").querySelectorAll("[aria-pressed=true]"))
			button.ariaPressed = "false";
	});
	watch([...FILTERS, "search"], () => {
		const listed = rows.filter((row) => row.total && matchesSearch(row.step));
		table.show(listed);
		byId("listed").textContent = formatCount(listed.length) + describeCut(listed.length);
	});
	const inverted = controlById("inverted");
	inverted.addEventListener("change", () => choose({ isInverted: inverted.checked }));
}
