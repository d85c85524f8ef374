// CSS selectors that reach into open shadow roots.

/** @type {ShadowRoot[]} Closed ones, which nothing else leads to. */
const closedRoots = [];

function watchShadowRoots() {
  intercept(Element.prototype, "attachShadow", (attach, args) => {
    const root = attach(...args);
    if (root.mode === "closed") closedRoots.push(root);
    // A failure to load is not passed on out of the root.
    root.addEventListener("error", noteErrorEvent, true);
    return root;
  });
}

/**
 * The open shadow roots at any depth in or on `scope`.
 * @param {Document | ShadowRoot | Element} scope
 * @returns {ShadowRoot[]}
 */
function shadowRoots(scope) {
  const roots = [];
  const walker = document.createTreeWalker(scope, NodeFilter.SHOW_ELEMENT);
  for (let node = /** @type {any} */ (scope); node; node = walker.nextNode()) {
    if (node.shadowRoot) roots.push(node.shadowRoot, ...shadowRoots(node.shadowRoot));
  }
  return roots;
}

const allRoots = () => [document, ...shadowRoots(document), ...closedRoots];

/**
 * The matches in the document, and then those in shadow roots.
 * @param {string} selector
 * @returns {Element[]}
 */
function select(selector) {
  let plain;
  try {
    plain = [...document.querySelectorAll(selector)];
  } catch {
    throw new Error(`'${selector}' is not a CSS selector`);
  }
  const roots = shadowRoots(document);
  if (roots.length === 0) return plain;
  const deep = splitOutside(selector, /,/).flatMap((one) => selectAcross(one, roots));
  return [...new Set([...plain, ...deep])];
}

/**
 * A space in the selector may also lead into a shadow root, as in `my-card .title`.
 * @param {string} selector
 * @param {(Document | ShadowRoot)[]} roots
 * @returns {Element[]}
 */
function selectAcross(selector, roots) {
  const within = (/** @type {(Document | ShadowRoot)[]} */ scopes, /** @type {string} */ part) =>
    scopes.flatMap((scope) => [...scope.querySelectorAll(part)]);
  const words = splitOutside(selector, /\s/);
  const crossing = words.slice(1).flatMap((_, i) => {
    const [outer, inner] = [words.slice(0, i + 1).join(" "), words.slice(i + 1).join(" ")];
    if (/[>+~]$/.test(outer) || /^[>+~]/.test(inner)) return [];
    const hosts = [...document.querySelectorAll(outer), ...selectAcross(outer, roots)];
    return within([...new Set(hosts.flatMap(shadowRoots))], inner);
  });
  return [...within(roots, selector), ...crossing];
}

/**
 * Splits a selector at each `separator` that is outside brackets and quotes.
 * @param {string} selector
 * @param {RegExp} separator
 */
function splitOutside(selector, separator) {
  const parts = [""];
  let depth = 0;
  const tokens = /\\[\da-f]{1,6}\s?|\\.|"(?:\\.|[^"])*"|'(?:\\.|[^'])*'|./gis;
  for (const token of selector.match(tokens) ?? []) {
    depth += Number(token === "(" || token === "[") - Number(token === ")" || token === "]");
    if (depth === 0 && token.length === 1 && separator.test(token)) parts.push("");
    else parts[parts.length - 1] += token;
  }
  return parts.filter((part) => part.trim() !== "");
}

/**
 * An element, the one that it is drawn in, and so on.
 * @param {Element | null | undefined} element
 */
function lineage(element) {
  const line = [];
  for (let next = element; next; next = parentOf(next)) line.push(next);
  return line;
}

/**
 * @param {any} element
 * @returns {Element | undefined}
 */
const parentOf = (element) =>
  element.assignedSlot ?? element.parentElement ?? element.getRootNode().host;

/**
 * @param {Element} outer
 * @param {Element | null | undefined} inner
 */
const encloses = (outer, inner) => lineage(inner).includes(outer);

/**
 * The elements under a point of the viewport, from the top.
 * @param {{x: number, y: number}} point
 * @param {Document | ShadowRoot} root
 * @returns {Element[]}
 */
function elementsAt(point, root = document) {
  return root
    .elementsFromPoint(point.x, point.y)
    .filter((element) => element.getRootNode() === root)
    .flatMap((element) => {
      const inner = element.shadowRoot ? elementsAt(point, element.shadowRoot) : [];
      return [...inner, element];
    });
}
