import { h } from "./dom.js";
import { write } from "./json.js";

const STATUS = { ok: "ok", error: "failed", failures: "had failures" };

export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const dollars = (value) => `$${value.toLocaleString("en", { maximumSignificantDigits: 3 })}`;
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");
export const pretty = (data) => (typeof data === "string" ? data : write(data, "  "));
/** A short string is in quotes, which tell "5" from 5 and make it a value to follow. */
export const asValue = (data) =>
  typeof data === "string" && /^.{0,80}$/.test(data) ? write(data) : pretty(data);

export function duration(ms) {
  if (ms == null) return "";
  if (ms < 1000) return `${ms.toFixed(ms < 10 ? 1 : 0)} ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(2)} s`;
  return `${Math.floor(ms / 60_000)} min ${Math.floor((ms % 60_000) / 1000)} s`;
}

export function when(timestamp) {
  const date = new Date(timestamp);
  const day = date.toDateString() === new Date().toDateString() ? {} : { month: "short", day: "numeric" };
  return date.toLocaleString([], { ...day, hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
}

export function runTitle(run) {
  if (run.fork) return run.notes[0] ?? `Fork of step ${run.fork.step}`;
  const name = [run.agent, run.task].filter(Boolean).join(": ") || run.command || run.id;
  return run.replay_of ? `Replay: ${name}` : name;
}

export const runStatus = (run) => (run.paused ? "paused" : run.waits_for?.length ? "waiting" : run.status);
export const statusWord = (status) => STATUS[status] ?? status;
export const pill = (status) => h("span.pill", { "data-status": status }, statusWord(status));
export const tag = (name) => h("span.tag", { "data-tag": name }, name);
