// The component behind `show_charts`: a responsive grid of charts.
import { element, reconcile } from "./dom.js";
import { createChart, drawChart } from "./plot.js";

export default function ({ parentElement, data: [data] }) {
  const grid =
    parentElement.querySelector(".aib-grid") ?? parentElement.appendChild(element("div", { className: "aib-grid" }));
  grid.style.setProperty("--columns", data.columns);
  grid.style.setProperty("--chart-height", `${data.height}px`);
  reconcile(grid, data.charts, createChart, drawChart);
}
