// Links to the page's views.

import { address } from "./state.js";

export { go } from "./state.js";

export const toRun = (id, more = {}) => address({ name: "run", id, ...more });
export const toStep = (id, step) => toRun(id, { tab: "timeline", step });
export const toCompare = (a, b, expect) => address({ name: "compare", a, b, expect });
export const toSearch = (q) => address({ name: "search", q });

/** A step as the server takes it: its number, after its session if that is a child. */
export const label = (step, session) => (session ? `${session}:${step}` : String(step));
