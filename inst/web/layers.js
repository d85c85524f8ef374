// A *layer* is a fixed or sticky element. It follows the scrolling, and so would cover a
// different part of the picture in each tile. A *popup* is a layer that the steps brought up.

/** @type {WeakSet<Element> | undefined} */
let shownBeforeSteps;

/** @type {Map<Element, {x: number, y: number}>} Each with the scroll position that it is for. */
const popups = new Map();

/** @type {Animation[]} */
const layerStyles = [];

/** @param {Element} element */
const isLayer = (element) => /fixed|sticky/.test(getComputedStyle(element).position);

/** @param {any} element */
const isPainted = (element) =>
  hasArea(element) && element.checkVisibility({ checkOpacity: true, checkVisibilityCSS: true });

/** @param {Element} element */
function partsOf(element) {
  const roots = [element, ...shadowRoots(element)];
  return [element, ...roots.flatMap((root) => [...root.querySelectorAll("*")])];
}

/** @returns {Answer} */
function noteShown() {
  shownBeforeSteps = new WeakSet(select("*").filter(isPainted));
  return {};
}

function notePopups() {
  const before = shownBeforeSteps;
  if (!before) return;
  shownBeforeSteps = undefined;
  for (const layer of select("*").filter(isLayer)) {
    const firstNew = partsOf(layer).find((part) => !before.has(part) && isPainted(part));
    // Scrolling to a step's element may have brought up a bar, and a menu may hang from one.
    const isBar = [layer, firstNew].some((part) => part && isTopBar(part));
    if (firstNew && !isBar) popups.set(layer, { x: scrollX, y: scrollY });
  }
}

/** @param {Element} element */
function isTopBar(element) {
  const { top, width, height } = element.getBoundingClientRect();
  return top <= 0 && width > innerWidth / 2 && height > 0 && height < innerHeight / 2;
}

/**
 * Keeps each of the subject's own layers at one place on the page, and hides others that cover it.
 * @param {DOMRect} tile
 */
function arrangeLayers(tile) {
  for (const style of layerStyles.splice(0)) style.cancel();
  const page = pageBox();
  clearPseudoLayers();
  const isScrolled = scrollY !== 0 || scrollX !== 0 || leavesViewport(regionOf(subject));
  for (const layer of select("*").filter((part) => isLayer(part) && !encloses(part, subject))) {
    const holders = lineage(parentOf(layer));
    if (!holders.includes(subject) && !popups.has(layer)) {
      const isInPopup = holders.some((holder) => popups.has(holder));
      if (!isInPopup && covers(layer, tile)) seeThrough(layer, isCentred(layer));
    } else if (getComputedStyle(layer).position === "sticky") {
      if (isScrolled && !holders.some(isScrollingPanel)) unstick(layer);
    } else if (!(/** @type {HTMLElement} */ (layer).offsetParent) && !holders.some(isFixed)) {
      // A footer goes to the foot of the page, where it covers nothing that a reader could see.
      const isLow = layer.getBoundingClientRect().top > innerHeight / 2;
      const home = popups.get(layer) ?? { x: 0, y: isLow ? page.height - innerHeight : 0 };
      if (home.x === scrollX && home.y === scrollY) continue;
      const translate = `${home.x - scrollX}px ${home.y - scrollY}px`;
      layerStyles.push(overrule(layer, { translate }, { composite: "add" }));
    }
  }
}

/**
 * Hides a bar. A dialog or a loading screen says that something is wrong with the page, so it is
 * only made half transparent, and a change to either it or the subject shows.
 * @param {Element} element
 * @param {boolean} isOverlay
 * @param {string} [pseudoElement]
 */
function seeThrough(element, isOverlay, pseudoElement) {
  const opacity = isOverlay ? Number(getComputedStyle(element, pseudoElement).opacity) / 2 : 0;
  layerStyles.push(overrule(element, { opacity }, { pseudoElement }));
}

/** @param {Element} element */
function isCentred(element) {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  const [across, down] = [(left + right) / innerWidth, (top + bottom) / innerHeight];
  return Math.abs(across - 1) < 0.2 && Math.abs(down - 1) < 0.2;
}

/** A style sheet can make a layer that is no element, and that has no box to ask for. */
function clearPseudoLayers() {
  for (const owner of select("*")) {
    for (const pseudoElement of ["::before", "::after"]) {
      const { position, zIndex, width, height } = getComputedStyle(owner, pseudoElement);
      if (!/fixed|sticky/.test(position) || Number(zIndex) < 0) continue;
      const fills = parseFloat(width) > 0.9 * innerWidth && parseFloat(height) > 0.9 * innerHeight;
      if (!encloses(subject, owner)) seeThrough(owner, fills, pseudoElement);
    }
  }
}

/** @param {Element} element */
const isFixed = (element) => getComputedStyle(element).position === "fixed";

/** @param {Element} element */
const isScrollingPanel = (element) => isPanel(element) && encloses(subject, element);

/** @param {Element} element */
function unstick(element) {
  force(element, "position", "relative");
  force(element, "inset", "auto");
}

/**
 * Whether the layer is drawn over the subject in this tile. A backdrop may well lie under it.
 * @param {Element} layer
 * @param {DOMRect} tile
 */
function covers(layer, tile) {
  const shared = partsOf(layer).flatMap((part) => overlap(boxOf(part), tile) ?? []);
  if (shared.length === 0) return false;
  // Or the search would pass through what lets the mouse through.
  const solid = newSheet("*", "pointer-events: auto !important");
  for (const root of allRoots()) adopt(root, solid);
  const isOver = shared.some(({ x, y, width, height }) => {
    const stack = elementsAt({ x: x + width / 2, y: y + height / 2 });
    const topmost = stack.find(
      (part) => encloses(layer, part) || encloses(subject, part) || encloses(part, subject),
    );
    return encloses(layer, topmost);
  });
  for (const root of /** @type {any[]} */ (allRoots())) root.adoptedStyleSheets.pop();
  return isOver;
}

/** Gives the elements under the mouse, and keeps the page from learning that it leaves them. */
function holdHover() {
  for (const device of ["mouse", "pointer"]) {
    for (const action of ["move", "over", "out", "enter", "leave"]) {
      addEventListener(device + action, (event) => event.stopImmediatePropagation(), true);
    }
  }
  return select(":hover");
}
