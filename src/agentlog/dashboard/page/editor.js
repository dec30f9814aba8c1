// Edits a model call's messages in the API's own form, so that what is not edited is sent as it was.

import { get, path, post } from "./api.js";
import { dialog, fill, h, problem, toast } from "./dom.js";
import { cancelFork, isSending, progressText } from "./fork_progress.js";
import { dotted, pretty } from "./format.js";
import { image, imagesIn } from "./images.js";
import { parse, write } from "./json.js";
import { withEndingsOf } from "./line_endings.js";
import { go, toCompare } from "./places.js";

const TEXT_KEYS = ["content", "text", "output", "arguments", "response", "input"];
const JSON_KEYS = ["input", "arguments", "args", "response", "json"];
const HOLDER_KEY =
  /^(content|output|response|parts|tool_calls|toolUse|toolResult|function_?(call|response)?)$/i;
const ATTACHED_TYPE = /image|audio|video|file|document/;
// Gemini, Bedrock and Ollama name an attachment by its key.
const ATTACHED_KEY = /^(inline_?data|file_?data|images?|video|document)$/i;
const PROGRESS_MS = 400;
const ROLES = ["system", "user", "assistant"];

// By step. What was typed stays until Cancel, so that a fork can be tried again.
const drafts = {};

/** What a message holds, in order: texts and a tool's data as their owner and key, and what is attached. */
function* contents(item) {
  if (Array.isArray(item)) for (const each of item) yield* contents(each);
  else if (item && typeof item === "object") {
    if (ATTACHED_TYPE.test(item.type)) return yield { kind: item.type, attached: item };
    for (const [key, held] of Object.entries(item)) {
      const isObject = held && typeof held === "object" && !Array.isArray(held);
      if (typeof held === "string" && TEXT_KEYS.includes(key)) yield { owner: item, key };
      else if (isObject && JSON_KEYS.includes(key)) yield { owner: item, key, isJson: true };
      else if (ATTACHED_KEY.test(key) && held && held.length !== 0) yield { kind: key, attached: held };
      else if (HOLDER_KEY.test(key)) yield* contents(held);
    }
  }
}

function attachment(kind, attached) {
  const address = write(attached).match(/"((?:https?|gs|s3):\/\/[^"]{1,300})/)?.[1];
  return [[...imagesIn(attached)].map(image), h("p.facts", dotted(`${kind}: sent as it was`, address))];
}

function field({ owner, key, isJson, kind, attached }, name) {
  if (attached) return attachment(kind, attached);
  function oninput({ target }) {
    try {
      owner[key] = isJson ? parse(target.value) : withEndingsOf(owner[key], target.value);
      target.setCustomValidity("");
    } catch (error) {
      target.setCustomValidity(`This is not JSON: ${error.message}`);
    }
  }
  const value = pretty(owner[key]);
  const rows = Math.min(12, value.split("\n").length + Math.floor(value.length / 100));
  return [
    ["arguments", "input", "args"].includes(key) && h("p.facts", `arguments of ${owner.name}`),
    h("textarea", { value, oninput, rows, "aria-label": name, spellcheck: "false" }),
  ];
}

function card(item, index, remove) {
  const name = `Message ${index + 1}`;
  const onchange = (event) => (item.role = event.target.value);
  const role = ROLES.includes(item?.role)
    ? h(
        "select",
        { onchange, "aria-label": `Role of message ${index + 1}` },
        ROLES.map((each) => h("option", { selected: each === item.role }, each)),
      )
    : h("span", String(item?.role ?? item?.type ?? "item"));
  const fields = [...contents(item)].map((place) => field(place, name));
  return h(
    "div.message",
    h(
      "div.role",
      role,
      h(
        "button.quiet",
        { type: "button", onclick: remove, "aria-label": `Remove message ${index + 1}` },
        "Remove",
      ),
    ),
    fields.length ? fields : h("pre", pretty(item)),
  );
}

/** Anthropic and the Responses API keep it apart from the messages. */
function systemCard(system) {
  const fields = [...contents(system)].map((place) => field(place, "System prompt"));
  return fields.length > 0 && h("div.message", h("div.role", "system"), fields);
}

