// Marks the words in which two texts differ.

import { h } from "./dom.js";

const MOST_PAIRS = 1_000_000;

/** For each side, whether each word is in their longest common subsequence. */
function shared(a, b) {
  const kept = [a.map(() => false), b.map(() => false)];
  if (a.length * b.length > MOST_PAIRS) return kept;
  const best = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      best[i][j] = a[i] === b[j] ? best[i + 1][j + 1] + 1 : Math.max(best[i + 1][j], best[i][j + 1]);
    }
  }
  for (let i = 0, j = 0; i < a.length && j < b.length;) {
    if (a[i] === b[j]) kept[0][i++] = kept[1][j++] = true;
    else if (best[i + 1][j] >= best[i][j + 1]) i++;
    else j++;
  }
  return kept;
}

export function markedWords(before, after) {
  const [a, b] = [before, after].map((text) => text.match(/[\p{L}\p{N}]+|[^]/gu) ?? []);
  let [start, end] = [0, 0];
  const shorter = Math.min(a.length, b.length);
  while (start < shorter && a[start] === b[start]) start++;
  while (end < shorter - start && a.at(-1 - end) === b.at(-1 - end)) end++;
  const kept = shared(a.slice(start, a.length - end), b.slice(start, b.length - end));
  return [a, b].map((words, side) => {
    const runs = [];
    const isChanged = (index) => kept[side][index - start] === false;
    words.forEach((word, index) => {
      const changed = isChanged(index) || (word === " " && isChanged(index - 1) && isChanged(index + 1));
      if (runs.at(-1)?.changed === changed) runs.at(-1).text += word;
      else runs.push({ changed, text: word });
    });
    return runs.map(({ changed, text }) => (changed ? h(side ? "ins" : "del", text) : text));
  });
}
