// Text reaches the page only as text nodes, never as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

let statusTimer;

export function tell(message, { stay = false } = {}) {
  clearTimeout(statusTimer);
  byId("status").textContent = message;
  if (!stay) statusTimer = setTimeout(() => (byId("status").textContent = ""), 3000);
}

export function complain(error) {
  if (error.name === "AbortError") return;
  tell("");
  byId("problem").textContent = error.message;
}

// An event handler whose failure the user gets to see.
export const reporting = (action) => async (event) => {
  byId("problem").textContent = "";
  try {
    await action(event);
  } catch (error) {
    complain(error);
  }
};

// Resolves to null if the user declines.
export function askSecret(title, label) {
  const dialog = byId("secret"), input = byId("secret-value");
  byId("secret-title").textContent = title;
  byId("secret-label").textContent = label;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      resolve(dialog.returnValue ? input.value : null);
      input.value = "";
    };
  });
}

export async function saveAs(response) {
  const link = document.createElement("a");
  link.download = decodeURIComponent(response.headers.get("content-disposition").split("UTF-8''").at(-1));
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export async function copyText(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // Over plain HTTP from another machine, browsers allow only the old way.
  const area = element("textarea", "", text), focused = document.activeElement;
  document.body.append(area);
  area.select();
  const copied = document.execCommand("copy");
  area.remove();
  focused.focus();
  if (!copied) throw new Error("The browser refused to copy. Select the text and copy it by hand.");
}
