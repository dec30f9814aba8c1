// One run: its heading, its banners and its tabs.

import { Refusal, get, path } from "./api.js";
import { endingBanner, firstToSee, heldBanner, waitingBanner, whyBanner } from "./banners.js";
import { callsTab } from "./calls.js";
import { pauseControls } from "./controls.js";
import { sidesFor } from "./counterpart.js";
import { empty, fill, h, patch, toast } from "./dom.js";
import { failuresBanner, failuresTab } from "./failures.js";
import { forkProgress, isSending } from "./fork_progress.js";
import { flowTab } from "./flow.js";
import { count, dollars, dotted, number, pill, runStatus, runTitle, when } from "./format.js";
import { lineageTab } from "./lineage.js";
import { originPanel } from "./origin.js";
import { go, toCompare, toRun, toStep } from "./places.js";
import { editedStep, samplesBanner } from "./sampled_fork.js";
import { sessionsTab } from "./sessions.js";
import { change, state } from "./state.js";
import { timelineTab } from "./timeline.js";

const hasGoneWrong = (run) => !["ok", "running"].includes(run.status);

// A tab has `update(run)` for when more is recorded, and may have `move()` for a new address and `tick()`.
const TABS = {
  timeline: { make: timelineTab },
  flow: { make: flowTab },
  lineage: { make: lineageTab },
  sessions: { make: sessionsTab, applies: (run) => run.children },
  failures: { make: failuresTab, applies: (run) => run.children > 1 && hasGoneWrong(run) },
  calls: { make: callsTab, applies: (run) => run.has_calls },
};

export function runView(opened) {
  const id = opened.id ?? "latest";
  const [heading, banners, tabs, body] = [h("div.heading"), h("div"), h("nav.tabs"), h("div.tab")];
  const [controls, origin] = [pauseControls(refresh), originPanel(id)];
  const action = (text, key, title, act) => {
    const onclick = () => act().catch((error) => toast(error.message));
    return h("button", { onclick, "aria-keyshortcuts": key, title: `${title} (${key})` }, text);
  };
  const actions = h(
    "div.actions",
    controls.buttons,
    action("Compare", "d", "Compare with another run", async () => go(toCompare(...(await sidesFor(run))))),
    action("Copy context", "c", "For a coding agent", copyContext),
  );
  const [element, progressOf] = [h("div.run-view"), forkProgress()];
  let [run, verdict, failures, cost, tab, drawn] = [];
  let [asked, answered, isAddingUp] = [0, 0, false];

  async function copyContext() {
    const { context } = await get(path`/runs/${id}/context`, { about: state().about });
    await navigator.clipboard.writeText(context);
    toast("Copied. Paste it to your coding agent.");
  }

  function draw() {
    const place = state();
    if (!run || !element.isConnected || place.name !== "run" || place.id !== opened.id) return;
    const names = Object.keys(TABS).filter((each) => TABS[each].applies?.(run) ?? true);
    const name = names.includes(place.tab) ? place.tab : "timeline";
    document.title = `${runTitle(run)} · agentlog`;
    controls.update(run);
    origin.show(place.about, run.fork);
    patch(heading, h("h1", h("span.name", runTitle(run)), pill(runStatus(run))), facts(run, cost));
    patch(
      tabs,
      names.map((each) => tabLink(each, each === name)),
    );
    // Only after a change, so that what the user unfolded in a banner stays open.
    if (drawn !== run) {
      const notices = run.notices.map((text) => h("p.banner", text));
      const found = [whyBanner(run, verdict), endingBanner(run, verdict)];
      const ofForks = [progressOf(isSending(run) && run), waitingBanner(run), samplesBanner(run)];
      patch(banners, heldBanner(run), ofForks, failuresBanner(run, failures), found, notices);
      drawn = run;
    }
    if (tab?.name !== name) {
      tab = { name, ...TABS[name].make(run, run.held[0]?.span_id ?? editedStep(run) ?? firstToSee(verdict)) };
      fill(body, tab.element);
    }
  }

  /** Apart from the rest, since the price list takes a second to load. */
  async function addUpCost() {
    if (isAddingUp || !run.tokens || cost?.version === run.version) return;
    isAddingUp = true;
    cost = await get(path`/runs/${id}/cost`).catch(() => cost);
    isAddingUp = false;
    draw();
  }

  async function refresh() {
    const own = ++asked;
    try {
      const newer = await get(path`/runs/${id}`);
      if (JSON.stringify(newer) === JSON.stringify(run)) tab?.tick?.();
      else {
        const findings = await findingsOn(newer);
        if (own < answered) return;
        [answered, verdict, failures] = [own, ...findings];
        take(newer);
      }
      addUpCost();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      run = tab = null;
      patch(element, empty("This run cannot be shown", error.message));
    }
  }

  function take(newer) {
    const next = newer.held[0]?.span_id;
    const hasNewNext = run && next && next !== run.held[0]?.span_id;
    if (!run) {
      const tabRow = h("div.tab-row", tabs, origin.form);
      fill(element, h("header", heading, actions), h("div.banners", origin.element, banners), tabRow, body);
    }
    run = newer;
    if (hasNewNext && element.isConnected) change({ step: next });
    tab?.update(run);
    draw();
  }

  function move(to) {
    if (to.name !== "run" || to.id !== opened.id || !run) return false;
    const before = tab;
    draw();
    if (tab === before) tab?.move?.();
    return true;
  }

  return { element, refresh, move };
}

function findingsOn(run) {
  const ask = (what, applies) =>
    applies &&
    get(path`/runs/${run.id}/${what}`).catch((error) => {
      if (!(error instanceof Refusal)) throw error;
    });
  return Promise.all([ask("why", hasGoneWrong(run)), ask("failures", TABS.failures.applies(run))]);
}

function tabLink(name, isCurrent) {
  const options = {
    href: toRun(state().id, { tab: name }),
    "aria-keyshortcuts": Object.keys(TABS).indexOf(name) + 1,
    "aria-current": isCurrent && "page",
  };
  return h("a", options, name[0].toUpperCase() + name.slice(1));
}

function price({ cost_usd, calls_without_cost }) {
  if (cost_usd == null) return "cost unknown";
  if (!calls_without_cost) return dollars(cost_usd);
  return `at least ${dollars(cost_usd)} (${count(calls_without_cost, "call")} not fully priced)`;
}

function facts(run, cost) {
  const git =
    run.git?.commit &&
    `${run.git.branch ?? ""}@${run.git.commit.slice(0, 7)}${run.git.dirty ? " (dirty)" : ""}`;
  const cached = cost?.cache_read ? ` (${number(cost.cache_read)} read from the cache)` : "";
  return h(
    "p.facts",
    dotted(
      run.id,
      when(run.started),
      count(run.steps, "step"),
      run.tokens && (run.calls_without_usage ? "at least " : "") + count(run.tokens, "token") + cached,
      cost && price(cost),
      git,
    ),
    run.parent && [" · in ", h("a", { href: toRun(run.parent) }, run.parent)],
    run.replay_of && [" · replay of ", h("a", { href: toRun(run.replay_of) }, run.replay_of)],
    run.fork && [
      " · fork of ",
      h("a", { href: toStep(run.fork.session, run.fork.span) }, `${run.fork.session} step ${run.fork.step}`),
    ],
  );
}
