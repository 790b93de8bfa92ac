// The counter page stays loaded all day. The service renders each verdict, and this puts it in place.

import { pause } from "./kiosk.js";

const [form, writer, image, result, notices] = ["counter", "writer", "image", "result", "notices"].map((id) =>
  document.getElementById(id),
);
const clearSeconds = Number(form.dataset.clearSeconds);
let timer;

const fromTemplate = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);
const needsAnotherTry = () => ["recapture", "error"].includes(result.firstElementChild?.dataset.tone);

function dismiss() {
  clearTimeout(timer);
  result.replaceChildren();
}

function forgetFile() {
  const label = image.previousElementSibling;
  label.textContent = label.dataset.empty ?? label.textContent;
  image.value = "";
}

function nextCustomer() {
  dismiss();
  forgetFile();
  writer.value = "";
  writer.focus();
}

async function verdictOf(fields) {
  const verdict = fromTemplate("unanswered");
  try {
    const reply = await fetch(form.action, { method: "POST", body: fields });
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    const failure = reply.status === 413 ? "The file is too large." : page.getElementById("failure")?.textContent;
    if (failure) verdict.querySelector(".why").textContent = failure;
    return page.querySelector("#result .verdict") ?? verdict;
  } catch {
    return verdict;
  }
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (writer.readOnly) return;
  if (!form.dataset.source && !image.files.length) return image.click();
  const fields = new FormData(form);
  const waiting = fromTemplate("waiting");
  if (form.dataset.source === "scanner" && !image.files.length) waiting.firstChild.textContent = "Waiting for the scan…";
  dismiss();
  result.append(waiting);
  writer.readOnly = true;
  result.replaceChildren(await verdictOf(fields));
  writer.readOnly = false;
  forgetFile();
  if (!needsAnotherTry()) writer.value = "";
  writer.focus();
  writer.select(); // the next scan of a card replaces it
  if (clearSeconds) timer = setTimeout(nextCustomer, 1000 * clearSeconds);
});

// One customer's verdict is never on the screen beside another's number.
writer.addEventListener("input", dismiss);

result.addEventListener("click", ({ target }) => {
  if (target.value === "keep") {
    clearTimeout(timer);
    target.remove();
  } else if (target.value === "dismiss") dismiss();
  else return;
  writer.focus();
});

addEventListener("keydown", (event) => {
  if (writer.readOnly || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Escape") nextCustomer();
  // A card reader types wherever the focus happens to be.
  else if (/^\S$/.test(event.key) && !event.target.matches("select")) writer.focus();
});

for (let shown; ; ) {
  await pause(15);
  const reply = await fetch("/notices").catch(() => null);
  const fresh = reply?.ok ? await reply.text().catch(() => shown) : shown;
  if (fresh !== shown) notices.innerHTML = shown = fresh;
}
