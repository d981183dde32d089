// A point on a chart that the pointer and the arrow keys move. It patches two sliders at once.
import { element } from "./dom.js";
import { stepFrom } from "./inputs.js";

const KEY_MOVES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] };
const KEY_STEP = 0.02; // of an axis

export function drawHandle(parent, { handle, sliders: beside }, board) {
  const chart = parent.querySelector(`[data-id="${handle.chart}"]`);
  const plot = chart.firstChild;
  const grip = chart.querySelector(".aib-handle") ?? createGrip(chart, plot);
  const sliders = [handle.x, handle.y];
  const scales = [plot.layout.xaxis, plot.layout.yaxis].map(scaleOf);

  grip.title = handle.help;
  grip.ariaLabel = `Point at ${sliders.map((it) => `${it.label} ${it.value}`).join(", ")}. ${handle.help}`;
  if (board.moving !== grip && !board.patches.length) {
    grip.shares = sliders.map((slider, i) => scales[i].share(slider.value));
    position(grip, plot);
  }

  const move = (shares, overrides = {}) => {
    const values = sliders.map(({ span: [low, high] }, i) =>
      Math.min(Math.max(Number(scales[i].value(shares[i]).toPrecision(3)), low), high),
    );
    grip.shares = values.map((value, i) => scales[i].share(value));
    position(grip, plot);
    board.move({ ...handle.patch, [handle.x.name]: values[0], [handle.y.name]: values[1], ...overrides }, grip);
  };
  grip.onpointerdown = (event) => grip.setPointerCapture(event.pointerId);
  grip.onpointermove = (event) => {
    if (!grip.hasPointerCapture(event.pointerId)) return;
    const { left, bottom, width, height } = areaOf(plot);
    move([(event.clientX - left) / width, (bottom - event.clientY) / height]);
  };
  grip.onkeydown = (event) => {
    if (!(event.key in KEY_MOVES)) return;
    event.preventDefault();
    const directions = KEY_MOVES[event.key];
    move(grip.shares.map((share, i) => share + KEY_STEP * directions[i]), stepsBeyond(sliders, beside, directions));
  };
  grip.onlostpointercapture = grip.onkeyup = grip.onblur = () => board.release(grip);
}

// A value beyond the plane is drawn at its edge. A key moves it from where it really is.
function stepsBeyond(axes, sliders, directions) {
  const patch = {};
  axes.forEach(({ name, span: [low, high] }, i) => {
    const slider = sliders.find((it) => it.name === name && (it.value < low || it.value > high));
    if (slider) patch[name] = directions[i] ? stepFrom(slider.value, directions[i], slider) : slider.value;
  });
  return patch;
}

function createGrip(chart, plot) {
  const grip = chart.appendChild(element("button", { className: "aib-handle" }));
  plot.on("plotly_afterplot", () => position(grip, plot));
  return grip;
}

// Between a value and how far along the axis it lies, from 0 to 1.
function scaleOf({ type, range: [low, high] }) {
  const [warp, unwarp] = type === "log" ? [Math.log10, (power) => 10 ** power] : [Number, Number];
  return {
    share: (value) => (warp(value) - low) / (high - low),
    value: (share) => unwarp(low + share * (high - low)),
  };
}

function areaOf(plot) {
  return plot.querySelector(".nsewdrag")?.getBoundingClientRect();
}

function position(grip, plot) {
  const [area, whole] = [areaOf(plot), plot.getBoundingClientRect()];
  if (!area) return; // not drawn yet
  grip.style.left = `${area.left - whole.left + grip.shares[0] * area.width}px`;
  grip.style.top = `${area.bottom - whole.top - grip.shares[1] * area.height}px`;
}
