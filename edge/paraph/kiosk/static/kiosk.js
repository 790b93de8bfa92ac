// What several pages have: the keypad, the camera's preview, and signing out when nobody is there.

export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
const byId = (id) => document.getElementById(id);

for (const keys of document.querySelectorAll("[data-for]")) {
  const field = byId(keys.dataset.for);
  keys.addEventListener("mousedown", (event) => event.preventDefault()); // the field keeps its focus
  keys.addEventListener("click", ({ target: { value: key } }) => {
    if (!key || field.readOnly) return;
    if (keys.matches(".presets")) field.value = key;
    else if (key === "clear") field.value = "";
    else if (key === "back") field.value = field.value.slice(0, -1);
    else field.setRangeText(key, field.selectionStart, field.selectionEnd, "end");
    if (keys.matches(".keypad")) field.focus();
    field.dispatchEvent(new Event("input"));
  });
}

// A file is sent as soon as there is a customer number to go with it.
byId("image")?.addEventListener("change", ({ target: input }) => {
  if (!input.files.length) return;
  const label = input.previousElementSibling;
  label.dataset.empty ??= label.textContent;
  label.textContent = input.files[0].name;
  input.form.requestSubmit();
});

async function showPreview(picture, fault) {
  for (;;) {
    if (document.hidden || document.querySelector(".verdict")) {
      await pause(0.1);
      continue;
    }
    const reply = await fetch(picture.dataset.src).catch(() => null);
    const body = await reply?.blob().catch(() => null);
    const seen = Boolean(body && reply.ok);
    if (seen) {
      URL.revokeObjectURL(picture.src);
      picture.src = URL.createObjectURL(body);
    } else {
      const message = body && reply.status === 503 ? await body.text() : "The service does not answer.";
      if (fault.textContent !== message) fault.textContent = message; // or a screen reader would repeat it
    }
    picture.hidden = !seen;
    fault.hidden = seen;
    await pause(seen ? 0.15 : 1);
  }
}

if (byId("preview")) {
  byId("preview").addEventListener("load", ({ target }) => {
    byId("view").style.setProperty("--shape", target.naturalWidth / target.naturalHeight);
  });
  showPreview(byId("preview"), byId("camera-fault"));
}

// Specimens must not stay on a screen that the clerk has left.
const idleSeconds = Number(document.body.dataset.idleSeconds);
if (idleSeconds) {
  let timer;
  let reported = performance.now();
  const present = () => {
    clearTimeout(timer);
    timer = setTimeout(async () => {
      document.querySelector("main").hidden = true;
      while (!(await fetch("/sign-out", { method: "POST" }).catch(() => null))) await pause(2);
      location.replace("/");
    }, 1000 * idleSeconds);
    if (performance.now() - reported > 100 * idleSeconds) {
      reported = performance.now();
      fetch("/stay", { method: "POST" }).catch(() => null);
    }
  };
  for (const kind of ["keydown", "pointerdown"]) addEventListener(kind, present);
  present();
}
addEventListener("pageshow", (event) => event.persisted && location.reload());
