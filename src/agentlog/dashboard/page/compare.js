// Two runs side by side.

import { actionsSection } from "./actions.js";
import { get, path, post } from "./api.js";
import { pauseControls } from "./controls.js";
import { empty, fill, h, patch, problem, section } from "./dom.js";
import { forkProgress, isSending } from "./fork_progress.js";
import { asValue, dollars, dotted, duration, number, pill, runStatus, runTitle, tag, when } from "./format.js";
import { followable } from "./origin.js";
import { go, label, toCompare, toRun, toStep } from "./places.js";
import { change } from "./state.js";
import { problemLines, repliesSection, verdictBox } from "./verdict.js";
import { markedWords } from "./words.js";

const MOST_ROWS = 200;
const METRICS = [
  ["latency_ms", "Model latency", duration],
  ["total_tokens", "Tokens", number],
  ["cost_usd", "Cost", dollars],
  ["tool_calls", "Tool calls", number],
];

export function compareView({ a, b = "latest", expect = "" }) {
  const controls = pauseControls(refresh);
  const pickers = [
    h("select", { "aria-label": "Run A", onchange }),
    h("select", { "aria-label": "Run B", onchange }),
  ];
  const links = [h("p.facts"), h("p.facts")];
  const expected = h("input", {
    value: expect,
    "aria-label": "Expected output",
    placeholder: "Text that a good last reply contains",
  });
  const [progress, causes, outcome, details] = [h("div"), h("div.causes"), h("div"), h("div")];
  const progressOf = forkProgress();
  const check = h("form.row", { onsubmit }, h("span.facts", "Expected"), expected, h("button", "Check"));
  const judged = h("div.outcome", outcome, check);
  const sides = h(
    "div.pair.sides",
    pickers.map((picker, side) => h("div.side", h("b", "AB"[side]), h("div", picker, links[side]))),
  );
  const element = h(
    "div.page.compare",
    h(
      "header",
      h("h1", "Compare"),
      h("div.actions", controls.buttons, h("button", { onclick: swap }, "Swap sides")),
    ),
    sides,
    progress,
    causes,
    judged,
    details,
  );
  let versions, fork;

  function onchange() {
    go(toCompare(pickers[0].value, pickers[1].value));
  }

  function swap() {
    go(toCompare(pickers[1].value, pickers[0].value, expect));
  }

  /** A fork keeps what is typed, so that Lineage and `agentlog diff` judge it alike. */
  async function onsubmit(event) {
    event.preventDefault();
    try {
      if (fork) await post(path`/runs/${fork.id}/expectation`, { expected_output: expected.value });
      expect = fork ? "" : expected.value;
      change({ expect });
      versions = null;
      await refresh();
    } catch (error) {
      patch(causes, problem(error));
    }
  }

  async function refresh() {
    try {
      const known = versions ? null : await get("/runs", { roots: true });
      const second = await get(path`/runs/${b}`);
      a ??= second.fork?.session;
      a ??= (
        known.slice(known.findIndex((run) => run.id === second.id) + 1).find((run) => !run.fork) ??
        known.find((run) => run.id !== second.id)
      )?.id;
      if (!a)
        return fill(
          element,
          empty("There is only one run", "Record another, or fork one of its model calls."),
        );
      const runs = [await get(path`/runs/${a}`), second];
      controls.update(runs[0]);
      fork = runs.findLast((run) => run.fork);
      patch(progress, progressOf(runs.findLast(isSending)));
      runs.forEach((run, side) => {
        patch(links[side], h("a", { href: toRun(run.id) }, run.id), pill(runStatus(run)));
        if (known)
          fill(
            pickers[side],
            (known.some((each) => each.id === run.id) ? known : [run, ...known]).map((each) =>
              option(each, run),
            ),
          );
      });
      const newest = runs.map((run) => `${run.version} ${run.paused}`).join();
      if (versions === newest) return;
      const diff = await get(path`/runs/${a}/diff/${b}`, { expected_output: expect });
      if (!versions) expected.value = diff.assertion_result.expected_output ?? "";
      versions = newest;
      judged.hidden = !diff.fork && !hasAny(diff, "model_calls") && !expected.value;
      patch(causes, problemLines(diff.assertion_result));
      patch(outcome, verdictBox(diff.assertion_result, runs[0].paused));
      patch(details, differences(diff, second.notices));
    } catch (error) {
      patch(details, problem(error));
    }
  }

  return { element, refresh };
}

