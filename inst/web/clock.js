// The page's clock. It stands still until R moves it, so a page shows the same moment however
// busy the machine is. The browser's own virtual time does not drive animation frames.

/** Milliseconds between animation frames. */
const FRAME = 16;

/** WebGL is slow without a GPU, so after this many frames in a row it gets two a second. */
const WEBGL_FRAMES = 120;

/** A loop that waits by reading the clock gains a millisecond for this many readings. */
const READINGS_PER_TICK = 1000;

const realTimeout = setTimeout.bind(globalThis);
const realFrame = globalThis.requestAnimationFrame?.bind(globalThis);

/**
 * @typedef {object} Timer
 * @property {number} id
 * @property {number} due
 * @property {number} depth How many timers in a row led to this one.
 * @property {() => void} run
 */

const clock = {
  now: 0,
  readings: 0,
  lastId: 0,
  /** @type {Timer[]} The next one is last. */ queue: [],
  /** @type {Set<number>} The ids that have not been cleared. */ live: new Set(),
  /** @type {Timer | undefined} */ running: undefined,
  /** How many timers were set by something other than a timer. */ outsideTimers: 0,
  usesWebGl: false,
};

function installClock() {
  replaceTimers();
  replaceReadings();
}

function replaceTimers() {
  const scope = /** @type {any} */ (globalThis);
  /** @param {boolean} repeats */
  const setter =
    (repeats) =>
    (/** @type {any} */ handler, /** @type {any} */ delay, /** @type {any[]} */ ...args) => {
      const id = ++clock.lastId;
      const call = typeof handler === "function" ? handler : () => scope.eval(String(handler));
      // As in any browser, timers that set each other are at least 4 ms apart.
      const start = () => addTimer(id, Math.max(delay | 0, timerDepth() > 5 ? 4 : 0), run);
      const run = () => {
        if (repeats) start();
        call.apply(scope, args);
      };
      return start();
    };
  const clear = (/** @type {any} */ id) => void clock.live.delete(Number(id));
  scope.setTimeout = setter(false);
  scope.setInterval = setter(true);
  scope.clearTimeout = scope.clearInterval = scope.cancelAnimationFrame = clear;
  scope.requestAnimationFrame = (/** @type {FrameRequestCallback} */ callback) => {
    const gap = clock.usesWebGl && timerDepth() > WEBGL_FRAMES ? 500 : FRAME;
    return addTimer(++clock.lastId, gap - (clock.now % gap), () => callback(clock.now));
  };
  if (scope.requestIdleCallback) {
    scope.cancelIdleCallback = clear;
    scope.requestIdleCallback = (/** @type {IdleRequestCallback} */ callback) =>
      addTimer(++clock.lastId, FRAME, () => {
        const end = clock.now + FRAME;
        callback({ didTimeout: false, timeRemaining: () => Math.max(0, end - readClock()) });
      });
  }
  intercept(scope.scheduler, "postTask", async (post, [task, options]) => {
    if (options?.delay) await new Promise((resolve) => scope.setTimeout(resolve, options.delay));
    return post(task, { ...options, delay: 0 });
  });
  for (const canvas of [scope.HTMLCanvasElement, scope.OffscreenCanvas]) {
    intercept(canvas?.prototype, "getContext", (get, args) => {
      if (String(args[0]).includes("webgl")) clock.usesWebGl = true;
      return get(...args);
    });
  }
}

function replaceReadings() {
  // Today's date, since cookies and logins expire by it.
  const start = Date.now();
  Date.now = () => start + readClock();
  globalThis.Date = Date.prototype.constructor = new Proxy(Date, {
    apply: () => new Date().toString(),
    construct: (date, args, subclass) =>
      Reflect.construct(date, args.length > 0 ? args : [start + readClock()], subclass),
  });
  performance.now = readClock;
  Object.defineProperty(Event.prototype, "timeStamp", { get: readClock });
  if (hasDocument) Object.defineProperty(document.timeline, "currentTime", { get: readClock });
}

function readClock() {
  if (++clock.readings % READINGS_PER_TICK === 0) clock.now++;
  return clock.now;
}

const timerDepth = () => clock.running?.depth ?? 0;

/**
 * @param {number} id
 * @param {number} delay
 * @param {() => void} run
 */
function addTimer(id, delay, run) {
  const { queue } = clock;
  const due = clock.now + delay;
  let [low, high] = [0, queue.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (queue[middle].due > due) low = middle + 1;
    else high = middle;
  }
  queue.splice(low, 0, { id, due, depth: timerDepth() + 1, run });
  clock.live.add(id);
  if (!clock.running) clock.outsideTimers++;
  return id;
}

/** When the next timer is due. */
function nextDue() {
  const { queue, live } = clock;
  while (queue.length > 0 && !live.has(queue[queue.length - 1].id)) queue.pop();
  return queue[queue.length - 1]?.due ?? Infinity;
}

/**
 * Runs the timers up to `end`. It stops early if one starts work, such as a request, since that
 * is to take no time.
 * @param {number} end
 */
async function runTimers(end) {
  const workBefore = work.started;
  while (nextDue() <= end) {
    if (work.started > workBefore) return;
    const timer = /** @type {Timer} */ (clock.queue.pop());
    clock.live.delete(timer.id);
    Object.assign(clock, { now: Math.max(clock.now, timer.due), readings: 0, running: timer });
    try {
      timer.run();
    } catch (error) {
      reportError(error);
    }
    // The promises that it resolved run first, and count as part of it.
    await nextTask();
    clock.running = undefined;
  }
  if (work.started === workBefore) clock.now = Math.max(clock.now, end);
}

const taskChannel = new MessageChannel();

/** Unlike a real timer, this is never held back. */
function nextTask() {
  return new Promise((resolve) => {
    taskChannel.port1.addEventListener("message", resolve, { once: true });
    taskChannel.port1.start();
    taskChannel.port2.postMessage(null);
  });
}

/** Waits until the browser has laid the page out, and told the page's observers. */
const nextFrame = () => new Promise((resolve) => realFrame(() => realTimeout(resolve)));

/** A `<meta>` that leads to another page follows this clock too. */
function followRefresh() {
  const content = document.querySelector("meta[http-equiv=refresh i]")?.getAttribute("content");
  const [, seconds, url] = content?.match(/^\s*([\d.]+)[\s;,]+(?:url\s*=\s*)?['"]?([^'"]+)/i) ?? [];
  // The browser acts on one without a delay at once.
  if (Number(seconds) >= 1) setTimeout(() => location.replace(url), 1000 * Number(seconds));
}
