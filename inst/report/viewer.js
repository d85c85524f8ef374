// The selected row: what is known of it, and which of its pictures the stage shows.
"use strict";

class Viewer {
  constructor() {
    this.stage = new Stage();
    this.view = "side";
    /** @type {number | undefined} */
    this.row = undefined;
    /** @type {Pictures | undefined} */
    this.pictures = undefined;
    /** @type {Page | undefined} */
    this.page = undefined;
    /** @type {Region[]} */
    this.regions = [];
    this.regionsVisited = 0;
    this.pageMenu = /** @type {HTMLSelectElement} */ (byId("pages"));
    this.viewButtons = [...byId("views").querySelectorAll("button")];

    for (const button of this.viewButtons) {
      button.onclick = () => this.setView(button.dataset.view);
    }
    this.pageMenu.onchange = () => this.turnPage(0);
    byId("wipe").oninput = () => this.moveWipe(0);
    byId("outline").onclick = () => this.toggleOutlines();
    byId("next-region").onclick = () => this.visitRegion();
    byId("zoom-in").onclick = () => this.stage.zoomBy(1);
    byId("zoom-out").onclick = () => this.stage.zoomBy(-1);
    byId("zoom-fit").onclick = () => this.stage.fit();
    this.toggleOutlines();
  }

  /** @param {number | undefined} index */
  async show(index) {
    if (index !== undefined && index === this.row) return;
    this.row = index;
    this.pictures = this.page = undefined;
    byId("about").hidden = index === undefined;
    this.draw();
    if (index === undefined) {
      byId("note").textContent = comparison.rows.length
        ? "Nothing matches the filter."
        : "There were no pictures to compare. Check the directories.";
      return;
    }
    describeRow(index);
    const id = comparison.pictureIds[index];
    byId("note").textContent = id === null ? whyNoPictures(comparison.rows[index]) : "Loading";
    if (id === null) return;
    const pictures = await loadPictures(id);
    if (this.row !== index) return;
    this.pictures = pictures;
    byId("note").textContent = pictures.note;
    const { pages } = pictures;
    this.pageMenu.replaceChildren(...pages.map((page) => new Option(`Page ${page.number}`)));
    this.pageMenu.hidden = pages.every((page) => page.number === 1);
    this.turnPage(0);
  }

  /** @param {number} step From the page in the menu. */
  async turnPage(step) {
    const { pictures, pageMenu, row } = this;
    const page = pictures?.pages[pageMenu.selectedIndex + step];
    if (!pictures || !page || row === undefined) return;
    pageMenu.selectedIndex += step;
    this.page = page;
    this.regions = [];
    this.regionsVisited = 0;
    this.stage.isFitted = true;
    this.draw();
    const isWanted = () => this.page === page;
    const withSpared = comparison.rows[row].status === "tolerated";
    // An image that is too large for the browser has no outlines, and its pane says why.
    const regions = await findRegions(pictures, page, withSpared, isWanted).catch(() => []);
    if (!isWanted()) return;
    this.regions = regions;
    this.drawRegions();
  }

  setView(view = this.view) {
    this.view = view;
    this.draw();
  }

  draw() {
    const { pictures, page } = this;
    byId("tools").hidden = !page;
    if (!pictures || !page) return this.stage.show([]);
    const isPair = Boolean(page.control && page.test);
    const view = isPair ? this.view : "side";
    for (const button of this.viewButtons) {
      setPressed(button, button.dataset.view === view);
      button.disabled = !isPair && button.dataset.view !== view;
    }
    this.stage.element.dataset.view = view;
    byId("wipe").hidden = view !== "slider";
    this.stage.show(panesOf(pictures, page, view), pageSize(page));
    this.drawRegions();
  }

  drawRegions() {
    this.stage.outline(this.regions);
    byId("region-tools").hidden = this.regions.length === 0;
    byId("next-region").textContent = counted(this.regions.length, "region");
  }

  toggleOutlines() {
    setPressed(byId("outline"), this.stage.element.classList.toggle("outlined"));
  }

  visitRegion() {
    if (!this.page || this.regions.length === 0) return;
    const index = this.regionsVisited++ % this.regions.length;
    const region = this.regions[index];
    this.stage.zoomToRegion(region);
    byId("next-region").textContent =
      `${index + 1} of ${this.regions.length}: ${describeRegion(region)}`;
  }

  /** @param {number} percent */
  moveWipe(percent) {
    this.stage.wipeTo(inputById("wipe").valueAsNumber + percent);
  }
}

/** @param {number} index */
function describeRow(index) {
  const { name, label, status, detail } = comparison.rows[index];
  const texts = { name, label, status, outcome: comparison.outcomes[index] };
  for (const [id, text] of Object.entries(texts)) byId(id).textContent = text;
  byId("about").dataset.status = status;
  byId("detail").replaceChildren(...(detail ? withLead(detail) : []));
}

/** @param {Row} row */
function whyNoPictures({ stale, status }) {
  if (stale) return "These files have changed since the comparison, so they are not shown.";
  if (status === "identical") return "The two pictures are identical, so they are left out.";
  if (status === "broken") return "These files could not be compared.";
  return "This code failed. Fix it, and compare again.";
}

/**
 * @param {Pictures} pictures
 * @param {Page} page
 * @param {string} view
 * @returns {Pane[]}
 */
function panesOf(pictures, page, view) {
  /** @type {(role: string, png: ?Png, top?: number) => Layer[]} */
  const layer = (role, png, top = 0) => {
    return png ? [{ role, png, top, url: pngUrl(pictures, png) }] : [];
  };
  if (view === "diff") {
    const layers = layer("difference", pictures.diff, pageTop(pictures, page));
    return [{ captions: ["Difference"], layers }];
  }
  /** @type {(side: string, png: ?Png) => string} */
  const caption = (side, png) => (png ? `${side} \u00b7 ${png.width} \u00d7 ${png.height}` : side);
  const captions = [caption("Control", page.control), caption("Test", page.test)];
  const sides = [layer("control", page.control), layer("test", page.test)];
  if (view === "side") return sides.map((layers, i) => ({ captions: [captions[i]], layers }));
  return [{ captions, layers: sides.flat() }];
}
