// What the plots share, and the problem. plane.js or solid.js gives problemPlot and fieldPlot.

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
  const buttons = [[...(layout.scene ? ["resetCameraLastSave3d"] : ["zoom2d", "pan2d", "resetScale2d"]), "toImage"]];
  return Plotly.react(id, traces, { ...shared, ...layout }, { responsive: true, displaylogo: false, modeBarButtons: buttons });
}

const inUnit = (name) => (SCENE.unit ? `${name} (${SCENE.unit})` : name);
const STRESS_SCALE = {
  colorscale: RUN.colours.map((colour, index) => [index / (RUN.colours.length - 1), colour]),
  colorbar: { title: { text: "von Mises stress", side: "right" }, thickness: 14, outlinewidth: 0, exponentformat: "e" },
};

async function showProblem() {
  fillTable("problem-facts", null, SCENE.rows);
  const stress = SCENE.unit ? `force per ${SCENE.unit}², as Young's modulus is` : "the unit of Young's modulus";
  say("units", `Stress is von Mises, in ${stress}. Every figure is in the units of the problem file.`);
  await plot("problem", ...await problemPlot());
}
