// Unsent questions, kept in this tab through a reload or a new login, and only for the user who typed them.
const { user } = document.body.dataset;
if (sessionStorage.getItem("user") !== user) sessionStorage.clear();
sessionStorage.setItem("user", user);
document.getElementById("log-out").addEventListener("submit", () => sessionStorage.clear());

export const readDraft = (page) => sessionStorage.getItem(`draft:${page}`) ?? "";
export const saveDraft = (page, text) => sessionStorage.setItem(`draft:${page}`, text);
