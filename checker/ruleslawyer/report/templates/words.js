// Tells values, facts and moves from the patterns that vocabulary.py exports.
class Words {
  constructor({ types, cells }) {
    Object.assign(this, { types, cells });
  }

  static sentence(clause) {
    return clause && clause[0].toUpperCase() + clause.slice(1) + (/[.?!]$/.test(clause) ? "" : ".");
  }

  static filled(pattern, words) {
    return pattern.map((part) => (typeof part === "number" ? words[part] : part)).join("");
  }

  value(type, value) {
    const { words, pattern } = this.types[type];
    return words?.[value] ?? (value === null ? "none" : Words.filled(pattern ?? [0], [value]));
  }

  // The value that has this place among those of its type.
  member(type, place) {
    const { values, low, size, optional } = this.types[type];
    if (values) return values[place];
    return optional && place === size - 1 ? null : low + place;
  }

  fact(cell, value) {
    const { type, pattern, special } = this.cells[cell];
    return Words.sentence(special[value] ?? Words.filled(pattern, [this.value(type, value)]));
  }

  changes(before, after) {
    const isNews = ({ news }, n) =>
      before[n] !== after[n] && (news === "all" || (news === "gains" && after[n] > before[n]));
    return this.cells.flatMap((cell, n) => (isNews(cell, n) && this.fact(n, after[n])) || []);
  }

  // Everything but what goes without saying.
  position(values, isHidden) {
    const isNotable = ({ type }, n) => values[n] !== (this.types[type].optional ? null : 0) && !isHidden(n);
    return this.cells.flatMap((cell, n) => (isNotable(cell, n) && this.fact(n, values[n])) || []);
  }
}

// Text only ever gets into the page through here, as text.
function element(tag, attributes, ...children) {
  const isDrawn = ["g", "title", "rect", "text"].includes(tag);
  const made = isDrawn ? document.createElementNS(document.querySelector("svg").namespaceURI, tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}
