// The facts inside the page, and which of them a filter keeps.

/** The rows of a table that listing.py packed. */
function unpack(table) {
  const columns = Object.entries(table);
  return columns[0][1].codes.map((_, index) => {
    const row = {};
    for (const [name, { values, codes }] of columns) row[name] = values[codes[index]];
    return row;
  });
}

const keyOf = (fact) => JSON.stringify([fact.head, fact.relation, fact.tail]);

const byId = (id) => document.getElementById(id);
const listing = JSON.parse(byId("listing").textContent);
const facts = unpack(listing.facts);
for (const fact of facts) Object.assign(fact, { key: keyOf(fact), sentences: [] });
for (const sentence of unpack(listing.evidence)) facts[sentence.fact].sentences.push(sentence);
const factsByKey = new Map(facts.map((fact) => [fact.key, fact]));

/** The names that stand for more than one entity on this page. */
const ambiguous = new Set();
const idsByName = new Map();
for (const fact of facts) {
  for (const [name, id] of [[fact.head_name, fact.head], [fact.tail_name, fact.tail]]) {
    if ((idsByName.get(name) ?? id) !== id) ambiguous.add(name);
    idsByName.set(name, id);
  }
}

/** Text without case or accents, so that "zurich" finds "Zürich". */
const fold = (text) => text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

/** The facts whose names hold every word, then those with the phrase in a sentence. */
function search(among, query) {
  const phrase = query.trim().toLowerCase();
  if (!phrase) return among;
  const words = fold(phrase).split(/\s+/);
  const named = [];
  const quoted = [];
  for (const fact of among) {
    fact.names ??= fold(
      [fact.head_name, fact.label, fact.tail_name, fact.head, fact.relation, fact.tail].join(" "),
    );
    if (words.every((word) => fact.names.includes(word))) named.push(fact);
    else if (fact.sentences.some((row) => row.sentence.toLowerCase().includes(phrase))) {
      quoted.push(fact);
    }
  }
  return named.concat(quoted);
}

const SOURCES = {
  stated: (fact) => fact.stated,
  suggested: (fact) => fact.stated === false,
  new: (fact) => fact.head_new || fact.tail_new,
};

/** The facts that pass the filter form's values; an empty value lets all through. */
function filterFacts({ query, relation, status, source, review, least }) {
  const unlisted = review === "waiting" ? [] : reviewedKeys().filter((key) => !factsByKey.has(key));
  const kept = facts.concat(unlisted.map(factOf)).filter(
    (fact) =>
      (fact.probability ?? 0) >= least / 100 &&
      (!relation || fact.relation === relation) &&
      (!status || fact.accepted === (status === "accepted")) &&
      (!source || SOURCES[source](fact)) &&
      // A verdict that was taken back stays among the reviewed, where it can be given again.
      (!review || (review === "done" ? reviewOf(fact.key) : !verdictOf(fact))),
  );
  if (source === "suggested") kept.sort((one, other) => other.kb_probability - one.kb_probability);
  return search(kept, query);
}
