// Draws any position, in the way that drawing.py draws the moment of the fault.
class Board {
  static MOST_ALIKE = 6;
  static RING = 8;

  constructor(figure, maps, words) {
    Object.assign(this, { figure, maps, words });
  }

  // Pieces that differ from `before` glow.
  draw(position, before, isHidden) {
    const legend = new Map();
    this.figure.querySelectorAll("svg .other").forEach((group, n) => {
      const tokens = this.maps[n].flatMap((layer) => this.placed(layer, position, before, isHidden));
      for (const token of tokens) legend.set(token.legend.join(), token);
      group.replaceChildren(...tokens.map(Board.token));
    });
    const key = ({ colour, isPiece, legend: [label, name] }) =>
      element("span", {}, element("span", { class: `chip c${colour}${isPiece ? " round" : ""}` }, label), ` ${name}`);
    this.figure.querySelector(".keys").replaceChildren(...[...legend.values()].map(key));
  }

  placed(layer, position, before, isHidden) {
    const held = new Map();
    for (const [name, byValue] of Object.entries(layer.stays)) {
      const cell = Number(name);
      if (isHidden(cell) || !byValue[position[cell]]) continue;
      const [space, look] = byValue[position[cell]];
      const [state, label, colour, isPiece, legend] = layer.looks[look];
      const token = { state, label, colour, isPiece, legend, name: this.words.fact(cell, position[cell]) };
      held.set(space, [...(held.get(space) ?? []), { ...token, isFresh: position[cell] !== before[cell] }]);
    }
    return [...held].flatMap(([space, all]) =>
      Board.stacked(all).map((token, n, { length }) => ({ ...token, at: Board.seat(layer, space, n, length) })),
    );
  }

  static stacked(tokens) {
    return [...new Set(tokens.map(({ state }) => state))].flatMap((state) => {
      const alike = tokens.filter((token) => token.state === state);
      if (alike.length <= Board.MOST_ALIKE) return alike;
      const name = alike.map((token) => token.name).join(" ");
      return { ...alike[0], label: `×${alike.length}`, name, legend: ["×n", "several pieces"] };
    });
  }

  static seat({ places, size, isSplit }, space, number, total) {
    const [x, y] = places[space];
    if (isSplit) return [x + 23 * (number - (total - 1) / 2), y + size - 27];
    if (size && total === 1) return [x, y];
    const inner = Math.max(6, Math.min(total, Board.RING));
    const [ring, seat, seats] =
      number < Board.RING ? [0, number, inner] : [1, number - Board.RING, Math.max(12, total - Board.RING)];
    const [radius, angle] = [3.5 * inner + 21 * ring, (2 * Math.PI * seat) / seats - Math.PI / 3];
    return [x + radius * Math.cos(angle), y + radius * Math.sin(angle)];
  }

  static token({ at, label, name, colour, isPiece, isFresh }) {
    const [x, y] = at.map(Math.round);
    return element(
      "g",
      { class: `token c${colour}${isFresh ? " fresh" : ""}` },
      element("title", {}, name),
      element("rect", { x: x - 10, y: y - 10, width: 20, height: 20, rx: isPiece ? 10 : 3 }),
      element("text", { x, y: y + 3.5, class: label.length > 2 ? "long" : "" }, label),
    );
  }

  // On a narrow screen the board scrolls sideways; start at what matters.
  centre() {
    for (const pan of this.figure.querySelectorAll(".pan")) {
      const focus = pan.querySelector(".tie, .relevant");
      if (!focus) continue;
      const [part, whole] = [focus.getBoundingClientRect(), pan.getBoundingClientRect()];
      pan.scrollLeft += part.left + part.width / 2 - whole.left - whole.width / 2;
    }
  }
}
