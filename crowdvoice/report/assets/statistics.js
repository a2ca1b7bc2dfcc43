// Intervals, and the tests that sections/groups.py makes too.
"use strict";

const [Z, FALSE_ALARMS] = [1.96, 0.05];
const sum = (values) => values.reduce((total, each) => total + each, 0);
const logFactorials = [0];

function wilson(count, size) {
  const centre = (count + Z ** 2 / 2) / (size + Z ** 2);
  const half = (Z * Math.sqrt((count * (size - count)) / size + Z ** 2 / 4)) / (size + Z ** 2);
  return [Math.max(0, centre - half), Math.min(1, centre + half)];
}

function logChoose(size, count) {
  while (logFactorials.length <= size) logFactorials.push(logFactorials.at(-1) + Math.log(logFactorials.length));
  return logFactorials[size] - logFactorials[count] - logFactorials[size - count];
}

/** The chance of `count` or more in a group of `size`, with `total` among `all`: Fisher's one-sided test. */
function chanceOfSoMany(count, size, total, all) {
  let chance = 0;
  for (let own = count; own <= Math.min(size, total); own++) {
    chance += Math.exp(logChoose(total, own) + logChoose(all - total, size - own) - logChoose(all, size));
  }
  return chance;
}

function meanAndSpread(values) {
  const mean = sum(values) / values.length;
  return [mean, Math.sqrt(sum(values.map((each) => (each - mean) ** 2)) / (values.length - 1))];
}

/** The two-sided chance of so distant a mean among values drawn from `all`, or a little more. */
function chanceOfSoFar(own, all) {
  const [mean, spread] = meanAndSpread(all);
  const z = Math.abs(sum(own) / own.length - mean) / (spread * Math.sqrt(1 / own.length - 1 / all.length));
  // Mills's bound on the normal tail.
  return (2 * Math.exp(-(z ** 2) / 2)) / (z * Math.sqrt(2 * Math.PI));
}
