// The steps as a tree. Only the rows in sight are fetched and drawn.

import { get, path } from "./api.js";
import { fill, h, patch, problem } from "./dom.js";
import { count, duration, statusWord, tag } from "./format.js";
import { change, state } from "./state.js";
import { stepPane } from "./step.js";

const ROW_PX = 30;
const PAGE = 200;
const SPARE_ROWS = 10;
const TYPING_MS = 250;

/** `suggested` is the step to open if the address names none. */
export function timelineTab(run, suggested) {
  const isLive = run.status === "running";
  let folded = new Set();
  const pane = stepPane(run.id);
  const rowsBox = h("div.rows");
  const sizer = h("div", rowsBox);
  const list = h(
    "div.steps",
    { role: "tree", tabindex: 0, "aria-label": "Steps", onscroll: draw, onkeydown, onmousedown },
    sizer,
  );
  const filter = h("input", {
    type: "search",
    "aria-label": "Filter steps",
    "aria-keyshortcuts": "f",
    oninput,
  });
  const tally = h("span.facts");
  const element = h("div.split", h("div.timeline", h("div.toolbar", filter, tally), list), pane.element);
  filter.placeholder = "Filter: text, status=error, tool=lookup, ms>500";

  // The rows of an outdated listing stay in sight until the new ones have come.
  let listing = { pages: new Map(), rows: [], total: 0, duration: 0 };
  let [generation, isCutOff] = [0, false];
  let [chosenId, chosenAt, typing] = [null, -1];
  // The step that the address names, and whether its row has yet to be found.
  let [wanted, isSought] = [null, false];

  function save(values) {
    if (element.isConnected && state().name === "run") change(values);
  }

  /** A link that is followed during a wait changes the address before this view is told. */
  const isOverruled = (named) => state().step !== named && state().step !== wanted;

  const saveTerms = () => save({ filter: filter.value, folded: [...folded].join() });

  const ask = (more) =>
    get(path`/runs/${run.id}/timeline`, {
      limit: PAGE,
      q: filter.value,
      folded: [...folded].join(),
      ...more,
    });
  const firstInSight = () => Math.floor(list.scrollTop / ROW_PX);
  const pageStart = (index) => index - (index % PAGE);

  function keep(into, page) {
    page.rows.forEach((row, index) => (into.rows[page.offset + index] = row));
    Object.assign(into, { total: page.total, duration: page.duration_ms });
    if (!into.pages.has(page.offset)) into.pages.set(page.offset, Promise.resolve());
  }

  function fetchRow(index) {
    const [into, offset] = [listing, pageStart(index)];
    if (!into.pages.has(offset)) {
      const arrived = (page) => (keep(into, page), draw());
      into.pages.set(
        offset,
        ask({ offset }).then(arrived, () => into.pages.delete(offset)),
      );
    }
    return into.pages.get(offset);
  }

  /** Lists the steps anew: the page that holds `find`, or else the one in sight. Null if overtaken. */
  async function relist(find) {
    const own = ++generation;
    try {
      const page = await ask({ find, offset: pageStart(firstInSight()) });
      if (own !== generation) return null;
      listing = { pages: new Map(), rows: find ? [] : listing.rows.slice(0, page.total) };
      isCutOff = false;
      keep(listing, page);
      tally.textContent = count(page.total, "step");
      draw();
      return page;
    } catch (error) {
      if (own !== generation) return null;
      if (error.status && !find) listing = { pages: new Map(), rows: [], total: 0, duration: 0 };
      isCutOff = !error.status;
      fill(tally, problem(error));
      draw();
      return {};
    }
  }

  function draw() {
    const height = `${listing.total * ROW_PX}px`;
    if (height !== sizer.style.height) {
      const isAtEnd = list.scrollTop > 0 && list.scrollTop + list.clientHeight >= list.scrollHeight - ROW_PX;
      sizer.style.height = height;
      if (isLive && isAtEnd) list.scrollTop = list.scrollHeight;
    }
    const first = Math.max(0, firstInSight() - SPARE_ROWS);
    const end = Math.min(listing.total, first + Math.ceil(list.clientHeight / ROW_PX) + 2 * SPARE_ROWS);
    const shown = [];
    for (let index = first; index < end; index++) {
      const row = listing.rows[index];
      fetchRow(index);
      if (row?.id === chosenId) chosenAt = index;
      const look = {
        index,
        isChosen: row?.id === chosenId,
        isFolded: folded.has(row?.id),
        isFlat: !!filter.value.trim(),
      };
      shown.push(row ? rowElement(row, look, listing.duration, run) : h("div.step"));
    }
    rowsBox.style.transform = `translateY(${first * ROW_PX}px)`;
    patch(rowsBox, shown);
  }

  async function choose(index, { centre = false } = {}) {
    const at = (chosenAt = Math.max(0, Math.min(listing.total - 1, index)));
    chosenId = null;
    const [top, spare] = [at * ROW_PX, list.clientHeight - ROW_PX];
    const nearest = Math.min(top, Math.max(list.scrollTop, top - spare));
    list.scrollTop = centre && nearest !== list.scrollTop ? top - spare / 2 : nearest;
    const named = state().step;
    await fetchRow(at);
    if (at !== chosenAt || !listing.rows[at] || isOverruled(named)) return;
    wanted = chosenId = listing.rows[at].id;
    isSought = false;
    list.setAttribute("aria-activedescendant", `step-${chosenId}`);
    save({ step: chosenId });
    pane.show(chosenId);
    draw();
  }

  /** A step that the filter hides is shown beside the list. One that is folded away is unfolded. */
  async function reveal(step) {
    [wanted, isSought] = [step, true];
    const named = state().step;
    let page = await relist(step);
    if (step && page?.found === null && folded.size && !filter.value.trim()) {
      folded.clear();
      saveTerms();
      page = await relist(step);
    }
    if (!page || isCutOff || isOverruled(named)) return;
    isSought = !step && !page.total;
    if (page.found != null) await choose(page.found, { centre: true });
    else if (step) {
      [chosenId, chosenAt] = [step, -1];
      await Promise.all([pane.show(step), relist()]);
    } else if (page.total) await choose(0);
  }

  /** Takes the filter, the folds and the step from the address. */
  function move() {
    const place = state();
    const [terms, closed] = [place.filter ?? "", place.folded ?? ""];
    const isSame = place.step === wanted && terms === filter.value && closed === [...folded].join();
    filter.value = terms;
    folded = new Set(closed.split(",").filter(Boolean));
    if (!isSame) reveal(place.step ?? suggested);
  }

  function fold(row, isFolded) {
    folded[isFolded ? "add" : "delete"](row.id);
    saveTerms();
    relist();
  }

  function onmousedown(event) {
    const index = Number(event.target.closest("[data-index]")?.dataset.index);
    const row = listing.rows[index];
    if (!row) return;
    choose(index);
    if (row.inside && event.target.matches(".twist")) fold(row, !folded.has(row.id));
    // The row is about to be replaced, and the browser would then focus nothing.
    event.preventDefault();
    list.focus();
  }

  function onkeydown(event) {
    const row = listing.rows[chosenAt];
    const screen = Math.floor(list.clientHeight / ROW_PX);
    const by = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: screen,
      PageUp: -screen,
      End: Infinity,
      Home: -Infinity,
    }[event.key];
    if (event.altKey || event.metaKey) return;
    if (by) choose(chosenAt + by);
    else if (event.key === "ArrowRight" && row) fold(row, false);
    else if (event.key === "ArrowLeft" && row?.inside && !folded.has(row.id)) fold(row, true);
    else if (event.key === "ArrowLeft" && row?.parent_id) reveal(row.parent_id);
    else return;
    event.preventDefault();
  }

  function oninput() {
    clearTimeout(typing);
    saveTerms();
    typing = setTimeout(() => {
      [list.scrollTop, chosenAt] = [0, -1];
      if (filter.value.trim()) relist();
      else reveal(wanted);
    }, TYPING_MS);
  }

  function update(newer) {
    run = newer;
    pane.update(run);
    // A step that was chosen here is in the address already; another one is a call that is now held.
    const step = state().step ?? wanted;
    if (isSought || step !== wanted) reveal(step);
    else relist();
  }

  function tick() {
    pane.retry();
    if (isCutOff || (run.status === "running" && listing.rows.some((row) => row.status === "running")))
      update(run);
  }

  new ResizeObserver(draw).observe(list);
  pane.update(run);
  move();
  return { element, update, move, tick };
}

