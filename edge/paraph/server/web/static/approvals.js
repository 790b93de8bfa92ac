document.querySelector("#tick-all").addEventListener("click", () => {
  for (const box of document.querySelectorAll("[name=draft]")) box.checked = true;
});
