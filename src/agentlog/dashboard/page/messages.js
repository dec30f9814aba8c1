// A model call: what it was sent, with what is new marked, and what it said.

import { get, path } from "./api.js";
import { folder, h, problem, section } from "./dom.js";
import { count, dotted } from "./format.js";
import { label, toStep } from "./places.js";
import { longText } from "./values.js";

const MOST_OLD_SHOWN = 4;
const MARKS = { added: "new", edited: "edited", removed: "removed" };

const data = (value) =>
  longText(
    JSON.stringify(value)?.length < 100 && typeof value !== "string" ? JSON.stringify(value) : value,
    "pre",
  );

const PARTS = {
  text: (part) => longText(part.content),
  reasoning: (part) => folder("Reasoning", () => longText(part.content)),
  refusal: (part) => [h("p.facts", "Refusal"), longText(part.content)],
  tool_call: (part) => [h("p.facts", "calls ", h("b", part.name), ` · ${part.id}`), data(part.arguments)],
  tool_call_response: (part) => [
    h("p.facts", dotted(part.is_error ? "error" : "result", part.name, part.id)),
    data(part.response),
  ],
  media: (part) =>
    h("p.facts", dotted(part.mime_type ?? part.modality, part.size && count(part.size, "byte"), part.uri)),
  other: (part) => h("p.facts", part.kind),
};

function message({ role, parts, finish_reason }, change) {
  return h(
    "div.message",
    { "data-change": change?.change },
    h(
      "div.role",
      h("span", role),
      change && h("mark", MARKS[change.change]),
      finish_reason && h("span.facts", finish_reason),
    ),
    parts.map((part) => (PARTS[part.type] ?? data)(part)),
    change?.was != null && folder("As it was", () => longText(change.was)),
    change?.diff && folder("What changed", () => longText(change.diff.join("\n"), "pre")),
  );
}

const plain = (role, content) => ({ role, parts: [{ type: "text", content }] });

function conversation(request, changes) {
  const isSystem = (each) => ["system", "developer"].includes(each.role);
  const changed = changes?.messages ?? [];
  const byIndex = new Map(changed.filter((one) => one.change !== "removed").map((one) => [one.index, one]));
  const changeOf = (each, index) => (isSystem(each) ? changes?.system : byIndex.get(index));
  const rows = request.messages.map((each, index) => [each, changeOf(each, index)]);
  if (request.system && !request.messages.some(isSystem))
    rows.unshift([plain("system", request.system), changes?.system]);
  const firstNew = rows.findIndex(([, change]) => change);
  const old = firstNew < 0 ? rows.length - MOST_OLD_SHOWN : firstNew - 1;
  const hidden = old > MOST_OLD_SHOWN ? old : 0;
  const gone = changed
    .filter((one) => one.change === "removed")
    .map((one) => [plain(one.role, one.text), one]);
  if (changes?.system?.change === "removed") gone.unshift([plain("system", ""), changes.system]);
  const cards = (some) => some.map(([each, change]) => message(each, change));
  return [
    hidden > 0 && folder(count(hidden, "earlier message"), () => cards(rows.slice(0, hidden))),
    cards(rows.slice(hidden)),
    gone.length > 0 &&
      folder(`${count(gone.length, "message")} no longer sent`, () => cards(gone), gone.length < 3),
  ];
}

function otherChanges({ tools = [], settings = {} } = {}) {
  const shown = (value) => JSON.stringify(value ?? null);
  return [
    ...tools.map((tool) => `tool ${tool.name} was ${tool.change}`),
    ...Object.entries(settings).map(([name, { was, now }]) => `${name}: ${shown(was)} → ${shown(now)}`),
  ].map((text) => h("p", h("mark", text)));
}

function sentBody(step, runId) {
  const element = h("div");
  get(path`/runs/${runId}/spans/${step.id}/request`).then(
    (sent) => element.append(longText(sent.body, "pre")),
    (error) => element.append(problem(error)),
  );
  return element;
}

export function modelCall(step, runId) {
  const { request, reply = [], changes } = step;
  const since =
    changes &&
    h(
      "a",
      { href: toStep(runId, label(changes.since.step, changes.since.session)) },
      `step ${changes.since.step}`,
    );
  const tool = (each) =>
    folder([h("code", each.name), ` ${each.description ?? ""}`], () => longText(each.parameters, "pre"));
  return [
    request &&
      section(
        ["Request", since && h("span.facts", "marked: what is new since ", since)],
        conversation(request, changes),
        otherChanges(changes),
      ),
    section(
      "Reply",
      reply.map((each) => message(each)),
    ),
    request?.tools.length > 0 && folder(count(request.tools.length, "tool"), () => request.tools.map(tool)),
    request &&
      Object.keys(request.settings).length > 0 &&
      folder("Settings", () => longText(request.settings, "pre")),
    request && folder("Request body, as sent", () => sentBody(step, runId)),
  ];
}
