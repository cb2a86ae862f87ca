// Exports, fetched so that their progress, warnings and errors can show, and the buttons of a share link.
(() => {
  const element = (tag, className, textContent) => Object.assign(document.createElement(tag), { className, textContent });
  const lines = new WeakMap();

  async function failure(response) {
    if (response.redirected) return "You have been logged out. Reload the page.";
    const text = await response.text();
    if (response.headers.get("Content-Type")?.startsWith("text/plain")) return text;
    const explained = new DOMParser().parseFromString(text, "text/html").querySelector(".apology p");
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
      const response = await fetch(url, { method, headers: JSON.parse(document.body.getAttribute("hx-headers") ?? "{}") });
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
    target.querySelector(".notice.error")?.remove();
    target.append(Object.assign(element("p", "notice error", "That did not go through. Reload the page and try again."), { role: "alert" }));
  });
})();
