// Loads the code and styles of charts once a page has one, however it got there.
let loading;

function loadStyles() {
  const link = Object.assign(document.createElement("link"), { rel: "stylesheet", href: new URL("../css/chart.css", import.meta.url) });
  return new Promise((onload, onerror) => document.head.append(Object.assign(link, { onload, onerror })));
}

async function describe({ dataset }) {
  if (dataset.chart) return JSON.parse(dataset.chart);
  // Without its description, a chart stays the picture that it already is.
  return fetch(dataset.src).then((reply) => (reply.ok ? reply.json() : null)).catch(() => null);
}

customElements.define("vquant-chart", class extends HTMLElement {
  async connectedCallback() {
    if (this.started) return;
    this.started = true;
    loading ??= Promise.all([import("./chart/view.js"), loadStyles()]);
    const [[{ showChart }], chart] = await Promise.all([loading, describe(this)]);
    if (chart) showChart(this, chart);
  }
});
