// Joins the parts of the page, and gives them their keys.
"use strict";

const viewer = new Viewer();
const ticks = new Ticks(() => {
  rowList.draw();
  bindTickBox();
});
const rowList = new RowList(ticks, (row) => {
  viewer.show(row);
  bindTickBox();
});
const keysDialog = /** @type {HTMLDialogElement} */ (byId("keys"));

function selectedRows() {
  const row = rowList.selected?.row;
  return row === undefined ? [] : [row];
}

function bindTickBox() {
  ticks.bind(inputById("tick"), selectedRows());
  byId("tick-label").hidden = inputById("tick").disabled;
}

function toggleTheme() {
  document.documentElement.classList.toggle("dark");
}

/** @type {Record<string, () => unknown>} */
const shortcuts = {
  j: () => rowList.move(1),
  k: () => rowList.move(-1),
  arrowdown: () => rowList.move(1),
  arrowup: () => rowList.move(-1),
  arrowright: () => viewer.moveWipe(5),
  arrowleft: () => viewer.moveWipe(-5),
  "]": () => viewer.turnPage(1),
  "[": () => viewer.turnPage(-1),
  1: () => viewer.setView("side"),
  2: () => viewer.setView("slider"),
  3: () => viewer.setView("blink"),
  4: () => viewer.setView("diff"),
  "+": () => viewer.stage.zoomBy(1),
  "=": () => viewer.stage.zoomBy(1),
  "-": () => viewer.stage.zoomBy(-1),
  0: () => viewer.stage.fit(),
  o: () => viewer.toggleOutlines(),
  n: () => viewer.visitRegion(),
  x: () => ticks.toggle(selectedRows()),
  g: () => ticks.toggle(rowList.selected?.rows ?? []),
  c: () => ticks.copy(),
  t: toggleTheme,
  "/": () => inputById("search").focus(),
  "?": () => keysDialog.showModal(),
};

document.onkeydown = (event) => {
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey || event.altKey || keysDialog.open) return;
  if (event.target === byId("search") && key !== "arrowdown" && key !== "arrowup") {
    if (key === "enter" || key === "escape") byId("search").blur();
  } else if (key in shortcuts) {
    event.preventDefault();
    shortcuts[key]();
  }
};
byId("theme").onclick = toggleTheme;
byId("show-keys").onclick = () => keysDialog.showModal();

if (matchMedia("(prefers-color-scheme: dark)").matches) toggleTheme();
showSummary((statuses) => rowList.filter(statuses));
rowList.filter();
