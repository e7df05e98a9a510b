// Shows SQL, coloured, with buttons to copy it and to take it to the SQL box.

import { button, h, refill } from './dom.js';
import { editSQL } from './sql_box.js';

const words = 'AND AS ASOF BY CREATE DEFAULT DESC EVENT FILTER FROM FULL GROUP HAVING INSERT INTO IS JOIN KEY LAST LEFT LIMIT MATERIALIZED NOT NULL OF ON OR ORDER OVER SELECT SINK SOURCE STREAM TABLE TIME TIMESTAMP UNION USING VALUES VIEW WHERE WITH';
const token = new RegExp(`('(?:[^']|'')*'|"(?:[^"]|"")*"|--.*|\\b(?:${words.replaceAll(' ', '|')})\\b)`);

/** Splitting puts the tokens at the odd places. @param {string} sql */
function coloured(sql) {
  /** @type {Record<string, string>} */
  const styles = { "'": 'string', '"': 'name', '-': 'muted' };
  return sql.split(token).map((part, i) => (i % 2 ? h('span', { class: styles[part[0]] ?? 'keyword' }, part) : part));
}

export class CodeBlock {
  #sql = '';
  #code = h('code');
  #copy = button('Copy', () => this.#toClipboard());
  element = h('div', { class: 'code' },
    h('pre', { tabindex: 0 }, this.#code),
    h('div', { class: 'actions' }, this.#copy, button('Open in SQL', () => editSQL(this.#sql))));

  constructor(sql = '') {
    this.show(sql);
  }

  /** @param {string} sql */
  show(sql) {
    this.#sql = sql;
    refill(this.#code, ...coloured(sql));
  }

  async #toClipboard() {
    try {
      await navigator.clipboard.writeText(this.#sql);
      this.#copy.textContent = 'Copied';
    } catch {
      // A page that came unencrypted from another machine has no clipboard.
      getSelection()?.selectAllChildren(this.#code);
      this.#copy.textContent = 'Press Ctrl+C';
    }
    setTimeout(() => (this.#copy.textContent = 'Copy'), 2000);
  }
}
