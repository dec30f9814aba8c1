// A model call: what it was sent, with what is new marked, and what it said.

import { get, path } from "./api.js";
import { folder, h, problem, section } from "./dom.js";
import { count, dotted } from "./format.js";
import { digestOf, image, imagesIn } from "./images.js";
import { write } from "./json.js";
import { label, toStep } from "./places.js";
import { longText } from "./values.js";
import { markedWords } from "./words.js";

const MOST_OLD_SHOWN = 4;
const AROUND_CHARS = 80;
const DIGEST = /\[image[^\]]* sha256:([\da-f]{16})\]/g;
const MARKS = { added: "new", edited: "edited", removed: "removed" };

const data = (value) =>
  longText(typeof value !== "string" && write(value)?.length < 100 ? write(value) : value, "pre");

const PARTS = {
  text: (part) => longText(part.content),
  reasoning: (part) => folder("Reasoning", () => longText(part.content)),
  refusal: (part) => [h("p.facts", "Refusal"), longText(part.content)],
  tool_call: (part) => [h("p.facts", "calls ", h("b", part.name), ` · ${part.id}`), data(part.arguments)],
  tool_call_response: (part, imageOf) => [
    h("p.facts", dotted(part.is_error ? "error" : "result", part.name, part.id)),
    data(part.response),
    [...String(write(part.response)).matchAll(DIGEST)].map(([, digest]) => imageOf?.(digest)),
  ],
  media: (part, imageOf) => [
    part.sha256 && imageOf?.(part.sha256),
    h("p.facts", dotted(part.mime_type ?? part.modality, part.size && count(part.size, "byte"), part.uri)),
  ],
  other: (part) => h("p.facts", part.kind),
};

/** Of a system prompt the server gives the lines that differ, and of another message both texts. */
function whatChanged({ diff, was, text }) {
  const lines = (sign) => diff.flatMap((line) => (line[0] === sign ? line.slice(1) : [])).join("\n");
  const sides = diff ? markedWords(lines("-"), lines("+")) : markedWords(was, text);
  const shorten = (run) =>
    run.length > 3 * AROUND_CHARS ? `${run.slice(0, AROUND_CHARS)} … ${run.slice(-AROUND_CHARS)}` : run;
  return sides.map((runs, side) => h("div.text", h("span.facts", side ? "now " : "was "), runs.map(shorten)));
}

function message({ role, parts, finish_reason }, change, imageOf) {
  const content = () => parts.map((part) => (PARTS[part.type] ?? data)(part, imageOf));
  return h(
    "div.message",
    { "data-change": change?.change },
    h(
      "div.role",
      h("span", role),
      change && h("mark", MARKS[change.change]),
      finish_reason && h("span.facts", finish_reason),
    ),
    change?.change === "edited" ? [whatChanged(change), folder("Whole message", content)] : content(),
  );
}

const plain = (role, content) => ({ role, parts: [{ type: "text", content }] });

/** Neighbours that all changed, or that all did not. */
function stretches(rows) {
  const found = [];
  for (const row of rows) {
    if (found.length && !found.at(-1)[0][1] === !row[1]) found.at(-1).push(row);
    else found.push([row]);
  }
  return found;
}

function conversation(request, changes, imageOf) {
  const isSystem = (each) => ["system", "developer"].includes(each.role);
  const changed = changes?.messages ?? [];
  const byIndex = new Map(changed.filter((one) => one.change !== "removed").map((one) => [one.index, one]));
  const prompt = request.messages.findIndex(isSystem);
  const changeOf = (index) => byIndex.get(index) ?? (index === prompt ? changes?.system : null);
  const rows = request.messages.map((each, index) => [each, changeOf(index)]);
  if (request.system && !request.messages.some(isSystem))
    rows.unshift([plain("system", request.system), changes?.system]);
  const gone = changed
    .filter((one) => one.change === "removed")
    .map((one) => [plain(one.role, one.text), one]);
  if (changes?.system?.change === "removed") gone.unshift([plain("system", ""), changes.system]);
  const cards = (some) => some.map(([each, change]) => message(each, change, imageOf));
  return [
    stretches(rows).map((some, index, all) => {
      if (some[0][1] || some.length <= MOST_OLD_SHOWN + 1) return cards(some);
      const inSight = all.length === 1 ? MOST_OLD_SHOWN : 1;
      const title = count(some.length - inSight, index ? "unchanged message" : "earlier message");
      return [folder(title, () => cards(some.slice(0, -inSight))), cards(some.slice(-inSight))];
    }),
    gone.length > 0 &&
      folder(`${count(gone.length, "message")} no longer sent`, () => cards(gone), gone.length < 3),
  ];
}

function otherChanges({ tools = [], settings = {} } = {}) {
  const shown = (value) => write(value ?? null);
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

/** Gives a function from a digest to its image, which comes later. The body is fetched at most once. */
function sentImages(step, runId) {
  let known;
  async function read() {
    const { body } = await get(path`/runs/${runId}/spans/${step.id}/request`).catch(() => ({}));
    return Promise.all([...imagesIn(body)].map(async (one) => [await digestOf(one), one]));
  }
  return (digest) => {
    const place = h("div", { hidden: true });
    (known ??= read()).then((images) => {
      const [, found] = images.find(([whole]) => whole.startsWith(digest)) ?? [];
      if (found) place.replaceWith(image(found));
    });
    return place;
  };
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
        conversation(request, changes, sentImages(step, runId)),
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
