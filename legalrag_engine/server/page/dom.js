// Strings only ever become text nodes: nothing here parses HTML.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter(Boolean));
  return node;
}

export const hint = (text) => element("p", { className: "hint" }, text);

export const problem = (text) => element("p", { className: "problem", role: "alert" }, text);

/** Inline text that acts as a button. A real one could not wrap inside a paragraph. */
export function selectable(node, action) {
  Object.assign(node, { role: "button", tabIndex: 0 });
  node.addEventListener("click", () => {
    for (const other of document.querySelectorAll("[aria-current]")) other.ariaCurrent = null;
    node.ariaCurrent = "true";
    action();
  });
  node.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    node.click();
  });
  return node;
}
