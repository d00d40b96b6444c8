// What the plots share, and the drawing of the problem.

const INK = "#1f3a5f", ACCENT = "#d9622b", FAINT = "#e9edf2", GREY = "#8b94a1", GOOD = "#1c7a45";
const HELD = "#1f5fa8", LOADED = "#c2188f", LEFT_OUT = "#1b2430";
const SCENE = RUN.scene;

// Plotly reads a few tags and %{templates} in its labels.
const label = (text) => text.replace(/[&<>%$]/g, (sign) => `&#${sign.charCodeAt(0)};`);
const axis = (title, more) => ({
  title: { text: label(title), standoff: 8 }, gridcolor: FAINT, zeroline: false, automargin: true, exponentformat: "e", ...more,
});

function plot(id, traces, layout) {
  const shared = {
    font: { family: "system-ui, sans-serif", size: 12, color: "#1b2430" },
    margin: { l: 10, r: 10, t: 28, b: 10 },
    legend: { orientation: "h", yref: "container", y: 0, yanchor: "bottom", itemclick: false, itemdoubleclick: false },
    hovermode: "closest",
    // On a touch screen, dragging must scroll the page.
    dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom",
  };
  const buttons = [["zoom2d", "pan2d", "resetScale2d", "toImage"]];
  return Plotly.react(id, traces, { ...shared, ...layout }, { responsive: true, displaylogo: false, modeBarButtons: buttons });
}

function lines(polylines, style) {
  const points = polylines.flatMap((line) => [...line, [null, null]]);
  return { x: points.map(([x]) => x), y: points.map(([, y]) => y), mode: "lines", hoverinfo: "skip", showlegend: false, ...style };
}

// A ring that runs the other way makes a hole.
const reversed = (rings) => rings.map((ring) => [...ring].reverse());
const filled = (rings, fillcolor, style) => lines(rings, { fill: "toself", fillcolor, line: { width: 0 }, ...style });

const [LEFT, BOTTOM, RIGHT, TOP] = SCENE.bounds;
const EXTENT = Math.max(RIGHT - LEFT, TOP - BOTTOM);

function conditions() {
  const marked = (items, name, color) => items.map((item, index) => lines(item.lines, {
    name, showlegend: index === 0, mode: item.lines[0].length > 1 ? "lines" : "markers",
    line: { color, width: 4 }, marker: { color, size: 9 }, hoverinfo: "text", text: label(item.name),
  }));
  const zones = SCENE.zones.map((zone, index) => filled(zone.rings, "rgba(255, 255, 255, 0.55)", {
    name: "left out", showlegend: index === 0, line: { color: LEFT_OUT, width: 1, dash: "2px,2px" },
    hoveron: "fills", hoverinfo: "text", text: "left out of the peak",
  }));
  return [...zones, ...marked(SCENE.supports, "support", HELD), ...marked(SCENE.loads, "load", LOADED)];
}

function arrow(load, text = "") {
  const [x, y] = load.centre, size = Math.hypot(...load.force) / 42;
  const tail = size ? { ax: -load.force[0] / size, ay: load.force[1] / size } : { showarrow: false, yshift: 12 };
  return { x, y, text: label(text), font: { color: LOADED }, arrowcolor: LOADED, arrowwidth: 2, arrowhead: 2, ...tail };
}

function planeLayout(annotations) {
  const unit = SCENE.unit ? ` (${SCENE.unit})` : "", margin = 0.05 * EXTENT;
  const shared = { showgrid: false, constrain: "domain", ticks: "outside", tickcolor: GREY };
  return {
    xaxis: axis(`x${unit}`, { range: [LEFT - margin, RIGHT + margin], ...shared }),
    yaxis: axis(`y${unit}`, { range: [BOTTOM - margin, TOP + margin], scaleanchor: "x", ...shared }),
    annotations,
    uirevision: "kept",
  };
}

function showProblem() {
  const traces = [
    filled(SCENE.space, FAINT, { name: "design space", showlegend: true, line: { color: INK, width: 1 } }),
    filled(SCENE.solid, GREY, { name: "stays solid", showlegend: true }),
    ...conditions(),
  ];
  const names = SCENE.supports.map(({ name, centre: [x, y] }) => (
    { x, y, text: label(name), showarrow: false, yshift: 13, font: { color: HELD }, bgcolor: "rgba(255, 255, 255, 0.7)" }
  ));
  plot("problem", traces, planeLayout([...names, ...SCENE.loads.map((load) => arrow(load, load.name))]));
  fillTable("problem-facts", null, SCENE.rows);
  const stress = SCENE.unit ? `force per ${SCENE.unit}², as Young's modulus is` : "the unit of Young's modulus";
  say("units", `Stress is von Mises, in ${stress}. Every figure is in the units of the problem file.`);
}
