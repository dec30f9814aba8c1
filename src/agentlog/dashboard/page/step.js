// The chosen step, whole.

import { get, newestOnly, path } from "./api.js";
import { crash, thrown } from "./crash.js";
import { empty, fill, folder, h, patch, problem, section } from "./dom.js";
import { openEditor } from "./editor.js";
import { dollars, dotted, duration, number, pill, tag } from "./format.js";
import { modelCall } from "./messages.js";
import { longText, originLink, valueTable } from "./values.js";

const UNENDED = ["running", "incomplete"];
const [LAST_LINES, LAST_CHARS] = [15, 1500];
const OUTPUTS = { reply_so_far: "Reply", stdout: "Standard output", stderr: "Standard error" };

export function stepPane(runId) {
  const element = h("article.detail", { tabindex: 0, "aria-label": "Step" }, empty("No step is chosen"));
  const soFar = h("div.so-far");
  let [shown, wanted, held] = [null, null, []];
  let [asked, loading, hasFailed, drawnOutput] = [0, null, false];
  const load = newestOnly(draw, (error) => {
    [shown, hasFailed] = [null, true];
    patch(element, problem(error));
  });

  function draw(step) {
    const status = held.includes(step.id) ? "held" : step.status;
    const output = JSON.stringify([step.id, step.status, ...Object.keys(OUTPUTS).map((key) => step[key])]);
    if (output !== drawnOutput) fill(soFar, UNENDED.includes(step.status) && outputSoFar(step));
    drawnOutput = output;
    if (shown?.id === step.id && shown.status === status) return;
    if (shown?.id !== step.id) element.scrollTop = 0;
    shown = { id: step.id, status };
    fill(element, heading(step, status, runId), soFar, body(step, runId));
  }

  // One at a time, so that a key held down leaves no queue of steps that were only passed.
  async function show(id) {
    const own = ++asked;
    [wanted, hasFailed] = [id, false];
    await loading;
    if (own === asked) loading = load(get(path`/runs/${runId}/spans/${id}`));
  }

  function update(run) {
    held = run.held.map((step) => step.span_id);
    if (["running", "held"].includes(shown?.status)) show(wanted);
  }

  return { element, show, update, retry: () => hasFailed && show(wanted) };
}

function heading(step, status, runId) {
  const cache = [
    step.usage?.cache_read && `${number(step.usage.cache_read)} read from the cache`,
    step.usage?.cache_write && `${number(step.usage.cache_write)} written to the cache`,
  ].filter(Boolean);
  const cached = cache.length ? ` (${cache.join(", ")})` : "";
  const tokens =
    step.tokens_in != null && `${number(step.tokens_in)} in${cached}, ${number(step.tokens_out ?? 0)} out`;
  const tries = step.attempts?.length > 1 && `tries: ${step.attempts.join(", ")}`;
  const place = `step ${step.step}${step.session === runId ? "" : ` of ${step.session}`}`;
  const facts = dotted(
    place,
    step.fields?.arm && `${step.fields.arm} request`,
    step.ms > 0 && duration(step.ms),
    tokens,
    step.cost_usd != null && (step.unpriced ? "at least " : "") + dollars(step.cost_usd),
    tries,
  );
  const fork = {
    onclick: () => openEditor(runId, step),
    "aria-keyshortcuts": "e",
    title: "Edit and fork (e)",
  };
  return h(
    "header",
    h(
      "div.heading",
      h("h2", tag(step.tag), h("span.name", step.name), status !== "ok" && pill(status)),
      h("p.facts", facts),
    ),
    step.request && h("button", fork, "Edit and fork"),
  );
}

/** The end, which is where the step is stuck. */
function outputSoFar(step) {
  return Object.entries(OUTPUTS).map(([key, title]) => {
    if (!step[key]) return null;
    const end = step[key].slice(-LAST_CHARS).split("\n").slice(-LAST_LINES).join("\n");
    const earlier = step[key].slice(0, -end.length);
    const opener = earlier && folder("Earlier", () => longText(earlier, "pre"));
    return section(`${title} so far`, opener, longText(end, "pre"));
  });
}

function body(step, runId) {
  const whole = step.values ?? {};
  const args = Object.entries(step.args ?? {}).map(([name, d]) => [name, d, whole[`args.${name}`]]);
  const isExchange = step.request || step.reply;
  const result = step.result ?? (!isExchange && step.out);
  const read = step.tag === "llm" ? step.origins : [];
  return [
    step.odd && h("p.banner", { "data-status": "failures" }, h("b", "Odd"), h("span", step.odd)),
    // What the program sent explains a failed model call better than the SDK's frames do.
    step.error && (step.request ? thrown(step.error) : crash(step.error, runId)),
    isExchange && modelCall(step, runId),
    step.error && step.request && folder("Traceback", () => crash(step.error, runId)),
    section(
      "Results in this request",
      read.map((origin) => originLink(origin, runId)),
    ),
    section(
      ["tool", "span", "llm"].includes(step.tag) ? "Arguments" : "Values",
      valueTable(args, step.origins, runId),
    ),
    section("Result", result && valueTable([["", result, whole.result]], [], runId)),
    !UNENDED.includes(step.status) &&
      Object.entries(OUTPUTS).map(([key, title]) => section(title, step[key] && longText(step[key], "pre"))),
    step.fields && folder("Fields", () => longText(step.fields, "pre")),
    folder("As JSON", () => longText(step, "pre")),
  ];
}
