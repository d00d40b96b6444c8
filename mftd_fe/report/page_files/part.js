// One part: its stress field, its figures and the evidence for them.

const holds = (part, allowable) => part.holds !== null && part.holds <= allowable;

async function stressTrace({ image, quantities: { peak_stress: peak } }) {
  const picture = Object.assign(new Image(), { src: image.source });
  await picture.decode();
  const { width, height } = picture, canvas = new OffscreenCanvas(width, height).getContext("2d");
  canvas.drawImage(picture, 0, 0);
  const pixels = canvas.getImageData(0, 0, width, height).data;
  const z = Array.from({ length: height }, (_, row) => Float32Array.from({ length: width }, (_, column) => {
    const level = pixels[4 * (row * width + column)];
    return level ? (peak * (level - 1)) / 254 : NaN;
  }));
  return {
    type: "heatmap", z, x0: image.origin[0], y0: image.origin[1], dx: image.step, dy: image.step, zmin: 0, zmax: peak,
    colorscale: RUN.colours.map((colour, index) => [index / (RUN.colours.length - 1), colour]), zsmooth: "fast",
    colorbar: { title: { text: "von Mises stress", side: "right" }, thickness: 14, outlinewidth: 0, exponentformat: "e" },
    hoverongaps: false, hovertemplate: "about %{z:.3~g} at (%{x:.4~g}, %{y:.4~g})<extra></extra>",
  };
}

function peakMark(part) {
  const [x, y] = part.evidence.peak_at;
  return {
    trace: { x: [x], y: [y], mode: "markers", hoverinfo: "skip", showlegend: false, marker: { symbol: "circle-open", size: 14, color: "black", line: { width: 2 } } },
    note: {
      x, y, text: `peak ${figure(part.quantities.peak_stress)}`, standoff: 8, arrowhead: 0, arrowwidth: 1,
      ax: 2 * x > LEFT + RIGHT ? -55 : 55, ay: y > TOP - 0.15 * (TOP - BOTTOM) ? 35 : -35, bgcolor: "white", bordercolor: "black",
    },
  };
}

let wanted;

async function showField(part) {
  wanted = part;
  const material = part.image ? await stressTrace(part) : filled(part.outline, INK);
  if (part !== wanted) return;
  const [left, bottom, right, top] = [LEFT - EXTENT, BOTTOM - EXTENT, RIGHT + EXTENT, TOP + EXTENT];
  const frame = [[left, bottom], [right, bottom], [right, top], [left, top], [left, bottom]];
  const peak = part.evidence.peak_at ? [peakMark(part)] : [];
  const traces = [
    material,
    // These two trim the image to the part's exact outline.
    filled([frame, ...reversed(SCENE.space)], "white"),
    filled([...SCENE.space, ...reversed(part.outline)], FAINT),
    lines(part.outline, { line: { color: "#1b2430", width: 0.7 } }),
    ...conditions(),
    ...peak.map((mark) => mark.trace),
  ];
  const arrows = SCENE.loads.filter((load) => load.cases.includes(part.case)).map((load) => arrow(load));
  await plot("field", traces, planeLayout([...arrows, ...peak.map((mark) => mark.note)]));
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
