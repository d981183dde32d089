// The secret by which this tab finds its desk on the server. It survives a reload, and is in no link.
const KEY = "aibviz tab";

const newSecret = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");

// A duplicated tab inherits the storage of one that is still open, and must not share its desk.
const stored = JSON.parse(sessionStorage.getItem(KEY));
export const tab = stored && (!stored.open || document.wasDiscarded) ? stored : { secret: newSecret(), held: "" };

export function remember(changes) {
  sessionStorage.setItem(KEY, JSON.stringify(Object.assign(tab, changes)));
}

remember({ open: true });
addEventListener("pagehide", () => remember({ open: false }));
addEventListener("pageshow", () => remember({ open: true }));

// Throws an error whose message is fit to show.
export async function askDesk(method, path, query, options = {}) {
  const address = new URL(`../desk/${path}?${new URLSearchParams(query)}`, import.meta.url);
  const response = await fetch(address, { method, headers: { "Aibviz-Tab": tab.secret }, ...options }).catch(() => {
    throw new Error("The server cannot be reached. Try again in a moment.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}
