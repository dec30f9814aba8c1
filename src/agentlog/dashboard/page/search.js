// Steps of every run that match a search.

import { get, newestOnly } from "./api.js";
import { empty, fill, h, problem } from "./dom.js";
import { count, dotted, pill, tag, when } from "./format.js";
import { toStep } from "./places.js";

const PAGE = 100;
const HINT = [
  'Give words, a "quoted phrase", or filters such as ',
  h("code", "tool=lookup status=error confidence<0.5"),
  ".",
];

export function searchView({ q = "" }) {
  const results = h("div", h("p.facts", "Searching…"));
  const load = newestOnly(draw, (error) => fill(results, problem(error), h("p.facts", HINT)));
  let limit = PAGE;

  function draw(rows) {
    const isCut = rows.length >= limit;
    const more = h("button", { onclick: () => load(get("/search", { q, limit: (limit += PAGE) })) }, "More");
    const tally = h("p.facts", isCut && "The first ", count(rows.length, "step"));
    fill(results, rows.length ? [tally, rows.map(hit), isCut && more] : empty("Nothing matches", HINT));
    results.querySelectorAll("a")[limit - PAGE]?.focus();
  }

  load(get("/search", { q, limit }));
  return { element: h("div.page", h("h1", `Search: ${q}`), results) };
}

function hit(row) {
  return h(
    "a.hit",
    { href: toStep(row.run_id, row.id) },
    tag(row.tag),
    h("span.what", h("span.name", row.name), h("span.gist", row.gist)),
    row.status !== "ok" && pill(row.status),
    h("span.facts", dotted(row.run_id, `step ${row.step}`, when(row.started))),
  );
}
