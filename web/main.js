// Reads the page's data, and shows each view that it has something for.
import { byId } from "./dom.js";
import { showFilters } from "./filters.js";
import { formatCounted, formatTime, joinFacts } from "./format.js";
import { showFunctions } from "./functions.js";
import { readPayload } from "./payload.js";
import { readRecording } from "./recording.js";
import { Paths } from "./stacks.js";
import { Timeline } from "./timeline.js";
import { showTraffic } from "./traffic.js";

/** @param {import("./recording.js").Recording} recording */
function showHeader({ inputs, events, threads, duration, units, prefix }) {
	const names = inputs.map(({ path }, i) => prefix(i) + path.split("/").filter(Boolean).pop());
	const count = events.reduce((sum, event) => sum + event.count, 0);
	const facts = [
		...new Set(inputs.flatMap(({ format, machine }) => [format, machine])),
		duration && formatTime(units, duration),
		formatCounted(count, "sample"),
		threads.length && formatCounted(threads.length, "thread"),
	];
	document.title = `${names.join(", ")} · crosstrace`;
	byId("title").textContent = names.join(", ");
	byId("facts").textContent = joinFacts(...facts);
}

async function main() {
	const payload = await readPayload(byId("payload").textContent);
	const recording = readRecording(payload);
	const { inputs, contexts, samples, duration, prefix } = recording;
	const traffic = inputs.flatMap((input, i) =>
		input.traffic.map((row) => ({ ...row, device: prefix(i) + row.device })),
	);
	const hasOnlyPackets = traffic.length && !contexts.some((context) => context.thread);

	showHeader(recording);
	byId("summary").textContent = payload.values.summary;
	if (traffic.length) showTraffic(traffic);
	if (!contexts.length || hasOnlyPackets) return;
	showFilters(recording);
	if (duration) new Timeline(recording);
	if (samples.length) showFunctions(recording, new Paths(payload, recording));
}

byId("facts").textContent = "Loading…";
try {
	await main();
} catch (error) {
	byId("facts").textContent = `This page cannot be shown: ${error}`;
	throw error;
} finally {
	document.body.ariaBusy = "false";
}
