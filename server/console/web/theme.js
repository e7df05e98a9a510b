// Follows the system's light or dark, unless the user has chosen the other.

import { button } from './dom.js';

const systemIsDark = matchMedia('(prefers-color-scheme: dark)');
const systemTheme = () => (systemIsDark.matches ? 'dark' : 'light');
const theme = () => localStorage.getItem('theme') ?? systemTheme();
const otherTheme = () => (theme() === 'dark' ? 'light' : 'dark');

/** A canvas cannot follow CSS, so it listens for the event "themechange". */
export function themeSwitch() {
  const element = button('', () => {
    if (otherTheme() === systemTheme()) localStorage.removeItem('theme');
    else localStorage.setItem('theme', otherTheme());
    apply();
  }, { class: 'quiet theme' });
  function apply() {
    document.documentElement.style.colorScheme = theme();
    element.title = element.ariaLabel = `Switch to ${otherTheme()}`;
    dispatchEvent(new Event('themechange'));
  }
  systemIsDark.addEventListener('change', apply);
  apply();
  return element;
}
