// A board's table. Its first row is the heading, and the last cell of a short row fills it.
import { element } from "./dom.js";

export function drawTable(table, rows = []) {
  const draw = (texts, row) => {
    const cells = texts.map((textContent, column) => element(row && column ? "td" : "th", { textContent }));
    cells.at(-1).colSpan = rows[0].length - texts.length + 1;
    return element("tr", {}, ...cells);
  };
  table.replaceChildren(...rows.map(draw));
}
