// Which agent handed what to which, as a picture.

import { get, newestOnly, path } from "./api.js";
import { empty, fill, h, patch, problem, svg } from "./dom.js";
import { count, statusWord } from "./format.js";
import { label, toRun, toStep } from "./places.js";

const MOST_AGENTS = 100;
const [WIDTH, HEIGHT, ACROSS, MARGIN] = [300, 58, 340, 16];
const [GAP, LINE, MOST_LABELS] = [42, 16, 6];

const clip = (text, room) => (text.length > room ? `${text.slice(0, room - 1)}…` : text);

export function flowTab(run) {
  const element = h("div.page");
  const load = newestOnly(
    (flow) =>
      patch(element, picture(flow, Math.max(1, Math.floor((element.clientWidth - 2 * MARGIN) / ACROSS)))),
    (error) => fill(element, problem(error)),
  );
  const update = () => load(get(path`/runs/${run.id}/flow`));
  update();
  return { element, update };
}

/** An agent stands below all that lead to it, in the first free place. Edges only come from earlier agents. */
function layOut(agents, edges, columns) {
  const [places, taken, labels] = [new Map(), new Set(), []];
  for (const agent of agents) {
    const sources = edges.filter((edge) => edge.to === agent.id).map((edge) => places.get(edge.from));
    const first = Math.max(-1, ...sources.map((source) => source.row)) + 1;
    let cell = first * columns + (sources.find((source) => source.row === first - 1)?.column ?? 0);
    while (taken.has(cell)) cell++;
    taken.add(cell);
    const row = Math.floor(cell / columns);
    labels[row] = Math.max(labels[row] ?? 0, Math.min(sources.length, MOST_LABELS));
    places.set(agent.id, { row, x: MARGIN + (cell % columns) * ACROSS, column: cell % columns });
  }
  const tops = [2];
  for (let row = 1; row < labels.length; row++) tops.push(tops.at(-1) + HEIGHT + GAP + LINE * labels[row]);
  for (const place of places.values()) place.y = tops[place.row];
  return places;
}

/** Where one agent hands on to another of the same caller, the second call needs no arrow of its own. */
function withoutImplied(edges) {
  const callers = new Map(edges.filter((edge) => edge.kind === "call").map((edge) => [edge.to, edge.from]));
  const isFed = (call) => edges.some((edge) => edge.to === call.to && callers.get(edge.from) === call.from);
  return edges.filter((edge) => edge.kind !== "call" || !isFed(edge));
}

function picture(flow, columns) {
  if (!flow.agents.length) {
    return empty("No agents in this run", [
      "An agent is a function with ",
      h("code", "@agentlog.trace"),
      ", a framework's agent, or a named session.",
    ]);
  }
  const path = flow.path.slice(-MOST_AGENTS);
  const failed = flow.agents.filter((agent) => agent.status === "error");
  const wanted = new Set([...path, ...[...failed, ...flow.agents].map((agent) => agent.id)]);
  const kept = new Set([...wanted].slice(0, MOST_AGENTS));
  const agents = flow.agents.filter((agent) => kept.has(agent.id));
  const edges = withoutImplied(flow.edges.filter((edge) => kept.has(edge.from) && kept.has(edge.to)));
  const places = layOut(agents, edges, columns);
  const reach = (axis) => Math.max(...[...places.values()].map((place) => place[axis]));
  const toError = (edge) =>
    flow.error && path.includes(edge.from) && path[path.indexOf(edge.from) + 1] === edge.to;
  edges.sort((one, other) => Boolean(toError(one)) - Boolean(toError(other)));
  const names = new Map(agents.map((agent) => [agent.id, agent.name]));
  const incoming = Map.groupBy(edges, (edge) => edge.to);
  const left = flow.agents.length - agents.length;
  return [
    h(
      "p.facts",
      flow.error && "Red marks the way to the error. ",
      "Choose an agent to open its step.",
      left > 0 && ` ${count(left, "agent")} left out.`,
    ),
    svg(
      "svg.flow",
      { width: reach("x") + WIDTH + 2, height: reach("y") + HEIGHT + MARGIN, "aria-label": "Agent flow" },
      edges.map((edge) => arrow(edge, places.get(edge.from), places.get(edge.to), toError(edge))),
      [...incoming].map(([id, some]) => labels(some, places.get(id), names)),
      agents.map((agent) => box(agent, places.get(agent.id), flow.session)),
    ),
  ];
}

const edgeText = (edge) => (edge.value ? `${edge.kind}: ${edge.value}` : edge.kind);

/** One line for each arrow that reaches an agent. Where several do, each names its source. */
function labels(edges, { x, y }, names) {
  const from = (edge) =>
    edges.length > 1 ? `${names.get(edge.from)}: ${edge.value ?? edge.kind}` : edgeText(edge);
  const lines = edges.map(from);
  if (lines.length > MOST_LABELS)
    lines.splice(MOST_LABELS - 1, Infinity, `${lines.length - MOST_LABELS + 1} more`);
  return lines.map((text, index) =>
    svg(
      "text.passed",
      { x: x + 40, y: y - LINE * (lines.length - index) },
      svg("title", text),
      clip(text, 36),
    ),
  );
}

function arrow(edge, from, to, isToError) {
  const start = `M${from.x + 28} ${from.y + HEIGHT}v12`;
  // One that skips a row goes down between the columns, clear of the boxes.
  const way = to.row === from.row + 1 ? "" : `H${to.x - 12}V${to.y - 20}`;
  return svg(
    "g.edge",
    { "data-kind": edge.kind, "data-status": isToError ? "error" : null },
    svg("title", edgeText(edge)),
    svg("path", { d: `${start}${way}H${to.x + 28}V${to.y - 1}m-5 -7l5 7l5 -7` }),
  );
}

function box(agent, { x, y }, runId) {
  const outcome = agent.error
    ? `${agent.error.err}: ${agent.error.err_msg}`
    : agent.result
      ? `→ ${agent.result}`
      : statusWord(agent.status);
  const href = agent.step == null ? toRun(agent.session) : toStep(runId, label(agent.step, agent.session));
  return svg(
    "a.agent",
    { href, "data-status": agent.status, transform: `translate(${x} ${y})` },
    svg("title", `${agent.name}(${agent.given ?? agent.task ?? ""})\n${outcome}`),
    svg("rect", { width: WIDTH, height: HEIGHT, rx: 9 }),
    svg("circle", { cx: 18, cy: 20, r: 4 }),
    svg("text.name", { x: 30, y: 25 }, clip([agent.name, agent.task].filter(Boolean).join(": "), 28)),
    svg("text", { x: 14, y: 45 }, clip(outcome, 38)),
  );
}
