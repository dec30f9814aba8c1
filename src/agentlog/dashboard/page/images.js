// The images that a request holds. One that is only an address is not fetched.

import { h } from "./dom.js";

// PNG, JPEG, GIF and WebP are known by their first bytes, so that no API's own keys are needed.
const IMAGE = /^(?:data:[^,]{0,200};base64,)?((?:iVBORw0KGg|[/_]9j[/_]|R0lGOD|UklGR.{6}XRUJQ)[\w+/=\s-]*)$/;

/** As base64, wherever they are in the data. */
export function* imagesIn(data) {
  if (typeof data === "string") {
    const found = data.match(IMAGE);
    if (found) yield found[1];
  } else if (data && typeof data === "object") for (const item of Object.values(data)) yield* imagesIn(item);
}

/** The browser tells the true format from the bytes, and never reads them as SVG. */
export function image(base64) {
  const src = `data:image/png;base64,${base64.replaceAll("-", "+").replaceAll("_", "/")}`;
  const onerror = () => element.replaceWith(h("p.facts", "The image is damaged, and cannot be shown."));
  const onclick = () => element.classList.toggle("whole");
  const element = h("img.attached", { src, alt: "An image in the message", onerror, onclick });
  return element;
}

/** As the server has it in a part's `sha256`: of the bytes, or of the text if that is not standard base64. */
export async function digestOf(base64) {
  const isStandard = !/[\s_-]/.test(base64) && base64.length % 4 === 0 && !/=[^=]|===/.test(base64);
  const bytes = Uint8Array.from(isStandard ? atob(base64) : base64, (char) => char.charCodeAt(0));
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  return [...digest].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}
