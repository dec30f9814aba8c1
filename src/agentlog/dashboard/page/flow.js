// Which agent handed what to which, as a picture.

import { get, newestOnly, path } from "./api.js";
import { empty, fill, h, patch, problem, svg } from "./dom.js";
import { count, statusWord } from "./format.js";
import { label, toRun, toStep } from "./places.js";

const MOST_AGENTS = 100;
const [WIDTH, HEIGHT, ACROSS, DOWN, MARGIN] = [300, 58, 340, 116, 2];

const clip = (text, room) => (text.length > room ? `${text.slice(0, room - 1)}…` : text);

export function flowTab(run) {
  const element = h("div.page");
  const load = newestOnly(
    (flow) => patch(element, picture(flow)),
    (error) => fill(element, problem(error)),
  );
  const update = () => load(get(path`/runs/${run.id}/flow`));
  update();
  return { element, update };
}

/** An agent stands below all that lead to it. Edges only come from earlier agents. */
function layOut(agents, edges) {
  const [places, taken] = [new Map(), new Set()];
  for (const agent of agents) {
    const sources = edges.filter((edge) => edge.to === agent.id).map((edge) => places.get(edge.from));
    const row = Math.max(-1, ...sources.map((source) => source.row)) + 1;
    let column = sources.find((source) => source.row === row - 1)?.column ?? 0;
    while (taken.has(`${row} ${column}`)) column++;
    taken.add(`${row} ${column}`);
    places.set(agent.id, { row, column, x: MARGIN + column * ACROSS, y: MARGIN + row * DOWN });
  }
  return places;
}

/** Where one agent hands on to another of the same caller, the second call needs no arrow of its own. */
function withoutImplied(edges) {
  const callers = new Map(edges.filter((edge) => edge.kind === "call").map((edge) => [edge.to, edge.from]));
  const isFed = (call) => edges.some((edge) => edge.to === call.to && callers.get(edge.from) === call.from);
  return edges.filter((edge) => edge.kind !== "call" || !isFed(edge));
}

function picture(flow) {
  if (!flow.agents.length) {
    return empty("No agents in this run", [
      "An agent is a function with ",
      h("code", "@agentlog.trace"),
      ", a framework's agent, or a named session.",
    ]);
  }
  const path = flow.path.slice(-MOST_AGENTS);
  const kept = new Set(
    [...new Set([...path, ...flow.agents.map((agent) => agent.id)])].slice(0, MOST_AGENTS),
  );
  const agents = flow.agents.filter((agent) => kept.has(agent.id));
  const edges = withoutImplied(flow.edges.filter((edge) => kept.has(edge.from) && kept.has(edge.to)));
  const places = layOut(agents, edges);
  const reach = (axis) => Math.max(...[...places.values()].map((place) => place[axis]));
  const toError = (edge) =>
    flow.error && path.includes(edge.from) && path[path.indexOf(edge.from) + 1] === edge.to;
  edges.sort((one, other) => Boolean(toError(one)) - Boolean(toError(other)));
  // There is room for one label above each agent; the others are in their tooltips.
  const fromAbove = edges.filter((edge) => places.get(edge.from).row + 1 === places.get(edge.to).row);
  const labelled = new Map(fromAbove.map((edge) => [edge.to, edge]));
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
      { width: reach("x") + ACROSS + 160, height: reach("y") + HEIGHT + MARGIN, "aria-label": "Agent flow" },
      edges.map((edge) =>
        arrow(
          edge,
          places.get(edge.from),
          places.get(edge.to),
          toError(edge),
          labelled.get(edge.to) === edge,
        ),
      ),
      agents.map((agent) => box(agent, places.get(agent.id), flow.session)),
    ),
  ];
}

function arrow(edge, from, to, isToError, isLabelled) {
  const text = edge.value ? `${edge.kind}: ${edge.value}` : edge.kind;
  const [x1, y1, x2, y2] = [from.x + 28, from.y + HEIGHT, to.x + 28, to.y];
  const [side1, side2] = [from.x + WIDTH, to.x + WIDTH];
  // One that skips a row goes round the side, clear of the boxes between.
  const isNear = to.row === from.row + 1;
  const line = isNear
    ? `M${x1} ${y1}v12H${x2}V${y2 - 1}m-5 -7l5 7l5 -7`
    : `M${side1} ${y1 - 20}H${Math.max(side1, side2) + 20}V${y2 + 20}H${side2 + 1}m7 -5l-7 5l7 5`;
  return svg(
    "g.edge",
    { "data-kind": edge.kind, "data-status": isToError ? "error" : null },
    svg("title", text),
    svg("path", { d: line }),
    isLabelled && svg("text", { x: x2 + 12, y: y2 - 18 }, clip(text, 36)),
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
    svg("text.name", { x: 30, y: 25 }, clip(agent.name, 28)),
    svg("text", { x: 14, y: 45 }, clip(outcome, 38)),
  );
}
