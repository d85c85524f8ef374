// Plans the picture of an element. What does not fit the viewport is taken in *tiles*, each
// while it is in view, since a page may draw only what can be seen.

/** @typedef {{x: number, y: number, width: number, height: number}} Rectangle */

/** Negative margins and tall lines run over an element's edge by up to so many blank pixels. */
const SLIGHT_OVERFLOW = 16;

/** @type {Element} The element that is being pictured. */
let subject;

/**
 * Gives the picture's `size`, its `tiles`, and the part that is `inView` now, if any.
 * @param {string} selector
 * @returns {Promise<Answer>}
 */
async function planPicture(selector) {
  subject = findVisible(selector);
  notePopups();
  unfoldOwnPanels(subject);
  const wasCutOff = await uncover(subject);
  if ([boxOf(subject), regionOf(subject)].some(leavesViewport)) freeFromViewport(subject);
  reachLastRow(subject);
  const [box, region] = [boxOf(subject), regionOf(subject)];
  if (region.width < 1 || region.height < 1) {
    throw new Error(`'${selector}' has no area on the page`);
  }
  // What lies left of or above the page is out of anyone's sight, unless a panel scrolled to it.
  const lost = Math.max(box.right - region.right, box.bottom - region.bottom);
  const lostAtStart = Math.max(region.left - box.left, region.top - box.top);
  if (lost > 1 || (wasCutOff && (lostAtStart > 1 || (await isCutOff(subject))))) {
    throw new Error(`'${selector}' is cut off by what holds it. Select that, or a larger viewport`);
  }
  const { width, height } = region;
  // Half a viewport, since content often fades in only when it is well inside.
  const rows = spans(height, height <= innerHeight ? height : Math.ceil(innerHeight / 2));
  const tiles = rows.flatMap(([y, height]) =>
    spans(width, innerWidth).map(([x, width]) => ({ x, y, width, height })),
  );
  const seen = overlap(region, new DOMRect(0, 0, innerWidth, innerHeight));
  const inView = seen && { ...seen, x: seen.x - region.x, y: seen.y - region.y };
  return { value: { size: [width, height], tiles, inView, fits: !leavesViewport(region) } };
}

/**
 * The page's height is rounded, so an element at its foot may end a fraction of a pixel beyond.
 * @param {Element} element
 */
function reachLastRow(element) {
  const page = pageBox();
  const excess = boxOf(element).bottom - page.bottom;
  if (excess <= 0 || excess >= 1) return;
  const row = `content: ""; position: absolute; top: ${page.height}px; width: 1px; height: 1px`;
  adopt(document, newSheet(":root::after", row));
}

/**
 * The start and the length of each piece.
 * @param {number} length
 * @param {number} most
 */
function spans(length, most) {
  const starts = Array.from({ length: Math.ceil(length / most) }, (_, i) => i * most);
  return starts.map((start) => [start, Math.min(most, length - start)]);
}

/**
 * @param {Rectangle} tile
 * @returns {Answer}
 */
function scrollToTile(tile) {
  const { x, y, width, height } = placeOf(tile);
  const across = x < 0 || x + width > innerWidth ? x - (innerWidth - width) / 2 : 0;
  scrollBy(Math.round(across), Math.round(y - (innerHeight - height) / 2));
  return {};
}

/**
 * Clears the view of a tile. Gives where it is in the viewport, unless the page has moved it out.
 * @param {Rectangle} tile
 * @returns {Answer}
 */
function exposeTile(tile) {
  if (leavesViewport(placeOf(tile))) scrollToTile(tile);
  arrangeLayers(placeOf(tile));
  const [place, { width, height }] = [placeOf(tile), regionOf(subject)];
  const from = leavesViewport(place) ? undefined : [place.x, place.y];
  return { value: { from, size: [width, height] } };
}

/** @param {Rectangle} tile */
function placeOf({ x, y, width, height }) {
  const region = regionOf(subject);
  return new DOMRect(region.x + x, region.y + y, width, height);
}

/**
 * Scrolls over the element and back, for pages that load only what has been seen.
 * @param {string} selector
 * @returns {Promise<Answer>}
 */
async function tour(selector) {
  // One that is not there yet may be a step's to make.
  const element = select(selector).find(hasArea);
  if (!element || !leavesViewport(boxOf(element))) return { value: false };
  renderEagerly(element);
  const [left, top] = [scrollX, scrollY];
  // As far as it reaches now, since a feed may grow without end.
  const box = boxOf(element);
  for (let y = top + box.top; y < top + box.bottom; y += innerHeight) {
    scrollTo(left, y);
    await nextFrame();
  }
  scrollTo(left, top);
  return { value: true };
}

/** All that scrolling can reach. A page that is written from right to left starts at the right. */
function pageBox() {
  const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
  const { direction } = getComputedStyle(document.body ?? document.documentElement);
  const [width, height] = [Math.max(scrollWidth, innerWidth), Math.max(scrollHeight, innerHeight)];
  const left = direction === "rtl" ? innerWidth - width : 0;
  return new DOMRect(left - scrollX, -scrollY, width, height);
}

