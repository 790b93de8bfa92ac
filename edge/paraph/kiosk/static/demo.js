// Lays the chosen paper under the simulated camera, and types its customer's number.

const [form, scene, writer] = ["demo", "scene", "writer"].map((id) => document.getElementById(id));

function typeNumber() {
  if (!writer) return;
  writer.value = scene.selectedOptions[0].dataset.writer;
  writer.dispatchEvent(new Event("input"));
  writer.select();
}

async function lay(event) {
  event.preventDefault();
  await fetch(form.action, { method: "POST", body: new FormData(form) });
  typeNumber();
}

form.addEventListener("change", lay);
form.addEventListener("submit", lay);
if (!writer?.value) typeNumber();
