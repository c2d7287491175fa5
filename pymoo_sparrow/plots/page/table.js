// Users' text only ever reaches the page through textContent.
const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const { figures, rules, header, coloured } = JSON.parse(byId("data").textContent);
const placeOf = (name) => figures.findIndex((figure) => figure[0] === name);
const A_PAGE = 100;
const state = { link: null, picked: null, order: rules, shown: rules, limit: A_PAGE, chosen: null };

rules.forEach((rule, k) => {
  rule.row = byId(`rule-${k}`);
  rule.words = rule.row.querySelector(".words").textContent;
  rule.text = rule.keys.join("\n");
});

function add(parent, tag, attributes = {}, text = "") {
  const node = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return parent.appendChild(node);
}

// A word matches from its start, so "male" misses "female"; but some scripts have no spaces.
function patternOf(word) {
  const literal = word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  const unspaced = /^[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u.test(word);
  const before = unspaced || !/^[\p{L}\p{N}]/u.test(word) ? "" : "(?<![\\p{L}\\p{N}])";
  return new RegExp(before + literal + (/\d$/.test(word) ? "(?!\\d)" : ""), "iu");
}

function faces(rule, [one, other]) {
  const [left, right] = rule.subjects;
  return (left.includes(one) && right.includes(other)) || (left.includes(other) && right.includes(one));
}

function activeTests() {
  const words = byId("search").value.split(/\s+/).filter(Boolean).map(patternOf);
  const tests = words.map((pattern) => (rule) => pattern.test(rule.text));
  const key = byId("item").value;
  if (key) tests.push((rule) => rule.keys.includes(key));
  if (state.link) tests.push((rule) => faces(rule, state.link));
  if (state.picked) tests.push((rule) => state.picked.has(rule));
  for (const input of all("[data-figure]").filter((input) => input.value !== "")) {
    const place = placeOf(input.dataset.figure);
    const bound = input.valueAsNumber / (figures[place][2] ? 100 : 1);
    const sign = input.dataset.figure === "p_value" ? -1 : 1;
    tests.push((rule) => rule.values[place] !== null && sign * rule.values[place] >= sign * bound);
  }
  return tests;
}

function showChips() {
  const chips = [];
  if (state.link) chips.push([state.link.join(" \u2194 "), { link: null }]);
  if (state.picked) chips.push(["from the chart", { picked: null }]);
  byId("chips").replaceChildren();
  for (const [text, without] of chips) {
    const chip = add(byId("chips"), "button", { "aria-label": `Stop filtering by ${text}` }, `${text} \u00d7`);
    chip.onclick = () => {
      filter(without);
      byId("shown").focus();
    };
  }
}

function showRows(limit) {
  const rows = document.createDocumentFragment();
  for (const rule of state.shown.slice(0, limit)) rows.append(rule.row);
  byId("rules").replaceChildren(rows);
  byId("more").hidden = limit >= state.shown.length;
}

function filter(changes = {}) {
  Object.assign(state, changes, { limit: A_PAGE });
  const tests = activeTests();
  state.shown = state.order.filter((rule) => tests.every((test) => test(rule)));
  byId("shown").textContent = `${state.shown.length.toLocaleString("en")} of ${rules.length.toLocaleString("en")} rules`;
  byId("clear").hidden = !tests.length;
  showChips();
  showRows(state.limit);
  drawChart();
}

function filterAfresh(changes = {}, key = "") {
  byId("item").value = key;
  for (const input of all("#filters input")) input.value = "";
  filter({ link: null, picked: null, ...changes });
}

function goToList() {
  byId("shown").focus({ preventScroll: true });
  byId("listing").scrollIntoView();
}

// Marks a rule in the table, the chart and the map.
function choose(rule) {
  state.chosen?.row.classList.remove("chosen");
  state.chosen = rule;
  rule.row.classList.add("chosen");
  for (const dot of all(".dot")) dot.classList.toggle("chosen", dot === rule.dot);
  for (const name of all("#map a")) name.classList.toggle("chosen", rule.subjects.flat().includes(name.dataset.key));
  for (const arc of all("#map path")) arc.classList.toggle("chosen", faces(rule, [arc.dataset.one, arc.dataset.other]));
  byId("pointed").textContent = rule.words;
}

function goToRule(rule) {
  if (!state.shown.includes(rule)) filterAfresh();
  state.limit = Math.max(state.limit, state.shown.indexOf(rule) + 1);
  showRows(state.limit);
  choose(rule);
  rule.row.querySelector(".locate").focus({ preventScroll: true });
  rule.row.scrollIntoView({ block: "center" });
}

function sortBy(heading, place) {
  const falling = heading.getAttribute("aria-sort") !== "descending";
  for (const other of all("th")) other.removeAttribute("aria-sort");
  if (place < 0) return filter({ order: rules });
  heading.setAttribute("aria-sort", falling ? "descending" : "ascending");
  const keyOf = (rule) => (rule.values[place] === null ? Infinity : (falling ? -1 : 1) * rule.values[place]);
  filter({ order: [...rules].sort((a, b) => Math.sign(keyOf(a) - keyOf(b)) || 0) });
}

function onClick(selector, act) {
  for (const node of all(selector)) {
    node.onclick = (event) => {
      event.preventDefault();
      act(node);
    };
  }
}

onClick("th button", (button) => sortBy(button.parentNode, button.parentNode.cellIndex - 1));
onClick("[data-rule]", (link) => goToRule(rules[link.dataset.rule]));
onClick("#map a, #map path", ({ dataset }) => {
  filterAfresh({ link: dataset.key === undefined ? [dataset.one, dataset.other] : null }, dataset.key);
  goToList();
});
onClick("#clear", () => {
  filterAfresh();
  byId("shown").focus();
});
onClick("#more", () => showRows((state.limit += 5 * A_PAGE)));
byId("rules").onclick = ({ target }) => {
  const rule = rules[target.closest("tr").id.slice("rule-".length)];
  choose(rule);
  if (target.matches(".locate")) {
    rule.dot?.focus({ preventScroll: true });
    choose(rule);
    byId("chart-section").scrollIntoView();
  }
};
for (const input of all("#filters input")) input.oninput = () => filter();
byId("item").onchange = () => filter();
addEventListener("beforeprint", () => showRows(Infinity));
addEventListener("afterprint", () => showRows(state.limit));
