// What stands at the top of a run: what is held, why it failed, and how it ended.

import { folder, h } from "./dom.js";
import { count, dotted } from "./format.js";
import { label, toRun, toStep } from "./places.js";

const REFUSED_REQUESTS = ["request_refused", "request_too_long"];
const CAUSES = { near: "Likely cause", alone: "Found, with no tie to a failure" };

export const banner = (title, status, ...body) =>
  h("div.banner", { "data-status": status }, h("b", title), h("div", body));

/** The step to open first: where the failure showed, unless the request that was sent says more. */
export function firstToSee(verdict) {
  const cause = verdict?.step == null ? undefined : label(verdict.step, verdict.step_session);
  return REFUSED_REQUESTS.includes(verdict?.kind) ? cause : (symptomOf(verdict) ?? cause);
}

function symptomOf(verdict) {
  const symptom = verdict?.symptom;
  return symptom?.step == null ? undefined : label(symptom.step, symptom.session);
}

/** A held call sends a fork with the program's own client, and cannot go on meanwhile. */
export function waitingBanner(run) {
  const links = run.waits_for.map((id) => [h("a", { href: toRun(id) }, id), " "]);
  const text = [
    "The program is sending the fork ",
    links,
    "and goes on only when that ends or is cancelled.",
  ];
  return links.length > 0 && banner("Waiting", "paused", text);
}

export function heldBanner(run) {
  if (!run.paused) return null;
  const links = run.held.map((step, index) => [
    index > 0 && ", ",
    h("a", { href: toStep(run.id, step.span_id) }, `step ${step.step}`),
    index === 0 && run.held.length > 1 && " (goes next)",
  ]);
  const held = [
    "Held before ",
    links,
    `. ${links.length > 1 ? "They have" : "It has"} not been sent. Try an edit in a fork, or go on unchanged.`,
  ];
  const ahead = run.passes
    ? `It will send ${count(run.passes, "more model call")}, and then pause.`
    : "It will pause before its next model call.";
  return banner("Paused", "paused", links.length ? held : ahead);
}

export const citedSteps = (steps, runId) =>
  steps.map((one) =>
    h(
      "p.evidence",
      h("a", { href: toStep(runId, label(one.step, one.session)) }, `step ${one.step} (${one.name})`),
      ` ${one.text}`,
    ),
  );

export function whyBanner(run, verdict) {
  if (!verdict || (verdict.step == null && !verdict.symptom)) return null;
  const link = (step, text) => (step ? h("a", { href: toStep(run.id, step) }, text) : text);
  const cause =
    verdict.step != null &&
    link(label(verdict.step, verdict.step_session), `step ${verdict.step} (${verdict.name})`);
  const party = verdict.fault === "undetermined" ? "" : `the ${verdict.fault}, at `;
  const other = verdict.behind ?? verdict.before;
  const isTied = verdict.kind === "never_returned";
  const reason = cause
    ? [`${(!isTied && CAUSES[verdict.link]) || "Cause"}: ${party}`, cause, `: ${verdict.reason}`]
    : `Cause unknown: ${verdict.reason.replace(/^cannot tell: /, "")}`;
  const more = [...citedSteps(verdict.evidence, run.id), ...verdict.notes.map((text) => h("p.facts", text))];
  return banner(
    "Why",
    run.status,
    verdict.symptom && h("div", link(symptomOf(verdict), verdict.symptom.error)),
    other && h("div", verdict.behind ? "Behind it: " : "Before it: ", link(label(other.step, other.session), other.error)),
    h("div", reason),
    verdict.leads.length > 0 && folder("Leads, the likeliest first", () => citedSteps(verdict.leads, run.id), true),
    more.length > 0 && folder("Evidence", () => more, !cause && verdict.leads.length === 0),
  );
}

/** Before Python 3.14 a dump names a thread by its address alone, and its innermost frame says more. */
const threadName = ({ thread, stack }) => (thread.startsWith("0x") ? `thread in ${stack[0]}` : thread);

/** Says nothing that the verdict has said, nor the exit code of an ordinary crash. */
export function endingBanner(run, verdict) {
  const isTold =
    verdict?.symptom?.error === run.ending || (symptomOf(verdict) && run.ending === "exit code 1");
  if ((!run.ending || isTold) && !run.stacks.length) return null;
  const stack = (one, index) =>
    folder(
      dotted(threadName(one), one.pid && `pid ${one.pid}`, one.count > 1 && count(one.count, "thread")),
      () => h("pre", [one.code, ...one.stack].filter(Boolean).join("\n")),
      index === 0,
    );
  if (isTold) return banner("Stacks", run.status, run.stacks.map(stack));
  return banner("Ended", run.status, run.ending && h("div", run.ending), run.stacks.map(stack));
}
