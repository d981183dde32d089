// The map of who wins where: a chart with a link over each cell, and a line on the cell in hand.
import { element, reconcile, setText, styled } from "./dom.js";
import { createChart, drawChart } from "./plot.js";

await styled("map.css");

const MOVES = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };
const HINT = "Point at a cell, or reach one with Tab and the arrow keys. A click or Enter opens it on Simulate.";

export default function ({ parentElement, data: [{ chart, links, height }] }) {
  const map = parentElement.querySelector(".aib-map") ?? parentElement.appendChild(createMap());
  const [figure, readout] = map.children;
  const cells = figure.lastChild;
  map.style.setProperty("--chart-height", `${height}px`);
  cells.style.setProperty("--across", links[0].length);
  cells.across = links[0].length;
  reconcile(cells, links.flat(), createLink, (link, { href, text }) => Object.assign(link, { href, ariaLabel: text }));
  if (!cells.querySelector('[tabindex="0"]')) cells.firstChild.tabIndex = 0;
  setText(readout, cells.inHand?.ariaLabel ?? HINT);

  drawChart(figure, chart);
  if (!cells.followsPlot) figure.firstChild.on("plotly_afterplot", () => cover(figure, cells));
  cells.followsPlot = true;
  cover(figure, cells);
}

const createLink = () => element("a", { tabIndex: -1 });

function createMap() {
  const readout = element("p", { className: "aib-map-readout" });
  const cells = element("nav", { className: "aib-map-cells", ariaLabel: "Scenarios to open on Simulate" });
  const describe = ({ target }) => {
    cells.inHand = target.closest("a") ?? cells.inHand;
    setText(readout, cells.inHand?.ariaLabel ?? HINT);
  };
  cells.addEventListener("pointerover", describe);
  cells.addEventListener("focusin", describe);
  cells.addEventListener("keydown", (event) => move(cells, event));
  const figure = createChart();
  figure.append(cells);
  return element("div", { className: "aib-map" }, figure, readout);
}

// Tab stops at one cell, and the arrow keys go from there.
function move(cells, event) {
  if (!(event.key in MOVES) || event.altKey || event.metaKey) return; // those are Back and Forward
  event.preventDefault();
  const [down, right] = MOVES[event.key];
  const place = [...cells.children].indexOf(event.target);
  const column = (place % cells.across) + right;
  const next = cells.children[place + down * cells.across + right];
  if (!next || column < 0 || column >= cells.across) return;
  cells.querySelector('[tabindex="0"]').tabIndex = -1;
  next.tabIndex = 0;
  next.focus();
}

// Lay the links over the area within the axes, which moves as the legend wraps.
function cover(figure, cells) {
  const area = figure.querySelector(".nsewdrag")?.getBoundingClientRect();
  if (!area) return;
  const { left, top } = figure.getBoundingClientRect();
  const box = { left: area.left - left, top: area.top - top, width: area.width, height: area.height };
  for (const [side, pixels] of Object.entries(box)) cells.style[side] = `${pixels}px`;
}
