// The runs, and the steps of every run, that match a search.

import { get, newestOnly } from "./api.js";
import { empty, fill, h, problem, section } from "./dom.js";
import { count, dotted, pill, runTitle, tag, when } from "./format.js";
import { toStep } from "./places.js";
import { runLink } from "./runs.js";

const PAGE = 100;
const MOST_RUNS = 24;
const HINT = [
  'Give words, a "quoted phrase", or filters such as ',
  h("code", "tool=lookup status=failed confidence<0.5"),
  ".",
];

export function searchView({ q = "" }) {
  const results = h("div", h("p.facts", "Searching…"));
  const load = newestOnly(draw, (error) => fill(results, problem(error), h("p.facts", HINT)));
  const ask = () =>
    load(Promise.all([get("/runs", { q, roots: true, limit: MOST_RUNS }), get("/search", { q, limit })]));
  let limit = PAGE;

  function draw([runs, rows]) {
    const isCut = rows.length >= limit;
    const more = h("button", { onclick: () => ((limit += PAGE), ask()) }, "More");
    const tally = (found, most, noun) => [found.length >= most && "The first ", count(found.length, noun)];
    const cards = runs.map((run) => runLink(run));
    fill(
      results,
      section(tally(runs, MOST_RUNS, "run"), runs.length > 0 && h("div.cards", cards)),
      section(tally(rows, limit, "step"), rows.map(hit), isCut && more),
      !runs.length && !rows.length && empty("Nothing matches", HINT),
    );
    results.querySelectorAll("a.hit")[limit - PAGE]?.focus();
  }

  ask();
  return { element: h("div.page", h("h1", `Search: ${q}`), results) };
}

function hit(row) {
  return h(
    "a.hit",
    { href: toStep(row.run_id, row.id), title: row.run_id },
    tag(row.tag),
    h("span.what", h("span.name", row.name), h("span.gist", row.match ?? row.gist)),
    row.status !== "ok" && pill(row.status),
    h("span.facts.name", dotted(runTitle(row.run), `step ${row.step}`, when(row.started))),
  );
}
