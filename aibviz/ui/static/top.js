// Scrolls to the top of the page whenever `place` changes.
const places = new WeakMap();

export default function ({ parentElement, data: [{ place }] }) {
  const moved = places.has(parentElement) && places.get(parentElement) !== place;
  places.set(parentElement, place);
  if (moved) parentElement.closest(".stMain").scrollTo(0, 0);
}
