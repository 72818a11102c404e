// Conveniences. Every page and link works without them.

function toggleTheme() {
  const root = document.documentElement;
  const dark = root.dataset.theme
    ? root.dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
  try {
    localStorage.setItem("theme", root.dataset.theme);
  } catch {
    // Storage is forbidden: the choice lasts for this page.
  }
}

/** @param {Element} button */
async function copyCommand(button) {
  const command = button.previousElementSibling;
  if (!command) return;
  try {
    await navigator.clipboard.writeText(command.textContent ?? "");
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  } catch {
    getSelection()?.selectAllChildren(command); // Plain HTTP has no clipboard.
  }
}

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof Element)) return;
  if (target.closest(".theme")) toggleTheme();
  if (target.matches(".copy")) copyCommand(target);
});

// A choice made with the pointer applies at once. Arrow keys pass over choices, so they wait.
let usingPointer = false;
document.addEventListener("pointerdown", () => (usingPointer = true));
document.addEventListener("change", ({ target }) => {
  if (usingPointer && target instanceof HTMLSelectElement) target.form?.requestSubmit();
});

// Blank fields stay out of the address, which people share.
document.addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of [...formData]) if (value === "") formData.delete(name);
});

document.addEventListener("keydown", (event) => {
  usingPointer = false;
  const typing = event.target instanceof Element && event.target.matches("input, select");
  if (event.key !== "/" || typing || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  document.getElementById("search")?.focus();
});
