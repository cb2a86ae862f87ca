// The composer: Enter sends, files come by picker, drag or paste, and a refusal leaves all as it was typed.
(() => {
  const form = document.querySelector(".composer");
  if (!form) return;
  const { question, files: picker } = form.elements;
  const problem = document.getElementById("problem");
  const draftKey = `draft:${location.pathname}`;
  const FAILURES = {
    0: "The server could not be reached.",
    403: "This page has expired. Reload it: your question is kept.",
    404: "This session no longer exists.",
    413: "The attached files are too large.",
  };
  let files = [];

  function setFiles(chosen) {
    files = chosen;
    const transfer = new DataTransfer();
    files.forEach((file) => transfer.items.add(file));
    picker.files = transfer.files;
    document.getElementById("chosen-files").replaceChildren(...files.map(chip));
  }

  function chip(file) {
    const item = document.createElement("li");
    const remove = Object.assign(document.createElement("button"), { type: "button", textContent: "×" });
    remove.ariaLabel = `Remove ${file.name}`;
    remove.onclick = () => setFiles(files.filter((other) => other !== file));
    item.append(file.name, remove);
    return item;
  }

  function addFiles(event, added) {
    if (!added.length) return;
    event.preventDefault();
    setFiles([...files, ...added]);
  }

  question.value ||= sessionStorage.getItem(draftKey) ?? "";
  question.addEventListener("input", () => sessionStorage.setItem(draftKey, question.value));
  question.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  });
  picker.addEventListener("change", () => setFiles([...files, ...picker.files]));
  // Copied spreadsheet cells come as text and as a picture of them. The text is what was meant.
  question.addEventListener("paste", (event) => {
    const pasted = [...event.clipboardData.files];
    const cells = event.clipboardData.getData("text/plain") && pasted.every((file) => file.name === "image.png");
    if (!cells) addFiles(event, pasted);
  });
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => addFiles(event, event.dataTransfer.files));

  document.addEventListener("click", (event) => {
    const text = event.target.closest("[data-fill]")?.dataset.fill;
    if (!text) return;
    question.value = text;
    sessionStorage.setItem(draftKey, text);
    question.focus();
  });

  document.addEventListener("htmx:afterRequest", ({ detail: { xhr, requestConfig } }) => {
    if (requestConfig.verb !== "post") return;
    const accepted = xhr.status >= 200 && xhr.status < 300;
    const explained = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
    const fallback = FAILURES[xhr.status] ?? `The server answered with error ${xhr.status}.`;
    problem.textContent = accepted ? "" : explained ? xhr.responseText : fallback;
    if (accepted && requestConfig.elt === form && !xhr.getResponseHeader("HX-Redirect")?.includes("/login/")) {
      question.value = "";
      sessionStorage.removeItem(draftKey);
      setFiles([]);
    }
  });

  const showLatest = () => document.querySelector(".run:last-child:not(:first-child)")?.scrollIntoView();
  document.addEventListener("htmx:afterSwap", ({ detail }) => detail.target?.id === "runs" && showLatest());
  document.addEventListener("htmx:wsClose", ({ detail }) => detail.event.code === 4403 && location.reload());
  if (!location.hash) showLatest();
})();
