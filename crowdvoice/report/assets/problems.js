// Sorts each list of problems by cost or by count.
"use strict";

function sortProblems(order) {
  for (const sort of document.querySelectorAll(".problems .sort")) {
    const panel = sort.closest(".problems");
    const [first, rest] = panel.querySelectorAll("ol");
    const points = [...panel.querySelectorAll(".point")].sort((a, b) => a.dataset[order] - b.dataset[order]);
    const size = first.childElementCount;
    first.replaceChildren(...points.slice(0, size));
    rest?.replaceChildren(...points.slice(size));
    for (const button of sort.children) button.setAttribute("aria-pressed", button.value === order);
    panel.querySelector("small").textContent = sort.querySelector(`[value=${order}]`).dataset.says;
    sort.hidden = false;
  }
}

for (const button of document.querySelectorAll(".problems .sort button")) {
  button.addEventListener("click", () => {
    remember({ order: button.value });
    sortProblems(button.value);
  });
}
sortProblems(history.state?.order ?? "cost");
