// Single keys. A control with aria-keyshortcuts is pressed by its key.

import { dialog, h } from "./dom.js";
import { switchTheme } from "./theme.js";

const HELP = [
  ["j k", "Next and previous step; in the timeline also ↓ ↑ Home End PgDn PgUp"],
  ["← →", "Fold and unfold a step"],
  ["] [", "Next and previous run"],
  ["1 2 3 4 5 6", "Timeline, flow, lineage, sessions, failures, calls"],
  ["p s r", "Pause, step, resume"],
  ["e", "Edit the model call, and fork it"],
  ["d", "Compare with another run"],
  ["c", "Copy the context for an agent"],
  ["f", "Filter this run's steps"],
  ["o", "Follow the selected text, or one that you type, to its origin"],
  ["/", "Search all runs"],
  ["t", "Light or dark"],
];
const MAY_REPEAT = ["j", "k", "]", "["];

function showHelp() {
  const rows = HELP.map(([keys, text]) => [
    h(
      "dt",
      keys.split(" ").map((key) => h("kbd", key)),
    ),
    h("dd", text),
  ]);
  const box = dialog(
    "Keys",
    h("h2", "Keys"),
    h("dl.keys", rows),
    h("button", { onclick: () => box.close() }, "Close"),
  );
}

/** A double-click or a held key is one action, even if another button has moved under it. */
export function ignoreRepeats() {
  const ignore = (event) => (event.preventDefault(), event.stopPropagation());
  const onclick = (event) => event.detail > 1 && event.target.closest("button") && ignore(event);
  const isTyping = (event) => event.target.matches("textarea") && !event.ctrlKey && !event.metaKey;
  const onkeydown = (event) => event.repeat && event.key === "Enter" && !isTyping(event) && ignore(event);
  addEventListener("click", onclick, { capture: true });
  addEventListener("keydown", onkeydown, { capture: true });
}

/** Any text that is selected is a value to follow, even a plain word. */
function followSelection() {
  const [field, text] = [document.querySelector('[aria-keyshortcuts="o"]'), String(getSelection()).trim()];
  field?.select();
  if (!field || !text) return;
  field.value = text;
  field.form.requestSubmit();
}

export function listenForKeys(runs) {
  const moveInTimeline = (key) => {
    const list = document.querySelector(".steps");
    list?.focus();
    list?.dispatchEvent(new KeyboardEvent("keydown", { key }));
  };
  const actions = {
    j: () => moveInTimeline("ArrowDown"),
    k: () => moveInTimeline("ArrowUp"),
    "]": () => runs.open(1),
    "[": () => runs.open(-1),
    "/": () => document.querySelector("#search input").select(),
    "?": showHelp,
    t: switchTheme,
    o: followSelection,
  };
  document.getElementById("help").addEventListener("click", showHelp);
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || document.querySelector("dialog[open]")) return;
    if (event.target.matches("input:not([type=checkbox]), textarea, select")) {
      if (event.key === "Escape") event.target.blur();
      return;
    }
    const control = document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key)}"]:not([hidden])`);
    const action =
      actions[event.key] ??
      (control && (() => (control.matches("input") ? control.select() : control.click())));
    if (action && !(event.altKey && /\w/.test(event.key))) {
      event.preventDefault();
      if (!event.repeat || MAY_REPEAT.includes(event.key)) action();
    }
  });
}
