// Makes elements. A string always becomes a text node, so nothing that a user wrote can become markup.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes An absent or false one is left out.
 */
export function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value == null) element.removeAttribute(name);
    else element.setAttribute(name, value === true ? '' : String(value));
  }
  return element;
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.filter((child) => child !== false && child != null));
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return fill(setAttributes(document.createElement(tag), attributes), ...children);
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export function svg(tag, attributes, ...children) {
  return fill(setAttributes(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes), ...children);
}

/**
 * Fills an element that is refreshed often, leaving it alone if nothing changed, so that focus and selection last.
 * @param {Element} element
 * @param {Child[]} children
 */
export function refill(element, ...children) {
  const next = fill(/** @type {Element} */ (element.cloneNode()), ...children);
  if (!next.isEqualNode(element)) fill(element, ...next.childNodes);
}

/** @param {string} label @param {() => void} act @param {Attributes} attributes */
export function button(label, act, attributes = {}) {
  const element = h('button', { type: 'button', ...attributes }, label);
  element.addEventListener('click', act);
  return element;
}

/** @param {Child} title @param {Child[]} children */
export function card(title, ...children) {
  return h('section', { class: 'card' }, h('h2', {}, title), ...children);
}

/** Says why there is nothing to show, and what to do. @param {string} title @param {Child[]} children */
export function emptyState(title, ...children) {
  return h('div', { class: 'empty' }, h('strong', {}, title), ...children.map((child) => (typeof child === 'string' ? h('p', {}, child) : child)));
}

/** @param {string} page @param {Record<string, string>} parameters */
export function pageAddress(page, parameters) {
  return `#/${page}?${new URLSearchParams(parameters)}`;
}