function messageEditor(messages) {
  const element = h("div");
  let json = null;

  function read() {
    if (!json) return messages;
    let typed;
    try {
      typed = parse(json.value);
    } catch (error) {
      throw new Error(`The messages are not JSON: ${error.message}`);
    }
    if (!Array.isArray(typed)) throw new Error("The messages must be a JSON array.");
    return typed;
  }

  function drawCards() {
    const remove = (index) => () => (messages.splice(index, 1), drawCards());
    const add = () => {
      messages.push({ role: "user", content: "" });
      drawCards();
      element.querySelector(".message:last-of-type textarea").focus();
    };
    fill(
      element,
      messages.map((item, index) => card(item, index, remove(index))),
      h("button", { type: "button", onclick: add }, "Add a message"),
    );
  }

  /** Returns whether it now shows JSON. */
  function toggle() {
    messages = read();
    json = json
      ? null
      : h("textarea.json", {
          value: pretty(messages),
          rows: 20,
          "aria-label": "Messages as JSON",
          spellcheck: "false",
        });
    if (json) fill(element, json);
    else drawCards();
    return json !== null;
  }

  drawCards();
  return { element, read, toggle };
}

export async function openEditor(runId, step) {
  const sent = await get(path`/runs/${runId}/spans/${step.id}/request`).catch((error) =>
    toast(error.message),
  );
  if (!sent || document.querySelector("dialog[open]")) return;
  const form = (drafts[step.id] ??= forkForm(runId, step, sent));
  dialog("Edit and fork", form);
  [...form.querySelectorAll("textarea")].at(-1)?.focus();
}

function forkForm(runId, step, sent) {
  const editor = messageEditor(sent.messages);
  const system = { content: sent.system };
  const samples = h("input", {
    type: "number",
    min: 1,
    max: 500,
    value: 1,
    title: "Above 1, the original is sent as often, to compare pass rates",
  });
  const notes = h("input", { placeholder: "What you are trying" });
  const expected = h("input", { placeholder: "Text that a good reply contains" });
  const submit = h("button.primary", { title: "Ctrl+Enter" }, "Fork");
  const status = h("div.status");
  let sending = null;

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
      const body = {
        span_id: step.id,
        edited_messages: editor.read(),
        notes: notes.value,
        expected_output: expected.value,
        edited_system: system.content,
        samples: samples.value > 1 ? Number(samples.value) : 0,
        wait: false,
      };
      sending = { made: post(path`/runs/${runId}/fork`, body) };
      const id = (await sending.made).new_run_id;
      await showProgress(id);
      if (sending.isCancelled) fill(status, "The fork was cancelled.");
      else {
        if (form.isConnected) go(toCompare(runId, id));
        fill(status, "This is the edit that you last forked. Cancel discards it.");
        form.closest("dialog")?.close();
      }
    } catch (error) {
      fill(status, problem(error));
    }
    sending = null;
    submit.disabled = false;
  }

  /** Returns when the fork has ended. */
  async function showProgress(id) {
    for (let run; isSending((run = await get(path`/runs/${id}`)));) {
      fill(status, progressText(run));
      await new Promise((resolve) => setTimeout(resolve, PROGRESS_MS));
    }
  }

  /** Stops a fork that is being sent, and then keeps the edit. */
  function cancel() {
    if (!sending) delete drafts[step.id];
    else if (!sending.isCancelled) {
      sending.isCancelled = true;
      sending.made.then(
        (made) => cancelFork(made.new_run_id),
        () => {}, // It was refused, so nothing is being sent.
      );
    }
    form.closest("dialog")?.close();
  }

  // A fork is billed, so Enter alone in a field does not send it.
  function onkeydown(event) {
    if (event.key !== "Enter" || event.isComposing) return;
    const sends = event.ctrlKey || event.metaKey;
    if (sends || event.target.matches("input")) event.preventDefault();
    if (sends) form.requestSubmit();
  }

  const about = h(
    "p.facts",
    `This calls ${step.name} with your messages, as a new run. The original stays as it is.`,
  );
  const form = h(
    "form.editor",
    { onsubmit, onkeydown },
    h(
      "header",
      h("div.heading", h("h2", `Fork step ${step.step}`), about),
      h("button", { type: "button", onclick: toggle }, "Edit as JSON"),
    ),
    h("div.messages", systemCard(system), editor.element),
    h(
      "div.row",
      h("label", "Note", notes),
      h("label", "Expected output", expected),
      h("label.samples", "Samples", samples),
    ),
    h("footer.row", status, h("button", { type: "button", onclick: cancel }, "Cancel"), submit),
  );
  return form;
}
