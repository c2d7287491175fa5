const MARGIN = { left: 58, right: 16, top: 14, bottom: 44 };
const ROOM = 23; // pixels between dots, so that none hides another
const [ACROSS, LIFT] = ["support", "lift"].map(placeOf);
const HAS_MEANS = rules.every((rule) => Number.isFinite(rule.values[placeOf("mean")]));
const UP = placeOf(HAS_MEANS ? "mean" : "confidence");

const extent = (values) => values.reduce(([low, high], x) => [Math.min(low, x), Math.max(high, x)], [Infinity, -Infinity]);

// Maps values to 0..1, by their logarithms if they span more than a decade.
function scale(values, mostTicks) {
  let [low, high] = extent(values);
  const wide = low > 0 && high > 12 * low;
  const pad = (high - low || Math.abs(high) || 1) * 0.08;
  [low, high] = wide ? [low / 1.3, high * 1.3] : [low - pad, high + pad];
  const warp = wide ? Math.log : (value) => value;
  const round = (power) => [1, 2, 5].map((digit) => digit * 10 ** power);
  const ticks = [];
  if (wide) {
    const each = 3 * Math.log10(high / low) > mostTicks ? 1 : 3;
    for (let p = Math.floor(Math.log10(low)); 10 ** p <= high; p++) ticks.push(...round(p).slice(0, each));
  } else {
    const power = Math.floor(Math.log10((high - low) / mostTicks));
    const step = [...round(power), 10 ** (power + 1)].find((one) => (high - low) / one <= mostTicks);
    for (let k = 0; k <= mostTicks; k++) ticks.push((Math.ceil(low / step) + k) * step);
  }
  const at = (value) => (warp(value) - warp(low)) / (warp(high) - warp(low));
  return { at, ticks: ticks.filter((tick) => low <= tick && tick <= high) };
}

// Each rule joins the first dot that it would touch.
function gather(drawn, x, y) {
  const dots = [];
  for (const rule of drawn) {
    const [cx, cy] = [x(rule.values[ACROSS]), y(rule.values[UP])];
    const near = dots.find((dot) => (dot.cx - cx) ** 2 + (dot.cy - cy) ** 2 < ROOM ** 2);
    if (near) near.members.push(rule);
    else dots.push({ cx, cy, members: [rule] });
  }
  return dots.sort((a, b) => a.cx - b.cx);
}

function colourOf(members, shade) {
  if (!coloured) return `hsl(208 85% ${55 - 38 * shade(members[0].values[LIFT])}%)`;
  return members.every((rule) => rule.colour === members[0].colour) ? members[0].colour : "#667085";
}

function drawDot(svg, { cx, cy, members }, shade) {
  const [first] = members;
  const label = members.length > 1 ? `${members.length} rules, such as: ${first.words}` : first.words;
  const dot = add(svg, "g", { class: "dot", role: "button", tabindex: -1, "aria-label": label });
  add(dot, "circle", { cx, cy, r: members.length > 1 ? 11 : 7, fill: colourOf(members, shade) });
  const count = members.length < 1000 ? members.length : `${Math.floor(members.length / 1000)}k`;
  if (members.length > 1) add(dot, "text", { x: cx, y: cy + 3.5, "text-anchor": "middle" }, count);
  for (const rule of members) rule.dot = dot;
  dot.onmouseenter = () => {
    choose(first);
    byId("pointed").textContent = label;
  };
  dot.onclick = () => {
    if (members.length === 1) return goToRule(first);
    filter({ picked: new Set(members) });
    goToList();
  };
  dot.onkeydown = (event) => {
    const step = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 }[event.key];
    const next = step && all(".dot")[all(".dot").indexOf(dot) + step];
    if (next) {
      next.focus();
      next.onmouseenter();
    } else if (event.key === "Enter" || event.key === " ") dot.onclick();
    else if (!step) return;
    event.preventDefault();
  };
}

function drawChart() {
  const svg = byId("chart");
  svg.replaceChildren();
  for (const rule of rules) rule.dot = null;
  const drawn = state.shown.filter((rule) => rule.values[ACROSS] > 0 && Number.isFinite(rule.values[UP]));
  const width = Math.max(svg.parentNode.clientWidth, 240);
  const height = Math.min(400, Math.max(280, 0.7 * width));
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  if (!drawn.length) return;
  const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
  const valuesOf = (place) => drawn.map((rule) => rule.values[place]);
  const [across, up] = [scale(valuesOf(ACROSS), width / 70), scale(valuesOf(UP), 7)];
  const x = (value) => MARGIN.left + across.at(value) * (right - MARGIN.left);
  const y = (value) => bottom - up.at(value) * (bottom - MARGIN.top);
  const label = (x, y, anchor, text) => add(svg, "text", { x, y, "text-anchor": anchor }, text);
  const ticksOf = ({ ticks }, place) => {
    const isShare = figures[place][2];
    const spell = (tick) => Number((isShare ? 100 * tick : tick).toPrecision(5)) + (isShare ? "%" : "");
    return ticks.filter((tick) => !isShare || (tick >= 0 && tick < 1.0001)).map((tick) => [tick, spell(tick)]);
  };
  for (const [tick, text] of ticksOf(across, ACROSS)) {
    add(svg, "line", { x1: x(tick), x2: x(tick), y1: MARGIN.top, y2: bottom });
    label(x(tick), bottom + 16, "middle", text);
  }
  for (const [tick, text] of ticksOf(up, UP)) {
    add(svg, "line", { x1: MARGIN.left, x2: right, y1: y(tick), y2: y(tick) });
    label(MARGIN.left - 5, y(tick) + 4, "end", text);
  }
  label((MARGIN.left + right) / 2, bottom + 36, "middle", "Support: how much of the data it matches");
  const meaning = HAS_MEANS ? "Average where it applies" : "Confidence: how often it is right";
  label(-(MARGIN.top + bottom) / 2, 12, "middle", meaning).setAttribute("transform", "rotate(-90)");
  const shade = scale(valuesOf(LIFT).map((lift) => lift ?? 1), 5).at;
  for (const dot of gather(drawn, x, y)) drawDot(svg, dot, shade);
  svg.querySelector(".dot").setAttribute("tabindex", 0);
  state.chosen?.dot?.classList.add("chosen");
}

byId("chart-help").textContent = coloured
  ? "Each dot is a rule."
  : "Each dot is a rule, and a darker one beats its base rate by more.";
document.body.classList.add("live");
filter();
let drawnWidth = innerWidth;
addEventListener("resize", () => {
  if (drawnWidth !== innerWidth) drawChart();
  drawnWidth = innerWidth;
});
