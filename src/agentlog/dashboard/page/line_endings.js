// A textarea turns every line ending into LF.

const ENDING = /\r\n|\r|\n/g;

/** `typed` with the endings of `before`, which it is one edit of. A new line ends as its neighbour does. */
export function withEndingsOf(before, typed) {
  if (!before.includes("\r")) return typed;
  const [endings, old, lines] = [before.match(ENDING), before.split(ENDING), typed.split("\n")];
  const edited = lines.findIndex((line, index) => line !== old[index]);
  const ending = (index) => {
    const at = edited < 0 || index < edited ? index : Math.max(edited, index - lines.length + old.length);
    return endings[at] ?? endings.at(-1);
  };
  return lines.map((line, index) => (index < lines.length - 1 ? line + ending(index) : line)).join("");
}
