import { h, render, useState } from '../lib/libraries.js';
import { forgetLogin } from './api.js';
import { SignIn } from './sign-in.js';
import { Workspace } from './workspace.js';

function App() {
  // Whether the server has a password is known only once it asks for one.
  const [access, setAccess] = useState(/** @type {'open' | 'asking' | 'signed in'} */ ('open'));
  const ask = () => {
    forgetLogin();
    setAccess('asking');
  };
  const signOut = () => {
    sessionStorage.clear();
    ask();
  };
  if (access === 'asking') return h(SignIn, { onSignedIn: () => setAccess('signed in') });
  return h(Workspace, { onRefused: ask, onSignOut: access === 'signed in' ? signOut : undefined });
}

render(h(App, null), /** @type {HTMLElement} */ (document.getElementById('app')));
