// Pause, step and resume.

import { path, post } from "./api.js";
import { h, toast } from "./dom.js";

export function pauseControls(afterwards) {
  let run;
  const button = (selector, text, action) => {
    const onclick = () =>
      post(path`/runs/${run.id}/${action}`).then(afterwards, (error) => toast(error.message));
    const key = action[0];
    return h(selector, { onclick, hidden: true, "aria-keyshortcuts": key, title: `${text} (${key})` }, text);
  };
  const pause = button("button", "Pause", "pause");
  const step = button("button", "Step", "step");
  const resume = button("button.primary", "Resume", "resume");

  function update(newer) {
    run = newer;
    pause.hidden = run.status !== "running" || run.paused || !!run.fork;
    step.hidden = resume.hidden = !run.paused;
  }

  return { buttons: [pause, step, resume], update };
}
