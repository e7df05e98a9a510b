// A field for one key column, which suggests values as the user types.

import { fill, h, setAttributes } from '../dom.js';
import { showValue } from '../table.js';

/** @import {Value} from '../api.js' */

export class KeyField {
  #input = h('input', { role: 'combobox', 'aria-autocomplete': 'list', 'aria-expanded': 'false', autocomplete: 'off', autocapitalize: 'off', spellcheck: 'false' });
  #list = h('ul', { class: 'suggestions', role: 'listbox', hidden: true });
  /** @type {Value[]} */
  #values = [];
  #active = -1;
  #asking = new AbortController();
  /** An input cannot hold NULL or a line break, so the value is kept apart from its text. @type {Value | undefined} */
  #chosen;
  #edited = false;
  #suggest;
  #choose;

  /**
   * @param {string} name @param {number} index
   * @param {(prefix: string, signal: AbortSignal) => Promise<Value[]>} suggest @param {(value: Value) => void} choose
   */
  constructor(name, index, suggest, choose) {
    this.#suggest = suggest;
    this.#choose = choose;
    this.#list.id = `suggestions-${index}`;
    setAttributes(this.#input, { 'aria-controls': this.#list.id });
    this.element = h('div', { class: 'field' }, h('label', {}, h('span', {}, name), this.#input), this.#list);
    this.#input.addEventListener('focus', () => this.#input.select());
    this.#input.addEventListener('click', () => this.#open());
    this.#input.addEventListener('input', () => {
      this.#edited = true;
      this.#open();
    });
    this.#input.addEventListener('blur', () => (this.#edited && this.#input.value ? this.#pick(this.#input.value) : this.show(this.#chosen)));
    this.#input.addEventListener('keydown', (event) => this.#press(event));
    // The input must not lose focus before the click.
    this.#list.addEventListener('mousedown', (event) => event.preventDefault());
  }

  /** @param {Value | undefined} value */
  show(value) {
    this.#asking.abort();
    this.#chosen = value;
    this.#edited = false;
    this.#input.value = value ?? '';
    this.#input.placeholder = value === null ? 'NULL' : value === '' ? 'empty' : 'Type to search';
    this.#setOpen(false);
  }

  /** @param {Value} value */
  #pick(value) {
    this.show(value);
    this.#choose(value);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && this.#list.hidden) this.#open();
    else if (step) this.#activate((Math.max(this.#active, -Math.max(step, 0)) + step + this.#values.length) % this.#values.length);
    else if (event.key === 'Escape') this.show(this.#chosen);
    else if (event.key === 'Enter' && this.#active >= 0) this.#pick(this.#values[this.#active]);
    else if (event.key === 'Enter' && this.#edited && !event.isComposing) this.#pick(this.#input.value);
    else return;
    event.preventDefault();
  }

  async #open() {
    this.#asking.abort();
    const { signal } = (this.#asking = new AbortController());
    this.#activate(-1);
    // A key can be typed in full even if none can be suggested.
    const values = await this.#suggest(this.#edited ? this.#input.value : '', signal).catch(() => []);
    if (signal.aborted) return;
    this.#values = values;
    fill(this.#list, ...values.map((value, i) => {
      const option = h('li', { role: 'option', id: `${this.#list.id}-${i}` }, showValue(value));
      option.addEventListener('click', () => this.#pick(value));
      return option;
    }), values.length === 0 && h('li', { class: 'muted' }, 'No key starts with this'));
    this.#setOpen(true);
  }

  /** @param {boolean} open */
  #setOpen(open) {
    this.#list.hidden = !open;
    this.#input.ariaExpanded = String(open);
    this.#activate(-1);
  }

  /** @param {number} index */
  #activate(index) {
    this.#active = index;
    this.#list.querySelectorAll('[role=option]').forEach((option, i) => (option.ariaSelected = String(i === index)));
    setAttributes(this.#input, { 'aria-activedescendant': index >= 0 && `${this.#list.id}-${index}` });
  }
}
