// What a fork with samples came to, at the top of its run.

import { get, path } from "./api.js";
import { banner } from "./banners.js";
import { fill, folder, h } from "./dom.js";
import { problemLines, repliesSection, verdictPill } from "./verdict.js";

/** The first call of the edited request, which is what the fork is about. */
export const editedStep = (run) => (run.fork?.samples && run.steps > 1 ? "2" : undefined);

export function samplesBanner(run) {
  if (!run.fork?.samples || run.status === "running") return null;
  const body = h("div");
  const draw = (diff) =>
    fill(
      body,
      h(
        "div",
        `${run.fork.samples} each of the original request (A) and the edited one (B). `,
        verdictPill(diff.assertion_result),
      ),
      problemLines(diff.assertion_result),
      folder("Replies, counted", () => repliesSection(diff)),
    );
  get(path`/runs/${run.fork.session}/diff/${run.id}`).then(draw, (error) => fill(body, error.message));
  return banner("Samples", "incomplete", body);
}
