// Brings all of an element into the picture, however much of it the viewport shows.

/**
 * The element's box in whole pixels of the document, and whether it leaves the viewport.
 * @param {string} selector
 */
async function cropTo(selector) {
  const element = await findVisible(selector);
  // It may lie out of sight in a scrolling panel. Any other scrolling would end a hover.
  if (cuttingPanel(element) || !(await isInSight(element))) {
    element.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
  if (unfoldPanel(element) && boxOf(element).top + scrollY < -1) {
    throw new Error(`'${selector}' is too large for its scrolling panel. Use a larger viewport`);
  }
  if (leavesViewport(boxOf(element))) renderEagerly(element);
  const box = boxOf(element);
  const x = Math.max(0, Math.floor(box.left + scrollX));
  const y = Math.max(0, Math.floor(box.top + scrollY));
  const width = Math.ceil(box.right + scrollX) - x;
  const height = Math.ceil(box.bottom + scrollY) - y;
  if (width < 1 || height < 1) throw new Error(`'${selector}' has no area on the page`);
  return { clip: { x, y, width, height, scale: 1 }, overflows: leavesViewport(box) };
}

/**
 * Scrolls over the element and back, for pages that draw only what has been seen.
 * @param {string} selector
 * @returns {Promise<Answer>}
 */
async function tour(selector) {
  // One that is not there yet may be a step's to make.
  const element = select(selector).find(hasArea);
  if (!element) return {};
  const scroller = cuttingPanel(element) ?? document.scrollingElement ?? element;
  if (scroller === document.scrollingElement && !leavesViewport(boxOf(element))) return {};
  const { scrollLeft, scrollTop } = scroller;
  // As far as it reaches now, since a feed may grow without end.
  const end = scroller.scrollHeight;
  const step = Math.max(1, Math.min(scroller.clientHeight, innerHeight));
  for (let top = 0; top < end; top += step) {
    scroller.scrollTo(scrollLeft, top);
    await nextFrame();
    await nextFrame();
  }
  scroller.scrollTo(scrollLeft, scrollTop);
  return {};
}

/** @param {Element} element */
function boxOf(element) {
  return element === document.documentElement
    ? new DOMRect(-scrollX, -scrollY, element.scrollWidth, element.scrollHeight)
    : element.getBoundingClientRect();
}

/** @param {DOMRect} box */
function leavesViewport(box) {
  return box.left < 0 || box.top < 0 || box.right > innerWidth || box.bottom > innerHeight;
}

/**
 * A scrolling panel that hides part of the element. For the whole document, that is its body.
 * @param {Element} element
 */
function cuttingPanel(element) {
  const { documentElement: root, body } = document;
  if (element === root) {
    return body && isPanel(body) && body.scrollHeight > body.clientHeight + 1 ? body : undefined;
  }
  const box = element.getBoundingClientRect();
  return lineage(element.parentElement).find((panel) => {
    const { left, top, right, bottom } = panel.getBoundingClientRect();
    const excess = Math.max(left - box.left, top - box.top, box.right - right, box.bottom - bottom);
    const scrolls = panel.scrollHeight > panel.clientHeight || panel.scrollWidth > panel.clientWidth;
    return excess > 1 && scrolls && isPanel(panel);
  });
}

/**
 * The root's overflow belongs to the viewport, and so does the body's if the root sets none.
 * @param {Element} element
 */
function isPanel(element) {
  const { documentElement: root, body } = document;
  if (element === root) return false;
  if (element === body && getComputedStyle(root).overflow === "visible") return false;
  return /auto|scroll/.test(getComputedStyle(element).overflow);
}

/**
 * Grows such a panel, and all that holds it, to its contents. Tells whether there was one.
 * @param {Element} element
 */
function unfoldPanel(element) {
  const panel = cuttingPanel(element);
  if (!panel) return false;
  for (const holder of lineage(panel)) {
    const { scrollWidth, scrollHeight, clientWidth } = holder;
    if (scrollWidth > clientWidth) force(holder, "min-width", `${scrollWidth}px`);
    force(holder, "min-height", `${scrollHeight}px`);
    force(holder, "overflow", "visible");
    // What is fixed adds nothing to the document's size.
    if (getComputedStyle(holder).position === "fixed") force(holder, "position", "absolute");
  }
  return true;
}

/**
 * The browser puts off what is far from the viewport.
 * @param {Element} element
 */
function renderEagerly(element) {
  for (const part of [...lineage(element), ...element.querySelectorAll("*")]) {
    if (part.getAttribute("loading") === "lazy") part.setAttribute("loading", "eager");
    if (getComputedStyle(part).getPropertyValue("content-visibility") === "auto") {
      force(part, "content-visibility", "visible");
    }
  }
}

/**
 * @param {Element} element
 * @param {string} property
 * @param {string} value
 */
function force(element, property, value) {
  /** @type {HTMLElement} */ (element).style.setProperty(property, value, "important");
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
