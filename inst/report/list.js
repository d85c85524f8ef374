// The list of sections and rows. Only the lines in sight are in the document, so its length
// costs nothing.
"use strict";

const LINE_HEIGHT = 32;
/** The lines drawn beyond each edge, so that a short scroll needs no more. */
const SPARE_LINES = 20;

/**
 * A heading, which has no `row`, or a row. `rows` are the section's rows that pass the filter.
 * @typedef {{section: Section, rows: number[], row?: number}} Line
 */

class RowList {
  /**
   * @param {Ticks} ticks
   * @param {object} listeners
   * @param {(row: number | undefined) => void} listeners.onSelect
   * @param {() => void} listeners.onOpen The user has chosen the selected row.
   * @param {(lines: Line[]) => void} listeners.onFilter
   */
  constructor(ticks, { onSelect, onOpen, onFilter }) {
    this.ticks = ticks;
    this.onSelect = onSelect;
    this.onOpen = onOpen;
    this.onFilter = onFilter;
    /** @type {Line[]} */
    this.lines = [];
    /** @type {Line | undefined} */
    this.selected = undefined;
    /** @type {Set<string>} */
    this.statuses = new Set();
    this.searchTexts = comparison.rows.map(({ name, label, detail }) =>
      [name, label, detail].join("\n").toLowerCase(),
    );
    byId("search").oninput = () => this.filter();
    /** @type {Map<Line, HTMLElement>} */
    this.drawn = new Map();
    byId("list").onscroll = () => this.fill();
    new ResizeObserver(() => this.fill()).observe(byId("list"));
  }

  /** @param {Set<string>} statuses None means all. */
  filter(statuses = this.statuses) {
    this.statuses = statuses;
    const search = inputById("search").value.trim().toLowerCase();
    /** @param {number} row */
    const passes = (row) =>
      (statuses.size === 0 || statuses.has(comparison.rows[row].status)) &&
      this.searchTexts[row].includes(search);
    this.lines = comparison.sections.flatMap((section) => {
      const rows = section.rows.filter(passes);
      return rows.length ? [{ section, rows }, ...rows.map((row) => ({ section, rows, row }))] : [];
    });
    byId("lines").style.height = `${this.lines.length * LINE_HEIGHT}px`;
    const rowLines = this.lines.filter((line) => line.row !== undefined);
    this.select(rowLines.find((line) => line.row === this.selected?.row) ?? rowLines[0]);
    this.onFilter(this.lines);
  }

  /** @param {1 | -1} step */
  move(step) {
    if (!this.selected) return;
    const index = this.lines.indexOf(this.selected);
    const neighbours = [this.lines[index + step], this.lines[index + 2 * step]];
    const next = neighbours.find((line) => line?.row !== undefined);
    if (next) this.open(next);
  }

  /** @param {Line | undefined} line */
  open(line) {
    this.onOpen();
    this.select(line);
  }

  /** @param {Line | undefined} line */
  select(line) {
    this.selected = line;
    const list = byId("list");
    const y = line ? this.lines.indexOf(line) * LINE_HEIGHT : 0;
    // The line above stays in sight, since it may be the heading.
    list.scrollTop = clamp(list.scrollTop, y + LINE_HEIGHT - list.clientHeight, y - LINE_HEIGHT);
    this.draw();
    this.onSelect(line?.row);
  }

  draw() {
    this.drawn.clear();
    byId("lines").replaceChildren();
    this.fill();
  }

  /** Keeps the lines that stay in sight: replacing one under a pressed button loses the click. */
  fill() {
    const { scrollTop, clientHeight } = byId("list");
    const first = Math.max(0, Math.floor(scrollTop / LINE_HEIGHT) - SPARE_LINES);
    const last = Math.ceil((scrollTop + clientHeight) / LINE_HEIGHT) + SPARE_LINES;
    byId("lines").style.paddingTop = `${first * LINE_HEIGHT}px`;
    const near = this.lines.slice(first, last);
    for (const [line, element] of this.drawn) {
      if (near.includes(line)) continue;
      element.remove();
      this.drawn.delete(line);
    }
    near.forEach((line, index) => {
      if (this.drawn.has(line)) return;
      const element = this.makeLine(line);
      byId("lines").insertBefore(element, byId("lines").children[index] ?? null);
      this.drawn.set(line, element);
    });
  }

  /** @param {Line} line */
  makeLine(line) {
    const { section, rows, row } = line;
    const box = Object.assign(make("input", ""), { type: "checkbox", tabIndex: -1 });
    this.ticks.bind(box, row === undefined ? rows : [row]);
    const element = row === undefined ? makeHeading(section, rows) : makeRow(comparison.rows[row]);
    box.setAttribute("aria-label", `Accept ${element.title}`);
    element.prepend(box);
    element.style.height = `${LINE_HEIGHT}px`;
    element.setAttribute("aria-current", String(line === this.selected));
    element.onclick = (event) => {
      if (event.target === box) return;
      this.open(row === undefined ? this.lines[this.lines.indexOf(line) + 1] : line);
    };
    return element;
  }
}

/**
 * @param {Section} section
 * @param {number[]} rows
 */
function makeHeading({ title }, rows) {
  const text = make("span", "text", ...withLead(title));
  const element = make("div", "line heading", text, make("span", "count", String(rows.length)));
  element.title = title;
  return element;
}

/** @param {Row} row */
function makeRow({ name, label, status }) {
  const text = make("span", "text", label ?? name, " ", make("small", "", label ? name : ""));
  const element = make("div", "line row", make("span", "dot"), text);
  element.title = `${name} (${status})`;
  element.dataset.status = status;
  return element;
}
