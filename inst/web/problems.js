// Finds what keeps a page from being whole, where the browser does not tell R itself.

/**
 * `allow` is matched against the `url`, or against the `text` if there is none.
 * @typedef {{text: string, url?: string}} Problem
 */

/** @type {Problem[]} Those that R has not been told yet. */
const newProblems = [];

/** @type {Set<string>} URLs that are asked for only to tell a server something. */
const beacons = new Set();

/** @type {Record<string, string>} */
const LOADING_ELEMENTS = {
  audio: "the sound",
  image: "the image",
  img: "the image",
  input: "the image",
  link: "the style sheet",
  object: "the object",
  script: "the script",
  track: "the captions",
  use: "the image",
  video: "the video",
};

/**
 * @param {string} what
 * @param {string} url
 */
const noteUnloaded = (what, url) => newProblems.push({ text: `cannot load ${what} ${url}`, url });

/**
 * @param {EventTarget} loader A worker or a socket.
 * @param {string} what
 * @param {string} url
 */
function watchLoading(loader, what, url) {
  loader.addEventListener("error", (event) => {
    if (!(event instanceof ErrorEvent)) noteUnloaded(what, url);
  });
}

function watchProblems() {
  addEventListener("error", noteErrorEvent, true);
  addEventListener("securitypolicyviolation", (event) => {
    const { blockedURI, disposition, effectiveDirective } = event;
    if (disposition !== "enforce" || /favicon/.test(blockedURI)) return;
    const text = `the page's security policy blocked ${blockedURI} (${effectiveDirective})`;
    newProblems.push({ text, url: blockedURI.includes("://") ? blockedURI : undefined });
  });
  intercept(globalThis.navigator, "sendBeacon", (send, args) => {
    beacons.add(absolute(args[0]));
    return send(...args);
  });
}

/** @param {Event} event */
function noteErrorEvent(event) {
  if (event instanceof ErrorEvent) {
    // The browser tells R of an error unless the page's own handler silences it.
    if (event.message.startsWith("ResizeObserver")) return;
    const text = `a script failed: ${event.message.replace(/^Uncaught /, "")}`;
    nextTask().then(() => event.defaultPrevented && newProblems.push({ text }));
    return;
  }
  // A file may arrive and still be of no use, such as a damaged image.
  const element = /** @type {any} */ (event.target);
  const what = LOADING_ELEMENTS[element.localName];
  const given = ["src", "srcset", "href", "xlink:href", "data"].some((name) =>
    element.getAttribute?.(name),
  );
  if (!what || !given || (element.localName === "link" && !/stylesheet/i.test(element.rel))) return;
  const url = element.currentSrc || element.src || element.data || element.href;
  noteUnloaded(what, absolute(url.baseVal ?? url));
}

/**
 * Those that the page has as it is now. They may yet go away.
 * @param {string[]} typedInto The selectors that the login typed into.
 * @returns {Problem[]}
 */
function currentProblems(typedInto) {
  const unbound = select("script[type='application/json'][data-for]")
    .map((data) => document.getElementById(data.getAttribute("data-for") ?? ""))
    .filter((widget) => widget?.matches(".html-widget:not(.html-widget-static-bound)"))
    .map((widget) => ({ text: `the widget ${widget?.classList[0]} has no JavaScript binding` }));
  const documents = select("embed, object, iframe")
    .map((/** @type {any} */ { type, src, data }) => ({ type, url: String(src || data) }))
    .filter(({ type, url }) => type === "application/pdf" || url.startsWith("data:application/pdf"))
    .map(({ url }) => ({ text: `the browser cannot draw the PDF ${url}`, url }));
  const videos = select("video")
    .filter((/** @type {any} */ video) => video.networkState === video.NETWORK_NO_SOURCE)
    .flatMap((video) => [...video.querySelectorAll("source")])
    .map(({ src }) => ({ text: `cannot load the video ${src}`, url: src }));
  // No listener hears from a shadow root that the HTML itself declares.
  const images = shadowRoots(document)
    .flatMap((root) => [...root.querySelectorAll("img")])
    .filter((image) => image.complete && image.currentSrc && image.naturalWidth === 0)
    .map(({ currentSrc: url }) => ({ text: `cannot load the image ${url}`, url }));
  const logins = typedInto
    .flatMap((selector) => select(selector))
    .filter((field) => field.matches("input[type=password]") && isShown(field))
    .map(() => ({ text: "the page still asks for the password after the login" }));
  return [...unbound, ...documents, ...videos, ...images, ...logins, ...shinyProblems()];
}

/** Images of one pixel are beacons too. */
function listBeacons() {
  const pixels = hasDocument ? select("img[width='1'][height='1'], img[width='0']") : [];
  return [...beacons, ...pixels.map((image) => /** @type {HTMLImageElement} */ (image).src)];
}
