// The files here become one script, in the order of their names. It runs in every frame and
// worker, before the page's own scripts. main.js lists what R may call.

const hasDocument = typeof document !== "undefined";

/**
 * An answer for R: what the page is still `waitingFor`, or else the `value` asked for.
 * @typedef {{waitingFor?: string, value?: unknown}} Answer
 */

/**
 * Routes calls of `owner[name]`, if there is such a function, through `around`.
 * @param {any} owner
 * @param {string} name
 * @param {(original: (...args: any[]) => any, args: any[], self: any) => any} around
 */
function intercept(owner, name, around) {
  if (!owner?.[name]) return;
  owner[name] = new Proxy(owner[name], {
    apply: (original, self, args) => around(original.bind(self), args, self),
  });
}

/**
 * Shows `see` each new object of a global class, before the page has it.
 * @param {string} name
 * @param {(object: any, args: any[]) => void} see
 */
function onConstruct(name, see) {
  const scope = /** @type {any} */ (globalThis);
  if (!scope[name]) return;
  scope[name] = new Proxy(scope[name], {
    construct(original, args, subclass) {
      const object = Reflect.construct(original, args, subclass);
      see(object, args);
      return object;
    },
  });
}

/** @param {unknown} url */
function absolute(url) {
  try {
    return new URL(String(url), hasDocument ? document.baseURI : location.href).href;
  } catch {
    return String(url);
  }
}

/**
 * @param {Blob} blob
 * @returns {Promise<string>}
 */
function dataUrl(blob) {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.readAsDataURL(blob);
  });
}

/**
 * @param {Element} element
 * @param {string} property
 * @param {string} value
 */
function force(element, property, value) {
  /** @type {HTMLElement} */ (element).style?.setProperty(property, value, "important");
}

/**
 * Styles an element in a way that the page does not notice, until the result is cancelled.
 * @param {Element} element
 * @param {Keyframe} style
 * @param {KeyframeAnimationOptions} [options]
 */
function overrule(element, style, options) {
  const animation = element.animate([style, style], { fill: "forwards", ...options });
  animation.persist();
  return animation;
}

/**
 * A style sheet of one rule, which works whatever the page's content security policy.
 * @param {string} selector
 * @param {string} declarations
 */
function newSheet(selector, declarations) {
  const sheet = new CSSStyleSheet();
  sheet.insertRule(`:not(*) { ${declarations} }`);
  /** @type {CSSStyleRule} */ (sheet.cssRules[0]).selectorText = selector;
  return sheet;
}

/**
 * @param {any} root A document or a shadow root.
 * @param {CSSStyleSheet} sheet
 */
function adopt(root, sheet) {
  if (!root.adoptedStyleSheets.includes(sheet)) root.adoptedStyleSheets.push(sheet);
}
