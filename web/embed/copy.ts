import { button } from "../js/dom.js";

const CONFIRM_MS = 1500;

/** The clipboard's own interface is closed to plain http and to most frames, where the older command still works. */
async function copy(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    const fill = (event: ClipboardEvent): void => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
      event.stopPropagation();
    };
    addEventListener("copy", fill, true);
    const isCopied = document.execCommand("copy");
    removeEventListener("copy", fill, true);
    return isCopied;
  }
}

export function copyButton(ariaLabel: string, text: () => string): HTMLElement {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const element = button("button.link", "Copy", async () => {
    element.textContent = (await copy(text())) ? "Copied" : "Not copied";
    clearTimeout(timer);
    timer = setTimeout(() => (element.textContent = "Copy"), CONFIRM_MS);
  });
  return Object.assign(element, { ariaLabel, title: ariaLabel });
}
