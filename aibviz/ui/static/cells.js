// The component behind `show_table`: a table that never cuts a cell and never scrolls sideways.
import { element, load } from "./dom.js";

await load("link", { rel: "stylesheet", href: new URL("cells.css", import.meta.url) });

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
    const node = element("td", { textContent: keptTogether(text) });
    node.dataset.heading = headings[column];
    return node;
  };
  const head = element("tr", {}, ...headings.map((textContent) => element("th", { textContent, scope: "col" })));
  const body = rows.map((row) => element("tr", {}, ...row.map(cell)));
  box.replaceChildren(element("table", {}, element("thead", {}, head), element("tbody", {}, ...body)));
  fit(box);
  resizer.observe(box);
}

// A line may break before a standard error, but not inside it or before its star.
const keptTogether = (text) => text.replace(/(?<=±) | (?=\*)/g, "\u00a0");

function fit(box) {
  box.classList.remove("aib-cards");
  box.classList.toggle("aib-cards", box.firstChild.offsetWidth > box.offsetWidth);
}
