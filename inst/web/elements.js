// Finds the elements that steps are about, and a point at which to act on one.

/** @param {Element} element */
function hasArea(element) {
  const { width, height } = element.getBoundingClientRect();
  // The box of a level SVG line has no height.
  return width > 0 || height > 0;
}

/** @param {Element} element */
const isShown = (element) => hasArea(element) && getComputedStyle(element).visibility === "visible";

/**
 * @param {string} selector
 * @returns {Answer}
 */
function appeared(selector) {
  return select(selector).length > 0 ? {} : { waitingFor: `an element that matches '${selector}'` };
}

/**
 * @param {string} selector
 * @returns {Answer}
 */
function shown(selector) {
  return select(selector).some(isShown) ? {} : { waitingFor: `'${selector}' to show` };
}

/**
 * The first match that can be seen.
 * @param {string} selector
 */
function findVisible(selector) {
  const matches = select(selector);
  const found = matches.find(isShown);
  if (found) return found;
  throw new Error(`no ${matches.length > 0 ? "visible " : ""}element matches '${selector}'`);
}

/**
 * A point of the viewport at which the mouse is over the element.
 * @param {string} selector
 * @returns {Promise<Answer>}
 */
async function pointAt(selector) {
  const element = findVisible(selector);
  let point = exposedPoint(element);
  if (!point) {
    element.scrollIntoView({ block: "nearest", inline: "nearest" });
    await nextFrame();
    point = reachablePoint(element);
  }
  if (!point) {
    // Away from any bar that is fixed to an edge.
    element.scrollIntoView({ block: "center", inline: "center" });
    await nextFrame();
    point = reachablePoint(element);
  }
  if (point) return { value: point };
  const cover = pointsOver(element).map((point) => overlayAt(point, element))[0];
  if (!cover) throw new Error(`'${selector}' cannot be brought into the viewport`);
  const name = cover.localName + (cover.id ? `#${cover.id}` : ["", ...cover.classList].join("."));
  throw new Error(`'${selector}' is covered by '${name}'. Close that first, or use \`remove\``);
}

/**
 * Some charts, such as plotly's, catch the mouse on a layer above their marks.
 * @param {Element} element
 */
function reachablePoint(element) {
  return exposedPoint(element) ?? pointsOver(element).find((point) => !overlayAt(point, element));
}

/**
 * A banner, dialog or backdrop that would take the mouse in place of the element.
 * @param {{x: number, y: number}} point
 * @param {Element} element
 */
function overlayAt(point, element) {
  return lineage(elementsAt(point)[0]).find((layer) => isLayer(layer) && !encloses(layer, element));
}

/**
 * The centre of a ring or a curve is not part of it, and a mark may be partly covered.
 * @param {Element} element
 */
function exposedPoint(element) {
  return pointsOver(element).find((point) => encloses(element, elementsAt(point)[0]));
}

/**
 * Points in both the element's box and the viewport, starting with the centre.
 * @param {Element} element
 */
function pointsOver(element) {
  const box = element.getBoundingClientRect();
  const shares = [8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15].map((n) => n / 16);
  const points = shares.flatMap((down) =>
    shares.map((across) => ({ x: box.x + across * box.width, y: box.y + down * box.height })),
  );
  if (element instanceof SVGGeometryElement) {
    const [length, toScreen] = [element.getTotalLength(), element.getScreenCTM() ?? undefined];
    for (const share of length > 0 ? shares : []) {
      points.push(element.getPointAtLength(share * length).matrixTransform(toScreen));
    }
  }
  return points
    .map(({ x, y }) => ({ x: Math.round(x), y: Math.round(y) }))
    .filter(({ x, y }) => x >= 0 && y >= 0 && x < innerWidth && y < innerHeight);
}

/**
 * Gives an element the keyboard, with the caret after its text. Tells whether it is for a password.
 * @param {string} selector
 * @returns {Answer}
 */
function giveFocus(selector) {
  const element = /** @type {HTMLElement} */ (findVisible(selector));
  element.focus();
  if (!element.matches(":focus-within")) {
    throw new Error(`'${selector}' does not take the keyboard`);
  }
  /** @type {any} */ (getSelection()).modify("move", "forward", "documentboundary");
  return { value: select("input[type=password]:focus").length > 0 };
}

/**
 * @param {string} selector
 * @returns {Answer}
 */
function bringToTop(selector) {
  findVisible(selector).scrollIntoView({ block: "start", inline: "nearest" });
  return {};
}
