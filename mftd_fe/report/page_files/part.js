// One part: its stress field, its figures and the evidence for them.

const holds = (part, allowable) => part.holds !== null && part.holds <= allowable;

let wanted;

async function showField(part) {
  wanted = part;
  const [traces, layout] = await fieldPlot(part);
  if (part !== wanted) return;
  await plot("field", traces, layout);
  byId("field").dataset.part = part.id;
}

function showFigures(part, allowable) {
  const figures = QUANTITIES.filter((name) => name in part.quantities).map((name) => [words(name), figure(part.quantities[name])]);
  if (allowable && part.holds !== null) figures.push(["safety factor", safetyFactor(part, allowable)]);
  if (SCENE.cases.length > 1) figures.push(["governing case", part.case]);
  byId("figures").replaceChildren(...figures.map(([name, value]) => element("div", [element("dt", name), element("dd", value)])));
  say("part-name", `${part.files.length ? "Part" : "Design"} ${part.id}`);
  byId("files").replaceChildren(...part.files.map((name) => element("a", name, { href: `parts/${encodeURIComponent(name)}`, download: name })));
}

// Rounded down, so that a part which fails never shows 1.00.
const safetyFactor = (part, allowable) => (Math.floor(100 * (allowable / part.holds)) / 100).toFixed(2);

function showEvidence(part) {
  const { peaks = [], unknowns, peak_at: peakAt, zones, ...others } = part.evidence;
  const { volume_fraction: volume, peak_stress: stress } = part.quantities;
  say("evidence-name", `The evidence for ${part.id}`);
  say("verdict", part.holds === null
    ? `Not verified: these figures are from the search's own ${part.fidelity} mesh.`
    : `The exported file was meshed afresh until its peak settled. With the error left, the peak is taken as ${figure(part.holds)}.`);
  fillTable("meshes", ["mesh", "unknowns", "peak stress", "change"], peaks.map((peak, index) => [
    String(index + 1), unknowns[index].toLocaleString("en"), figure(peak), index ? percent(peak / peaks[index - 1] - 1, 2) : "–",
  ]));
  const facts = Object.entries(others).map(([name, value]) => [words(name), typeof value === "object" ? JSON.stringify(value) : figure(value)]);
  if (peakAt) facts.unshift(["peak at", `(${peakAt.map(figure).join(", ")})`]);
  facts.push(["made by", part.operator]);
  if (BOUND.volumes) {
    const least = boundAt(volume), lightest = ruledOutBelow(stress);
    facts.push(["left to gain", `at most ${percent(1 - least / stress, 0)} of its stress: no part of this volume is below ${figure(least)}`]);
    if (lightest) facts.push(["", `at most ${percent(1 - lightest / volume, 0)} of its volume: no part with this peak is below ${figure(lightest)}`]);
  }
  fillTable("facts", null, facts);
  fillList("zones", SCENE.zones.length ? SCENE.zones.map((zone) => zone.text) : ["Nothing: the stress counts everywhere."]);
  say("command", part.files.length ? `mftd export DIR --id ${part.id} -o ${part.files[0]}` : "");
}
