// Loads the code and styles of charts once a page has one, however it got there.
let loading;

function loadStyles() {
  const link = Object.assign(document.createElement("link"), { rel: "stylesheet", href: new URL("../css/chart.css", import.meta.url) });
  return new Promise((onload, onerror) => document.head.append(Object.assign(link, { onload, onerror })));
}

async function describe({ dataset }) {
  if (dataset.chart) return JSON.parse(dataset.chart);
  const reply = await fetch(dataset.src);
  return reply.ok ? reply.json() : null;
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
