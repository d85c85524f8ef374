// The opening view: each section, with a thumbnail of each of its pictures.
"use strict";

/** The size of a thumbnail, as in the style sheet. */
const THUMBNAIL = { width: 100, height: 72 };
/** The thumbnails that a section shows until it is asked for more. */
const THUMBNAILS = 120;

class Overview {
  /**
   * @param {Ticks} ticks
   * @param {(line: Line) => void} onOpen
   */
  constructor(ticks, onOpen) {
    this.ticks = ticks;
    this.onOpen = onOpen;
    /** @type {Map<HTMLInputElement, number[]>} The rows that each checkbox stands for. */
    this.boxes = new Map();
    /** @type {WeakMap<Element, number>} The row of each canvas. */
    this.canvases = new WeakMap();
    this.watcher = new IntersectionObserver((entries) => {
      for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
        this.watcher.unobserve(target);
        drawThumbnail(/** @type {HTMLCanvasElement} */ (target), this.canvases.get(target) ?? 0);
      }
    });
  }

  /** @param {boolean} isShown If not, the selected picture is. */
  reveal(isShown) {
    byId("overview").hidden = !isShown;
    byId("viewer").hidden = isShown;
    setPressed(byId("show-groups"), isShown);
  }

  /** @param {Line[]} lines Those of the list, so that its filter applies here too. */
  show(lines) {
    this.boxes.clear();
    this.watcher.disconnect();
    const starts = lines.flatMap((line, index) => (line.row === undefined ? [index] : []));
    const sections = starts.map((start, index) => lines.slice(start, starts[index + 1]));
    const changed = sections.filter(([{ rows }]) => {
      return comparison.rows[rows[0]].status !== "identical";
    });
    byId("overview").replaceChildren(...changed.map((section) => this.makeGroup(section)));
    if (changed.length === 0) byId("overview").append(make("p", "", "No changes to show."));
    this.showTicks();
  }

  showTicks() {
    for (const [box, rows] of this.boxes) this.ticks.bind(box, rows);
  }

  /**
   * @param {number[]} rows
   * @param {string} name
   */
  makeBox(rows, name) {
    const box = Object.assign(make("input", ""), { type: "checkbox" });
    box.setAttribute("aria-label", `Accept ${name}`);
    this.boxes.set(box, rows);
    return box;
  }

  /** @param {Line[]} lines A heading, and then its rows. */
  makeGroup([{ section, rows }, ...lines]) {
    const clauses = section.title.split(/; (?=[a-z][a-z\d, ]*:)/);
    const title = make("span", "title");
    title.append(...clauses.map((text) => make("span", "", ...withLead(text))));
    const count = make("span", "count", counted(rows.length, "picture"));
    const cards = make("div", "cards");
    const more = make("button", "");
    more.onclick = () => {
      cards.append(...lines.splice(0, THUMBNAILS).map((line) => this.makeCard(line)));
      more.textContent = `${lines.length} more`;
      more.hidden = lines.length === 0;
      if (more.isConnected) this.showTicks();
    };
    more.click();
    const { group: number } = comparison.rows[rows[0]];
    const name = number === null ? [] : [make("b", "", `Group ${number}`)];
    const head = make("label", "", this.makeBox(rows, section.title), ...name, title, count);
    const group = make("section", "group", head, cards, more);
    group.dataset.status = comparison.rows[rows[0]].status;
    return group;
  }

  /** @param {Line} line */
  makeCard(line) {
    const row = line.row ?? 0;
    const { name, label, detail } = comparison.rows[row];
    const button = make("button", "");
    button.title = `${name}\n${detail ?? comparison.outcomes[row]}`;
    button.onclick = () => this.onOpen(line);
    if (comparison.pictureIds[row] !== null) {
      const canvas = button.appendChild(make("canvas", ""));
      this.canvases.set(canvas, row);
      this.watcher.observe(canvas);
    }
    button.append(make("span", "", label ?? name.replace(/^.*\//, "")));
    return make("div", "card", button, this.makeBox([row], name));
  }
}

/**
 * The test picture, or else the control, with the shapes of its findings outlined.
 * @param {HTMLCanvasElement} canvas
 * @param {number} row
 */
async function drawThumbnail(canvas, row) {
  const pictures = await loadPictures(comparison.pictureIds[row] ?? 0);
  const [page] = pictures.pages;
  const png = page?.test ?? page?.control;
  // The viewer says why a picture cannot be shown.
  const image = png && (await loadImage(pngUrl(pictures, png)).catch(() => null));
  if (!png || !image) return;
  // Twice the size that it is shown at keeps thin lines visible.
  const scale = 2 * Math.min(THUMBNAIL.width / png.width, THUMBNAIL.height / png.height);
  const [width, height] = [png.width, png.height].map((side) => Math.ceil(side * scale));
  Object.assign(canvas, { width, height });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  Object.assign(context, { imageSmoothingQuality: "high", fillStyle: "#fff" });
  context.fillRect(0, 0, width, height);
  context.drawImage(image, 0, 0, width, height);
  Object.assign(context, { strokeStyle: "#e0189c", lineWidth: 2 });
  for (const { areas, followed, page: number } of comparison.findings[row]) {
    if (followed || (number ?? 1) !== page.number) continue;
    for (const [x, y, w, h] of areas[1].length > 0 ? areas[1] : areas[0]) {
      context.strokeRect(x * width - 2, y * height - 2, w * width + 4, h * height + 4);
    }
  }
  canvas.classList.add("drawn");
}
