// Frames the console, and shows the page that the address names.

import { currentUser, logOut, query } from './api.js';
import { showError } from './complaint.js';
import { button, fill, h, setAttributes } from './dom.js';
import { explorerPage } from './explorer/page.js';
import { lineagePage } from './lineage.js';
import { ensureLogin } from './login.js';
import { learnKeywords } from './quote.js';
import { relationPage } from './relation.js';
import { sqlPage } from './sql_box.js';
import { themeSwitch } from './theme.js';

/**
 * A page fills its place, and stops all that it does when the signal says that the user has left.
 * @typedef {(place: HTMLElement, parameters: URLSearchParams, signal: AbortSignal) => Promise<void>} Page
 */

/** @type {{path: string, tab?: string, show: Page}[]} */
const pages = [
  { path: '', tab: 'Lineage', show: lineagePage },
  { path: 'explore', tab: 'Explorer', show: explorerPage },
  { path: 'sql', tab: 'SQL', show: sqlPage },
  { path: 'relation', show: relationPage },
];

const tabs = h('nav', { 'aria-label': 'Pages' });
const account = h('div', { class: 'account' }, themeSwitch());
const main = h('main', { tabindex: -1 });
let visit = new AbortController();

function showPage() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  const [, path, parameters] = /^#?\/?([^?]*)\??(.*)/.exec(location.hash) ?? [];
  const page = pages.find((p) => p.path === path) ?? pages[0];
  for (const tab of tabs.querySelectorAll('a')) setAttributes(tab, { 'aria-current': tab.hash === `#/${page.path}` && 'page' });
  document.title = `${page.tab ?? new URLSearchParams(parameters).get('name')} · Lookback`;
  const place = h('div', { class: 'page' });
  fill(main, place);
  if (document.activeElement === document.body) main.focus({ preventScroll: true });
  page.show(place, new URLSearchParams(parameters), signal).catch((error) => fill(place, showError(error)));
}

fill(document.body, h('header', {}, h('a', { class: 'brand', href: '#/' }, h('img', { src: 'icon.svg', alt: '' }), h('span', {}, 'Lookback')), tabs, account), main);
try {
  await ensureLogin(main);
  await learnKeywords();
  fill(tabs, ...pages.map(({ path, tab }) => tab && h('a', { href: `#/${path}` }, tab)));
  account.prepend(h('span', { class: 'user' }, currentUser()), button('Log out', logOut, { class: 'quiet' }));
  // The server ends a login that it has not heard from for an hour. A failure here shows in the next thing that the user does.
  setInterval(() => query([]).catch(() => {}), 10 * 60_000);
  addEventListener('hashchange', showPage);
  showPage();
} catch (error) {
  fill(main, showError(error));
}
