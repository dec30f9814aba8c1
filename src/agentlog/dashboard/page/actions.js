// What two runs did differently: the tasks that changed, and their tool calls side by side.

import { folder, h, section } from "./dom.js";
import { asValue, count } from "./format.js";
import { write } from "./json.js";
import { followable } from "./origin.js";
import { label, toCompare, toStep } from "./places.js";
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

const some = (rows, draw) => [
  rows.slice(0, MOST_ROWS).map(draw),
  rows.length > MOST_ROWS && h("p.facts", `${rows.length - MOST_ROWS} more: agentlog diff lists them`),
];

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
    const code = (text) => h("code", followable(text, step.session ?? diff[side].id));
    return h(
      "div.text",
      h("a", { href: toStep(diff[side].id, label(step.step, step.session)) }, `step ${step.step}`),
      " ",
      code(marked[index]),
      results.map((one) => h("p", h("code", `${one.field}: `), code(asValue(one[side]) ?? "absent"))),
      row.errors[side] && h("p.problem", row.errors[side]),
    );
  };
  const about = [row.task, row.change, KINDS[row.kind] ?? row.kind].filter(Boolean).join(" · ");
  return h("div.action", h("p.facts", h("b", row.name), ` ${about}`), h("div.pair", ["a", "b"].map(cell)));
}

function changedTasks(tasks) {
  const counts = ["fixed", "broke", "still_failing"].map(
    (key) => `${tasks[key].length} ${key.replace("_", " ")}`,
  );
  const line = ({ task, change, a, b }) =>
    h(
      "p.change",
      h("span.pill", { "data-status": change === "fixed" ? "ok" : "error" }, change),
      h("a", { href: a.session && b.session && toCompare(a.session, b.session) }, task),
      h("span.facts", `${a.result} → ${b.result}`),
    );
  counts.push(`${tasks.still_passing} still passing`);
  if (tasks.no_outcome) counts.push(`${tasks.no_outcome} with no outcome`);
  const tally = h("p.facts", counts.join(" · "));
  return section("Tasks", tally, some(tasks.changed, line));
}

export function actionsSection(diff) {
  const actions = (rows) => some(rows, (row) => action(row, diff));
  const minor = diff.actions.filter(isMinor);
  const differing = section(
    "Actions that differ",
    actions(diff.actions.filter((row) => !isMinor(row))),
    minor.length > 0 &&
      folder(`${count(minor.length, "difference")} in lookups and wording`, () => actions(minor)),
  );
  return [diff.tasks && changedTasks(diff.tasks), differing];
}
