// What the keys and a card's buttons do. A key judges only the current card, and only on screen.

/** The verdicts given since the reader last chose a card, which U takes back in reverse order. */
let trail = [];

/** Whether the page may make a fact current unasked, so that the next key judges it. */
const isDue = (fact) => !verdictOf(fact) || (!sampling && filters.elements.review.value === "done");

function record(verdict) {
  const fact = shown[current];
  judge(fact.key, verdict, sampling || hand().includes(fact));
  showVerdicts();
}

function decide(verdict) {
  const before = verdictOf(shown[current]);
  if (verdict !== before || trail.at(-1)?.index !== current) trail.push({ index: current, before });
  record(verdict);
}

function choose(index) {
  if (index !== current) trail = [];
  moveTo(index);
}

/** With no current card to read, a key only shows one, and the next key acts on it. */
function chooseOnScreen(wanted) {
  const index = isPartlyOnScreen(current) ? current : firstOnScreen(wanted);
  if (index === NONE) reveal(current);
  else choose(index);
}

function step(by) {
  const last = trail.at(-1)?.index ?? NONE;
  if (isPartlyOnScreen(current)) choose(Math.max(0, Math.min(current + by, shown.length - 1)));
  else if (current !== NONE || !isOnScreen(last)) chooseOnScreen();
  // The keys have passed the last fact that waits, so the only way is back.
  else if (by < 0) choose(last);
}

function decideAndMoveOn(verdict) {
  if (!isOnScreen(current)) return chooseOnScreen((fact) => !verdictOf(fact));
  decide(verdict);
  moveTo(shown.findIndex((fact, index) => index > current && isDue(fact)));
  byId("finished").scrollIntoView({ block: "nearest" });
}

/** Take back the last verdict, or else the current card's: first a change, then the verdict. */
function undo() {
  if (trail.length) {
    moveTo(trail.at(-1).index);
    record(trail.pop().before);
  } else if (verdictOf(shown[current])) {
    const earlier = givenVerdict(shown[current].key);
    record(earlier === verdictOf(shown[current]) ? "" : earlier);
  }
}

function undoOnScreen() {
  const last = trail.at(-1)?.index ?? current;
  if (isOnScreen(current) || isOnScreen(last)) undo();
  else reveal(last);
}

const KEYS = new Map([
  ["j", () => step(1)],
  ["k", () => step(-1)],
  ["a", () => decideAndMoveOn("accept")],
  ["r", () => decideAndMoveOn("reject")],
  ["u", undoOnScreen],
  ["/", () => filters.elements.query.select()],
]);

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || byId("facts").hidden) return;
  if (event.target.matches("select, [type=search]")) {
    if (event.key === "Enter" && shown.length) choose(Math.max(0, current));
    return;
  }
  const key = event.key.toLowerCase();
  if (!KEYS.has(key)) return;
  event.preventDefault();
  // A key that is held down may move, but must not judge facts that nobody has read.
  if (!event.repeat || "jk".includes(key)) KEYS.get(key)();
}

function onCardClick(event) {
  const index = [...list.children].indexOf(event.target.closest(".fact"));
  if (index === NONE) return;
  const button = event.target.closest("button");
  // Space and Enter press the button that has the focus, wherever the window has scrolled to.
  if (button && !event.detail && !isOnScreen(index)) return choose(index);
  if (index !== trail.at(-1)?.index) trail = [];
  select(index);
  if (!button) return;
  cardAt(index).focus({ preventScroll: true });
  if (button.value) decide(button.value);
  else undo();
}

/** Show what another tab has done. A card that it has judged is no longer current here. */
function catchUp() {
  loadReviews();
  const hasChanged = (index) =>
    index !== NONE && cardAt(index).dataset.verdict !== verdictOf(shown[index]);
  if (trail.some(({ index }) => hasChanged(index))) trail = [];
  if (hasChanged(current)) select(NONE);
  showVerdicts();
}
