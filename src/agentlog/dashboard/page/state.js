// The page's state is its address, so that links, Back and Reload work.
//
//   #/run?id&tab&step&filter&folded&about   #/compare?a&b&expect   #/search?q   and on each, `failed`
//
// A link names only what it changes. The rest is as it was when that run or comparison was last open.

import { query } from "./api.js";

const left = new Map();
let everywhere = {};

const subject = ({ name, id, a, b }) => JSON.stringify([name, id, a, b]);
export const address = ({ name, ...values }) => `#/${name}?${query(values)}`;

export function state() {
  const [, name, values] = location.hash.match(/^#?\/?([^?]*)\??(.*)/);
  return { ...Object.fromEntries(new URLSearchParams(values)), name };
}

/** Makes no new entry in the history, and does not show the view anew. */
export function change(values) {
  const whole = { ...state(), ...values };
  history.replaceState("whole", "", address(whole));
  left.set(subject(whole), whole);
  everywhere = { failed: whole.failed };
  return state();
}

/** Fills in the address of a link that was just followed. One from the history is whole already. */
export function arrive() {
  const given = state();
  return change(history.state === "whole" ? {} : { ...left.get(subject(given)), ...everywhere, ...given });
}

export const go = (place) => location.assign(place);
