// The ticked rows, and the gdiffAccept() call that accepts them.
"use strict";

class Ticks {
  /** @param {() => void} onChange */
  constructor(onChange) {
    this.onChange = onChange;
    /** @type {Set<number>} */
    this.rows = new Set();
    const failed = comparison.rows.filter((row) => row.status === "failed");
    /** @type {Set<?string>} */
    this.failedJobs = new Set(failed.map((row) => row.name));
    byId("untick").onclick = () => this.toggle([...this.rows]);
    byId("copy").onclick = () => this.copy();
    this.show();
  }

  /**
   * Whether there is a change that gdiffAccept() would take.
   * @param {number} index
   */
  canTick(index) {
    const { status, stale, job } = comparison.rows[index];
    // A failed job's pages are missing from the test, and accepting that would delete them.
    if (stale || (status === "control only" && this.failedJobs.has(job))) return false;
    return !["identical", "broken", "failed"].includes(status);
  }

  /**
   * Ticks the rows, or unticks them if all are ticked.
   * @param {number[]} indices
   */
  toggle(indices) {
    const rows = indices.filter((index) => this.canTick(index));
    const isUnticking = rows.every((index) => this.rows.has(index));
    rows.forEach((index) => (isUnticking ? this.rows.delete(index) : this.rows.add(index)));
    this.show();
    this.onChange();
  }

  /**
   * Makes a checkbox stand for these rows.
   * @param {HTMLInputElement} box
   * @param {number[]} indices
   */
  bind(box, indices) {
    const rows = indices.filter((index) => this.canTick(index));
    const ticked = rows.filter((index) => this.rows.has(index)).length;
    box.disabled = rows.length === 0;
    box.checked = ticked > 0 && ticked === rows.length;
    box.indeterminate = ticked > 0 && ticked < rows.length;
    box.onchange = () => this.toggle(rows);
  }

  show() {
    const names = [...this.rows].sort((a, b) => a - b).map((index) => comparison.rows[index].name);
    byId("accept").hidden = names.length === 0;
    byId("ticked").textContent = `${counted(names.length, "file")} to accept`;
    byId("call").textContent = names.length > 0 ? acceptCall(names) : "";
    byId("copy").textContent = "Copy";
  }

  async copy() {
    if (this.rows.size === 0) return;
    getSelection()?.selectAllChildren(byId("call"));
    try {
      await navigator.clipboard.writeText(byId("call").textContent ?? "");
      byId("copy").textContent = "Copied";
    } catch {
      // A page served over plain HTTP has no clipboard, but may copy its selection.
      byId("copy").textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
    }
  }
}

/**
 * A name to a line, since R's console cuts a long line short.
 * @param {string[]} names
 */
function acceptCall(names) {
  const strings = names.map(rString);
  const which = strings.length === 1 ? strings[0] : `c(\n  ${strings.join(",\n  ")}\n)`;
  return `gdiffAccept(${comparison.variable}, ${which})`;
}

/** @param {string} text */
function rString(text) {
  const escaped = text
    .replace(/["\\]/g, "\\$&")
    .replace(/(?! )[\p{C}\p{Z}]/gu, (unseen) => `\\U{${unseen.codePointAt(0)?.toString(16)}}`);
  return `"${escaped}"`;
}
