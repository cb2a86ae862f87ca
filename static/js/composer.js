// The composer: Enter sends, files come by picker, drag or paste, and a refusal leaves all as it was typed.
import { readDraft, saveDraft } from "./drafts.js";

export function startComposer(form, problem) {
  const { question, files: picker } = form.elements;
  const limits = JSON.parse(document.getElementById("question-limits").textContent);
  let page = location.pathname;
  let files = [];
  let sent;

  function setQuestion(text) {
    if (question.value !== text) question.value = text;
    saveDraft(page, text);
  }

  function setFiles(chosen) {
    files = chosen;
    const transfer = new DataTransfer();
    files.forEach((file) => transfer.items.add(file));
    picker.files = transfer.files;
    document.getElementById("chosen-files").replaceChildren(...files.map(chip));
    problem.textContent = overLimit();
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
    // A first question leaves for its session's page, and files cannot go along.
    const leaving = form.matches(".welcome .htmx-request");
    setFiles(leaving ? files : [...files, ...added]);
    if (leaving) problem.textContent = "The question is being sent. Attach more files to a follow-up.";
  }

  // The sentence that names the first limit passed, or "".
  function overLimit() {
    const length = [...question.value.trim()].length;
    if (length > limits.characters) {
      const [typed, most] = [length, limits.characters].map((count) => count.toLocaleString("en-US"));
      return `The question is too long: ${typed} characters, and the limit is ${most}. Attach long text as a file.`;
    }
    if (files.length > limits.files) return `A question can carry at most ${limits.files} files.`;
    for (const { name, size } of files) {
      const limit = limits.imageSuffixes.some((suffix) => name.toLowerCase().endsWith(suffix)) ? limits.image : limits.file;
      if (size > limit.bytes) return `${name} is larger than the limit of ${limit.text}.`;
    }
    const total = files.reduce((sum, file) => sum + file.size, 0);
    return total > limits.total.bytes ? `The files are too large together: the limit is ${limits.total.text}.` : "";
  }

  question.value ||= readDraft(page);
  question.addEventListener("input", () => {
    saveDraft(page, question.value);
    problem.textContent = overLimit();
  });
  question.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  });
  picker.addEventListener("change", (event) => (picker.files.length ? addFiles(event, picker.files) : setFiles(files)));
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
    setQuestion(text);
    question.focus();
  });

  form.addEventListener("htmx:beforeRequest", (event) => {
    if (event.target !== form) return;
    problem.textContent = overLimit();
    if (problem.textContent) event.preventDefault();
    sent = { text: question.value, files };
  });

  // Only what was sent is taken out of the form: the user may have gone on typing while it went.
  form.addEventListener("asked", ({ detail: { session } }) => {
    const { value } = question;
    saveDraft(page, "");
    page = session;
    setQuestion(value.startsWith(sent.text) ? value.slice(sent.text.length).trimStart() : value);
    setFiles(files.filter((file) => !sent.files.includes(file)));
  });
}
