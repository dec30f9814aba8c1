// A comparison's verdict, with all that limits it, and the replies that it rests on.

import { h, section } from "./dom.js";
import { count } from "./format.js";
import { followable } from "./origin.js";

const MOST_PROBLEMS = 3;
const MOST_REPLIES = 20;
const VERDICTS = {
  improved: ["Improved", "ok"],
  regressed: ["Regressed", "error"],
  both_pass: ["Both pass", "ok"],
  neither_pass: ["Neither passes", "failures"],
  unknown: ["No verdict", "incomplete"],
};
const OF_A_REPLY = ["refused", "filtered", "cut_off"];
const SIDES = ["a", "b"];

const percent = (rate) => `${Math.round(100 * rate)}%`;
const points = (rate) => `${rate > 0 ? "+" : ""}${Math.round(100 * rate)}`;
const markOf = (kind) => `${OF_A_REPLY.includes(kind) ? "reply" : "call"} ${kind.replace("_", " ")}`;
const problemsOf = (result, side) => result.problems?.[side] ?? [];

/** Green is for a verdict with nothing to add. */
function toneOf(result) {
  const tone = VERDICTS[result.verdict][1];
  return tone === "ok" && (result.samples ? result.problems : problemsOf(result, "b").length)
    ? "failures"
    : tone;
}

export function verdictBox(result, isPaused) {
  const passed = (side) => {
    const arm = result.samples?.[side];
    if (!arm) return { true: "passes", false: "fails", null: "has no reply" }[result[`passed_in_${side}`]];
    const interval = arm.interval ? ` (${arm.interval.map(percent).join(" to ")})` : "";
    const more = [arm.failed && `${arm.failed} with no reply`, arm.unsent && `${arm.unsent} not sent`];
    return [`passes ${arm.passed} of ${arm.answered}${interval}`, ...more.filter(Boolean)].join(", ");
  };
  const text = result.expected_output
    ? `A ${passed("a")}, and B ${passed("b")}.`
    : "Say what a good reply contains.";
  const isHeld = isPaused && problemsOf(result, "a").some((problem) => problem.kind === "running");
  const change = result.samples?.difference;
  return h(
    "div.verdict",
    { "data-status": toneOf(result) },
    h("b", VERDICTS[result.verdict][0]),
    h("span", text, isHeld && " Step or resume to hear A's reply."),
    change &&
      h(
        "span",
        `Difference: ${points(change.rate)} points, 95% interval ${change.interval.map(points).join(" to ")}.`,
      ),
  );
}

/** Why calls got no reply, or one that cannot pass. */
export function problemLines(result) {
  return SIDES.flatMap((side) => {
    const [name, arm] = [side.toUpperCase(), result.samples?.[side]];
    const problems = problemsOf(result, side).filter((problem) => problem.kind !== "running");
    const line = ({ text, count: times }) =>
      `${name}${arm ? `, ${times} of ${arm.planned}` : ""}: the call ${text}`;
    const more = problems.slice(MOST_PROBLEMS).reduce((sum, problem) => sum + problem.count, 0);
    const lines = [
      ...problems.slice(0, MOST_PROBLEMS).map(line),
      more && `${name}: ${more} more with other problems`,
    ];
    return lines.filter(Boolean).map((text) => h("p.problem", text));
  });
}

/** In a few words, for a list of forks. */
export function verdictPill(result) {
  const kinds = [
    ...new Set(SIDES.flatMap((side) => problemsOf(result, side).map((problem) => problem.kind))),
  ];
  const marks = problemsOf(result, "b").length || result.samples ? kinds : [];
  const words = [VERDICTS[result.verdict][0].toLowerCase(), ...marks.map(markOf)];
  const title = problemLines(result).map((line) => line.textContent);
  return h("span.pill", { "data-status": toneOf(result), title: title.join("\n") }, words.join(" · "));
}

export function repliesSection(diff) {
  const column = (side) => {
    const rows = diff.replies[side];
    const total = rows.reduce((sum, row) => sum + row.count, 0);
    const mark = (row) => row.problem?.replace("_", " ") ?? { true: "passes", false: "fails" }[row.passed];
    const reply = (row) => [
      h("p.facts", [`${row.count} of ${total}`, mark(row)].filter(Boolean).join(" · ")),
      h("div.text", followable(row.text, diff[side].id)),
    ];
    return h(
      "div.replies",
      rows.length ? rows.slice(0, MOST_REPLIES).map(reply) : h("div.text.absent", "no reply"),
      rows.length > MOST_REPLIES && h("p.facts", `and ${count(rows.length - MOST_REPLIES, "other")}`),
    );
  };
  return section("Replies", h("div.pair", SIDES.map(column)));
}
