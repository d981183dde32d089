// The component behind `show_table`: a table that never cuts a cell and never scrolls sideways.
import { element, load } from "./dom.js";

await load("link", { rel: "stylesheet", href: new URL("cells.css", import.meta.url) });

const NUMBER = /^[-+−]?\d/;
const LAYOUTS = ["roomy", "tight", "cards"]; // the first that fits is used

const resizer = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    if (!target.isConnected) resizer.unobserve(target);
    else requestAnimationFrame(() => fit(target)); // fitting changes the height that is observed
  }
});

export default function ({ parentElement, data: [{ headings, rows }] }) {
  const box =
    parentElement.querySelector(".aib-cells") ?? parentElement.appendChild(element("div", { className: "aib-cells" }));
  const cell = (text, column) => {
    const node = NUMBER.test(text) ? numberCell(text) : element("td", { textContent: keptTogether(text) });
    node.dataset.heading = headings[column];
    return node;
  };
  const head = element("tr", {}, ...headings.map((text) => element("th", { scope: "col" }, keptTogether(text))));
  const body = rows.map((row) => element("tr", {}, ...row.map(cell)));
  box.replaceChildren(element("table", {}, element("thead", {}, head), element("tbody", {}, ...body)));
  fit(box);
  resizer.observe(box);
}

const keptTogether = (text) => text.replaceAll(" = ", "\u00a0=\u00a0");

// The standard error and any count in brackets are pieces, each of which stays on one line.
function numberCell(text) {
  const pieces = text.split(/(?= ±| \()/).map((textContent) => element("span", { textContent }));
  return element("td", { className: "aib-number" }, element("div", {}, ...pieces));
}

function fit(box) {
  for (const layout of LAYOUTS) {
    box.dataset.layout = layout;
    if (box.firstChild.offsetWidth <= box.offsetWidth) return;
  }
}
