// Finds the elements that steps and pictures are about.

/** For how many milliseconds a settled page may still produce a missing element. */
const GRACE = 3000;

/** @param {string} selector */
function select(selector) {
  try {
    return [...document.querySelectorAll(selector)];
  } catch {
    throw new Error(`'${selector}' is not a CSS selector`);
  }
}

/** @param {Element} element */
function hasArea(element) {
  const { width, height } = element.getBoundingClientRect();
  // The box of a level SVG line has no height.
  return width > 0 || height > 0;
}

/**
 * The first match that can be seen.
 * @param {string} selector
 */
async function findVisible(selector) {
  const started = performance.now();
  for (;;) {
    const matches = select(selector);
    const found = matches.find(
      (element) => hasArea(element) && getComputedStyle(element).visibility === "visible",
    );
    if (found) return found;
    if (performance.now() - started > GRACE) {
      throw new Error(`no ${matches.length > 0 ? "visible " : ""}element matches '${selector}'`);
    }
    await pause(50);
  }
}

/**
 * A point of the viewport at which the mouse is over the element.
 * @param {string} selector
 * @returns {Promise<Answer>}
 */
async function pointAt(selector) {
  const element = await findVisible(selector);
  let point = exposedPoint(element);
  if (!point) {
    element.scrollIntoView({ block: "nearest", inline: "nearest" });
    await nextFrame();
    // Some charts, such as plotly's, catch the mouse on a layer above their marks.
    point = exposedPoint(element) ?? pointsOver(element)[0];
  }
  if (!point) throw new Error(`'${selector}' cannot be brought into the viewport`);
  return { value: point };
}

/**
 * The centre of a ring or a curve is not part of it, and a mark may be partly covered.
 * @param {Element} element
 */
function exposedPoint(element) {
  return pointsOver(element).find(({ x, y }) => element.contains(document.elementFromPoint(x, y)));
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
 * Gives an element the keyboard, with the caret after its text.
 * @param {string} selector
 * @returns {Promise<Answer>}
 */
async function giveFocus(selector) {
  const element = /** @type {HTMLElement} */ (await findVisible(selector));
  element.focus();
  if (!element.contains(document.activeElement)) {
    throw new Error(`'${selector}' does not take the keyboard`);
  }
  /** @type {any} */ (getSelection()).modify("move", "forward", "documentboundary");
  return {};
}

/**
 * @param {string} selector
 * @returns {Promise<Answer>}
 */
async function bringToTop(selector) {
  (await findVisible(selector)).scrollIntoView({ block: "start", inline: "nearest" });
  return {};
}

/**
 * The element's box in whole pixels of the document, and whether it leaves the viewport.
 * @param {string} selector
 */
async function cropTo(selector) {
  const element = await findVisible(selector);
  // It may lie out of sight in a scrolling panel. Any other scrolling would end a hover.
  if (!(await isInSight(element))) element.scrollIntoView({ block: "nearest", inline: "nearest" });
  const box =
    element === document.documentElement
      ? new DOMRect(-scrollX, -scrollY, element.scrollWidth, element.scrollHeight)
      : element.getBoundingClientRect();
  const x = Math.max(0, Math.floor(box.left + scrollX));
  const y = Math.max(0, Math.floor(box.top + scrollY));
  const width = Math.ceil(box.right + scrollX) - x;
  const height = Math.ceil(box.bottom + scrollY) - y;
  if (width < 1 || height < 1) throw new Error(`'${selector}' has no area on the page`);
  return {
    clip: { x, y, width, height, scale: 1 },
    overflows: box.left < 0 || box.top < 0 || box.right > innerWidth || box.bottom > innerHeight,
  };
}

/**
 * @param {Element} element
 * @returns {Promise<boolean>}
 */
function isInSight(element) {
  return new Promise((resolve) => {
    const observer = new IntersectionObserver(([entry]) => {
      observer.disconnect();
      resolve(entry.isIntersecting);
    });
    observer.observe(element);
  });
}
