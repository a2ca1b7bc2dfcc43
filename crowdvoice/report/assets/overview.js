"use strict";

document.getElementById("search").addEventListener("submit", (event) => {
  event.preventDefault();
  location.href = `reviews.html#${new URLSearchParams(new FormData(event.target))}`;
});

const filter = document.getElementById("filter");
filter.hidden = false;
filter.addEventListener("input", () => {
  const wanted = filter.value.trim().toLowerCase();
  for (const card of document.querySelectorAll("#items article")) {
    card.hidden = !card.textContent.toLowerCase().includes(wanted);
  }
  for (const group of document.querySelectorAll("#items .cards")) {
    group.hidden = !group.querySelector("article:not([hidden])");
  }
  document.getElementById("no-match").hidden = !!document.querySelector("#items article:not([hidden])");
});
