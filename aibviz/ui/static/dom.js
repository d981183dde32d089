// Small helpers for building the page. Text always goes in as text, never as HTML.

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// Give `parent` one child for each item. Children are reused, so they keep focus and a drag.
export function reconcile(parent, items, create, update) {
  while (parent.children.length > items.length) parent.lastChild.remove();
  while (parent.children.length < items.length) parent.append(create());
  items.forEach((item, i) => update(parent.children[i], item));
}

// Rewriting text that has not changed would still make the browser lay the page out again.
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

// Add a script or style sheet to the document, and wait for it.
export function load(tag, properties) {
  return new Promise((onload, onerror) =>
    document.head.append(element(tag, { ...properties, onload, onerror })),
  );
}

const sheets = {};

// Load one of our style sheets, once.
export const styled = (name) => (sheets[name] ??= load("link", { rel: "stylesheet", href: new URL(name, import.meta.url) }));
