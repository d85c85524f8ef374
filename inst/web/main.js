// Sets a frame or a worker up, and lists what R may ask of it.

/**
 * @typedef {object} Options
 * @property {number} seed
 * @property {string[]} hide
 * @property {string[]} remove
 * @property {string[]} typedInto The selectors that the login typed into.
 */

/** @type {Options} */
let options;

/** @type {CSSStyleSheet[]} */
let sheets;

/** @type {Set<string>} The selectors of `hide` and `remove` that have matched nothing so far. */
let unmatched;

/** @type {number | undefined} The time on the tab's clock at which this one read zero. */
let clockOffset;

/** @param {Options} given */
function start(given) {
  const scope = /** @type {any} */ (globalThis);
  // A frame may keep its window from one document to the next.
  if (scope.__gdiff) return;
  options = given;
  seedRandom(options.seed);
  installClock();
  watchWork();
  watchProblems();
  if (hasDocument) {
    watchShadowRoots();
    addEventListener("load", followRefresh);
    unmatched = new Set([...options.hide, ...options.remove]);
    addSheets();
  }
  scope.__gdiff = {
    ...{ advance, appeared, shown, holds, describePage, makeStill, checkStyleImages },
    ...{ pointAt, giveFocus, bringToTop },
    ...{ tour, noteShown, holdHover, planPicture, scrollToTile, exposeTile },
    ...{ readStorage, writeStorage, downloadPdf, readDownload },
  };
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

/** @type {Document | undefined} The one that `sheets` were made for. */
let styledDocument;

function addSheets() {
  if (styledDocument !== document) {
    styledDocument = document;
    sheets = [
      newSheet("*", "caret-color: transparent !important; scroll-behavior: auto !important"),
      // The browser's own look for this moves, and cannot be stopped.
      newSheet("progress:indeterminate", "appearance: none !important"),
      ...options.hide.map((selector) => newSheet(selector, "opacity: 0 !important")),
      ...options.remove.map((selector) => newSheet(selector, "display: none !important")),
    ];
  }
  // Again each time, since a page may replace the list.
  for (const root of allRoots()) for (const sheet of sheets) adopt(root, sheet);
}

/** No style sheet can match from outside a shadow root into it. */
function leaveOut() {
  for (const selector of [...options.hide, ...options.remove]) {
    const matches = select(selector);
    if (matches.length > 0) unmatched.delete(selector);
    for (const element of matches.filter((match) => !match.matches(selector))) {
      if (options.hide.includes(selector)) force(element, "opacity", "0");
      else force(element, "display", "none");
    }
  }
}

/**
 * Moves the clock to `time` if it `mayRun`, and reports.
 * @param {number} time
 * @param {boolean} mayRun
 * @returns {Promise<Answer>}
 */
async function advance(time, mayRun) {
  clockOffset = clockOffset ?? time;
  const end = time - clockOffset;
  const isIdle = mayRun && nextDue() > end;
  // In a sandbox that forbids scripts, no callback would ever come.
  const isLive = !hasDocument || !matchMedia("(scripting: none)").matches;
  if (mayRun) await runTimers(end);
  let wasMoving = false;
  if (hasDocument) {
    addSheets();
    leaveOut();
    showStills();
    wasMoving = stopMotion();
    // A frame that is out of sight is never drawn.
    if (window === top && isLive && (wasMoving || !isIdle)) await nextFrame();
    else if (isLive) await nextTask();
    wasMoving = stopMotion() || wasMoving;
  } else {
    await nextTask();
  }
  const due = Math.min(nextDue(), wasMoving ? end + 1 : Infinity);
  const value = {
    work: unfinishedWork(),
    nextTimer: due === Infinity ? undefined : due + clockOffset,
    outsideTimers: clock.outsideTimers,
    isInert: hasDocument && isInert(),
    newProblems: newProblems.splice(0),
    currentProblems: hasDocument ? currentProblems(options.typedInto) : [],
    beacons: listBeacons(),
    unmatched: hasDocument ? [...unmatched] : [],
  };
  return { value };
}

/** Whether the page has nothing that could change it, as with a plain table or drawing. */
function isInert() {
  const active = "script, iframe, frame, embed, object, video, marquee, progress";
  return clock.lastId + work.started + stills.size === 0 && select(active).length === 0;
}

/**
 * @param {string} expression JavaScript, which may well throw until the page is ready.
 * @returns {Answer}
 */
function holds(expression) {
  const test = new Function(`return (${expression}\n)`);
  try {
    return test() ? {} : { waitingFor: `${expression} to be true` };
  } catch (error) {
    return { waitingFor: `${expression} to be true (${error})` };
  }
}

/** @returns {Answer} */
function describePage() {
  const { x, y } = document.documentElement ? pageBox() : { x: 0, y: 0 };
  return { value: { type: document.contentType, scroll: [-x, -y] } };
}
