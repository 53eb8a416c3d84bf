import { h, useEffect, useRef, useState } from '../lib/libraries.js';
import { readTables, setLogin } from './api.js';
import { failure } from './parts.js';

/** @import { Report } from './api.js' */

/** @param {{onSignedIn: () => void}} props */
export function SignIn({ onSignedIn }) {
  const [error, setError] = useState(/** @type {Report | undefined} */ (undefined));
  const user = useRef(/** @type {HTMLInputElement | null} */ (null));
  useEffect(() => user.current?.focus(), []);

  /** @param {Event} event */
  const onSubmit = async (event) => {
    event.preventDefault();
    const form = new FormData(/** @type {HTMLFormElement} */ (event.currentTarget));
    setLogin(`${form.get('user')}`, `${form.get('password')}`);
    const { error } = await readTables('');
    if (error) setError(error);
    else onSignedIn();
  };
  return h('main', { class: 'sign-in' },
    h('form', { class: 'card', onSubmit },
      h('h1', { class: 'brand' }, h('img', { src: 'console/logo.svg', alt: '' }), 'streamsql'),
      h('p', { class: 'muted' }, 'Sign in as a database user. The console can do what that user can.'),
      h('label', null, 'User', h('input', { ref: user, name: 'user', autocomplete: 'username', autocapitalize: 'off', required: true })),
      h('label', null, 'Password', h('input', { name: 'password', type: 'password', autocomplete: 'current-password', required: true })),
      failure(error),
      h('button', { class: 'primary' }, 'Sign in')));
}
