// embed.html: one element, whose attributes are the page's query.
import "./embed.js";

const query = new URLSearchParams(location.search);
const element = document.createElement("chartroom-preview");
const { observedAttributes } = element.constructor as unknown as { observedAttributes: string[] };

// Anyone can write this page's address, so it may not choose where the reader's edits are sent.
for (const name of observedAttributes.filter((name) => query.has(name) && name !== "playground")) {
  element.setAttribute(name, query.getAll(name).join(name.endsWith("set") ? "," : "\n"));
}
element.setAttribute("theme", query.get("theme") ?? "auto");
Object.assign(element.style, { position: "fixed", inset: "0", height: "auto", margin: "0" });
document.body.append(element);
