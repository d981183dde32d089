// A board's controls. Each tells the board what to patch; none knows any mathematics.
import { element, reconcile, setText } from "./dom.js";

const STEPS = 200;
const KEY_STEPS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 };

export function drawButtons(parent, buttons, board) {
  reconcile(parent, buttons, () => element("button"), (node, button) => {
    setText(node, button.label);
    node.title = button.help;
    node.ariaLabel = /\w/.test(button.label) ? null : button.help;
    node.ariaPressed = button.pressed ?? null;
    node.disabled = button.disabled ?? false;
    node.onclick = () => board.set(button.patch);
  });
}

export function drawSliders(parent, sliders, board) {
  reconcile(parent, sliders, createSlider, (node, slider) => drawSlider(node, slider, board));
}

function createSlider() {
  return element(
    "div",
    { className: "aib-slider" },
    element("span"),
    element("input", { type: "range", min: 0, max: STEPS, step: "any" }),
    element("input", { type: "number", step: "any", required: true }),
  );
}

function drawSlider(node, slider, board) {
  const [label, range, box] = node.children;
  const [warp, unwarp] = slider.log ? [Math.log, Math.exp] : [Number, Number];
  const [low, high] = slider.span.map(warp);
  const dragged = () => {
    const value = unwarp(low + ((high - low) * range.value) / STEPS);
    return slider.integer ? Math.round(value) : Number(value.toPrecision(3));
  };
  const shown = slider.integer ? slider.value : Number(slider.value.toPrecision(4));

  node.title = slider.help;
  setText(label, slider.label);
  range.ariaLabel = slider.label;
  box.ariaLabel = `${slider.label}, exact value`;
  range.ariaValueText = shown;
  [box.min, box.max] = slider.limits;
  if (!box.typing) box.value = shown;
  if (board.moving !== range) range.value = (STEPS * (warp(slider.value) - low)) / (high - low);

  range.oninput = () => board.move({ [slider.name]: dragged() }, range);
  range.onchange = range.onpointerup = range.onblur = () => board.release(range);
  range.onkeydown = (event) => {
    if (!(event.key in KEY_STEPS)) return;
    event.preventDefault(); // step by hand, until the rounded value really changes
    const before = dragged();
    for (let step = 0; step < STEPS && dragged() === before; step++) {
      range.valueAsNumber += 2 * KEY_STEPS[event.key];
    }
    range.oninput();
  };
  range.onkeyup = range.onchange;

  box.oninput = () => (box.typing = true);
  box.onblur = () => {
    box.typing = false;
    if (!box.checkValidity()) box.value = shown;
  };
  box.onchange = () => {
    if (!box.reportValidity()) return;
    box.typing = false;
    board.set({ [slider.name]: box.value });
  };
}
