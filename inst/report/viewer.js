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
    /** @type {Finding | undefined} Its shapes are outlined in place of the changed regions. */
    this.finding = undefined;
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
    describeRow(index, (finding) => this.choose(finding === this.finding ? undefined : finding));
    // Where the layout shifted, the changed pixels are all over the picture.
    const findings = comparison.findings[index];
    this.choose(findings.some((finding) => finding.followed) ? findings[0] : undefined);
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

  /** @param {Finding | undefined} finding */
  choose(finding) {
    this.finding = finding;
    this.regionsVisited = 0;
    const findings = comparison.findings[this.row ?? 0];
    [...byId("detail").querySelectorAll("button")].forEach((button, index) => {
      setPressed(button, findings[index] === finding);
    });
    if (finding && !this.stage.element.classList.contains("outlined")) this.toggleOutlines();
    const index = this.pictures?.pages.findIndex((page) => page.number === finding?.page) ?? -1;
    if (index >= 0 && index !== this.pageMenu.selectedIndex) {
      this.turnPage(index - this.pageMenu.selectedIndex);
    }
    this.drawRegions();
  }

  /** After the last comes none. */
  chooseNext() {
    if (this.row === undefined) return;
    const findings = comparison.findings[this.row];
    this.choose(findings[this.finding ? findings.indexOf(this.finding) + 1 : 0]);
  }

  /** The regions to outline: for the control and the test, or one list for both. */
  outlined() {
    const { finding, page } = this;
    const isHere = finding && page && (finding.page ?? 1) === page.number;
    return isHere ? regionsOfFinding(finding, page) : [this.regions];
  }

  /** Those of the test, or else of the control. */
  regionsToVisit() {
    return this.outlined().reverse().find((regions) => regions.length > 0) ?? [];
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
    const count = this.regionsToVisit().length;
    this.stage.outline(this.outlined());
    byId("region-tools").hidden = count === 0;
    byId("next-region").textContent = counted(count, "region");
  }

  toggleOutlines() {
    setPressed(byId("outline"), this.stage.element.classList.toggle("outlined"));
  }

  visitRegion() {
    const regions = this.regionsToVisit();
    if (!this.page || regions.length === 0) return;
    const index = this.regionsVisited++ % regions.length;
    this.stage.zoomToRegion(regions[index]);
    byId("next-region").textContent =
      `${index + 1} of ${regions.length}: ${describeRegion(regions[index])}`;
  }

  /** @param {number} percent */
  moveWipe(percent) {
    this.stage.wipeTo(inputById("wipe").valueAsNumber + percent);
  }
}

/**
 * @param {number} index
 * @param {(finding: Finding) => void} onChoose
 */
function describeRow(index, onChoose) {
  const { name, label, status, detail } = comparison.rows[index];
  const texts = { name, label, status, outcome: comparison.outcomes[index] };
  for (const [id, text] of Object.entries(texts)) byId(id).textContent = text;
  byId("about").dataset.status = status;
  const buttons = comparison.findings[index].map((finding) => {
    const button = make("button", "", ...withLead(finding.text));
    return Object.assign(button, { title: "Outline it (F)", onclick: () => onChoose(finding) });
  });
  byId("detail").replaceChildren(...(buttons.length > 0 || !detail ? buttons : withLead(detail)));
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
