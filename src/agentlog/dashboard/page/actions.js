// What two runs did differently: their tool calls side by side, those that matter first.

import { folder, h, section } from "./dom.js";
import { count, pretty } from "./format.js";
import { write } from "./json.js";
import { label, toStep } from "./places.js";
import { markedWords } from "./words.js";

const MOST_ROWS = 200;
const KINDS = {
  effect: "another effect",
  result: "another result",
  used: "a lookup whose result was used",
  failed: "a call that failed",
  not_compared: "not compared",
  lookup: "a lookup",
  wording: "other wording",
};
const isMinor = (row) => ["lookup", "wording"].includes(row.kind);

function callText(name, args) {
  const named = Object.entries(args ?? {}).map(([key, value]) => `${key}=${write(value)}`);
  return `${name}(${typeof args === "string" ? args : named.join(", ")})`;
}

function action(row, diff) {
  const texts = ["a", "b"].map((side) => row[side] && callText(row.name, row.args[side]));
  const marked = texts.every(Boolean) ? markedWords(...texts) : texts;
  const results = row.differences.filter((one) => one.field.startsWith("result"));
  const cell = (side, index) => {
    const step = row[side];
    if (!step) return h("div.text.absent", "not called");
    return h(
      "div.text",
      h("a", { href: toStep(diff[side].id, label(step.step, step.session)) }, `step ${step.step}`),
      " ",
      h("code", marked[index]),
      results.map((one) => h("p", h("code", `${one.field}: ${pretty(one[side]) ?? "absent"}`))),
      row.errors[side] && h("p.problem", row.errors[side]),
    );
  };
  const about = [row.task, row.change, KINDS[row.kind] ?? row.kind].filter(Boolean).join(" · ");
  return h("div.action", h("p.facts", h("b", row.name), ` ${about}`), h("div.pair", ["a", "b"].map(cell)));
}

export function actionsSection(diff) {
  const some = (rows) => [
    rows.slice(0, MOST_ROWS).map((row) => action(row, diff)),
    rows.length > MOST_ROWS && h("p.facts", `${rows.length - MOST_ROWS} more: agentlog diff lists them`),
  ];
  const minor = diff.actions.filter(isMinor);
  return section(
    "Actions that differ",
    some(diff.actions.filter((row) => !isMinor(row))),
    minor.length > 0 &&
      folder(`${count(minor.length, "difference")} in lookups and wording`, () => some(minor)),
  );
}
