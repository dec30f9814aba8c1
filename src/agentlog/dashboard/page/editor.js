// Edits a model call's messages in the API's own form, so that what is not edited is sent as it was.

import { get, path, post } from "./api.js";
import { dialog, fill, h, problem, toast } from "./dom.js";
import { pretty } from "./format.js";
import { go, toCompare } from "./places.js";

const TEXT_KEYS = ["content", "text", "output", "arguments", "response"];
const HOLDERS = [...TEXT_KEYS, "parts", "tool_calls", "function"];
const ROLES = ["system", "user", "assistant"];

/** Each place in a message that holds text, as its owner and key. */
function* texts(item) {
  if (Array.isArray(item)) for (const each of item) yield* texts(each);
  else if (item?.constructor === Object) {
    for (const key of HOLDERS) {
      if (typeof item[key] === "string" && TEXT_KEYS.includes(key)) yield [item, key];
      else yield* texts(item[key]);
    }
  }
}

function textField([owner, key], name) {
  const oninput = (event) => (owner[key] = event.target.value);
  const rows = Math.min(12, owner[key].split("\n").length + Math.floor(owner[key].length / 100));
  return [
    key === "arguments" && h("p.facts", `arguments of ${owner.name}`),
    h("textarea", { value: owner[key], oninput, rows, "aria-label": name, spellcheck: "false" }),
  ];
}

function card(item, index, remove) {
  const name = `Message ${index + 1}`;
  const onchange = (event) => (item.role = event.target.value);
  const role = ROLES.includes(item?.role)
    ? h("select", { onchange, "aria-label": `Role of message ${index + 1}` }, ROLES.map((each) => h("option", { selected: each === item.role }, each)))
    : h("span", String(item?.role ?? item?.type ?? "item"));
  const fields = [...texts(item)].map((place) => textField(place, name));
  return h(
    "div.message",
    h("div.role", role, h("button.quiet", { type: "button", onclick: remove, "aria-label": `Remove message ${index + 1}` }, "Remove")),
    fields.length ? fields : h("pre", pretty(item)),
  );
}

function messageEditor(messages) {
  const element = h("div.messages");
  let json = null;

  function read() {
    if (!json) return messages;
    let typed;
    try {
      typed = JSON.parse(json.value);
    } catch (error) {
      throw new Error(`The messages are not JSON: ${error.message}`);
    }
    if (!Array.isArray(typed)) throw new Error("The messages must be a JSON array.");
    return typed;
  }

  function drawCards() {
    const remove = (index) => () => (messages.splice(index, 1), drawCards());
    const add = () => (messages.push({ role: "user", content: "" }), drawCards());
    fill(element, messages.map((item, index) => card(item, index, remove(index))), h("button", { type: "button", onclick: add }, "Add a message"));
    focus();
  }

  /** Returns whether it now shows JSON. */
  function toggle() {
    messages = read();
    json = json ? null : h("textarea.json", { value: pretty(messages), rows: 20, "aria-label": "Messages as JSON", spellcheck: "false" });
    if (json) fill(element, json);
    else drawCards();
    return json !== null;
  }

  const focus = () => [...element.querySelectorAll("textarea")].at(-1)?.focus();
  drawCards();
  return { element, read, toggle, focus };
}

export async function openEditor(runId, step) {
  const sent = await get(path`/runs/${runId}/spans/${step.id}/request`).catch((error) => toast(error.message));
  if (!sent || document.querySelector("dialog[open]")) return;
  const editor = messageEditor(sent.messages);
  const notes = h("input", { placeholder: "What you are trying" });
  const expected = h("input", { placeholder: "Text that a good reply contains" });
  const submit = h("button.primary", { title: "Ctrl+Enter" }, "Fork");
  const status = h("div.status");

  function toggle(event) {
    try {
      event.target.textContent = editor.toggle() ? "Edit as messages" : "Edit as JSON";
      fill(status);
    } catch (error) {
      fill(status, problem(error));
    }
  }

  async function onsubmit(event) {
    event.preventDefault();
    if (submit.disabled) return;
    submit.disabled = true;
    fill(status, "Waiting for the model…");
    try {
      const body = { span_id: step.id, edited_messages: editor.read(), notes: notes.value, expected_output: expected.value };
      const made = await post(path`/runs/${runId}/fork`, body);
      if (box.open) go(toCompare(runId, made.new_run_id));
      box.close();
    } catch (error) {
      fill(status, problem(error));
    }
    submit.disabled = false;
  }

  const onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && onsubmit(event);
  const about = h("p.facts", `This calls ${step.name} with your messages, as a new run. The original stays as it is.`);
  const box = dialog(
    "Edit and fork",
    h(
      "form.editor",
      { onsubmit, onkeydown },
      h("header", h("div.heading", h("h2", `Fork step ${step.step}`), about), h("button", { type: "button", onclick: toggle }, "Edit as JSON")),
      editor.element,
      h("div.row", h("label", "Note", notes), h("label", "Expected output", expected)),
      h("footer.row", status, h("button", { type: "button", onclick: () => box.close() }, "Cancel"), submit),
    ),
  );
  editor.focus();
}