const hasAny = (diff, key) => diff.metrics_delta[key].a > 0 || diff.metrics_delta[key].b > 0;

const option = (run, chosen) =>
  h(
    "option",
    { value: run.id, selected: run.id === chosen.id },
    dotted(runTitle(run).slice(0, 80), when(run.started), run.id),
  );

function metric({ a, b, pct_change: percent }, title, write) {
  const shown = (value) => (value == null ? "unknown" : write(value));
  const delta =
    Boolean(Number(percent)) &&
    h("span.delta", { "data-sign": Math.sign(percent) }, `${percent > 0 ? "+" : ""}${percent}%`);
  return h("div.metric", h("h3", title, delta), h("p", shown(a), " → ", h("b", shown(b))));
}

function differences(diff, notices) {
  const pair = (a, b, absent) => {
    const texts = a != null && b != null ? markedWords(a, b) : [a, b];
    const cell = (text, side) =>
      text == null ? h("div.text.absent", absent) : h("div.text", followable(text, diff["ab"[side]].id));
    return h("div.pair", texts.map(cell));
  };
  const link = (side, step) =>
    step && [
      " ",
      h(
        "a",
        { href: toStep(diff[side].id, label(step.step, step.session)) },
        `${side.toUpperCase()} step ${step.step}`,
      ),
    ];
  const some = (rows, draw) => [
    rows.slice(0, MOST_ROWS).map(draw),
    rows.length > MOST_ROWS && h("p.facts", `${rows.length - MOST_ROWS} more: agentlog diff lists them`),
  ];
  const first = JSON.stringify(diff.first_divergence);
  const message = (row) => [
    h("p.facts", `message ${row.index + 1} · ${row.role} · ${row.change}`),
    pair(row.a, row.b, "not sent"),
  ];
  const step = (row) => [
    h(
      "p.change",
      tag(row.tag),
      h("b", row.name),
      row.change,
      link("a", row.a),
      link("b", row.b),
      JSON.stringify(row) === first && h("mark", "first divergence"),
    ),
    row.error && h("p.problem", row.error),
    row.differences.map((one) => [h("p.facts", one.field), pair(asValue(one.a), asValue(one.b), "absent")]),
  ];
  const usesModels = Boolean(diff.fork) || hasAny(diff, "model_calls");
  // For one resent call that was answered, the messages and the replies have said it all.
  const isTold = diff.fork && !diff.fork.continued && diff.response_diff.b !== null;
  return [
    [...diff.caveats, ...notices].map((text) => h("p.banner", text)),
    actionsSection(diff),
    h(
      "div.metrics",
      METRICS.filter(([key]) => (key === "tool_calls" ? hasAny(diff, key) : usesModels)).map(
        ([key, title, write]) =>
          metric(diff.metrics_delta[key], diff.replies ? `${title}, mean` : title, write),
      ),
    ),
    section("Messages that differ", some(diff.messages_diff, message)),
    diff.replies
      ? repliesSection(diff)
      : usesModels && section("Last reply", pair(diff.response_diff.a, diff.response_diff.b, "no reply")),
    !isTold &&
      section(
        "Steps",
        h(
          "p.facts",
          dotted(...Object.entries(diff.counts).map(([change, n]) => n && `${number(n)} ${change}`)),
        ),
        some(diff.steps, step),
      ),
  ];
}
