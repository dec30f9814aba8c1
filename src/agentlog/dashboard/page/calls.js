// Recorded function calls as a tree, each with its source lines and the variables that they changed.

import { get, newestOnly, path } from "./api.js";
import { fill, folder, h, problem, section } from "./dom.js";
import { count, number } from "./format.js";
import { shortValue, valueTable } from "./values.js";

const AT_ONCE = 200;
const MOST_SUSPECTS = 3;

export function callsTab(run) {
  const element = h("div.page.calls");
  const load = newestOnly(
    (found) => fill(element, tree(found, run.id)),
    (error) => fill(element, problem(error)),
  );
  const update = () => load(get(path`/runs/${run.id}/calls`));
  update();
  return { element, update };
}

const inPortions = (items, draw) => [
  items.slice(0, AT_ONCE).map(draw),
  items.length > AT_ONCE &&
    folder(`${number(items.length - AT_ONCE)} more`, () => inPortions(items.slice(AT_ONCE), draw)),
];

function title(call) {
  const args = Object.entries(call.args).map(([name, d]) => `${name}=${shortValue(d)}`);
  const ending =
    (call.raised && `raised ${call.raised.t}`) ||
    (call.yields && `yielded ${count(call.yields, "value")}`) ||
    (call.result ? `→ ${shortValue(call.result)}` : "did not return");
  return [
    h("code", h("b", call.fn), `(${args.join(", ")}) `, call.raised ? h("span.problem", ending) : ending),
    h("span.facts", ` ${call.file}:${call.line}`),
  ];
}

function tree({ calls, suspects, notes, total }, runId) {
  const made = Map.groupBy(calls, (call) => `${call.process} ${call.parent}`);
  const values = (named) => valueTable(Object.entries(named ?? {}), [], runId);
  const node = (call, isOpen) => folder(title(call), () => inside(call), isOpen);
  const nodes = (some) => inPortions(some, (call) => node(call, false));

  function inside(call) {
    const children = new Map(made.get(`${call.process} ${call.id}`)?.map((each) => [each.id, each]));
    const placed = new Set(call.lines.flatMap((line) => line.calls));
    const line = (each) =>
      h(
        "div.line",
        h("span.number", each.line),
        h("code", each.line ? each.code : "… lines not recorded"),
        values(each.changed),
        h("div.made", nodes(each.calls.map((id) => children.get(id)).filter(Boolean))),
      );
    const outcome = Object.entries({ returned: call.result, raised: call.raised }).filter(([, d]) => d);
    return h(
      "div.call",
      values(call.args),
      inPortions(call.lines, line),
      nodes([...children.values()].filter((each) => !placed.has(each.id))),
      valueTable([...call.yielded.map((d) => ["yielded", d]), ...outcome], [], runId),
    );
  }

  const likely = suspects.slice(0, MOST_SUSPECTS).flatMap((id) => calls.filter((call) => call.id === id));
  const kept = calls.length < total ? `${number(calls.length)} recorded of ` : "";
  return [
    notes.map((text) => h("p.banner", text)),
    section(
      "Most likely to explain the failure",
      likely.map((call, index) => node(call, index === 0)),
    ),
    section(kept + count(Math.max(total, calls.length), "call"), nodes(calls.filter((call) => !call.parent))),
  ];
}
