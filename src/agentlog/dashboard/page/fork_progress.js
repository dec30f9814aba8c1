// How far a fork has come, and the way to stop it.

import { path, post } from "./api.js";
import { banner } from "./banners.js";
import { h, toast } from "./dom.js";

export const isSending = (run) => run.status === "running" && !!run.fork && !run.fork.continued;

export function progressText(run) {
  const seconds = Math.max(0, Math.round((Date.now() - new Date(run.started)) / 1000));
  return `Waiting for call ${run.steps || 1} of ${2 * run.fork.samples || 1}, ${seconds} s after the start…`;
}

export const cancelFork = (id) => post(path`/runs/${id}/cancel`).catch((error) => toast(error.message));

/** Gives a function from a fork to its banner. The banner is always the same, so that no click is lost. */
export function forkProgress() {
  let run, clock;
  const text = h("span");
  const cancel = h("button", { onclick: () => cancelFork(run.id) }, "Cancel fork");
  const element = banner("Forking", "running", text, " ", cancel);

  function tick() {
    text.textContent = progressText(run);
    clearTimeout(clock);
    clock = setTimeout(() => element.isConnected && tick(), 1000);
  }

  return (newer) => {
    if (!newer) return null;
    run = newer;
    tick();
    return element;
  };
}
