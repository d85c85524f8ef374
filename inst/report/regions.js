// Finds the changed regions of a page in its difference image, when the page is first shown.
"use strict";

/** Changes in neighbouring cells of this size are one region, as in gdiffExplain(). */
const CELL = 16;
/** Rows read at a time: a browser limits the size of a canvas. */
const STRIP = 512;

/** @typedef {{left: number, top: number, right: number, bottom: number}} Region */

/**
 * @param {Pictures} pictures
 * @param {Page} page
 * @param {boolean} withSpared Whether changes that did not count, the amber ones, are wanted.
 * @param {() => boolean} isWanted Stops the search once it is false.
 * @returns {Promise<Region[]>} From the top down.
 */
async function findRegions(pictures, page, withSpared, isWanted) {
  if (!pictures.diff) return [];
  const image = await loadImage(pngUrl(pictures, pictures.diff));
  const { width, height } = pageSize(page);
  const canvas = Object.assign(make("canvas", ""), { width, height: STRIP });
  const context = /** @type {CanvasRenderingContext2D} */ (
    canvas.getContext("2d", { willReadFrequently: true })
  );
  // A spare column keeps the cells at the two edges from being neighbours.
  const columns = Math.ceil(width / CELL) + 1;
  /** @type {Map<number, Region>} */
  const cells = new Map();
  for (let start = 0; start < height && isWanted(); start += STRIP) {
    context.drawImage(image, 0, -pageTop(pictures, page) - start);
    const { data } = context.getImageData(0, 0, width, Math.min(STRIP, height - start));
    for (let i = 0; i < data.length; i += 4) {
      if (!isMarked(data[i], data[i + 1], data[i + 2], withSpared)) continue;
      const x = (i / 4) % width;
      const y = start + Math.floor(i / 4 / width);
      const key = Math.floor(y / CELL) * columns + Math.floor(x / CELL);
      const pixel = { left: x, top: y, right: x + 1, bottom: y + 1 };
      const cell = cells.get(key);
      if (cell) widen(cell, pixel);
      else cells.set(key, pixel);
    }
    await new Promise((resolve) => setTimeout(resolve));
  }
  return joinCells(cells, columns);
}

/**
 * @param {number} red
 * @param {number} green
 * @param {number} blue
 * @param {boolean} withSpared
 */
function isMarked(red, green, blue, withSpared) {
  if (!comparison.isHighlighted) return red + green + blue > 0;
  return blue < 128 && (withSpared || green < 128);
}

/**
 * @param {Region} region
 * @param {Region} other
 */
function widen(region, other) {
  region.left = Math.min(region.left, other.left);
  region.top = Math.min(region.top, other.top);
  region.right = Math.max(region.right, other.right);
  region.bottom = Math.max(region.bottom, other.bottom);
}

/**
 * @param {Map<number, Region>} cells Emptied on the way.
 * @param {number} columns
 */
function joinCells(cells, columns) {
  const around = [-columns, 0, columns].flatMap((step) => [step - 1, step, step + 1]);
  const regions = [];
  for (const [start, region] of cells) {
    const reached = [start];
    cells.delete(start);
    for (const key of reached) {
      for (const step of around) {
        const cell = cells.get(key + step);
        if (!cell) continue;
        widen(region, cell);
        cells.delete(key + step);
        reached.push(key + step);
      }
    }
    regions.push(region);
  }
  return regions;
}

/**
 * A finding's shapes on each side of a page.
 * @param {Finding} finding
 * @param {Page} page
 * @returns {Region[][]}
 */
function regionsOfFinding({ areas }, { control, test }) {
  return [control, test].map((png, side) =>
    (png ? areas[side] : []).map(([x, y, w, h]) => {
      const { width = 0, height = 0 } = png ?? {};
      const [left, right] = [x, x + w].map((edge) => Math.round(edge * width));
      const [top, bottom] = [y, y + h].map((edge) => Math.round(edge * height));
      return { left, top, right, bottom };
    }),
  );
}

/**
 * As the `ignore` argument takes it.
 * @param {Region} region
 */
function describeRegion({ left, top, right, bottom }) {
  return `c(${left}, ${top}, ${right - left}, ${bottom - top})`;
}
