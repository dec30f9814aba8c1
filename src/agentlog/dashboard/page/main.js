// Shows the view that the address names, and keeps it up to date.

import { Refusal, signIn } from "./api.js";
import { compareView } from "./compare.js";
import { empty, fill, h } from "./dom.js";
import { listenForKeys } from "./keys.js";
import { go, here, note, toRun, toSearch } from "./places.js";
import { runView } from "./run.js";
import { runList } from "./runs.js";
import { searchView } from "./search.js";
import { restoreTheme } from "./theme.js";

const REFRESH_MS = 1000;
const VIEWS = { run: runView, compare: compareView, search: searchView };

const main = document.querySelector("main");
const runs = runList(document.getElementById("runs"));
let view;

function show() {
  if (location.hash.startsWith("#token=")) {
    signIn(new URLSearchParams(location.hash.slice(1)).get("token"));
    note("#/");
  }
  const place = here();
  if (!view?.move?.(place)) {
    document.title = "agentlog";
    view = Object.hasOwn(VIEWS, place.name) ? VIEWS[place.name](place) : homeView();
    fill(main, view.element);
  }
  runs.mark();
  return refresh();
}

function homeView() {
  const element = h("div.page");
  const refresh = () => {
    if (runs.newest()) location.replace(toRun(runs.newest().id));
    else if (!element.firstChild) {
      fill(
        element,
        empty("No runs yet", "Record one, and it appears here:", h("code", "agentlog run -- python app.py")),
      );
    }
  };
  return { element, refresh };
}

function askForToken() {
  const field = h("input", { type: "password", "aria-label": "Token", placeholder: "Token", required: true });
  const onsubmit = (event) => {
    event.preventDefault();
    signIn(field.value);
    show();
  };
  const form = h("form.row", { onsubmit }, field, h("button.primary", "Sign in"));
  view = { isSignIn: true };
  fill(
    main,
    empty("Sign in", "Open the link that the dashboard printed when it started, or paste its token.", form),
  );
  field.focus();
}

async function refresh() {
  let isOffline = false;
  try {
    await runs.refresh();
    await (view.isSignIn ? show() : view.refresh?.());
  } catch (error) {
    isOffline = !(error instanceof Refusal);
    if (error.status === 401 && !view.isSignIn) askForToken();
  }
  document.getElementById("offline").hidden = !isOffline;
}

async function keepRefreshing() {
  const began = performance.now();
  if (!document.hidden) await refresh();
  // A long live run is read less often, since the server may share a process with the program.
  const rest = Math.min(4 * (performance.now() - began), 5 * REFRESH_MS);
  setTimeout(keepRefreshing, Math.max(REFRESH_MS, rest));
}

document.getElementById("search").addEventListener("submit", (event) => {
  event.preventDefault();
  if (event.target.q.value.trim()) go(toSearch(event.target.q.value));
});
addEventListener("hashchange", show);
restoreTheme();
listenForKeys(runs);
await show();
setTimeout(keepRefreshing, REFRESH_MS);
