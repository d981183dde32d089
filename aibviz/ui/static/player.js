// The component behind `show_player`: charts whose traces marked "path" unfold frame by frame.
import { element, reconcile, setText } from "./dom.js";
import { AT_ONCE, createChart, drawChart, unpack } from "./plot.js";

const TAIL = 12; // the latest moves, drawn as a line
const FRAMES_A_SECOND = 30;

export default function ({ parentElement, data: [data] }) {
  const player = parentElement.querySelector(".aib-player") ?? parentElement.appendChild(createPlayer());
  player.load(data);
}

function createPlayer() {
  const button = (textContent, title, onclick) => element("button", { textContent, title, onclick });
  const play = button("Play", "Play or pause the chains", () => (timer ? pause() : resume()));
  const back = button("Back", "Go back one frame", () => jump(frame - 1));
  const step = button("Step", "Go on one frame; from the end, to the first", () => jump((frame % frames) + 1));
  const slider = element("input", { type: "range", min: 1, ariaLabel: "Frame", oninput: () => jump(+slider.value) });
  const readout = element("span");
  const grid = element("div", { className: "aib-grid" });
  const bar = element("div", { className: "aib-transport" }, play, back, step, slider, readout);
  const player = element("div", { className: "aib-player" }, grid, bar);
  let paths, frames, frame, timer, loaded;

  player.load = ({ charts, height }) => {
    const text = JSON.stringify(charts);
    const isNew = text !== loaded;
    loaded = text;
    grid.style.setProperty("--columns", charts.length);
    grid.style.setProperty("--chart-height", `${height}px`);
    const before = drawn();
    reconcile(grid, charts.map(withTails), createChart, drawChart);
    paths = charts.map(({ data }) =>
      data.flatMap(({ meta, x, y }, index) => (meta === "path" ? [{ index, x: unpack(x), y: unpack(y) }] : [])),
    );
    frames = slider.max = Math.max(...paths.flat().map(({ x }) => x.length));
    if (isNew) jump(frames);
    else if (drawn() !== before) show(frame); // a new theme has emptied the paths
  };

  const drawn = () => [...grid.children].map((chart) => chart.firstChild.drawn).join();

  function show(wanted) {
    frame = slider.value = Math.min(Math.max(wanted, 1), frames);
    setText(readout, `Frame ${frame} of ${frames}`);
    paths.forEach((chains, i) => {
      const plot = grid.children[i].firstChild;
      const cut = (length) =>
        chains.map(({ x, y }) => {
          const end = Math.ceil((frame * x.length) / frames);
          return { x: x.slice(Math.max(end - length, 0), end), y: y.slice(Math.max(end - length, 0), end) };
        });
      // Every trace is listed, even the still ones: Plotly lifts those listed above the rest.
      const data = plot.data.slice(0, -2 * chains.length).map(() => ({}));
      cut(frames).forEach((points, k) => (data[chains[k].index] = points));
      data.push(...cut(TAIL), ...cut(1));
      Plotly.animate(plot, { data }, AT_ONCE).catch(() => {}); // rejects when a newer frame overtakes it
    });
  }

  function jump(wanted) {
    pause();
    show(wanted);
  }

  function pause() {
    timer = cancelAnimationFrame(timer);
    setText(play, "Play");
  }

  // Frames follow the clock, so a slow machine skips some and still ends on time.
  function resume() {
    const first = frame < frames ? frame : 1;
    const began = performance.now();
    const tick = () => {
      const due = first + Math.floor(((performance.now() - began) * FRAMES_A_SECOND) / 1000);
      if (!player.isConnected) return pause();
      if (due !== frame) show(due);
      if (frame === frames) pause();
      else timer = requestAnimationFrame(tick);
    };
    setText(play, "Pause");
    tick();
  }

  return player;
}

// Paths start empty, for `show` to fill. After a chart's own traces come a tail for each path, and then a head.
function withTails(chart) {
  const own = chart.data.map((trace) => (trace.meta === "path" ? { ...trace, x: [], y: [] } : trace));
  const blank = own.filter(({ meta }) => meta === "path").map((path) => ({ ...path, meta: null, showlegend: false }));
  const outline = { color: "var(--st-text-color)", width: 1.5 };
  const tails = blank.map((trace) => ({ ...trace, mode: "lines" }));
  const heads = blank.map((trace) => ({ ...trace, marker: { color: trace.marker.color, size: 11, line: outline } }));
  return { ...chart, data: [...own, ...tails, ...heads] };
}
