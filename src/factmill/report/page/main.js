// Wires the tabs, the filters and the list together, and keeps the view across a reload.

const filters = byId("filters");
const filterValues = () => Object.fromEntries(new FormData(filters));
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const usualStatus = filters.elements.status.value;

let sampling = false;
/** The reader's place in the list, while another of the page's tabs is open. */
let place = null;

function show(chosen) {
  filters.hidden = byId("deal").hidden = sampling;
  byId("sample").hidden = !sampling;
  byId("nothing").hidden = chosen.length > 0;
  trail = [];
  fillList(chosen);
  select(shown.slice(0, sampling ? undefined : BATCH).findIndex(isDue));
  showVerdicts();
}

function showFiltered() {
  const values = filterValues();
  byId("least").textContent = `${values.least}%`;
  sampling = false;
  show(filterFacts(values));
}

function showSample(sample) {
  sampling = true;
  show(sample);
  reveal(current);
}

function onFilter(event) {
  const { review, status } = filters.elements;
  // A rejection sets its fact's status, so the usual status would hide half of the reviews.
  if (event.target === review && review.value === "done") status.value = "";
  if (event.target === review && review.value === "waiting") status.value ||= usualStatus;
  showFiltered();
}

const unsavedCount = () => [...edits.values()].filter((edit) => !isSaved(edit)).length;
/** The run's own reviews are in the file, so it does no harm if they are too long to store. */
const cannotKeep = () => [...storage.refused.keys()].some((name) => name !== "given");

function showVerdicts() {
  [...list.children].forEach((made, index) => showVerdict(made, shown[index]));
  byId("shown").textContent = sampling
    ? `${shown.filter(verdictOf).length} of ${count(shown.length, "fact")} judged`
    : count(shown.length, "fact");
  byId("deal-again").hidden = !shown.length || !shown.every(verdictOf);
  byId("finished").hidden = !sampling || byId("deal-again").hidden;

  const unsaved = unsavedCount();
  const saved = edits.size ? "Saved for the next run" : "";
  byId("fresh").textContent = unsaved ? `${count(unsaved, "verdict")} not saved` : saved;
  byId("fresh").classList.toggle("unsaved", unsaved > 0);
  byId("save").classList.toggle("primary", unsaved > 0);
  byId("save").disabled = !edits.size && !given.size;
  byId("not-kept").hidden = !cannotKeep();
  byId("strays").hidden = !strayKeys().length;
  byId("stray-count").textContent = count(strayKeys().length, "verdict");
}

function forgetStrays() {
  if (!confirm(`Forget ${byId("stray-count").textContent}? This cannot be undone.`)) return;
  strayKeys().forEach(dropEdit);
  showFiltered();
}

function notePlace() {
  if (!byId("facts").hidden) place = findPlace();
}

function showTab() {
  const tabs = [...document.querySelectorAll("nav a")];
  const chosen = tabs.find((tab) => tab.hash === location.hash) ?? tabs[0];
  for (const tab of tabs) {
    tab.setAttribute("aria-current", tab === chosen && "page");
    byId(tab.dataset.section).hidden = tab !== chosen;
  }
  scrollTo(0, 0);
  if (!byId("facts").hidden) returnTo(place);
}

function keepView() {
  notePlace();
  const sample = sampling ? shown.map((fact) => fact.key) : [];
  lastView.set({ digest: listing.digest, filters: filterValues(), sample, place });
}

function restoreView(view) {
  for (const [name, value] of Object.entries(view?.filters ?? {})) {
    const field = filters.querySelector(`[name=${name}]`);
    field.value = value;
    // After a rerun, the relation may be gone.
    if (field.selectedIndex === NONE) field.value = "";
  }
  const sample = dealable(view?.sample ?? []);
  if (sample.length) showSample(sample);
  else showFiltered();
  // A rerun ranks the facts anew, and the best ones come first again.
  if (view?.digest === listing.digest && view.place) {
    const index = returnTo(view.place);
    select(view.place.isCurrent && index !== NONE && isDue(shown[index]) ? index : NONE);
  }
  notePlace();
}

function onClick(id, action) {
  byId(id).addEventListener("click", action);
}

function listen() {
  // The first click of a double click may bring another button under the pointer.
  addEventListener("click", (event) => event.detail > 1 && event.stopPropagation(), true);
  onClick("list", onCardClick);
  onClick("more", () => extend());
  for (const id of ["deal", "deal-again"]) {
    onClick(id, () => showSample(deal(Number(byId("deal").dataset.size))));
  }
  onClick("leave", showFiltered);
  onClick("forget", forgetStrays);
  onClick("save", () => {
    saveReviews();
    catchUp();
  });
  filters.addEventListener("input", onFilter);
  filters.addEventListener("submit", (event) => event.preventDefault());
  document.addEventListener("keydown", onKey);
  addEventListener("hashchange", () => {
    notePlace();
    showTab();
  });

  // A Save in another tab sends an event for each verdict, and one look at them all is enough.
  let catchingUp;
  addEventListener("storage", () => {
    clearTimeout(catchingUp);
    catchingUp = setTimeout(catchUp);
  });
  // A page that the Back button brings out of the browser's cache has missed those events.
  addEventListener("pageshow", (event) => event.persisted && catchUp());
  addEventListener("pagehide", keepView);
  // A browser may unload a tab in the background without any further event.
  document.addEventListener("visibilitychange", () => document.hidden && keepView());
  addEventListener("beforeunload", (event) => {
    if (cannotKeep() && unsavedCount()) event.preventDefault();
  });
}

function start() {
  listen();
  // A browser without storage says so before the first verdict.
  storage.set("probe", true);
  adoptRun();
  restoreView(lastView.get());
  showTab();
  document.body.removeAttribute("aria-busy");
}

// The browser would restore a height in pixels, at which the list now has other cards.
history.scrollRestoration = "manual";
document.body.setAttribute("aria-busy", true);
storageReady().then(start);
