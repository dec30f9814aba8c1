const KEY = "agentlog-theme";
const root = document.documentElement;

export function restoreTheme() {
  root.dataset.theme = localStorage.getItem(KEY) ?? "";
  document.getElementById("theme").addEventListener("click", switchTheme);
}

export function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const wanted = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  // Back at the system's theme, the page follows the system again.
  root.dataset.theme = wanted === system ? "" : wanted;
  localStorage.setItem(KEY, root.dataset.theme);
}
