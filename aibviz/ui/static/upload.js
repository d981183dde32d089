// The component behind `file_box`. The file goes straight to the tab's desk.
import { askDesk } from "./desk.js";
import { element, setText, styled } from "./dom.js";

await styled("desk.css");

function createBox() {
  const input = element("input", { type: "file", hidden: true });
  const parts = {
    label: element("div", { className: "aib-label" }),
    held: element("div", { className: "aib-held" }),
    choose: element("button", { onclick: () => input.click() }),
    remove: element("button", { textContent: "Remove" }),
    message: element("div", { className: "aib-message", role: "alert" }),
  };
  const zone = element("div", { className: "aib-drop" }, parts.held, parts.choose, parts.remove, input);
  const box = element("div", { className: "aib-upload" }, parts.label, zone, parts.message);
  return Object.assign(box, { parts: { ...parts, input, zone } });
}

export default function ({ parentElement, data: [data], setTriggerValue }) {
  const box = parentElement.querySelector(".aib-upload") ?? parentElement.appendChild(createBox());
  const { label, held, choose, remove, message, input, zone } = box.parts;
  const showHeld = () => setText(held, data.held ?? "Drop a file here");

  // A later choice overtakes one that is still on its way.
  async function change(method, query, body) {
    box.sending?.abort();
    const { signal } = (box.sending = new AbortController());
    setText(message, "");
    try {
      await askDesk(method, "upload", { slot: data.slot, ...query }, { body, signal });
    } catch (error) {
      if (signal.aborted) return;
      setText(message, error.message);
      showHeld();
    }
    setTriggerValue("received", true);
  }

  function send(files) {
    const [file, another] = files;
    if (another) setText(message, "Give one file at a time.");
    else if (file?.size > data.most) setText(message, `${file.name} is over the limit of ${Math.round(data.most / 1e6)} MB.`);
    else if (file) change("PUT", { name: file.name }, file);
    input.value = ""; // so that the same file can be chosen again once it has been edited
  }

  setText(label, data.label);
  setText(choose, data.held ? "Replace" : "Choose a file");
  showHeld();
  box.title = data.help;
  input.accept = data.accept;
  input.ariaLabel = data.label;
  remove.hidden = !data.held;
  remove.onclick = () => change("DELETE");
  input.onchange = () => send([...input.files]);
  zone.ondragover = (event) => event.preventDefault();
  zone.ondrop = (event) => {
    event.preventDefault();
    send([...event.dataTransfer.files]);
  };
}
