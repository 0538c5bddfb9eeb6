// The verdicts as reviews.csv.

/** A CSV cell that a spreadsheet shows as text; factmill takes the apostrophe off again. */
function cell(value) {
  const text = String(value).replace(/^'*[=+\-@\t\r]/, "'$&");
  return `"${text.replaceAll('"', '""')}"`;
}

/** Every verdict, the earlier ones too, so that the newest file is the only one to keep. */
function reviewsAsCsv() {
  const rows = [["head", "relation", "tail", "verdict", "sampled", "head_name", "tail_name"]];
  for (const key of reviewedKeys()) {
    const { head, relation, tail, head_name, tail_name } = factOf(key);
    const { verdict, sampled } = reviewOf(key);
    if (!verdict) continue;
    rows.push([head, relation, tail, verdict, sampled, head_name, tail_name].map(cell));
  }
  return rows.map((row) => `${row.join(",")}\r\n`).join("");
}

function saveReviews() {
  loadReviews();
  const link = document.createElement("a");
  // The byte-order mark tells spreadsheets that the file is UTF-8.
  link.href = URL.createObjectURL(new Blob(["\ufeff", reviewsAsCsv()], { type: "text/csv" }));
  link.download = "reviews.csv";
  link.click();
  markSaved();
}
