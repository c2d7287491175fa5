// Both take all the rules that pass the filters. A spreadsheet must not run a cell as a formula.
const asText = (text) => (/^\s*[=+\-@]/.test(text) ? `'${text}` : text);

function asCsv() {
  const rows = state.shown.map((rule) => [asText(rule.words), ...rule.cells]);
  const line = (cells) => cells.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(",");
  return `\ufeff${[["in words", ...header], ...rows].map(line).join("\r\n")}\r\n`;
}

function asLines() {
  const figuresOf = (rule) => [...rule.row.cells].slice(1).map((cell) => cell.textContent);
  const rows = state.shown.map((rule) => [asText(rule.words), ...figuresOf(rule)]);
  const headings = ["Rule", ...figures.map((figure) => asText(figure[1]))];
  return [headings, ...rows].map((cells) => cells.join("\t")).join("\n");
}

onClick("#save", () => {
  const href = URL.createObjectURL(new Blob([asCsv()], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: "rules.csv" }).click();
});
// A notebook's frame may not use navigator.clipboard.
onClick("#copy", (button) => {
  const box = add(document.body, "textarea", { style: "position: fixed; top: 0; opacity: 0" }, asLines());
  box.select();
  button.textContent = document.execCommand("copy") ? "Copied" : "Could not copy";
  box.remove();
  button.focus();
  setTimeout(() => (button.textContent = "Copy"), 2000);
});
