// Unpacks the page's data. src/views/page/payload.h describes its form.

/** @param {string} base64 */
async function inflate(base64) {
	const text = atob(base64);
	const packed = new Uint8Array(text.length);
	for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
	const stream = new Response(packed).body?.pipeThrough(new DecompressionStream("gzip"));
	return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** @param {Uint8Array} planes @param {number} count @param {number} width */
function readColumn(planes, count, width) {
	const numbers = width > 4 ? new Float64Array(count) : new Uint32Array(count);
	for (let plane = 0; plane < width; plane++) {
		const start = plane * count;
		const scale = 256 ** plane;
		for (let i = 0; i < count; i++) numbers[i] += planes[start + i] * scale;
	}
	return numbers;
}

/** @typedef {Uint32Array | Float64Array} Numbers */

/** @param {string} base64 */
export async function readPayload(base64) {
	/** @type {Record<string, any>} */
	const values = {};
	/** @type {Record<string, Numbers>} */
	const columns = {};
	for (let rest = await inflate(base64); rest.length; ) {
		const end = rest.indexOf(10) + 1;
		const line = new TextDecoder().decode(rest.subarray(0, end));
		const { name, value, count = 0, width = 0 } = JSON.parse(line);
		if (value === undefined) columns[name] = readColumn(rest.subarray(end), count, width);
		else values[name] = value;
		rest = rest.subarray(end + count * width);
	}
	return { values, columns };
}
