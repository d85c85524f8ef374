// Small helpers for the document. Text only ever enters it as text, never as markup.
"use strict";

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
function inputById(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/**
 * @param {string} src
 * @returns {Promise<HTMLImageElement>}
 */
async function loadImage(src) {
  const image = Object.assign(new Image(), { src });
  await new Promise((onload, onerror) => Object.assign(image, { onload, onerror }));
  return image;
}

/**
 * The text, in bold up to its first colon.
 * @param {string} text
 */
function withLead(text) {
  const lead = text.split(":")[0];
  return [make("strong", "", lead), text.slice(lead.length)];
}

/**
 * @param {Element} button
 * @param {boolean} isPressed
 */
function setPressed(button, isPressed) {
  button.setAttribute("aria-pressed", String(isPressed));
}

/**
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
function clamp(value, least, most) {
  return Math.max(least, Math.min(most, value));
}
