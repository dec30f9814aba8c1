// Shows the view that the address names, and keeps it up to date.

import { Unreachable, hasToken, signIn } from "./api.js";
import { compareView } from "./compare.js";
import { empty, fill, h, problem } from "./dom.js";
import { ignoreRepeats, listenForKeys } from "./keys.js";
import { go, toRun, toSearch } from "./places.js";
import { runView } from "./run.js";
import { runList } from "./runs.js";
import { searchView } from "./search.js";
import { arrive, state } from "./state.js";
import { restoreTheme } from "./theme.js";

const REFRESH_MS = 1000;
const VIEWS = { run: runView, compare: compareView, search: searchView };

const main = document.querySelector("main");
const searchForm = document.getElementById("search");
const runs = runList(document.getElementById("runs"), document.getElementById("failed"));
let view;

const isSignInLink = () => location.hash.startsWith("#token=");

function show() {
  if (isSignInLink()) {
    signIn(new URLSearchParams(location.hash.slice(1)).get("token"));
    history.replaceState(null, "", "#/");
  }
  const place = arrive();
  if (!view?.move?.(place)) {
    document.title = "agentlog";
    view = Object.hasOwn(VIEWS, place.name) ? VIEWS[place.name](place) : homeView();
    fill(main, view.element);
    scrollTo(0, 0);
  }
  if (place.name === "search") searchForm.q.value = place.q ?? "";
  runs.mark();
  return refresh();
}

function homeView() {
  const element = h("div.page");
  const refresh = async () => {
    await runs.refresh();
    if (state().name in VIEWS) return;
    if (runs.newest()) return location.replace(toRun(runs.newest().id));
    const hint = ["Record one, and it appears here:", h("code", "agentlog run -- python app.py")];
    const wanted = state().failed ? empty("No run failed") : empty("No runs yet", ...hint);
    if (!element.firstChild?.isEqualNode(wanted)) fill(element, wanted);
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
  const wrong =
    hasToken() && problem(new Error("That token is wrong. The server makes a new one at each start."));
  const hint = "Open the link that the dashboard printed when it started, or paste its token.";
  // Another tab may sign in meanwhile.
  view = { isSignIn: true, refresh: () => runs.refresh().then(show) };
  fill(main, empty("Sign in", hint, form, wrong));
  field.focus();
}

async function refresh() {
  const asked = view;
  const results = await Promise.allSettled([runs.refresh(), asked.refresh?.()]);
  const errors = results.map((result) => result.reason).filter(Boolean);
  document.getElementById("offline").hidden = !errors.some((error) => error instanceof Unreachable);
  if (errors.some((error) => error.status === 401) && asked === view && !view.isSignIn) askForToken();
  errors
    .filter((error) => !error.status && !(error instanceof Unreachable))
    .forEach((error) => reportError(error));
}

async function keepRefreshing() {
  const began = performance.now();
  if (!document.hidden) await refresh();
  // A long live run is read less often, since the server may share a process with the program.
  const rest = Math.min(4 * (performance.now() - began), 5 * REFRESH_MS);
  setTimeout(keepRefreshing, Math.max(REFRESH_MS, rest));
}

searchForm.addEventListener("submit", (event) => {
  event.preventDefault();
  const [q, now] = [searchForm.q.value, state()];
  if (now.name === "search" && now.q === q) show();
  else if (q.trim()) go(toSearch(q));
});
// "hashchange" comes in a later task. A reload or a change before it would keep only what the link named.
addEventListener("popstate", () => isSignInLink() || arrive());
addEventListener("hashchange", show);
restoreTheme();
ignoreRepeats();
listenForKeys(runs);
await show();
setTimeout(keepRefreshing, REFRESH_MS);
