// The frame around the pages. The address says which page shows and can run nothing, so any link to it is harmless.
import { h, useEffect, useState } from '../lib/libraries.js';
import { WRONG_PASSWORD } from './api.js';
import { ObjectPage } from './monitor/object-page.js';
import { StatusPage } from './monitor/status-page.js';
import { ObjectList } from './object-list.js';
import { empty, failure, objectAddress } from './parts.js';
import { SELDOM, usePoll } from './poll.js';
import { QueryPage } from './query/query-page.js';
import { inOurDialect } from './quote.js';

/** @import { DatabaseObject } from './object-list.js' */

function useAddress() {
  const [address, setAddress] = useState(location.hash);
  useEffect(() => {
    const follow = () => setAddress(location.hash);
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);
  return address === '#status' || address.startsWith('#object/') ? address : '#query';
}

/** @param {{onRefused: () => void, onSignOut?: () => void}} props */
export function Workspace({ onRefused, onSignOut }) {
  const address = useAddress();
  const [revision, setRevision] = useState(0); // counts what may have changed definitions
  const [request, setRequest] = useState(/** @type {{sql: string} | undefined} */ (undefined));
  const { tables: [users, listed], error } = usePoll('objects', { period: SELDOM, revision });
  const objects = /** @type {DatabaseObject[] | undefined} */ (listed);
  const refused = error?.code === WRONG_PASSWORD;
  useEffect(() => { if (refused) onRefused(); }, [refused]);
  if (refused || !objects && !error) return null;

  /** @param {string} sql */
  const onQuery = (sql) => {
    setRequest({ sql: users[0].dialect === 'postgres' ? sql : inOurDialect(sql) });
    location.hash = '#query';
  };
  /** @param {string} href @param {string} title */
  const tab = (href, title) => h('a', { href, 'aria-current': href === address ? 'page' : undefined }, title);
  const object = objects?.find((o) => objectAddress(o) === address);

  return h('div', { class: 'workspace' },
    h('header', { class: 'top' },
      h('span', { class: 'brand' }, h('img', { src: 'console/logo.svg', alt: '' }), h('span', null, 'streamsql')),
      h('nav', { 'aria-label': 'Pages' }, tab('#query', 'Query'), tab('#status', 'Status')),
      onSignOut && h('span', { class: 'account' }, h('span', { class: 'muted' }, users?.[0].name), h('button', { onClick: onSignOut }, 'Sign out'))),
    h('main', null,
      failure(error),
      // It stays while other pages show, and so does its live query.
      h(QueryPage, { hidden: address !== '#query', request, revision, onDefined: () => setRevision((n) => n + 1) }),
      address === '#status' && h(StatusPage, null),
      address.startsWith('#object/') && (object ? h(ObjectPage, { key: address, object, onQuery }) : empty('There is no such object, or you have no right on it.'))),
    h(ObjectList, { objects: objects ?? [], address }));
}
