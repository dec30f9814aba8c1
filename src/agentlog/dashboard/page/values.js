// Descriptors, long texts and links to origins.

import { fill, folder, h } from "./dom.js";
import { dotted, number, pretty } from "./format.js";
import { write } from "./json.js";
import { followable } from "./origin.js";
import { toStep } from "./places.js";

const SHOWN_CHARS = 3000;
const INLINE_CHARS = 240;
const SHORT_CHARS = 40;

export function longText(data, selector = "div.text") {
  const text = pretty(data) ?? "";
  if (text.length <= SHOWN_CHARS * 1.2) return h(selector, followable(text));
  const onclick = () => fill(element, followable(text));
  const more = h("button.quiet", { onclick }, `Show all ${number(text.length)} characters`);
  const element = h(selector, followable(text.slice(0, SHOWN_CHARS)), "… ", more);
  return element;
}

export function originLink(origin, runId, withName = false) {
  const options = { href: toStep(runId, origin.id), title: `Inferred; the evidence is "${origin.by}"` };
  return h(
    "a.origin",
    options,
    withName && `${origin.var} `,
    `from step ${origin.step}, ${origin.name} ${origin.path}`.trim(),
  );
}

/** In a few characters, for the title of a call. */
export function shortValue({ t, v }) {
  if (t === "NoneType") return "None";
  if (t === "bool") return v ? "True" : "False";
  const text = v === undefined ? `<${t}>` : write(v);
  return text.length > SHORT_CHARS ? `${text.slice(0, SHORT_CHARS)}…` : text;
}

function described({ t, v, n, sh, dt, same, ...rest }, whole) {
  const kind = h("span.type", dotted(t, n != null && `length ${number(n)}`, sh, dt));
  if (t === "NoneType") return h("code.none", "None");
  if (same) return [h("code", `same as ${same}`), kind];
  const line = write(whole ?? v);
  if (line?.length <= INLINE_CHARS) {
    return [
      h("code", t === "bool" ? (v ? "True" : "False") : followable(line)),
      kind,
      rest.odd && h("code", `odd: ${write(rest.odd)}`),
    ];
  }
  const outline = Object.entries({ ...(v !== undefined && { v }), ...rest }).map(
    ([key, item]) => `${key}: ${write(item)}`,
  );
  const text = outline.join("\n");
  const inFull = () => h("code", followable(text));
  return [
    text.length > INLINE_CHARS ? folder(h("code", `${text.slice(0, INLINE_CHARS / 3)}…`), inFull) : inFull(),
    kind,
    whole != null && folder("Whole value", () => longText(whole, "pre")),
  ];
}

/** Each of `named` is a name, a descriptor and perhaps the whole value. */
export function valueTable(named, origins, runId) {
  const isOf = (name, origin) =>
    origin.var === name || [".", "["].some((mark) => origin.var.startsWith(name + mark));
  const row = ([name, d, whole]) => {
    const links = origins
      .filter((origin) => isOf(name, origin))
      .map((origin) => originLink(origin, runId, origin.var !== name));
    return h("tr", name && h("th", { scope: "row" }, name), h("td", described(d, whole), links));
  };
  return named.length > 0 && h("table.values", named.map(row));
}
