// Follows a value to where it first came from, as `agentlog why --about` does.

import { get, newestOnly, path } from "./api.js";
import { banner, citedSteps } from "./banners.js";
import { fill, h, problem } from "./dom.js";
import { go, label, toRun, toStep } from "./places.js";
import { change, state } from "./state.js";

const MOST_LINKS = 400;
const LONGEST = 200;
// A JSON string, with its colon if it is a key, or else a word with a digit in it, such as an id or an amount.
const VALUE = /("[^"\\\n]*(?:\\.[^"\\\n]*)*")(\s*:)?|-?[\p{L}\p{N}_]+(?:[-.:/@][\p{L}\p{N}_]+)*/gu;

function unquoted(quoted) {
  try {
    return JSON.parse(quoted);
  } catch {
    return quoted.slice(1, -1);
  }
}

/** Gives a function that takes the next so many characters of the runs, with their marks. */
function reading(runs) {
  let [at, used] = [0, 0];
  return (wanted) => {
    const taken = [];
    while (wanted > 0 && at < runs.length) {
      const [run, whole] = [runs[at], textOf(runs[at])];
      const text = whole.slice(used, used + wanted);
      taken.push(run === whole ? text : h(run.localName, text));
      [wanted, used] = [wanted - text.length, used + text.length];
      if (used === whole.length) [at, used] = [at + 1, 0];
    }
    return taken;
  };
}

const textOf = (run) => run.textContent ?? run;

/** A text, or the runs of `markedWords`, with each value in it as a link to its origin in that run. */
export function followable(given, runId = state().id) {
  const runs = [given].flat();
  const [text, take, pieces] = [runs.map(textOf).join(""), reading(runs), []];
  let end = 0;
  for (const { 0: found, 1: quoted, 2: isKey, index } of text.matchAll(VALUE)) {
    const about = quoted ? unquoted(quoted) : /\d/.test(found) && found;
    if (isKey || !about || !about.trim() || about.length > LONGEST) continue;
    const options = { href: toRun(runId, { about }), draggable: "false", tabindex: -1, title: "Follow" };
    pieces.push(take(index - end), h("a.value", options, take(found.length)));
    end = index + found.length;
    if (pieces.length >= 2 * MOST_LINKS) break;
  }
  return [...pieces, take(text.length - end)];
}

export function originPanel(runId) {
  const element = h("div.trail");
  const field = h("input", {
    type: "search",
    placeholder: "Follow a value",
    "aria-label": "Follow a value",
    "aria-keyshortcuts": "o",
  });
  const form = h("form", { onsubmit }, field);
  const load = newestOnly(draw, (error) => say(problem(error)));
  let shown, original;

  function onsubmit(event) {
    event.preventDefault();
    if (field.value.trim()) go(toRun(runId, { about: field.value }));
    else close();
  }

  function close() {
    change({ about: null });
    show();
  }

  function say(...body) {
    const button = h("button.quiet", { onclick: close, "aria-label": "Stop following" }, "✕");
    fill(element, shown && [banner("Origin", "running", body), button]);
  }

  function draw(verdict) {
    const step = label(verdict.step, verdict.step_session);
    const first = h("a", { href: toStep(runId, step) }, `Step ${verdict.step} (${verdict.name})`);
    const further =
      original && h("a", { href: toRun(original, { about: shown }) }, "Follow it in the original run");
    say(h("div", verdict.step != null && [first, ": "], verdict.reason), citedSteps(verdict.evidence, runId), further);
  }

  /** A fork holds only the call that it sent, so the way goes on in the run that it forked. */
  function show(about, fork) {
    original = fork && !fork.continued && fork.session;
    if (about === shown) return;
    field.value = (shown = about) ?? "";
    say("Looking…");
    if (about) element.scrollIntoView({ block: "nearest" });
    if (about) load(get(path`/runs/${runId}/why`, { about }));
  }

  return { element, form, show };
}
