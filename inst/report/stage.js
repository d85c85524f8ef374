// The panes that show one page, which zoom and scroll together. Sizes are in the page's own
// pixels, which the style sheet multiplies by `--zoom`.
"use strict";

const LEAST_ZOOM = 1 / 64;
const MOST_ZOOM = 32;
/** The room around a page, as in the style sheet. */
const MARGIN = 16;

/**
 * An image whose top is `top` pixels above the page's.
 * @typedef {{role: string, url: string, png: Png, top: number}} Layer
 * @typedef {{captions: string[], layers: Layer[]}} Pane
 */

class Stage {
  constructor() {
    this.element = byId("stage");
    this.size = { width: 1, height: 1 };
    this.zoom = 1;
    this.isFitted = true;
    this.scrolledTo = { left: 0, top: 0 };
    new ResizeObserver(() => this.isFitted && this.fit()).observe(this.element);
  }

  /** @param {string} selector */
  all(selector) {
    return /** @type {HTMLElement[]} */ ([...this.element.querySelectorAll(selector)]);
  }

  /**
   * Keeps the zoom and the place, so that a detail can be seen in each view.
   * @param {Pane[]} panes
   * @param {{width: number, height: number}} size
   */
  show(panes, size = this.size) {
    const centre = this.centre();
    this.size = size;
    setVariables(this.element, size);
    this.element.replaceChildren(...panes.map((pane) => this.makePane(pane)));
    if (this.isFitted) this.fit();
    else this.zoomTo(this.zoom, centre);
  }

  /** @param {Pane} pane */
  makePane({ captions, layers }) {
    const sheet = make("div", "sheet", ...layers.map(makeLayer), make("div", "regions"));
    const scroller = make("div", "scroller", layers.length ? sheet : make("p", "", "No such page"));
    scroller.onscroll = () => this.follow(scroller);
    sheet.onpointerdown = sheet.onpointermove = (event) => {
      if (event.buttons !== 1) return;
      sheet.setPointerCapture(event.pointerId);
      if (this.element.dataset.view === "slider") {
        const { left, width } = sheet.getBoundingClientRect();
        this.wipeTo((100 * (event.clientX - left - MARGIN)) / (width - 2 * MARGIN));
      } else {
        scroller.scrollBy(-event.movementX, -event.movementY);
      }
    };
    const names = captions.map((caption) => make("span", "", caption));
    return make("figure", "", make("figcaption", "", ...names), scroller);
  }

  /** @param {HTMLElement} leader The pane that scrolled. */
  follow(leader) {
    const { scrollLeft: left, scrollTop: top } = leader;
    // A follower's own event would halt the leader's smooth scrolling.
    if (left === this.scrolledTo.left && top === this.scrolledTo.top) return;
    this.scrolledTo = { left, top };
    this.all(".scroller").forEach((other) => other !== leader && other.scrollTo(this.scrolledTo));
  }

  /** @param {Region[][]} sides The control's and the test's, or one list for both. */
  outline(sides) {
    const holders = this.all(".regions");
    for (const [side, holder] of holders.entries()) {
      const regions = holders.length === sides.length ? sides[side] : sides.flat();
      const boxes = document.createDocumentFragment();
      for (const region of regions) {
        const box = boxes.appendChild(make("div", "region"));
        box.title = describeRegion(region);
        setVariables(box, region);
      }
      holder.replaceChildren(boxes);
    }
  }

  /** @param {number} percent Of the width, on the left, that shows the control. */
  wipeTo(percent) {
    inputById("wipe").valueAsNumber = percent;
    this.element.style.setProperty("--wipe", `${inputById("wipe").value}%`);
  }

  scroller() {
    return this.all(".sheet")[0]?.parentElement;
  }

  /** The point of the page that is in the middle of a pane. */
  centre() {
    const scroller = this.scroller();
    if (!scroller) return { x: 0, y: 0 };
    const sheet = this.all(".sheet")[0];
    return {
      x: (scroller.scrollLeft + scroller.clientWidth / 2 - sheet.offsetLeft - MARGIN) / this.zoom,
      y: (scroller.scrollTop + scroller.clientHeight / 2 - sheet.offsetTop - MARGIN) / this.zoom,
    };
  }

  /**
   * The largest zoom at which so much fits a pane. Above 1 it is whole, to keep pixels square.
   * @param {{width: number, height: number}} size
   */
  zoomToHold({ width, height }) {
    const { offsetWidth = 0, offsetHeight = 0 } = this.scroller() ?? {};
    const zoom = Math.min((offsetWidth - 2 * MARGIN) / width, (offsetHeight - 2 * MARGIN) / height);
    return zoom > 1 ? Math.floor(zoom) : zoom;
  }

  fit() {
    this.zoomTo(this.zoomToHold(this.size));
    this.isFitted = true;
  }

  /** @param {1 | -1} step To the next power of two. */
  zoomBy(step) {
    const round = step > 0 ? Math.floor : Math.ceil;
    this.zoomTo(2 ** (round(Math.log2(this.zoom)) + step));
  }

  /** @param {Region} region */
  zoomToRegion({ left, top, right, bottom }) {
    const zoom = this.zoomToHold({ width: right - left + 32, height: bottom - top + 32 });
    this.zoomTo(zoom, { x: (left + right) / 2, y: (top + bottom) / 2 });
  }

  /** @param {number} zoom */
  zoomTo(zoom, centre = this.centre()) {
    this.zoom = clamp(zoom, LEAST_ZOOM, MOST_ZOOM);
    this.isFitted = false;
    setVariables(this.element, { zoom: this.zoom });
    // Sharp pixels would drop thin lines from a reduced picture.
    this.element.classList.toggle("sharp", this.zoom >= 1);
    byId("zoom-fit").textContent = `${Math.round(100 * this.zoom)}%`;
    for (const { parentElement: scroller, offsetLeft, offsetTop } of this.all(".sheet")) {
      scroller?.scrollTo(
        offsetLeft + MARGIN + centre.x * this.zoom - scroller.clientWidth / 2,
        offsetTop + MARGIN + centre.y * this.zoom - scroller.clientHeight / 2,
      );
    }
  }
}

/**
 * A layer fills the sheet, so it hides the one below even where it is smaller or transparent.
 * @param {Layer} layer
 */
function makeLayer({ role, url, png, top }) {
  const image = Object.assign(make("img", ""), { src: url, draggable: false });
  image.alt = `This browser cannot show the ${role} picture.`;
  setVariables(image, { width: png.width, height: png.height, top });
  return make("div", `layer ${role}`, image);
}

/**
 * @param {HTMLElement} element
 * @param {Record<string, number>} values
 */
function setVariables(element, values) {
  for (const [key, value] of Object.entries(values)) {
    element.style.setProperty(`--${key}`, String(value));
  }
}