/** @param {Element} element */
function boxOf(element) {
  if (element !== document.documentElement) return element.getBoundingClientRect();
  const { x, y, width, height } = pageBox();
  return new DOMRect(x, y, width, Math.min(height, element.scrollHeight));
}

/**
 * The element's box and what runs over its edge, in whole pixels, as far as that is on the page.
 * @param {Element} element
 */
function regionOf(element) {
  let { left, top, right, bottom } = boxOf(element);
  if (element !== document.documentElement && !isPanel(element) && element.clientWidth > 0) {
    const across = element.scrollWidth - element.clientWidth;
    const down = element.scrollHeight - element.clientHeight;
    if (across > SLIGHT_OVERFLOW && getComputedStyle(element).direction === "rtl") left -= across;
    else if (across > SLIGHT_OVERFLOW) right += across;
    if (down > SLIGHT_OVERFLOW) bottom += down;
  }
  const [x, y] = [Math.floor(left), Math.floor(top)];
  const whole = new DOMRect(x, y, Math.ceil(right) - x, Math.ceil(bottom) - y);
  return DOMRect.fromRect(overlap(whole, pageBox()));
}

/**
 * @param {DOMRect} a
 * @param {DOMRect} b
 * @returns {Rectangle | undefined}
 */
function overlap(a, b) {
  const [x, y] = [Math.max(a.left, b.left), Math.max(a.top, b.top)];
  const [width, height] = [Math.min(a.right, b.right) - x, Math.min(a.bottom, b.bottom) - y];
  return width > 0 && height > 0 ? { x, y, width, height } : undefined;
}

/** @param {DOMRect} box */
function leavesViewport(box) {
  return box.left < 0 || box.top < 0 || box.right > innerWidth || box.bottom > innerHeight;
}

/**
 * Shows what the element, or a panel in it, would have a reader scroll to. One that has been
 * scrolled is left where it is, since that is what the steps are about.
 * @param {Element} element
 */
function unfoldOwnPanels(element) {
  // From the inside, since each that grows may no longer fit the next.
  for (const part of partsOf(element).reverse()) {
    const { scrollHeight, clientHeight, scrollWidth, clientWidth, scrollTop, scrollLeft } = part;
    const hasMore = scrollHeight > clientHeight + 1 || scrollWidth > clientWidth + 1;
    const isAtStart = (scrollTop === 0 && scrollLeft === 0) || part === document.body;
    if (!hasMore || !isAtStart || !isPanel(part)) continue;
    if (/auto|scroll/.test(getComputedStyle(part).overflow)) unfold(part);
  }
}

/**
 * Scrolls or unfolds the panels that cut the element off. Tells whether there were any.
 * @param {Element} element
 */
async function uncover(element) {
  if (element === document.documentElement || !(await isCutOff(element))) return false;
  element.scrollIntoView({ block: "nearest", inline: "nearest" });
  // From the inside, since each that grows may no longer fit the next.
  for (const panel of lineage(parentOf(element)).filter(isPanel)) {
    if (await isCutOff(element)) unfold(panel);
  }
  return true;
}

/**
 * Whether anything but the viewport clips the element. The browser knows every way to do that.
 * @param {Element} element
 * @returns {Promise<boolean>}
 */
function isCutOff(element) {
  return new Promise((resolve) => {
    /** @type {IntersectionObserverCallback} */
    const judge = ([{ boundingClientRect: whole, intersectionRect: seen }], observer) => {
      observer.disconnect();
      resolve(whole.width - seen.width > 1 || whole.height - seen.height > 1);
    };
    new IntersectionObserver(judge, { rootMargin: "5000000px" }).observe(element);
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
  return getComputedStyle(element).overflow !== "visible";
}

/**
 * Grows a panel, and all that holds it, to its contents.
 * @param {Element} panel
 */
function unfold(panel) {
  for (const holder of lineage(panel)) {
    const { scrollWidth, scrollHeight, clientWidth } = holder;
    if (scrollWidth > clientWidth) force(holder, "min-width", `${scrollWidth}px`);
    force(holder, "transition", "none");
    force(holder, "min-height", `${scrollHeight}px`);
    force(holder, "overflow", "visible");
  }
}

/**
 * Lets scrolling reach all of the element.
 * @param {Element} element
 */
function freeFromViewport(element) {
  force(document.documentElement, "scroll-snap-type", "none");
  for (const holder of lineage(element).filter(isLayer)) {
    if (getComputedStyle(holder).position === "fixed") force(holder, "position", "absolute");
    else unstick(holder);
    // One that is centred grows past the top of the page.
    const above = pageBox().top - holder.getBoundingClientRect().top;
    if (above > 0) overrule(holder, { translate: `0px ${above}px` }, { composite: "add" });
  }
  renderEagerly(element);
}

/**
 * The browser puts off what is far from the viewport, and the element's size would change later.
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
