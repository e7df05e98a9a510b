// Gets the user logged in.

import { call, currentUser, logIn } from './api.js';
import { showError } from './complaint.js';
import { fill, h } from './dom.js';

const firstRole = 'lookback';

/** Where the server asks for no password, neither does the console. @param {Element} place */
export async function ensureLogin(place) {
  if (currentUser() !== null) return;
  /** @type {{passwords: boolean}} */
  const { passwords } = await call('GET', 'login');
  const ask = () => askForLogin(place, passwords);
  await (passwords || sessionStorage.getItem('loggedOut') ? ask() : logIn(firstRole, '').catch(ask));
}

/** @param {Element} place @param {boolean} passwords @returns {Promise<void>} */
function askForLogin(place, passwords) {
  const user = h('input', { name: 'user', autocomplete: 'username', autocapitalize: 'off', required: true, value: firstRole });
  const password = h('input', { name: 'password', type: 'password', autocomplete: 'current-password', required: passwords });
  const submit = h('button', { class: 'primary' }, 'Log in');
  const trouble = h('div');
  const form = h('form', { class: 'card login' },
    h('h1', {}, 'Log in'),
    h('p', { class: 'muted' }, passwords ? 'Use the same user and password as in psql.' : 'This server asks for a password only from a role that has one.'),
    h('label', {}, 'User', user), h('label', {}, 'Password', password), trouble, submit);
  fill(place, form);
  password.focus();
  return new Promise((resolve) => form.addEventListener('submit', (event) => {
    event.preventDefault();
    submit.disabled = true;
    logIn(user.value, password.value).then(resolve, (error) => {
      fill(trouble, showError(error));
      submit.disabled = false;
      password.select();
    });
  }));
}
