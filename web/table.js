// A table that sorts by any column, and lists only its first rows.
import { element } from "./dom.js";

/**
 * @template Row
 * @typedef {object} TableColumn
 * @property {string} title
 * @property {"name" | "aside" | "number"} style
 * @property {(row: Row) => number | string} value what it sorts by
 * @property {(row: Row) => Node | string} [content] if that is not the value
 * @property {(row: Row) => number} [share] the length of a number's bar, from 0 to 1
 */

const MOST_TABLE_ROWS = 200;

/** @template Row */
export class SortedTable {
	/** @type {Row[]} */
	rows = [];

	/** @param {HTMLElement} table @param {TableColumn<Row>[]} columns @param {number} sortedBy */
	constructor(table, columns, sortedBy) {
		this.columns = columns;
		this.sortedBy = columns[sortedBy];
		this.isDescending = true;
		this.headings = columns.map((column) => {
			const button = element("button", { type: "button" }, column.title);
			button.addEventListener("click", () => this.sortBy(column));
			return element("th", { class: column.style, scope: "col" }, button);
		});
		this.body = element("tbody", {});
		table.append(element("thead", {}, element("tr", {}, ...this.headings)), this.body);
	}

	/** @param {TableColumn<Row>} column */
	sortBy(column) {
		this.isDescending =
			column === this.sortedBy ? !this.isDescending : column.style === "number";
		this.sortedBy = column;
		this.show(this.rows);
	}

	/** @param {Row[]} rows */
	show(rows) {
		const { value } = this.sortedBy;
		const [direction, order] = this.isDescending ? [-1, "descending"] : [1, "ascending"];
		this.rows = rows.sort(
			(a, b) => direction * (+(value(a) > value(b)) - +(value(a) < value(b))),
		);
		this.headings.forEach((heading, i) => {
			heading.ariaSort = this.columns[i] === this.sortedBy ? order : null;
		});
		const cells = (/** @type {Row} */ row) => this.columns.map((column) => cellOf(column, row));
		this.body.replaceChildren(
			...rows.slice(0, MOST_TABLE_ROWS).map((row) => element("tr", {}, ...cells(row))),
		);
	}
}

/** @template Row @param {TableColumn<Row>} column @param {Row} row */
function cellOf({ style, value, content, share }, row) {
	const cell = element("td", { class: style }, content?.(row) ?? `${value(row)}`);
	cell.title = cell.textContent;
	if (share) cell.style.setProperty("--share", `${100 * share(row) || 0}%`);
	return cell;
}

/** @param {number} count of rows */
export function describeCut(count) {
	return count > MOST_TABLE_ROWS ? `, the first ${MOST_TABLE_ROWS} shown` : "";
}
