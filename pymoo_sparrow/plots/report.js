"use strict";
// Users' text only ever reaches the page through textContent.
const byId = (id) => document.getElementById(id);
const { measures, rules } = JSON.parse(byId("data").textContent);
const valueOf = (rule, name) => rule.values[measures.indexOf(name)];
const PLOT = { left: 70, right: 880, top: 15, bottom: 350 };
const VIRIDIS = [[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [230, 210, 30]];

function add(parent, tag, attributes = {}, text = "") {
  const node = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return parent.appendChild(node);
}

// Maps values to 0..1, by their logarithms if they span more than a decade.
function scale(values) {
  let low = values.reduce((a, b) => Math.min(a, b));
  let high = values.reduce((a, b) => Math.max(a, b));
  const wide = high > 12 * low;
  const pad = (high - low || high) * 0.06;
  [low, high] = wide ? [low / 1.2, high * 1.2] : [low - pad, high + pad];
  const warp = wide ? Math.log : (value) => value;
  const round = (power) => [1, 2, 5].map((digit) => digit * 10 ** power);
  let ticks = [];
  if (wide) {
    for (let p = Math.floor(Math.log10(low)); 10 ** p <= high; p++) {
      ticks.push(...round(p).slice(0, high > 500 * low ? 1 : 3));
    }
  } else {
    const power = Math.floor(Math.log10((high - low) / 8));
    const step = [...round(power), 10 ** (power + 1)].find((s) => (high - low) / s <= 8);
    for (let k = Math.ceil(low / step); k * step <= high; k++) ticks.push(k * step);
  }
  ticks = ticks.filter((tick) => low <= tick && tick <= high);
  return { ticks, at: (value) => (warp(value) - warp(low)) / (warp(high) - warp(low)) };
}

function colour(share) {
  const place = Math.min(share * 4, 3.999);
  const [from, to] = VIRIDIS.slice(Math.floor(place));
  return `rgb(${from.map((part, k) => Math.round(part + (to[k] - part) * (place % 1)))})`;
}

function drawFront() {
  const svg = byId("front");
  const drawn = rules.filter((rule) => valueOf(rule, "support") > 0);
  if (!drawn.length) return svg.remove();
  const [support, confidence, lift] = ["support", "confidence", "lift"].map((name) =>
    scale(drawn.map((rule) => valueOf(rule, name))));
  const x = (value) => PLOT.left + support.at(value) * (PLOT.right - PLOT.left);
  const height = (share) => PLOT.bottom - share * (PLOT.bottom - PLOT.top);
  const y = (value) => height(confidence.at(value));
  const label = (x, y, anchor, text) => add(svg, "text", { x, y, "text-anchor": anchor }, text);
  const short = (value) => String(Number(value.toPrecision(4)));
  for (const tick of support.ticks.filter((tick) => tick <= 1)) {
    add(svg, "line", { x1: x(tick), x2: x(tick), y1: PLOT.top, y2: PLOT.bottom });
    label(x(tick), PLOT.bottom + 18, "middle", short(100 * tick) + "%");
  }
  for (const tick of confidence.ticks.filter((tick) => tick <= 1)) {
    add(svg, "line", { x1: PLOT.left, x2: PLOT.right, y1: y(tick), y2: y(tick) });
    label(PLOT.left - 8, y(tick) + 4, "end", short(100 * tick) + "%");
  }
  label((PLOT.left + PLOT.right) / 2, PLOT.bottom + 42, "middle", "support");
  label(-height(0.5), 14, "middle", "confidence").setAttribute("transform", "rotate(-90)");
  for (let k = 0; k < 40; k++) {
    const fill = colour(k / 39);
    add(svg, "rect", { x: 915, y: height((k + 1) / 40), width: 14, height: 9.2, fill });
  }
  for (const tick of lift.ticks) label(936, height(lift.at(tick)) + 4, "start", short(tick));
  label(922, PLOT.bottom + 18, "middle", "lift");
  for (const rule of drawn) {
    const [cx, cy] = [x(valueOf(rule, "support")), y(valueOf(rule, "confidence"))];
    rule.dot = add(svg, "circle", { cx, cy, r: 7, fill: colour(lift.at(valueOf(rule, "lift"))) });
    rule.dot.onmouseenter = () => choose(rule);
    rule.dot.onclick = () => rule.row.scrollIntoView({ block: "center" });
  }
}

let chosen = null;
function choose(rule) {
  for (const [one, on] of [[chosen, false], [rule, true]]) {
    for (const node of [one?.dot, one?.row]) node?.classList.toggle("chosen", on);
  }
  chosen = rule;
  byId("pointed").textContent = rule.words;
}

function sortBy(heading, column) {
  const before = heading.getAttribute("aria-sort");
  const falling = before ? before === "ascending" : column >= 0;
  for (const other of byId("headings").children) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", falling ? "descending" : "ascending");
  const compare = column < 0
    ? (a, b) => a.text.localeCompare(b.text)
    : (a, b) => (a.values[column] ?? -1e308) - (b.values[column] ?? -1e308);
  const sorted = [...rules].sort((a, b) => (falling ? -1 : 1) * compare(a, b));
  for (const rule of sorted) byId("rules").appendChild(rule.row);
}

function drawTable() {
  ["rule", ...measures].forEach((name, k) => {
    const heading = add(byId("headings"), "th", { scope: "col" });
    const text = { count: "rows", p_value: "p" }[name] ?? name;
    add(heading, "button", {}, text);
    heading.onclick = () => sortBy(heading, k - 1);
  });
  for (const rule of rules) {
    rule.text = [...rule.left, ...rule.right].join(" ").toLowerCase();
    rule.row = add(byId("rules"), "tr");
    rule.row.onclick = () => choose(rule);
    const cell = add(rule.row, "td");
    for (const item of rule.left) add(cell, "span", { class: "item" }, item);
    add(cell, "span", {}, "\u2192 ");
    for (const item of rule.right) add(cell, "span", { class: "item then" }, item);
    add(cell, "div", { class: "words" }, rule.words);
    for (const text of rule.texts) add(rule.row, "td", {}, text);
  }
}

function search() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  for (const rule of rules) {
    rule.row.hidden = !words.every((word) => rule.text.includes(word));
    rule.dot?.classList.toggle("hidden", rule.row.hidden);
  }
  const shown = rules.filter((rule) => !rule.row.hidden).length;
  byId("shown").textContent = `${shown} of ${rules.length} rules`;
}

byId("results").hidden = !rules.length;
drawFront();
drawTable();
byId("search").oninput = search;
search();
