// The sessions within a run.

import { get, newestOnly, path } from "./api.js";
import { fill, h, patch, problem } from "./dom.js";
import { runLink } from "./runs.js";

const PAGE = 200;

export function sessionsTab(run) {
  const element = h("div.page.cards");
  let limit = PAGE;
  const more = h("button", { onclick: () => update((limit += PAGE)) }, "More");
  const load = newestOnly(
    (rows) =>
      patch(
        element,
        rows.map((row) => runLink(row)),
        rows.length >= limit && more,
      ),
    (error) => fill(element, problem(error)),
  );
  const update = () => load(get(path`/runs/${run.id}/children`, { limit }));
  update();
  return { element, update };
}
