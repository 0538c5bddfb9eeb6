// One fact as a card. Users' text only ever enters the page as text nodes.

/** Rounded down, so that a fact just under a threshold never seems to reach it. */
const percent = (share) => `${Math.floor(share * 100 + 1e-6)}%`;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** A sentence with both names marked. Offsets count code points, and the names may overlap. */
function highlighted(row) {
  const characters = Array.from(row.sentence);
  const edges = [0, row.head_start, row.head_end, row.tail_start, row.tail_end, characters.length];
  const cuts = [...new Set(edges)].sort((one, other) => one - other);
  return cuts.slice(1).map((end, index) => {
    const start = cuts[index];
    const text = characters.slice(start, end).join("");
    const roles = ["head", "tail"].filter(
      (role) => row[`${role}_start`] <= start && end <= row[`${role}_end`],
    );
    return roles.length ? element("mark", roles.join(" "), text) : text;
  });
}

function quotation(row) {
  const source = element("cite", "", row.document);
  source.title = `Support for this fact: ${percent(row.support)}`;
  const quote = element("blockquote", "", ...highlighted(row), " ", source);
  quote.dir = "auto";
  return quote;
}

function newTag() {
  const title = "The knowledge base lacks this entity";
  return Object.assign(element("small", "tag new", "new"), { title });
}

function card(fact) {
  const made = byId("card").content.firstElementChild.cloneNode(true);
  const part = (name) => made.querySelector(`[data-part="${name}"]`);
  const fill = (name, text, hint = "") =>
    Object.assign(part(name), { textContent: text, title: hint });
  const keepIf = (name, wanted) => wanted || part(name).remove();

  // In a relation named by a path or an IRI, the last part says the most.
  const [, path, leaf] = fact.label.match(/^(\S*[/#](?=\S+$))?(.*)$/s);
  fill("relation", leaf, fact.relation);
  if (path) part("relation").prepend(element("small", "muted", path));
  for (const role of ["head", "tail"]) {
    const name = fact[`${role}_name`];
    fill(role, name, fact[role]);
    if (ambiguous.has(name)) part(role).append(" ", element("small", "muted", fact[role]));
    if (fact[`${role}_new`]) part(role).after(" ", newTag());
  }
  keepIf("unlisted", fact.unlisted);
  if (fact.unlisted) {
    for (const name of ["score", "findings"]) part(name).replaceChildren();
    return made;
  }
  fill("probability", percent(fact.probability), "The chance that the documents state this");
  part("meter").style.width = percent(fact.probability);
  fill("kb-reason", fact.kb_reason);
  fill("kb-probability", percent(fact.kb_probability), "The chance that this belongs in the graph");
  fill("reason", fact.reason);
  part("sentences").append(...fact.sentences.map(quotation));
  keepIf("stated", fact.stated);
  keepIf("suggested", !fact.stated && fact.kb_reason);
  keepIf("unstated", !fact.stated && !fact.kb_reason);
  keepIf("implied", fact.implied);
  keepIf("graph", fact.kb_reason);
  keepIf("refusal", !fact.accepted);
  return made;
}

/** Where a fact's verdict stands: not saved, saved, or given to the run already. */
function standing(key) {
  const edit = edits.get(key);
  if (!edit) return given.has(key) ? "From an earlier round" : "";
  const earlier = givenVerdict(key);
  const was = earlier && earlier !== edit.verdict ? `; was ${earlier}ed` : "";
  return (isSaved(edit) ? "Saved" : "Not saved") + was;
}

function showVerdict(made, fact) {
  const verdict = verdictOf(fact);
  made.dataset.verdict = verdict;
  for (const button of made.querySelectorAll("button[value]")) {
    button.setAttribute("aria-pressed", button.value === verdict);
  }
  const note = made.querySelector(".standing");
  note.textContent = standing(fact.key);
  note.classList.toggle("unsaved", edits.has(fact.key) && !isSaved(edits.get(fact.key)));
}
