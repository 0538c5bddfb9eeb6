// A reviewer's verdicts: those that the newest run was given, and the edits made since.
// Both are in storage, so that all tabs on this file agree, even one that shows an older run.

/** The reviews of the newest run that this browser has opened, by fact. */
let given = new Map();
/**
 * Reviews that differ from those, by fact; the verdict "" takes one back. Each has `filed`, the
 * verdicts that reviews files have held for its fact, newest last. A `stray` is left from an
 * earlier run.
 */
let edits = new Map();

const EDIT = "edit:";
const byFact = (table) => new Map(unpack(table).map((review) => [keyOf(review), review]));
const reviewOf = (key) => edits.get(key) ?? given.get(key);
const verdictOf = (fact) => reviewOf(fact.key)?.verdict ?? "";
const givenVerdict = (key) => given.get(key)?.verdict ?? "";
const isSaved = (edit) => edit.verdict === edit.filed.at(-1);
const reviewedKeys = () => [...new Set([...given.keys(), ...[...edits.keys()].sort()])];

function loadReviews() {
  const stored = storage.entries();
  given = byFact(stored.get("given") ?? listing.reviews);
  edits = new Map();
  for (const [name, value] of stored) {
    if (name.startsWith("[")) {
      // A page of factmill 0.1.0 keeps its edits under the bare fact. It may still be open.
      edits.set(name, { ...value, filed: [value.replaces ?? ""], maybeSaved: true });
    } else if (name.startsWith(EDIT) && !stored.has(name.slice(EDIT.length))) {
      edits.set(name.slice(EDIT.length), value);
    }
  }
}

function dropEdit(key) {
  edits.delete(key);
  storage.remove(EDIT + key);
  storage.remove(key);
}

function putEdit(key, { verdict, sampled, filed, stray }) {
  const { head_name, tail_name } = factOf(key);
  edits.set(key, { verdict, sampled, filed, stray, head_name, tail_name });
  storage.set(EDIT + key, edits.get(key));
  storage.remove(key);
}

/** Merge this run's reviews with the browser's. The page that is loading is the newest one. */
function adoptRun() {
  loadReviews();
  const ours = byFact(listing.reviews);
  for (const [key, review] of given) {
    if (ours.has(key) || edits.has(key)) continue;
    putEdit(key, { ...review, filed: [review.verdict, ""], stray: true });
  }
  given = ours;
  // A list that is too long for the browser must not leave the last run's in its place.
  storage.remove("given");
  storage.set("given", listing.reviews);
  const isShared = !storage.refused.has("given");

  for (const [key, edit] of [...edits]) {
    const verdict = givenVerdict(key);
    const isNews = !edit.filed.includes(verdict);
    const wasSaved = isSaved(edit) || edit.maybeSaved || edit.stray;
    if (verdict === edit.verdict && (wasSaved || isNews)) {
      // The run has it. Older tabs need the edit unless they can read that in storage.
      if (isShared) dropEdit(key);
      else putEdit(key, { ...edit, filed: [verdict], stray: false });
    } else if (isNews && verdict && wasSaved) {
      // Someone changed the file after it was saved.
      dropEdit(key);
    } else if (isNews) {
      putEdit(key, { ...edit, filed: [...edit.filed, verdict], stray: !verdict });
    } else if (!verdict && edit.verdict && !edit.stray && !factsByKey.has(key)) {
      putEdit(key, { ...edit, stray: true });
    }
  }
}

/** Record a verdict, or with "" take one back. `dealt` says that the fact came up at random. */
function judge(key, verdict, dealt) {
  loadReviews();
  const sampled = dealt || reviewOf(key)?.sampled === true;
  const filed = edits.get(key)?.filed ?? [givenVerdict(key)];
  if ([givenVerdict(key), ...filed].every((other) => other === verdict)) dropEdit(key);
  else putEdit(key, { verdict, sampled, filed });
}

function markSaved() {
  for (const [key, edit] of edits) {
    if (!isSaved(edit)) putEdit(key, { ...edit, filed: [...edit.filed, edit.verdict] });
  }
}

const strayKeys = () => [...edits.keys()].filter((key) => edits.get(key).stray);

/** The listed fact, or as much of it as its review tells. */
function factOf(key) {
  if (factsByKey.has(key)) return factsByKey.get(key);
  const [head, relation, tail] = JSON.parse(key);
  const { head_name = head, tail_name = tail } = reviewOf(key) ?? {};
  const label = given.get(key)?.label ?? relation;
  return { key, head, relation, tail, head_name, tail_name, label, sentences: [], unlisted: true };
}
