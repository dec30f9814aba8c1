// Which two runs Compare opens with. The original, or the earlier one, is always side A.

import { get, path } from "./api.js";

export async function sidesFor(run) {
  const original = run.fork?.session ?? run.replay_of;
  if (original) return [original, run.id];
  const [fork] = await get(path`/runs/${run.id}/forks`, { limit: 1 });
  if (fork) return [run.id, fork.id];
  const known = await get("/runs", { roots: !run.parent, limit: 300 });
  const others = known.filter((each) => each.id !== run.id && !each.fork && !each.replay_of);
  const alike = others.filter((each) => ["command", "agent", "task"].every((key) => each[key] === run[key]));
  const among = alike.length ? alike : others.filter((each) => !each.parent);
  const earlier = among.find((each) => each.started <= run.started);
  return earlier || !among.length ? [earlier?.id, run.id] : [run.id, among.at(-1).id];
}
