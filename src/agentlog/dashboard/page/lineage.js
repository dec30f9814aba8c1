// The forks that led to a run, those made of it, and their notes.

import { get, newestOnly, path, post } from "./api.js";
import { fill, h, patch, problem, section, toast } from "./dom.js";
import { toCompare, toRun, toStep } from "./places.js";

export function lineageTab(run) {
  const [chain, forks] = [h("ol.lineage"), h("div")];
  const field = h("input", { "aria-label": "Note", placeholder: "Add a note to this run", required: true });
  const form = h("form.row", { onsubmit }, field, h("button", "Add note"));
  const load = newestOnly(draw, (error) => fill(chain, problem(error)));
  const update = () =>
    load(Promise.all([get(path`/runs/${run.id}/lineage`), get(path`/runs/${run.id}/forks`)]));

  function draw([ancestors, children]) {
    const none = h("p.facts", "None yet. Choose a model call in the timeline, then Edit and fork.");
    patch(
      chain,
      ancestors.map((each) => entry(each, each.id === run.id)),
    );
    patch(
      forks,
      section(
        "Forks of this run",
        children.length
          ? h(
              "ol.lineage",
              children.map((each) => entry(each)),
            )
          : none,
      ),
    );
  }

  async function onsubmit(event) {
    event.preventDefault();
    try {
      await post(path`/runs/${run.id}/note`, { notes: field.value });
      field.value = "";
      update();
    } catch (error) {
      toast(error.message);
    }
  }

  update();
  return { element: h("div.page.narrow", section("What led here", chain, form), forks), update };
}

function entry({ id, fork, notes, missing }, isCurrent = false) {
  const origin = fork && [
    "fork of ",
    h("a", { href: toStep(fork.session, fork.span) }, `step ${fork.step}`),
    fork.expected_output && [" · expects ", h("code", fork.expected_output)],
    " · ",
    h("a", { href: toCompare(fork.session, id) }, "compare with its parent"),
  ];
  return h(
    "li",
    { "aria-current": isCurrent && "true" },
    missing ? h("b", id) : h("a", { href: toRun(id) }, h("b", id)),
    h("span.facts", origin || (missing ? "no longer in the store" : "the original")),
    notes.map((text) => h("blockquote", text)),
  );
}
