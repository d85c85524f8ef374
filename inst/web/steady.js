// Runs in every frame before the page's own scripts. It removes what varies between two loads,
// and keeps count of the work that the page has yet to do.

/** Timers that are set for longer than this many milliseconds are not waited for. */
const LONGEST_TIMER = 1000;

/** Each entry is one unfinished piece of work. */
const pending = {
  /** @type {Set<number>} */ timers: new Set(),
  /** @type {Set<number>} */ frames: new Set(),
  /** @type {Set<{url: string}>} */ requests: new Set(),
};

/** What went wrong while the page ran. */
const mishaps = {
  /** @type {string[]} */ lostScripts: [],
  /** @type {string[]} */ lostFiles: [],
  /** @type {string[]} */ errors: [],
};

/** @type {(Document | ShadowRoot)[]} */
const roots = [document];

// Our own waiting must not count as the page's work.
const plainTimeout = window.setTimeout.bind(window);
const plainFrame = window.requestAnimationFrame.bind(window);

/** @param {number} seed */
function steady(seed) {
  seedRandom(seed);
  watchTimers();
  watchFrames();
  watchRequests();
  watchMishaps();
  watchShadowRoots();
  for (const type of ["animationstart", "transitionrun"]) {
    addEventListener(type, stopAnimations, true);
  }
  addRule("*", "caret-color: transparent !important; scroll-behavior: auto !important");
}

/** @param {number} seed */
function seedRandom(seed) {
  let state = BigInt(seed);
  Math.random = () => {
    // Knuth's 64-bit linear congruential generator, of which the high bits are the good ones.
    state = BigInt.asUintN(64, state * 6364136223846793005n + 1442695040888963407n);
    return Number(state >> 11n) / 2 ** 53;
  };
}

/**
 * Routes calls of `owner[name]` through `around`, which gets the original to call.
 * @param {any} owner
 * @param {string} name
 * @param {(original: (...args: any[]) => any, args: any[], self: any) => any} around
 */
function intercept(owner, name, around) {
  owner[name] = new Proxy(owner[name], {
    apply: (original, self, args) => around(original.bind(self), args, self),
  });
}

function watchTimers() {
  for (const name of ["setTimeout", "setInterval"]) {
    intercept(window, name, (set, args) => {
      const id = set(...args);
      const delay = Number(args[1]) || 0;
      if (delay <= LONGEST_TIMER) {
        pending.timers.add(id);
        // Timers with equal delays fire in the order that they were set.
        if (name === "setTimeout") plainTimeout(() => pending.timers.delete(id), delay);
      }
      return id;
    });
  }
  for (const name of ["clearTimeout", "clearInterval"]) {
    intercept(window, name, (clear, [id]) => {
      pending.timers.delete(id);
      clear(id);
    });
  }
}

function watchFrames() {
  intercept(window, "requestAnimationFrame", (request, args) => {
    const id = request(...args);
    pending.frames.add(id);
    plainFrame(() => pending.frames.delete(id));
    return id;
  });
}

function watchRequests() {
  /** @param {string} url */
  const begin = (url) => {
    const request = { url };
    pending.requests.add(request);
    return () => pending.requests.delete(request);
  };
  intercept(window, "fetch", (fetch, args) => {
    const url = String(args[0]?.url ?? args[0]);
    return fetch(...args).finally(begin(url));
  });
  // fetch() is done once it has the headers, and the body may take much longer.
  for (const name of ["arrayBuffer", "blob", "json", "text"]) {
    intercept(Response.prototype, name, (read, _, response) => read().finally(begin(response.url)));
  }
  /** @type {WeakMap<XMLHttpRequest, string>} */
  const urls = new WeakMap();
  intercept(XMLHttpRequest.prototype, "open", (open, args, request) => {
    urls.set(request, String(args[1]));
    open(...args);
  });
  intercept(XMLHttpRequest.prototype, "send", (send, args, request) => {
    send(...args);
    if (request.readyState === XMLHttpRequest.DONE) return;
    request.addEventListener("loadend", begin(urls.get(request) ?? ""));
  });
}

function watchMishaps() {
  const noteError = (/** @type {Event} */ event) => {
    const { target } = event;
    if (target instanceof HTMLScriptElement) mishaps.lostScripts.push(target.src);
    else if (target instanceof HTMLLinkElement) mishaps.lostFiles.push(target.href);
    else if (target instanceof HTMLImageElement) mishaps.lostFiles.push(target.src);
    else if (event instanceof ErrorEvent && !event.message.startsWith("ResizeObserver")) {
      mishaps.errors.push(event.message);
    }
  };
  addEventListener("error", noteError, true);
  addEventListener("unhandledrejection", ({ reason }) => mishaps.errors.push(String(reason)));
}

function watchShadowRoots() {
  intercept(Element.prototype, "attachShadow", (attach, args) => {
    const root = attach(...args);
    roots.push(root);
    return root;
  });
}

/** An animation with an end jumps to it, so what fades in is seen. An endless one is undone. */
function stopAnimations() {
  for (const animation of roots.flatMap((root) => root.getAnimations())) {
    if (animation.playState !== "running" || animation.timeline !== document.timeline) continue;
    const hasEnd = animation.effect?.getComputedTiming().endTime !== Infinity;
    if (hasEnd && animation.playbackRate !== 0) animation.finish();
    else animation.cancel();
  }
}

/**
 * Styles the page without touching its elements, whatever its content security policy.
 * @param {string} selector
 * @param {string} declarations
 */
function addRule(selector, declarations) {
  const sheet = new CSSStyleSheet();
  sheet.insertRule(`:not(*) { ${declarations} }`);
  /** @type {CSSStyleRule} */ (sheet.cssRules[0]).selectorText = selector;
  /** @type {any} */ (document).adoptedStyleSheets.push(sheet);
}
