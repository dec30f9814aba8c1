// What is shown is in the address, so that links, Back and Reload work.

import { query } from "./api.js";

export const toRun = (id, more = {}) => `#/run?${query({ id, ...more })}`;
export const toStep = (id, step) => toRun(id, { step });
export const toCompare = (a, b, expect) => `#/compare?${query({ a, b, expect })}`;
export const toSearch = (q) => `#/search?${query({ q })}`;

/** A step as the server takes it: its number, after its session if that is a child. */
export const label = (step, session) => (session ? `${session}:${step}` : String(step));

export function here() {
  const [name, values] = location.hash.replace(/^#\/?/, "").split("?");
  return { ...Object.fromEntries(new URLSearchParams(values)), name };
}

export const go = (place) => location.assign(place);

/** Changes the address without a new entry in the history, and without showing it anew. */
export const note = (place) => history.replaceState(null, "", place);
