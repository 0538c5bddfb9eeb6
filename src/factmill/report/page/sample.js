// The random sample in hand, which every tab on this file continues.

/** Those of the `keys` that this run deals: it accepts them, and was given no verdict on them. */
const dealable = (keys) => keys.map((key) => factsByKey.get(key)).filter((fact) => fact?.turn);

const hand = () => dealable(storage.entries().get("hand") ?? []);

/** The sample in hand while it has facts to judge, or else the next `size` of the random order. */
function deal(size) {
  if (hand().every(verdictOf)) {
    const waiting = facts.filter((fact) => fact.turn && !verdictOf(fact));
    const next = waiting.sort((one, other) => one.turn - other.turn).slice(0, size);
    storage.set("hand", next.map((fact) => fact.key));
  }
  return hand();
}
