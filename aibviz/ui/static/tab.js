// Tells the server which tab this is, and that it is still there.
import { askDesk, remember, tab } from "./desk.js";
import { styled } from "./dom.js";

styled("style.css"); // it lays out running pages too, which may have no chart to load it

const CALL_MS = 5000;
let rerun;
let known; // the desk's name and revision at the last call
let wasCutOff = false;

async function call() {
  try {
    const desk = await (await askDesk("POST", "call", { held: tab.held })).json();
    remember({ held: desk.holds ? desk.name : "" });
    const state = `${desk.name} ${desk.revision}`;
    // Streamlit does not rerun by itself after a break, so the screen may be out of date.
    if (wasCutOff || (known ? known !== state : desk.revision)) rerun();
    known = state;
    wasCutOff = false;
  } catch {
    wasCutOff = true;
  }
}

setInterval(call, CALL_MS);

export default function ({ parentElement, data: [data], setStateValue, setTriggerValue }) {
  parentElement.closest(".stElementContainer").style.display = "none";
  rerun = () => setTriggerValue("changed", true);
  if (!data.known) setStateValue("secret", tab.secret);
  call();
}
