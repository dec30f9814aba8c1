// The only way that the page makes elements. A string always becomes a text node, never markup.

const present = (items) =>
  items.flat(Infinity).filter((item) => item != null && item !== false && item !== "");

function furnish(element, classes, rest) {
  const isOptions = rest[0]?.constructor === Object;
  if (classes.length) element.classList.add(...classes);
  for (const [name, value] of Object.entries(isOptions ? rest[0] : {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (name === "value") element.value = value;
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(rest.slice(isOptions ? 1 : 0)));
  return element;
}

/** h("a.link", {href}, "text"), with the attributes optional. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return furnish(document.createElement(tag), classes, rest);
}

export function svg(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, rest);
}

export function fill(parent, ...children) {
  parent.replaceChildren(...present(children));
}

/** Like fill, but an unchanged child stays, so that a refresh takes neither a click nor the focus. */
export function patch(parent, ...children) {
  const wanted = present(children);
  const focused = parent.contains(document.activeElement) && document.activeElement.getAttribute("href");
  wanted.forEach((child, index) => {
    const old = parent.childNodes[index];
    if (!old) parent.append(child);
    else if (!old.isEqualNode(child)) old.replaceWith(child);
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
  if (focused) parent.querySelector(`[href="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
}

export const section = (title, ...body) => present(body).length > 0 && h("section", h("h3", title), body);
export const empty = (title, ...more) =>
  h(
    "div.empty",
    h("h2", title),
    present(more).map((line) => h("p", line)),
  );
export const problem = (error) => h("p.problem", { role: "alert" }, error.message);

/** Its body is made when it is first opened. */
export function folder(title, body, open = false) {
  const element = h("details", { open }, h("summary", title), open && body());
  if (!open) element.addEventListener("toggle", () => element.append(...present([body()])), { once: true });
  return element;
}

export function dialog(label, ...body) {
  const element = h("dialog", { "aria-label": label, onclose: () => element.remove() }, body);
  document.body.append(element);
  element.showModal();
  return element;
}

let toastTimer;
export function toast(text) {
  const element = document.getElementById("toast");
  element.textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (element.textContent = ""), 5000);
}
