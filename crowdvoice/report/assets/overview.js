"use strict";

document.getElementById("search").addEventListener("submit", (event) => {
  event.preventDefault();
  location.href = reviewsOf(Object.fromEntries(new FormData(event.target)));
});

function filterItems(text) {
  const wanted = text.trim().toLowerCase();
  for (const card of document.querySelectorAll("#items article")) {
    card.hidden = !`${card.querySelector("h3").title} ${card.textContent}`.toLowerCase().includes(wanted);
  }
  for (const group of document.querySelectorAll("#items .cards")) {
    group.hidden = !group.querySelector("article:not([hidden])");
  }
  document.getElementById("no-match").hidden = !!document.querySelector("#items article:not([hidden])");
}

const filter = document.getElementById("filter");
if (filter) {
  filter.hidden = false;
  filterItems((filter.value = history.state?.filter ?? ""));
  filter.addEventListener("input", () => filterItems(filter.value));
  filter.addEventListener("change", () => remember({ filter: filter.value }));
}
