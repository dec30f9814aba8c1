// The forks that led to a run, those made of it, and their notes.

import { get, newestOnly, path, post } from "./api.js";
import { fill, h, patch, problem, section, toast } from "./dom.js";
import { toCompare, toRun, toStep } from "./places.js";
import { verdictPill } from "./verdict.js";

export function lineageTab(run) {
  const [chain, forks] = [h("ol.lineage"), h("div")];
  const field = h("input", { "aria-label": "Note", placeholder: "Add a note to this run", required: true });
  const form = h("form.row", { onsubmit }, field, h("button", "Add note"));
  const load = newestOnly(draw, (error) => fill(chain, problem(error)));
  const verdicts = new Map();
  const update = () =>
    load(Promise.all([get(path`/runs/${run.id}/lineage`), get(path`/runs/${run.id}/forks`)]));

  /** Against its parent. It is asked for once, and again when the fork or this run has moved on. */
  function verdictOf({ id, fork, status }) {
    if (!fork?.expected_output) return null;
    const key = `${id} ${status} ${run.status} ${run.held.length} ${fork.expected_output}`;
    if (!verdicts.has(key)) {
      verdicts.set(key, null);
      get(path`/runs/${fork.session}/diff/${id}`).then(
        (diff) => verdicts.set(key, diff.assertion_result),
        (error) => error.status || verdicts.delete(key),
      );
    }
    return verdicts.get(key);
  }

  function draw([ancestors, children]) {
    const entries = (rows) => rows.map((row) => entry(row, row.id === run.id, verdictOf(row), remove));
    const none = h("p.facts", "None yet. Choose a model call in the timeline, then Edit and fork.");
    patch(chain, entries(ancestors));
    patch(forks, section("Forks of this run", children.length ? h("ul.lineage", entries(children)) : none));
  }

  const remove = (id, notes) =>
    post(path`/runs/${id}/remove-note`, { notes }).then(update, (error) => toast(error.message));

  async function onsubmit(event) {
    event.preventDefault();
    const notes = field.value;
    field.value = "";
    try {
      await post(path`/runs/${run.id}/note`, { notes });
      update();
    } catch (error) {
      field.value ||= notes;
      toast(error.message);
    }
  }

  update();
  return {
    element: h("div.page.narrow", section("What led here", chain, form), forks),
    update: (newer) => ((run = newer), update()),
    tick: update,
  };
}

function entry({ id, fork, notes, missing }, isCurrent, verdict, remove) {
  const origin = fork && [
    "fork of ",
    h("a", { href: toStep(fork.session, fork.span) }, `step ${fork.step}`),
    fork.expected_output && [" · expects ", h("code", fork.expected_output)],
    " · ",
    h("a", { href: toCompare(fork.session, id) }, "compare with its parent"),
  ];
  const note = (text) =>
    h(
      "div.note",
      h("blockquote", text),
      h("button.quiet", { onclick: () => remove(id, text), "aria-label": "Remove note" }, "Remove"),
    );
  return h(
    "li",
    { "aria-current": isCurrent && "true" },
    missing ? h("b", id) : h("a", { href: toRun(id) }, h("b", id)),
    verdict && [" ", verdictPill(verdict)],
    h("span.facts", origin || (missing ? "no longer in the store" : "the original")),
    notes.map(note),
  );
}
