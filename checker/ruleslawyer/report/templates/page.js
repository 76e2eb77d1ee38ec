const game = JSON.parse(document.getElementById("game").textContent);
const words = game && new Words(game);
let loading;
const load = () => (loading ??= Machine.load(game.module, words));
const tables = [...document.querySelectorAll(".finding:has(.controls)")].map((one) => new Table(one, game, words, load));

const filters = document.getElementById("filters");
filters.hidden = false;

function filter() {
  const wanted = [...filters.querySelectorAll("select")].filter(({ value }) => value);
  for (const entry of document.querySelectorAll("[data-facets]")) {
    const facets = JSON.parse(entry.dataset.facets);
    entry.hidden = !wanted.every(({ name, value }) => facets[name].includes(value));
  }
  for (const group of document.querySelectorAll(".group")) {
    group.hidden = wanted.length > 0 && !group.querySelector("[data-facets]:not([hidden])");
  }
  const [all, shown] = ["", ":not([hidden])"].map((more) => document.querySelectorAll(`.entry${more}`).length);
  filters.querySelector("[role=status]").textContent = wanted.length ? `Entries shown: ${shown} of ${all}.` : "";
}

filters.addEventListener("change", filter);
document.getElementById("print").addEventListener("click", () => print());
filter(); // a browser may bring back the choices of an earlier visit
