"use strict";

const CELLS = ["found", "missed", "alarms", "cleared"];

// Numbers follow the rule of numerals.py. Python rounds the exact value, and ties to even.
function fixed(value, decimals) {
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  return new Intl.NumberFormat("en", { ...digits, roundingMode: "halfEven" }).format(value.toFixed(80));
}

function figure(value, significant = 3) {
  const power = Number(value.toExponential(significant - 1).split("e")[1]);
  return fixed(value, value ? Math.min(Math.max(significant - 1 - power, 0), 20) : 0);
}

function count(rows) {
  return rows >= 1 ? fixed(rows, 1).replace(/\.0$/, "") : figure(rows, 2).replace(/\.0$|(?<=\.\d+)0$/, "");
}

function percent(some, all) {
  const share = some / all;
  if (!(all > 0)) return "undefined";
  if (share > 0 && share < 0.001) return "<0.1%";
  return share > 0.999 && share < 1 ? ">99.9%" : `${fixed(100 * share, 1)}%`;
}

// The counts at each threshold come with the page: this only looks them up and prices them.
function explore(root) {
  const data = JSON.parse(root.dataset.counts);
  const part = (name) => root.querySelector(`[name=${name}]`);
  const [miss, alarm, slider] = ["miss", "alarm", "step"].map(part);

  function costAt(step) {
    const prices = { ...data.costs, missed: miss.valueAsNumber, alarms: alarm.valueAsNumber };
    const sum = (price) => CELLS.reduce((total, cell) => total + price(cell) * data[cell][step], 0);
    return sum((cell) => prices[cell]) / sum(() => 1);
  }

  function show() {
    const step = slider.valueAsNumber;
    const [found, missed, alarms, cleared] = CELLS.map((cell) => data[cell][step]);
    for (const cell of CELLS) part(cell).value = count(data[cell][step]);
    const threshold = data.thresholds[step];
    part("threshold").value = threshold ? `above ${threshold}` : "for every row";
    slider.setAttribute("aria-valuetext", part("threshold").value);
    part("recall").value = percent(found, found + missed);
    part("specificity").value = percent(cleared, cleared + alarms);
    part("precision").value = percent(found, found + alarms);
    const priced = miss.validity.valid && alarm.validity.valid && Number.isFinite(costAt(step));
    part("cost").value = priced ? figure(costAt(step)) : "–";
    part("problem").value = priced ? "" : "Give each cost as a number, 0 or more.";
    part("cheapest").disabled = !priced;
  }

  root.addEventListener("input", show);
  part("cheapest").addEventListener("click", () => {
    const costs = data.thresholds.map((_, step) => costAt(step));
    slider.value = costs.lastIndexOf(Math.min(...costs));
    show();
  });
  part("reset").addEventListener("click", () => {
    for (const input of [miss, alarm, slider]) input.value = input.defaultValue;
    show();
  });
  // After Back, a browser puts the old values into the inputs once the page has loaded.
  addEventListener("pageshow", () => setTimeout(show));
  show();
}

document.querySelectorAll(".explorer").forEach(explore);

// On paper nothing can be unfolded.
addEventListener("beforeprint", () => {
  for (const folded of document.querySelectorAll("details")) folded.open = true;
});
