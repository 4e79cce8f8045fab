"use strict";
// The data, elements and downloads. Strings enter the page only as text nodes or attribute values.

const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const { topics, documents, groupings } = data;
const state = { chosen: 0, inChinese: data.language !== "en" };
// A sentence in the data is a pair: in English, and in the page's language.
const pick = ([english, translated]) => (state.inChinese ? translated : english);
const inBoth = (template, values = {}) =>
  [template, data.phrases[template] ?? template].map((form) => form.replace(/\{(\w+)\}/g, (_, name) => values[name]));
const say = (template, values) => pick(inBoth(template, values));

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat(Infinity)) node.append(child);
  return node;
}
const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const button = (text, action) => Object.assign(html("button", {}, text), { onclick: action });
const percent = (share, digits = 1) => `${(100 * share).toFixed(digits)}%`;
const counted = (number) => number.toLocaleString("en");

const UNSPACED = String.raw`[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]`;
const UNSPACED_LETTER = new RegExp(UNSPACED, "u");
const isUnspaced = (text) => UNSPACED_LETTER.test(text);

// A browser may forbid storage; what is typed then lasts until the page is closed.
const remembered = new Map();
function recall(key) {
  try {
    return remembered.has(key) ? remembered.get(key) : localStorage.getItem(key);
  } catch {
    return null;
  }
}
function remember(key, value) {
  try {
    if (value === null) localStorage.removeItem(key);
    else localStorage.setItem(key, value);
  } catch {
    remembered.set(key, value);
  }
}
