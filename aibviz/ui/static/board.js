// The component behind `show_board`: draws frames, and fetches the next one during a drag.
import { element, reconcile } from "./dom.js";
import { drawHandle } from "./handle.js";
import { drawButtons, drawSliders } from "./inputs.js";
import { createChart, drawChart } from "./plot.js";
import { drawTable } from "./table.js";

const LAYOUT = `
  <div class="aib-top"><p class="aib-lead"></p><div class="aib-presets" role="group" aria-label="Presets"></div></div>
  <div class="aib-picks">
    <div class="aib-choices" role="group" aria-label="Choices"></div>
    <div class="aib-views" role="group" aria-label="Views"></div>
  </div>
  <div class="aib-sliders"></div>
  <div class="aib-main"><div class="aib-grid"></div><div class="aib-legend"></div><table class="aib-table"></table><p class="aib-readout"></p><div class="aib-actions"></div></div>
  <div class="aib-side"></div>`;

const boards = new WeakMap();

export default function ({ parentElement, data: [data], setStateValue }) {
  if (!boards.has(parentElement)) boards.set(parentElement, new Board(parentElement, data));
  const board = boards.get(parentElement);
  board.commit = (commit) => setStateValue("commit", commit);
  // Streamlit's frame is stale if the viewer has moved on since the commit that it answers.
  if (data.serial >= board.serial && !board.moving && !board.fetching) board.draw(data.frame);
  return () => {
    boards.delete(parentElement);
    board.root.remove();
  };
}

class Board {
  moving = null; // the control being dragged
  patches = []; // changes still to be fetched, oldest first
  fetching = false;
  uncommitted = false;

  constructor(parent, { board, serial }) {
    this.root = parent.appendChild(element("div", { className: "aib-board", innerHTML: LAYOUT }));
    this.address = new URL(`../boards/${board}`, import.meta.url);
    this.serial = serial;
  }

  // One step of a drag. It replaces a step that is still waiting: the latest wins.
  move(patch, control) {
    const continues = this.moving === control;
    if (continues && this.patches.length) this.patches.at(-1).patch = patch;
    else this.patches.push({ patch, continues });
    this.moving = control;
    this.catchUp();
  }

  release(control) {
    if (this.moving !== control) return;
    this.moving = null;
    this.catchUp();
  }

  set(patch) {
    this.moving = null;
    this.patches.push({ patch, continues: false });
    this.catchUp();
  }

  // Keep one request in flight, and tell Streamlit once the controls are at rest.
  async catchUp() {
    if (this.fetching) return;
    this.fetching = true;
    try {
      while (this.patches.length) {
        const { patch, continues } = this.patches.shift();
        // A whole drag patches the query it began with, so linked values cannot drift.
        if (!continues) this.start = this.query;
        this.draw(await this.fetchFrame({ ...this.start, ...patch }));
        this.uncommitted = true;
      }
    } catch {
      this.patches = [];
      this.part("readout").textContent = "The server did not answer, so the charts may not match the controls.";
    }
    this.fetching = false;
    if (this.uncommitted && !this.moving) {
      this.uncommitted = false;
      this.commit({ query: this.query, serial: ++this.serial });
    }
  }

  async fetchFrame(query) {
    const search = new URLSearchParams(Object.entries(query).filter(([, text]) => text !== null));
    const response = await fetch(`${this.address}?${search}`);
    if (!response.ok) throw new Error(response.statusText);
    return response.json();
  }

  draw(frame) {
    this.query = frame.query;
    this.root.dataset.about = frame.about;
    this.part("lead").textContent = frame.lead;
    this.part("readout").textContent = frame.readout;
    drawButtons(this.part("presets"), frame.presets, this);
    drawButtons(this.part("choices"), frame.choices, this);
    drawButtons(this.part("views"), frame.views ?? [], this);
    drawButtons(this.part("actions"), frame.actions ?? [], this);
    this.part("main").classList.toggle("aib-tall", frame.tall ?? false);
    drawSliders(this.part("sliders"), frame.sliders, this);
    reconcile(this.part("legend"), frame.legend, createEntry, (node, entry) => drawEntry(node, entry, this));
    drawTable(this.part("table"), frame.table);
    reconcile(this.part("grid"), frame.charts, createChart, drawChart);
    reconcile(this.part("side"), frame.side_charts, createChart, drawChart);
    if (frame.handle) drawHandle(this.part("side"), frame.handle, this);
  }

  part(name) {
    return this.root.querySelector(`.aib-${name}`);
  }
}

function createEntry() {
  const innerHTML = `<svg width="34" height="8"><path d="M0 4H34"/></svg><span></span><span></span>`;
  return element("div", { innerHTML });
}

function drawEntry(node, { label, line, buttons, marker = "" }, board) {
  const [sample, name, actions] = node.children;
  sample.style.stroke = line.color;
  sample.style.strokeWidth = line.width;
  sample.style.strokeDasharray = line.dash === "solid" ? "none" : line.dash;
  sample.style.display = marker && "none";
  name.dataset.marker = marker;
  name.style.setProperty("--marker", line.color);
  name.textContent = label;
  drawButtons(actions, buttons, board);
}
