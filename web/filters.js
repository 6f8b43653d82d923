// The bar of menus, the search box and the reset button.
import { choice, choose, FILTERS, watch } from "./choice.js";
import { byId, controlById } from "./dom.js";
import { formatCount } from "./format.js";

/** @import { EventClass, Lane, Recording } from "./recording.js" */

const MOST_MENU_ITEMS = 2000; // the time line has all the rest

/**
 * @template {EventClass | Lane} Item
 * @param {"event" | "thread" | "cpu"} member
 * @param {Item[]} items
 * @param {(item: Item) => string} labelOf
 */
function fillMenu(member, items, labelOf) {
	const menu = controlById(member);
	const optionOf = (/** @type {Item} */ item, /** @type {number} */ index) =>
		new Option(labelOf(item), `${index}`);
	menu.append(new Option("All", "-1"), ...items.slice(0, MOST_MENU_ITEMS).map(optionOf));
	menu.disabled = !items.length;
	menu.addEventListener("change", () => choose({ [member]: items[Number(menu.value)] }));
	watch([member], () => {
		const index = items.indexOf(/** @type {Item} */ (choice[member]));
		if (index >= MOST_MENU_ITEMS && !menu.querySelector(`[value="${index}"]`))
			menu.append(optionOf(items[index], index));
		menu.value = `${index}`;
	});
}

/** @param {Recording} recording */
export function showFilters({ events, threads, cpus }) {
	const search = controlById("search");
	// A profile is of one event; a trace is of all its events together.
	const usualEvent = events.length === 1 ? events[0] : events.find((event) => !event.isTrace);
	/** @type {import("./choice.js").Choice} */
	const usual = {
		event: usualEvent,
		span: undefined,
		cpu: undefined,
		thread: undefined,
		search: undefined,
		marked: undefined,
	};

	byId("filters").hidden = false;
	choose(usual);
	fillMenu("event", events, (event) => `${event.name} (${formatCount(event.count)})`);
	fillMenu("thread", threads, (thread) => thread.label);
	fillMenu("cpu", cpus, (cpu) => cpu.label);
	search.addEventListener("input", () =>
		choose({ search: search.value.toLowerCase() || undefined, marked: undefined }),
	);
	document.addEventListener("keydown", (event) => {
		if (event.key !== "/" || event.target === search) return;
		event.preventDefault();
		search.focus();
	});
	byId("reset").addEventListener("click", () => {
		search.value = "";
		choose(usual);
	});
	/** @type {typeof FILTERS} */
	const members = [...FILTERS, "search", "marked"];
	watch(members, () => {
		controlById("reset").disabled = members.every((member) => choice[member] === usual[member]);
	});
}
