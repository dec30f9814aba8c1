// An exception: the line that failed, the values there, and where they came from.

import { folder, h, section } from "./dom.js";
import { count } from "./format.js";
import { longText, originLink, valueTable } from "./values.js";

const DATA_TYPES = ["str", "bytes", "int", "float", "bool", "NoneType", "list", "tuple", "set", "dict"];

export const thrown = (error) => h("div.thrown", h("b", error.type), longText(error.message));

export function crash(error, runId) {
  const unplaced = error.origins.filter(
    (origin) => !names(error).some((name) => origin.var.startsWith(name)),
  );
  return [
    exception(error, error.origins, runId, true),
    section(
      "Other origins",
      unplaced.map((origin) => originLink(origin, runId, true)),
    ),
  ];
}

const inner = (error) => [error.cause, error.context, ...(error.members ?? [])].filter(Boolean);
const names = (error) => [
  ...(error.frames ?? []).flatMap((frame) => Object.keys(frame.locals ?? {})),
  ...inner(error).flatMap(names),
];

function exception(error, origins, runId, isOutermost = false) {
  const frames = error.frames ?? [];
  const leading = error.leading_frame ?? 0;
  const frame = (each, index) =>
    folder(
      h("code", each.at),
      () => frameBody(each, origins, runId),
      index === leading && (each.own || isOutermost),
    );
  const libraries = frames.slice(0, leading);
  const nested = (title, other) => other && section(title, exception(other, origins, runId));
  return h(
    "div.crash",
    thrown(error),
    frames.map(frame).slice(leading),
    libraries.length > 0 &&
      folder(`${count(libraries.length, "frame")} in libraries`, () => libraries.map(frame)),
    error.frames_left_out && h("p.facts", `${count(error.frames_left_out, "more frame")} not recorded`),
    nested("Caused by", error.cause),
    nested("While handling", error.context),
    (error.members ?? []).map((member, index) => nested(`Member ${index + 1}`, member)),
    error.members_left_out && h("p.facts", `${count(error.members_left_out, "more member")} not recorded`),
  );
}

const isObject = ([, d, whole]) => whole == null && !DATA_TYPES.includes(d.t);

function frameBody(frame, origins, runId) {
  const own = origins.filter((origin) => !origin.frames.length || origin.frames.includes(frame.at));
  const locals = Object.entries(frame.locals ?? {}).map(([name, d]) => [name, d, frame.values?.[name]]);
  // Data says more than an object that is known only by its outline, such as a client.
  locals.sort((one, other) => isObject(one) - isObject(other));
  return [
    frame.code && h("pre.source", frame.code),
    valueTable(locals, own, runId),
    frame.locals_left_out && h("p.facts", `${count(frame.locals_left_out, "more local")} not recorded`),
  ];
}
