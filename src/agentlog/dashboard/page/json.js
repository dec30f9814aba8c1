// JSON exactly as it was recorded. JSON.parse rounds long integers, reads 10.0 as 10, and moves a key like "2024" first.

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}]|[^\s,:[\]{}"]+/g;

/** A number that JavaScript would spell in another way. */
class Spelled extends Number {
  #text;

  constructor(text) {
    super(text);
    this.#text = text;
  }

  toString() {
    return this.#text;
  }
}

function inOrder(entries) {
  const [object, keys] = [Object.fromEntries(entries), entries.map(([key]) => key)];
  if (!keys.some((key) => /^\d+$/.test(key))) return object;
  const ownKeys = () => [
    ...new Set([...keys.filter((key) => Object.hasOwn(object, key)), ...Object.keys(object)]),
  ];
  return new Proxy(object, { ownKeys });
}

export function parse(text) {
  JSON.parse(text); // It says what is wrong with a text that is not JSON.
  const tokens = text.match(TOKEN);
  let at = 0;

  function until(end, read) {
    const items = [];
    while (tokens[at] !== end) items.push(read());
    at++;
    return items;
  }

  function value() {
    const token = tokens[at++];
    if (token === "[") return until("]", value);
    if (token === "{") return inOrder(until("}", () => [value(), value()]));
    const plain = JSON.parse(token);
    return typeof plain === "number" && String(plain) !== token ? new Spelled(token) : plain;
  }

  return value();
}

/** As JSON.stringify, for what `parse` gave. */
export function write(data, indent = "", margin = "\n") {
  if (data instanceof Spelled) return data.toString();
  if (data === null || typeof data !== "object") return JSON.stringify(data);
  const inner = (item) => write(item, indent, margin + indent);
  const [open, close] = Array.isArray(data) ? "[]" : "{}";
  const items = Array.isArray(data)
    ? data.map((item) => inner(item ?? null))
    : Object.entries(data)
        .filter(([, item]) => item !== undefined)
        .map(([key, item]) => `${JSON.stringify(key)}:${indent && " "}${inner(item)}`);
  if (!indent || !items.length) return open + items.join() + close;
  return open + items.map((item) => margin + indent + item).join() + margin + close;
}
