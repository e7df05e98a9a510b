// Talks to the server. Every value arrives as PostgreSQL's text for it, or as null.

/** @typedef {string | null} Value */
/** @typedef {{name: string, oid: number}} Column */
/** @typedef {{columns?: Column[], rows: Value[][], more?: boolean, tag: string}} Result */
/** @typedef {{severity: string, code?: string, message: string, detail?: string, hint?: string, where?: string, position?: number}} Complaint */
/** @typedef {{results: Result[], notices: Complaint[], error?: Complaint, transaction: string, milliseconds: number}} Outcome */
/** @typedef {Record<string, Value>} Row */

export class Refusal extends Error {
  /** @param {Complaint} complaint */
  constructor(complaint) {
    super(complaint.message);
    this.complaint = complaint;
  }
}

/** @param {unknown} error @returns {Complaint} */
export function complaintOf(error) {
  return error instanceof Refusal ? error.complaint : { severity: 'ERROR', message: String(error) };
}

/** The name of the user who is logged in, or null. */
export const currentUser = () => sessionStorage.getItem('user');

/**
 * @template Reply
 * @param {string} method
 * @param {string} path
 * @param {object} [body]
 * @param {RequestInit} [options]
 * @returns {Promise<Reply>}
 */
export async function call(method, path, body, options) {
  const headers = { 'Content-Type': 'application/json', Authorization: `Bearer ${sessionStorage.getItem('token')}` };
  const response = await fetch(`api/${path}`, { method, headers, body: body && JSON.stringify(body), ...options }).catch((error) => {
    throw options?.signal?.aborted ? error : new Refusal({ severity: 'ERROR', message: 'the server cannot be reached', hint: 'Check that it is running.' });
  });
  if (response.ok) return response.json();
  if (response.status === 401 && currentUser() !== null) startOver();
  const isJSON = response.headers.get('Content-Type') === 'application/json';
  throw new Refusal(isJSON ? await response.json() : { severity: 'ERROR', message: await response.text() });
}

/** @param {string} user @param {string} password */
export async function logIn(user, password) {
  /** @type {{token: string}} */
  const { token } = await call('POST', 'login', { user, password });
  sessionStorage.setItem('token', token);
  sessionStorage.setItem('user', user);
  sessionStorage.removeItem('loggedOut');
}

export async function logOut() {
  sessionStorage.setItem('loggedOut', 'yes');
  await call('DELETE', 'login').finally(startOver);
}

/** Loading the page again leaves nothing of the last user's in it. */
function startOver() {
  sessionStorage.removeItem('token');
  sessionStorage.removeItem('user');
  location.reload();
}

/** Runs statements that must all succeed. @param {string[]} statements @param {AbortSignal} [signal] */
export async function query(statements, signal) {
  /** @type {Outcome} */
  const outcome = await call('POST', 'query', { sql: statements.join(';\n') }, { signal });
  if (outcome.error) throw new Refusal(outcome.error);
  return outcome.results;
}

/** @param {Result} result @returns {Row[]} */
export function records({ columns = [], rows }) {
  return rows.map((row) => Object.fromEntries(columns.map(({ name }, i) => [name, row[i]])));
}
