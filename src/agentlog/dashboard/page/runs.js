// The list of runs at the side.

import { get } from "./api.js";
import { h, patch } from "./dom.js";
import { count, dotted, runStatus, runTitle, statusWord, when } from "./format.js";
import { go, toRun } from "./places.js";
import { change, state } from "./state.js";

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
    h("span.facts", status !== "ok" && h("b", statusWord(status)), h("span.name", facts)),
  );
}

export function runList(element, failedOnly) {
  let [runs, limit, listed] = [[], PAGE];
  const current = () => state().id ?? state().b;

  function mark() {
    const [id, { failed }] = [current(), state()];
    failedOnly.checked = !!failed;
    patch(
      element,
      failed === listed && runs.map((run) => runLink(run, run.id === id)),
      failed !== listed && h("p.facts", "Looking…"),
      failed && listed && !runs.length && h("p.facts", "No run failed."),
      runs.length >= limit && h("button.quiet", { onclick: showOlder }, "Older runs"),
    );
  }

  async function refresh() {
    const { failed } = state();
    const found = await get("/runs", { roots: true, limit, q: failed && "status=failed" });
    if (failed !== state().failed) return;
    [runs, listed] = [found, failed];
    mark();
  }

  // If this fails, the next regular refresh tries again and says why.
  const refreshNow = () => refresh().catch(() => {});

  function showOlder() {
    limit += PAGE;
    refreshNow();
  }

  function open(by) {
    const next = runs[runs.findIndex((run) => run.id === current()) + by];
    if (next) go(toRun(next.id));
  }

  failedOnly.addEventListener("change", () => {
    change({ failed: failedOnly.checked && "1" });
    mark();
    refreshNow();
  });
  return { refresh, mark, open, newest: () => runs[0] };
}
