// Joins the parts of the page, and gives them their keys.
"use strict";

const viewer = new Viewer();
const ticks = new Ticks(() => {
  rowList.draw();
  overview.showTicks();
  bindTickBox();
});
const overview = new Overview(ticks, (line) => rowList.open(line));
/** @type {RowList} */
const rowList = new RowList(ticks, {
  onSelect: (row) => {
    viewer.show(row);
    bindTickBox();
  },
  onOpen: () => overview.reveal(false),
  onFilter: (lines) => overview.show(lines),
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

function toggleGroups() {
  overview.reveal(Boolean(byId("overview").hidden));
}

/**
 * From the groups, the first step leads to the selected picture.
 * @param {1 | -1} step
 */
function move(step) {
  if (byId("overview").hidden) rowList.move(step);
  else overview.reveal(false);
}

function toggleTheme() {
  document.documentElement.classList.toggle("dark");
}

/** @type {Record<string, () => unknown>} */
const shortcuts = {
  j: () => move(1),
  k: () => move(-1),
  arrowdown: () => move(1),
  arrowup: () => move(-1),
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
  escape: toggleGroups,
  f: () => viewer.chooseNext(),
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
byId("show-groups").onclick = toggleGroups;
byId("theme").onclick = toggleTheme;
byId("show-keys").onclick = () => keysDialog.showModal();

if (matchMedia("(prefers-color-scheme: dark)").matches) toggleTheme();
showSummary((statuses) => rowList.filter(statuses));
rowList.filter();
// One picture needs no overview.
overview.reveal(comparison.rows.length - comparison.counts.identical > 1);
