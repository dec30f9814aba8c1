// Marks the words in which two texts differ.

import { h } from "./dom.js";

const MOST_EDITS = 2000;

/** For each side, whether each word is in their longest common subsequence. This is Myers' algorithm. */
function shared(a, b) {
  const kept = [a.map(() => false), b.map(() => false)];
  // reached[edits][diagonal + edits] is how far into `a` that many edits get.
  const reached = [];
  const far = (edits, diagonal) => reached[edits]?.[diagonal + edits] ?? -1;
  const cameFrom = (edits, k) => (far(edits - 1, k - 1) < far(edits - 1, k + 1) ? k + 1 : k - 1);
  const start = (edits, k) => Math.max(far(edits - 1, k - 1) + 1, far(edits - 1, k + 1));
  let diagonal = a.length - b.length;
  while (far(reached.length - 1, diagonal) < a.length) {
    const edits = reached.length;
    if (edits > MOST_EDITS) return kept;
    reached.push(new Int32Array(2 * edits + 1).fill(-1));
    for (let k = -edits; k <= edits; k += 2) {
      let x = start(edits, k);
      while (x < a.length && x - k < b.length && a[x] === b[x - k]) x++;
      reached[edits][k + edits] = x;
    }
  }
  for (let edits = reached.length - 1; edits >= 0; diagonal = cameFrom(edits--, diagonal)) {
    for (let x = start(edits, diagonal); x < far(edits, diagonal); x++)
      kept[0][x] = kept[1][x - diagonal] = true;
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
