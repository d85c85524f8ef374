// Shows a still in place of each animated image, since a page has no way to pause one.

/** @type {Map<string, string>} The URL of the still for each animated image's. */
const stills = new Map();

/** @type {WeakMap<Element, string>} What each `<img>` showed when it was given its still. */
const stilledImages = new WeakMap();

/** @type {Animation[]} */
const stillStyles = [];

const IMAGE_PROPERTIES = ["backgroundImage", "borderImageSource", "content", "listStyleImage"];

/**
 * Makes the still for an image file, if that is animated. Gives false if it cannot be read, and
 * otherwise what R is to answer for the still's URL, if anything.
 * @param {string} url
 * @param {string} type
 * @param {string} base64
 * @returns {Promise<Answer>}
 */
async function makeStill(url, type, base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  // The browser goes by an image's contents, whatever the server calls it.
  type = { R0lG: "image/gif", iVBO: "image/png", UklG: "image/webp" }[base64.slice(0, 4)] ?? type;
  try {
    const still = await (type === "image/svg+xml" ? stillSvg(bytes) : stillFrame(bytes, type));
    if (!still) return { value: {} };
    const data = await dataUrl(still);
    // A security policy that lets the image in will let this in too.
    const nearby = url.startsWith("http") && `${url}${url.includes("?") ? "&" : "?"}gdiff-still`;
    stills.set(url, nearby || data);
    return { value: nearby ? { url: nearby, type: still.type, base64: data.split(",")[1] } : {} };
  } catch {
    return { value: false };
  }
}

/** @type {Set<string>} */
const checkedImages = new Set();

/**
 * An element reports an image that it cannot use, but a style does not.
 * @param {string[]} urls
 * @returns {Answer}
 */
function checkStyleImages(urls) {
  const styles = select("*").flatMap(imageStyles);
  for (const url of urls.filter((url) => styles.some(({ value }) => value.includes(`"${url}"`)))) {
    if (checkedImages.has(url)) continue;
    checkedImages.add(url);
    const [image, end] = [new Image(), beginRequest(url)];
    image.onload = end;
    image.onerror = () => (end(), noteUnloaded("the image", url));
    image.src = url;
  }
  return {};
}

/**
 * The properties by which an element shows an image.
 * @param {Element} element
 */
function imageStyles(element) {
  return [null, "::before", "::after"].flatMap((pseudoElement) => {
    const style = /** @type {any} */ (getComputedStyle(element, pseudoElement));
    return IMAGE_PROPERTIES.map((property) => ({
      pseudoElement,
      property,
      value: String(style[property]),
    })).filter(({ value }) => value.includes("url("));
  });
}

/**
 * @param {Uint8Array} data
 * @param {string} type
 * @returns {Promise<Blob | undefined>}
 */
async function stillFrame(data, type) {
  const { ImageDecoder, OffscreenCanvas } = /** @type {any} */ (window);
  let frame;
  // A page from plain HTTP on another machine has no decoder, and gets the first frame.
  if (ImageDecoder && (await ImageDecoder.isTypeSupported(type))) {
    const decoder = new ImageDecoder({ data, type });
    await Promise.all([decoder.tracks.ready, decoder.completed]);
    const { frameCount, repetitionCount } = decoder.tracks.selectedTrack;
    const frameIndex = repetitionCount === Infinity ? 0 : frameCount - 1;
    frame = (await decoder.decode({ frameIndex })).image;
    if (frameCount === 1) return frame.close();
  }
  const bitmap = await createImageBitmap(frame ?? new Blob([data]));
  frame?.close();
  const canvas = new OffscreenCanvas(bitmap.width, bitmap.height);
  canvas.getContext("2d").drawImage(bitmap, 0, 0);
  return canvas.convertToBlob();
}

/**
 * No script runs inside an SVG image, so its animations are stopped in its text.
 * @param {Uint8Array} bytes
 */
function stillSvg(bytes) {
  const type = "image/svg+xml";
  const text = new TextDecoder().decode(bytes);
  const drawing = new DOMParser().parseFromString(text, type);
  if (drawing.querySelector("parsererror")) throw new Error("not XML");
  const animations = drawing.querySelectorAll(SVG_ANIMATIONS);
  if (animations.length === 0 && !text.includes("keyframes")) return undefined;
  for (const animation of animations) {
    if (isEndlessSvg(animation)) {
      animation.setAttribute("begin", startsByItself(animation) ? "0s" : "indefinite");
      // So slow that it never leaves its start.
      animation.setAttribute("dur", "1000000h");
    } else if (startsByItself(animation)) {
      // Over within the first frame. One that ended before the start would be dropped.
      animation.setAttribute("begin", `-${SVG_END}s`);
      if (animation.hasAttribute("dur")) animation.setAttribute("dur", `${SVG_END + 0.001}s`);
    }
  }
  const style = drawing.createElementNS(drawing.documentElement.namespaceURI, "style");
  // With no duration, one with an end is at it, and an endless one has no effect.
  style.textContent = "* { animation-duration: 0s !important; animation-delay: 0s !important }";
  drawing.documentElement.append(style);
  return new Blob([new XMLSerializer().serializeToString(drawing)], { type });
}

/** @param {string} url */
function stillOf(url) {
  const [, file, fragment] = /** @type {string[]} */ (url.match(/^([^#]*)(.*)$/s));
  return stills.has(file) ? stills.get(file) + fragment : undefined;
}

function showStills() {
  if (stills.size === 0) return;
  for (const style of stillStyles.splice(0)) style.cancel();
  for (const element of select("*")) {
    if (element instanceof HTMLImageElement) showStillImage(element);
    if (element instanceof SVGImageElement) {
      const still = stillOf(absolute(element.href.baseVal));
      if (still) element.href.baseVal = still;
    }
    for (const { pseudoElement, property, value } of imageStyles(element)) {
      const still = value.replace(/url\("(.*?)"\)/g, (_, url) => `url("${stillOf(url) ?? url}")`);
      if (still === value) continue;
      stillStyles.push(overrule(element, { [property]: still }, { pseudoElement }));
    }
  }
}

/** @param {HTMLImageElement} image */
function showStillImage(image) {
  if ((stilledImages.get(image) ?? "") === image.currentSrc) return;
  const still = stillOf(image.currentSrc);
  if (stilledImages.delete(image)) image.style.removeProperty("content");
  if (!still) return;
  // The file alone does not say at what density `srcset` shows it.
  if (image.srcset) force(image, "width", getComputedStyle(image).width);
  force(image, "content", `url("${still}")`);
  stilledImages.set(image, image.currentSrc);
}
