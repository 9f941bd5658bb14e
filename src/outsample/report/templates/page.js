"use strict";

const CELLS = ["found", "missed", "alarms", "cleared"];

// The counts at each threshold come with the page: this only looks them up and prices them.
function explore(root) {
  const data = JSON.parse(root.dataset.counts);
  const part = (name) => root.querySelector(`[name=${name}]`);
  const share = (some, all) => (all > 0 ? `${((100 * some) / all).toFixed(1)}%` : "undefined");

  function costAt(step) {
    const prices = {
      ...data.costs,
      missed: part("miss").valueAsNumber,
      alarms: part("alarm").valueAsNumber,
    };
    const sum = (price) => CELLS.reduce((total, cell) => total + price(cell) * data[cell][step], 0);
    return sum((cell) => prices[cell]) / sum(() => 1);
  }

  function show() {
    const step = part("step").valueAsNumber;
    const [found, missed, alarms, cleared] = CELLS.map((cell) => data[cell][step]);
    for (const cell of CELLS) {
      part(cell).value = data[cell][step].toLocaleString("en", { maximumFractionDigits: 1 });
    }
    part("threshold").value = Number(data.thresholds[step].toPrecision(3));
    part("step").setAttribute("aria-valuetext", part("threshold").value);
    part("recall").value = share(found, found + missed);
    part("specificity").value = share(cleared, cleared + alarms);
    part("precision").value = share(found, found + alarms);
    part("cost").value = Number.isFinite(costAt(step)) ? costAt(step).toFixed(3) : "undefined";
  }

  root.addEventListener("input", show);
  part("cheapest").addEventListener("click", () => {
    const costs = data.thresholds.map((_, step) => costAt(step));
    if (costs.every(Number.isFinite)) part("step").value = costs.indexOf(Math.min(...costs));
    show();
  });
  part("reset").addEventListener("click", () => {
    for (const input of root.querySelectorAll("input")) input.value = input.defaultValue;
    show();
  });
  show();
}

document.querySelectorAll(".explorer").forEach(explore);

// On paper nothing can be unfolded.
addEventListener("beforeprint", () => {
  for (const folded of document.querySelectorAll("details")) folded.open = true;
});
