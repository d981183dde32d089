// The component behind `show_address`: it corrects the address in place, and tidies the menu away.

export default function ({ data: [{ query }] }) {
  const address = new URL(location);
  const embedding = [...address.searchParams].filter(([name]) => /^embed(_options)?$/i.test(name));
  address.search = new URLSearchParams([...embedding, ...Object.entries(query)]);
  if (String(address.searchParams) !== String(new URLSearchParams(location.search))) {
    history.replaceState(history.state, "", address);
  }
}

// On a narrow screen the menu covers the page. Streamlit closes it only for browsers it knows as phones.
document.addEventListener("click", ({ target }) => {
  if (!target.closest('[data-testid="stSidebarNavLink"]')) return;
  setTimeout(() => document.querySelector('[data-testid="stSidebarCollapseButton"] button')?.click());
});
