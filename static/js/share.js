// Exports, fetched so that their progress, warnings and errors can show, and the controls of a share link.
(() => {
  const element = (tag, className, textContent) => Object.assign(document.createElement(tag), { className, textContent });
  const lines = new WeakMap();
  const pageHeaders = () => JSON.parse(document.body.getAttribute("hx-headers") ?? "{}");
  const parse = (html) => new DOMParser().parseFromString(html, "text/html");

  async function failure(response) {
    if (response.redirected) return "You have been logged out. Reload the page.";
    const text = await response.text();
    if (response.headers.get("Content-Type")?.startsWith("text/plain")) return text;
    const explained = parse(text).querySelector(".apology p");
    return explained?.textContent ?? `The server answered with error ${response.status}.`;
  }

  function save(blob, disposition) {
    const [, plain, encoded] = disposition.match(/filename="(.*)"|filename\*=utf-8''(.*)/i);
    const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob) });
    link.download = plain ?? decodeURIComponent(encoded);
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
    return link.download;
  }

  async function download(button) {
    if (lines.get(button)?.matches(".busy")) return;
    const { export: url, method, label } = button.dataset;
    const line = element("div", "busy", `${label}: preparing…`);
    // The seconds are drawn by the stylesheet, so that a screen reader does not read out each one.
    const started = Date.now();
    const clock = setInterval(() => (line.dataset.seconds = Math.round((Date.now() - started) / 1000)), 1000);
    const show = (state, text) => Object.assign(line, { className: state, textContent: `${label}: ${text}` });
    lines.get(button)?.remove();
    lines.set(button, line);
    document.getElementById(button.closest("[data-progress]").dataset.progress).append(line);
    line.scrollIntoView({ block: "nearest" });
    try {
      const response = await fetch(url, { method, headers: pageHeaders() });
      if (!response.ok || response.redirected) return show("failed", await failure(response));
      show("saved", `downloaded as ${save(await response.blob(), response.headers.get("Content-Disposition"))}`);
      const warnings = JSON.parse(response.headers.get("Export-Warnings") ?? "[]");
      line.append(...warnings.map((warning) => element("p", "notice warning", warning)));
    } catch {
      show("failed", "The server could not be reached.");
    } finally {
      clearInterval(clock);
    }
  }

  async function copy(button) {
    const field = button.parentElement.querySelector("input");
    field.select();
    // The clipboard interface exists only over HTTPS and on localhost.
    const copied = await (navigator.clipboard?.writeText(field.value).then(() => true, () => false) ?? document.execCommand("copy"));
    button.textContent = copied ? "Copied" : "Press Ctrl+C";
    setTimeout(() => (button.textContent = "Copy"), 2000);
  }

  function complain(panel, text) {
    panel.querySelector(".notice.error")?.remove();
    panel.append(Object.assign(element("p", "notice error", text), { role: "alert" }));
  }

  // Changes go out one at a time, in order, and each holds only its own setting.
  const unsaved = [];
  const waiting = (panel) => unsaved.some((change) => change.panel === panel);

  async function saveChanges() {
    while (unsaved.length) {
      const { panel, control, value } = unsaved[0];
      const { html, problem } = await send(panel.dataset.change, new URLSearchParams({ [control.name]: value }));
      unsaved.shift();
      if (problem) {
        complain(panel, `That change was not saved. ${problem}`);
        if (control.type === "checkbox") control.checked = value !== "true";
        else control.selectedIndex &&= 0;
      }
      if (waiting(panel)) continue;
      if (html) refresh(panel, parse(html));
      panel.querySelector(".share-status").textContent = panel.querySelector(".notice.error") ? "" : "Saved";
    }
  }

  async function send(url, body) {
    try {
      const headers = { ...pageHeaders(), "HX-Request": "true" };
      const response = await fetch(url, { method: "POST", headers, body, keepalive: true });
      if (response.headers.has("HX-Redirect")) return { problem: "You have been logged out. Reload the page." };
      if (response.status === 404) return { problem: "The link has been revoked." };
      return response.ok ? { html: await response.text() } : { problem: await failure(response) };
    } catch {
      return { problem: "The server could not be reached." };
    }
  }

  // The controls are updated in place: replacing them would swallow a click or typing that has begun.
  function refresh(panel, fresh) {
    for (const part of panel.querySelectorAll("[data-refresh]")) {
      const next = fresh.querySelector(`[data-refresh=${part.dataset.refresh}]`);
      if (part.matches("select") || !part.isEqualNode(next)) part.innerHTML = next.innerHTML;
    }
    panel.querySelector("[name=listed]").checked = fresh.querySelector("[name=listed]").checked;
    const [title, saved] = [panel, fresh].map((root) => root.querySelector("[name=title]"));
    if (title !== document.activeElement || !title.value) title.value = saved.value;
    panel.closest(".links section")?.querySelector("h2 a").replaceChildren(saved.value);
  }

  document.addEventListener("change", ({ target: control }) => {
    const panel = control.closest(".share-link");
    if (!panel) return;
    if (!waiting(panel)) panel.querySelector(".notice.error")?.remove();
    panel.querySelector(".share-status").textContent = "Saving…";
    const value = control.type === "checkbox" ? String(control.checked) : control.value;
    if (unsaved.push({ panel, control, value }) === 1) saveChanges();
  });
  addEventListener("beforeunload", (event) => unsaved.length > 1 && event.preventDefault());

  document.addEventListener("click", (event) => {
    const button = event.target.closest("[data-export], [data-copy]");
    if (!button) return;
    event.preventDefault();
    if (button.matches("[data-copy]")) return copy(button);
    button.closest(":popover-open")?.hidePopover();
    download(button);
  });

  document.addEventListener("htmx:afterRequest", ({ detail: { elt, successful, target } }) => {
    if (successful || !target?.closest(".share-dialog, .share-link") || !elt.isConnected) return;
    complain(target, "That did not go through. Reload the page and try again.");
  });
})();
