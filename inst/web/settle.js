// Tells when a page has finished drawing. R asks again and again, and keeps the time limit.

/** For how many milliseconds a page's timers are waited for, since some never stop. */
const PATIENCE = 2000;

/** How long a Shiny app must stay idle, since its server may be about to start on an input. */
const SHINY_LULL = 250;

/**
 * @typedef {object} Wishes
 * @property {number} seed
 * @property {string[]} hide
 * @property {string[]} remove
 * @property {boolean} signalsReady Whether the page says when it is ready.
 */

/** @type {Wishes} */
let wishes;

/** The selectors of `hide` and `remove` that have not matched an element so far. */
const unmatched = new Set();

/** @param {Wishes} given */
function prepare(given) {
  wishes = given;
  steady(wishes.seed);
  for (const selector of wishes.hide) addRule(selector, "opacity: 0 !important");
  for (const selector of wishes.remove) addRule(selector, "display: none !important");
  for (const selector of [...wishes.hide, ...wishes.remove]) unmatched.add(selector);
}

/** @param {number} milliseconds */
const pause = (milliseconds) => new Promise((resolve) => plainTimeout(resolve, milliseconds));

const nextFrame = () => new Promise((resolve) => plainFrame(() => plainTimeout(resolve)));

/**
 * An answer for R: what the page is still `waitingFor`, or else the `value` asked for.
 * @typedef {{waitingFor?: string, value?: unknown}} Answer
 */

/** @returns {Promise<Answer>} */
async function loaded() {
  if (document.readyState !== "complete") {
    await Promise.race([pause(500), new Promise((resolve) => addEventListener("load", resolve))]);
  }
  checkLoad();
  return document.readyState === "complete" ? {} : { waitingFor: "the page to load" };
}

function checkLoad() {
  const [navigation] = /** @type {any[]} */ (performance.getEntriesByType("navigation"));
  if (navigation?.responseStatus >= 400) {
    throw new Error(`HTTP error ${navigation.responseStatus} from ${navigation.name}`);
  }
  if (location.protocol === "chrome-error:") throw new Error(`cannot load ${navigation?.name}`);
  // Without its scripts, a chart is equally blank on both sides.
  if (mishaps.lostScripts.length > 0) {
    throw new Error(`cannot load the script ${mishaps.lostScripts[0]}`);
  }
}

/**
 * @param {string} selector
 * @returns {Answer}
 */
function appeared(selector) {
  checkLoad();
  return select(selector).length > 0 ? {} : { waitingFor: `an element that matches '${selector}'` };
}

/**
 * @param {string} expression JavaScript, which may well throw until the page is ready.
 * @returns {Answer}
 */
function holds(expression) {
  checkLoad();
  const test = new Function(`return (${expression}\n)`);
  try {
    return test() ? {} : { waitingFor: `${expression} to be true` };
  } catch (error) {
    return { waitingFor: `${expression} to be true (${error})` };
  }
}

/**
 * Waits for the page's work to end. Timers that never do hold two pictures well apart, which
 * shows up a clock.
 * @returns {Promise<Answer>}
 */
async function settled() {
  const started = performance.now();
  let lastWork = started;
  for (;;) {
    stopAnimations();
    await nextFrame();
    checkLoad();
    const now = performance.now();
    const isLate = now - started > PATIENCE;
    const waitingFor = unfinishedWork(isLate);
    const isTicking = pending.timers.size + pending.frames.size > 0;
    if (waitingFor && isLate) return { waitingFor };
    if (waitingFor || (isTicking && !isLate)) lastWork = now;
    else if (now - lastWork >= ("Shiny" in window ? SHINY_LULL : 0)) {
      for (const selector of unmatched) if (select(selector).length > 0) unmatched.delete(selector);
      return {};
    }
  }
}

/** @param {boolean} isLate */
function unfinishedWork(isLate) {
  if (document.readyState !== "complete") return "the page to load";
  if (document.fonts.status !== "loaded") return "fonts";
  // A page that signals may well keep a request open for good.
  const [request] = isLate && wishes.signalsReady ? [] : pending.requests;
  if (request) return `an answer from ${request.url}`;
  return isShinyBusy() ? "the Shiny server" : undefined;
}

function isShinyBusy() {
  const app = /** @type {any} */ (window).Shiny?.shinyapp;
  if (!app) return false;
  if (document.getElementById("shiny-disconnected-overlay")) {
    throw new Error("the Shiny app has disconnected");
  }
  const busy = select("html.shiny-busy, .shiny-bound-output.recalculating");
  return !app.config || busy.some(hasArea);
}

/**
 * What to take a picture of, and what went wrong on the way.
 * @param {string | null} selector
 * @returns {Promise<Answer>}
 */
async function scene(selector) {
  for (const missing of unmatched) throw new Error(`no element matches '${missing}'`);
  const lostFiles = mishaps.lostFiles.filter(
    (url) => url !== location.href && url !== "" && !url.endsWith("/favicon.ico"),
  );
  const crop = selector === null ? {} : await cropTo(selector);
  const failedOutputs = select(".shiny-output-error:not(.shiny-output-error-validation)");
  const errors = failedOutputs.map(({ id, textContent }) => `the output ${id}: ${textContent}`);
  return { value: { ...crop, lostFiles, errors: [...mishaps.errors, ...errors].slice(0, 3) } };
}
