// One run: its heading, what went wrong or is held, and its tabs.

import { Refusal, get, path } from "./api.js";
import { pauseControls } from "./controls.js";
import { empty, fill, h, patch, toast } from "./dom.js";
import { flowTab } from "./flow.js";
import { count, dotted, pill, runStatus, runTitle, when } from "./format.js";
import { lineageTab } from "./lineage.js";
import { go, label, toCompare, toRun, toStep } from "./places.js";
import { sessionsTab } from "./sessions.js";
import { timelineTab } from "./timeline.js";

const TABS = { timeline: timelineTab, flow: flowTab, lineage: lineageTab, sessions: sessionsTab };

export function runView(opened) {
  const id = opened.id ?? "latest";
  const [heading, banners, tabs, body] = [h("div.heading"), h("div.banners"), h("nav.tabs"), h("div.tab")];
  const controls = pauseControls(refresh);
  const actions = h(
    "div.actions",
    controls.buttons,
    h(
      "button",
      { onclick: compare, "aria-keyshortcuts": "d", title: "Compare with another run (d)" },
      "Compare",
    ),
    h(
      "button",
      { onclick: copyContext, "aria-keyshortcuts": "c", title: "For a coding agent (c)" },
      "Copy context",
    ),
  );
  const element = h("div.run-view");
  let [place, run, verdict, tab] = [opened];

  function compare() {
    go(toCompare(run.fork?.session, run.id));
  }

  async function copyContext() {
    try {
      await navigator.clipboard.writeText((await get(path`/runs/${id}/context`)).context);
      toast("Copied. Paste it to your coding agent.");
    } catch (error) {
      toast(`Nothing was copied: ${error.message}`);
    }
  }

  function draw() {
    const name = Object.hasOwn(TABS, place.tab) ? place.tab : "timeline";
    const names = Object.keys(TABS).filter((each) => each !== "sessions" || run.children);
    document.title = `${runTitle(run)} · agentlog`;
    controls.update(run);
    patch(heading, h("h1", h("span.name", runTitle(run)), pill(runStatus(run))), facts(run));
    patch(
      banners,
      heldBanner(run),
      whyBanner(run, verdict),
      run.notices.map((text) => h("p.banner", text)),
    );
    patch(
      tabs,
      names.map((each, index) => tabLink(run, each, index, each === name)),
    );
    if (tab?.name !== name) {
      tab = { name, ...TABS[name](run, place.step ?? run.held[0]?.span_id ?? symptomOf(verdict)) };
      fill(body, tab.element);
    }
  }

  async function refresh() {
    const newer = await get(path`/runs/${id}`).catch((error) => {
      if (!(error instanceof Refusal)) throw error;
      run = null;
      patch(element, empty("This run cannot be shown", error.message));
    });
    if (!newer || JSON.stringify(newer) === JSON.stringify(run)) return;
    const hasGoneWrong = !["ok", "running"].includes(newer.status);
    verdict = hasGoneWrong ? await get(path`/runs/${id}/why`).catch(() => null) : null;
    const newlyHeld = newer.held.find((step) => !run?.held.some((old) => old.span_id === step.span_id));
    if (!run) fill(element, h("header", heading, actions), banners, tabs, body);
    run = newer;
    tab?.update(run, newlyHeld?.span_id);
    draw();
  }

  function move(to) {
    if (to.name !== "run" || to.id !== id || !run) return false;
    place = to;
    if (to.step) tab.reveal?.(to.step);
    draw();
    return true;
  }

  return { element, refresh, move };
}

const symptomOf = (verdict) => verdict?.symptom && label(verdict.symptom.step, verdict.symptom.session);

function tabLink(run, name, index, isCurrent) {
  const options = {
    href: toRun(run.id, { tab: name }),
    "aria-keyshortcuts": index + 1,
    "aria-current": isCurrent && "page",
  };
  return h("a", options, name[0].toUpperCase() + name.slice(1));
}

function facts(run) {
  const git =
    run.git?.commit &&
    `${run.git.branch ?? ""}@${run.git.commit.slice(0, 7)}${run.git.dirty ? " (dirty)" : ""}`;
  return h(
    "p.facts",
    dotted(
      run.id,
      when(run.started),
      count(run.steps, "step"),
      run.tokens && (run.calls_without_usage ? "at least " : "") + count(run.tokens, "token"),
      git,
    ),
    run.parent && [" · in ", h("a", { href: toRun(run.parent) }, run.parent)],
    run.fork && [
      " · fork of ",
      h("a", { href: toStep(run.fork.session, run.fork.span) }, `${run.fork.session} step ${run.fork.step}`),
    ],
  );
}

function heldBanner(run) {
  if (!run.paused) return null;
  const links = run.held.map((step, index) => [
    index > 0 && ", ",
    h("a", { href: toStep(run.id, step.span_id) }, `step ${step.step}`),
  ]);
  const text = links.length
    ? ["Held before ", links, ". It has not been sent. Try an edit in a fork, or let it go on unchanged."]
    : "It will pause before its next model call.";
  return h("p.banner", { "data-status": "paused" }, h("b", "Paused"), h("span", text));
}

function whyBanner(run, verdict) {
  if (!verdict || (verdict.step == null && !verdict.symptom)) return null;
  const link = (step, text) => h("a", { href: toStep(run.id, step) }, text);
  const cause =
    verdict.step != null &&
    link(label(verdict.step, verdict.step_session), `step ${verdict.step} (${verdict.name})`);
  const symptom = verdict.symptom && h("div", link(symptomOf(verdict), verdict.symptom.error));
  const title = { near: "Likely cause", alone: "Found, with no tie to a failure" }[verdict.link] ?? "Cause";
  const reason = cause
    ? [`${title}: the ${verdict.fault}, at `, cause, `: ${verdict.reason}`]
    : `Cause unknown: ${verdict.reason}`;
  return h("div.banner", { "data-status": run.status }, h("b", "Why"), h("div", symptom, h("div", reason)));
}
