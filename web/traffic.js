// PCIe traffic by device and kind of packet.
import { byId } from "./dom.js";
import { formatCount } from "./format.js";
import { describeCut, SortedTable } from "./table.js";

/**
 * @import { Traffic } from "./recording.js"
 * @import { TableColumn } from "./table.js"
 */

/** @param {Traffic[]} rows */
export function showTraffic(rows) {
	/** @param {string} title @param {(row: Traffic) => number} value @returns {TableColumn<Traffic>} */
	const countColumn = (title, value) => {
		const most = rows.reduce((most, row) => Math.max(most, value(row)), 0);
		return {
			title,
			style: "number",
			value,
			content: (row) => formatCount(value(row)),
			share: (row) => value(row) / most,
		};
	};
	/** @type {TableColumn<Traffic>[]} */
	const columns = [
		{ title: "Device", style: "name", value: (row) => row.device },
		{ title: "Kind", style: "name", value: (row) => row.kind },
		countColumn("Packets", (row) => row.packets),
		countColumn("Bytes", (row) => row.bytes),
	];
	new SortedTable(byId("traffic"), columns, 3).show(rows);
	byId("traffic-listed").textContent =
		`${formatCount(rows.length)} rows${describeCut(rows.length)}`;
	byId("pcie").hidden = false;
}
