const filter = document.getElementById("filter");
const cards = [...document.querySelectorAll("article")].map((card) => {
  const shown = [...card.querySelectorAll(".facts, summary")];
  return { card, text: shown.map((part) => part.textContent).join(" ").toLowerCase() };
});
filter.hidden = false;
filter.addEventListener("input", () => {
  const words = filter.value.toLowerCase().split(/\s+/);
  for (const { card, text } of cards) card.hidden = !words.every((word) => text.includes(word));
  for (const domain of document.querySelectorAll(".domain")) {
    domain.hidden = !domain.querySelector("article:not([hidden])");
  }
  document.getElementById("no-match").hidden = cards.some(({ card }) => !card.hidden);
});
