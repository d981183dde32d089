// Moves a drawn chart's lines, markers and labels directly, at a tenth of the cost of asking Plotly.
// This reaches into Plotly's SVG, so it only bridges a drag: Plotly gets the data afterwards.
// None of that is public, so requirements.txt caps Plotly and tests/browser/test_sketch.py checks it.

const FAR = 5000; // pixels; keeps an infinite value drawable

// False, with nothing touched, if some trace that changed cannot be moved this way.
export function sketch(plot, traces, changed) {
  const nodes = plot.querySelectorAll(".scatterlayer .trace");
  if (nodes.length !== traces.length || !changed.every((i) => movable(nodes[i], traces[i], plot._fullData[i]))) return false;
  const { xaxis, yaxis } = plot._fullLayout;
  for (const i of changed) {
    const places = Array.from(traces[i].x, (x, k) => [pixel(xaxis, x), pixel(yaxis, traces[i].y[k])]);
    nodes[i].querySelectorAll(".point").forEach((point, k) => point.setAttribute("transform", `translate(${places[k]})`));
    nodes[i].querySelectorAll(".js-line").forEach((line, k) => line.setAttribute("d", k ? "" : path(places)));
    nodes[i].querySelector(".js-fill")?.setAttribute("d", path(places));
    nodes[i].querySelectorAll(".textpoint text").forEach((label, k) => (label.textContent = traces[i].text[k]));
  }
  return true;
}

function movable(node, { mode, fill, x, y }, drawn) {
  if (mode === "text") return String([x, y]) === String([drawn.x, drawn.y]); // it is rewritten in place
  if (mode === "markers") return node.querySelectorAll(".point").length === x.length && !y.some(Number.isNaN);
  return mode === "lines" && (!fill || fill === "toself") && node.querySelector(".js-line") !== null;
}

function pixel(axis, value) {
  const linear = axis.type === "log" ? Math.log10(value) : value;
  const [low, high] = axis.range;
  const share = (linear - low) / (high - low);
  const place = axis._length * (axis._id.startsWith("y") ? 1 - share : share);
  return Math.round(10 * Math.min(Math.max(place, -FAR), FAR)) / 10;
}

function path(places) {
  const missing = (place) => !place || place.some(Number.isNaN);
  return places.map((place, k) => (missing(place) ? "" : (missing(places[k - 1]) ? "M" : "L") + place)).join("");
}
