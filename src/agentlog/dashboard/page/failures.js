// A run's failed tasks in groups by cause, as `agentlog failures` finds them.

import { get, newestOnly, path } from "./api.js";
import { banner } from "./banners.js";
import { empty, fill, folder, h, problem, section } from "./dom.js";
import { count, number } from "./format.js";
import { write } from "./json.js";
import { label, toRun, toStep } from "./places.js";

const MOST_IN_BANNER = 3;
const MOST_NAMED = 24;

export function failuresBanner(run, found) {
  if (!found || !found.failed || found.total < 2) return null;
  const title = h("a", { href: toRun(run.id, { tab: "failures" }) }, found.headline);
  const lines = found.groups
    .slice(0, MOST_IN_BANNER)
    .map((group) => h("div", h("b", count(group.count, "task")), `: ${group.text}`));
  return banner("Tasks", "error", title, lines);
}

export function failuresTab(run) {
  const element = h("div.page");
  const load = newestOnly(
    (found) => fill(element, groups(found)),
    (error) => fill(element, problem(error)),
  );
  const update = () => load(get(path`/runs/${run.id}/failures`));
  update();
  return { element, update };
}

function groups(found) {
  if (!found.failed) return empty("No task failed");
  const alone = found.alone.map((one) => [one.task, one.session]);
  return [
    h("h2", found.headline),
    found.groups.map((group) =>
      h(
        "div.group",
        h("p", h("b", count(group.count, "task")), `: ${group.text}`),
        example("Failed", group.example),
        example("Passed", group.passing_example),
        tasks(group.tasks.map((task, index) => [task, group.sessions[index]])),
      ),
    ),
    section("With no shared cause", alone.length > 0 && tasks(alone)),
  ];
}

function example(title, one) {
  if (!one) return null;
  const href = one.step == null ? toRun(one.session) : toStep(one.session, label(one.step, one.step_session));
  return h(
    "p.facts",
    `${title}: `,
    h("a", { href }, one.task, one.step != null && `, step ${one.step}`),
    one.value != null && [" ", h("code", write(one.value))],
    one.outcome && one.outcome !== title.toLowerCase() && ` · ${one.outcome}`,
  );
}

function tasks(named) {
  const links = (some) => some.map(([task, session]) => h("a.origin", { href: toRun(session) }, task));
  const rest = named.slice(MOST_NAMED);
  return h(
    "div",
    links(named.slice(0, MOST_NAMED)),
    rest.length > 0 && folder(`${number(rest.length)} more`, () => links(rest)),
  );
}
