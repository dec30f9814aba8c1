// The list of runs at the side.

import { get } from "./api.js";
import { h, patch } from "./dom.js";
import { count, dotted, runStatus, runTitle, statusWord, when } from "./format.js";
import { go, here, toRun } from "./places.js";

const PAGE = 40;

export function runLink(run, isCurrent = false) {
  const status = runStatus(run);
  const facts = dotted(
    when(run.started),
    run.fork ? `fork of step ${run.fork.step}` : count(run.steps, "step"),
  );
  return h(
    "a.run",
    { href: toRun(run.id), title: run.id, "data-status": status, "aria-current": isCurrent && "page" },
    h("span.dot"),
    h("span.name", runTitle(run)),
    h("span.facts", facts, status !== "ok" && [" · ", h("b", statusWord(status))]),
  );
}

export function runList(element) {
  let runs = [];
  let limit = PAGE;
  const current = () => here().id ?? here().b;

  function mark() {
    const more = runs.length >= limit && h("button.quiet", { onclick: showOlder }, "Older runs");
    patch(
      element,
      runs.map((run) => runLink(run, run.id === current())),
      more,
    );
  }

  async function refresh() {
    runs = await get("/runs", { roots: true, limit });
    mark();
  }

  function showOlder() {
    limit += PAGE;
    refresh();
  }

  function open(by) {
    const next = runs[runs.findIndex((run) => run.id === current()) + by];
    if (next) go(toRun(next.id));
  }

  return { refresh, mark, open, newest: () => runs[0] };
}
