// Text from a trace reaches the document only as text nodes and attribute values.

/** @param {string} id */
export function byId(id) {
	return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id of an input or a select */
export function controlById(id) {
	return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
export function element(tag, attributes, ...children) {
	const made = document.createElement(tag);
	for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
	made.append(...children);
	return made;
}

/**
 * @param {HTMLElement} target
 * @param {Record<string, () => void>} actions by the name of a key
 */
export function onKeys(target, actions) {
	target.addEventListener("keydown", (event) => {
		if (event.ctrlKey || event.metaKey || event.altKey || !actions[event.key]) return;
		event.preventDefault();
		actions[event.key]();
	});
}
