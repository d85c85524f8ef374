// What the engine wrote into the page: see src/rust/engine/src/report/html.rs.
"use strict";

/**
 * @typedef {object} Row
 * @property {string} name
 * @property {?string} label
 * @property {?string} job
 * @property {string} status
 * @property {?string} detail It starts with the cause.
 * @property {?number} group As in gdiffExplain().
 * @property {boolean} stale Whether its files have changed since the comparison.
 *
 * @typedef {{title: string, rows: number[]}} Section
 *
 * @typedef {object} Finding
 * @property {string} text It starts with the cause.
 * @property {?number} page
 * @property {boolean} followed Whether it merely followed from another change.
 * @property {number[][][]} areas For the control and the test, the left, top, width and height of
 *   each of its shapes, as fractions of the page.
 *
 * @typedef {object} Comparison
 * @property {boolean} passed
 * @property {string} verdict
 * @property {string} criteria
 * @property {Record<string, number>} counts
 * @property {{what: string, control: string, test: string}[]} sessions
 * @property {Row[]} rows
 * @property {Section[]} sections The most serious first.
 * @property {string[]} outcomes For each row, its measures in words.
 * @property {Finding[][]} findings For each row.
 * @property {(?number)[]} pictureIds For each row.
 * @property {string} variable The comparison's name in R.
 * @property {boolean} isHighlighted Whether difference images are red on grey, or light on black.
 *
 * @typedef {{index: number, width: number, height: number}} Png
 * @typedef {{number: number, control: ?Png, test: ?Png}} Page
 * @typedef {{id: number, pages: Page[], diff: ?Png, note: ?string}} Pictures
 */

/** @type {Comparison} */
const comparison = JSON.parse(byId("data").textContent ?? "");

/**
 * The pictures follow the scripts in the file, so they may still be on their way.
 * @param {number} id
 * @returns {Promise<Pictures>}
 */
async function loadPictures(id) {
  for (;;) {
    // An element is whole once something follows it.
    const element = document.getElementById(`pictures-${id}`);
    if (element?.nextSibling) return { id, ...JSON.parse(element.textContent ?? "") };
    if (document.readyState !== "loading") {
      return { id, pages: [], diff: null, note: "This copy of the report is cut short." };
    }
    await new Promise((resolve) => setTimeout(resolve, 30));
  }
}

/**
 * @param {Pictures} pictures
 * @param {Png} png
 */
function pngUrl(pictures, png) {
  return `data:image/png;base64,${byId(`image-${pictures.id}-${png.index}`).textContent}`;
}

/**
 * The size that holds both sides of a page.
 * @param {Page} page
 */
function pageSize({ control, test }) {
  return {
    width: Math.max(control?.width ?? 0, test?.width ?? 0),
    height: Math.max(control?.height ?? 0, test?.height ?? 0),
  };
}

/**
 * Where a page starts in the difference image.
 * @param {Pictures} pictures
 * @param {Page} page
 */
function pageTop({ pages }, page) {
  return pages.slice(0, pages.indexOf(page)).reduce((y, above) => y + pageSize(above).height, 0);
}
