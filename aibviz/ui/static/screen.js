// The component behind `show_screen`: the place for the charts of a split board.
import { element } from "./dom.js";
import { split } from "./split_board.js";

export default function ({ parentElement, data: [{ frame }] }) {
  const screen =
    parentElement.querySelector(".aib-screen") ?? parentElement.appendChild(element("div", { className: "aib-board aib-screen" }));
  Object.assign(split, { screen, frame });
  split.board?.arrange();
  return () => setTimeout(forgetIfGone); // another screen may be taking its place
}

function forgetIfGone() {
  if (split.screen?.isConnected) return;
  split.screen = null;
  split.board?.arrange();
}
