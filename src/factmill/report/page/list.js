// The list of cards: which one is current, and which are on screen.

const BATCH = 25;
const NONE = -1;
const list = byId("list");

/** The facts that the list stands for. Only the first have cards, which keeps the page quick. */
let shown = [];
/** The position of the outlined card, on which the keys act. */
let current = NONE;

function fillList(chosen) {
  shown = chosen;
  current = NONE;
  list.replaceChildren();
  extend();
}

function extend(end = list.children.length + BATCH) {
  for (const fact of shown.slice(list.children.length, end)) {
    showVerdict(list.appendChild(card(fact)), fact);
  }
  byId("more").hidden = list.children.length === shown.length;
}

function cardAt(index) {
  if (index >= list.children.length) extend(index + BATCH);
  return list.children[index];
}

function select(index) {
  cardAt(current)?.removeAttribute("aria-current");
  current = index;
  cardAt(current)?.setAttribute("aria-current", "true");
}

/** Whether a card's fact can be read: its heading is in the window, and not under the bar. */
function isOnScreen(index) {
  const box = cardAt(index)?.querySelector("h3").getClientRects()[0];
  const top = document.querySelector(".bar").getBoundingClientRect().bottom;
  return Boolean(box) && box.top >= top && box.bottom <= innerHeight;
}

function isPartlyOnScreen(index) {
  const box = cardAt(index)?.getBoundingClientRect();
  return Boolean(box) && box.bottom > 0 && box.top < innerHeight;
}

function firstOnScreen(wanted = () => true) {
  return [...list.children].findIndex((_, index) => wanted(shown[index]) && isOnScreen(index));
}

function reveal(index) {
  cardAt(index)?.scrollIntoView({ block: "nearest" });
  // A card may be taller than the window.
  cardAt(index)?.querySelector("h3").scrollIntoView({ block: "nearest" });
}

function moveTo(index) {
  select(index);
  reveal(index);
  cardAt(index)?.focus({ preventScroll: true });
}

/** Where the reader is: a card on screen, how far down the window, and whether it is current. */
function findPlace() {
  const index = isPartlyOnScreen(current) ? current : firstOnScreen();
  if (index === NONE) return null;
  // A reload takes judged facts out of the list of those that wait, so the next one stands in.
  const next = shown.slice(index).find((fact) => !verdictOf(fact));
  const top = cardAt(index).getBoundingClientRect().top;
  return { keys: [shown[index].key, next?.key], top, isCurrent: index === current };
}

/** Scroll back to a place, and return the position of its card. */
function returnTo(place) {
  const positions = (place?.keys ?? []).map((key) => shown.findIndex((fact) => fact.key === key));
  const index = positions.find((position) => position !== NONE) ?? NONE;
  if (index === NONE) return NONE;
  extend(index + BATCH);
  scrollBy(0, cardAt(index).getBoundingClientRect().top - place.top);
  return index;
}