function timeText(row, status, run) {
  if (status === "held" && run.held.length > 1 && run.held[0].span_id === row.id) return "held, next";
  if (status === "running") return `running ${duration(row.elapsed_ms)}`;
  return status === "ok" ? row.ms > 0 && duration(row.ms) : statusWord(status);
}

function rowElement(row, { index, isChosen, isFolded, isFlat }, whole, run) {
  const status = run.held.some((step) => step.span_id === row.id) ? "held" : row.status;
  const canFold = row.inside > 0 && !isFlat;
  const share = (ms) => `${Math.min(100, (100 * ms) / (+whole || 1))}%`;
  const bar = h("i", {
    "data-tag": row.tag,
    style: { left: share(row.at_ms), width: share(row.ms ?? whole - row.at_ms) },
  });
  return h(
    "div.step",
    {
      id: `step-${row.id}`,
      role: "treeitem",
      "data-index": index,
      "data-status": status,
      "aria-level": row.depth + 1,
      "aria-selected": String(isChosen),
      "aria-expanded": canFold && String(!isFolded),
    },
    h("span.number", row.step),
    h("span.twist", { style: { marginLeft: `${Math.min(row.depth, 12) * 14}px` } }),
    tag(row.tag),
    row.session && h("span.within.name", { title: row.session }, row.session_name),
    row.arm && h("span.within.name", row.arm),
    h("span.what", h("span.name", row.name), h("span.gist", row.gist)),
    h("span.bar", bar),
    h("span.time", timeText(row, status, run)),
  );
}
