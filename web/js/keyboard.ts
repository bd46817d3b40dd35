const STEPS: Record<string, (index: number) => number> = {
  ArrowDown: (index) => index + 1,
  ArrowRight: (index) => index + 1,
  ArrowUp: (index) => Math.max(index - 1, 0),
  ArrowLeft: (index) => Math.max(index - 1, 0),
  Home: () => 0,
  End: () => -1,
};

/** Lets arrow keys move among the items of a list, tree or tab list, which is one stop for Tab. */
export function moveFocus(event: KeyboardEvent): void {
  const item = event.target as HTMLElement;
  const step = STEPS[event.key];
  if (!step || !item.matches("[role=tab], [role=treeitem], [role=option]")) return;
  event.preventDefault();
  if (item.ariaExpanded === { ArrowRight: "false", ArrowLeft: "true" }[event.key]) return item.click();
  const group = item.closest("[role=tablist], [role=tree], [role=listbox]");
  const items = Array.from(group?.querySelectorAll<HTMLElement>(`[role=${item.role}]`) ?? []);
  const next = items.at(step(items.indexOf(item)));
  next?.focus();
  if (item.role !== "treeitem") next?.click();
}

/** Outside the editors and fields, which undo their own typing, Ctrl+Z presses Undo and Ctrl+Shift+Z presses Redo. */
export function bindUndoKeys(): void {
  addEventListener("keydown", (event) => {
    const isTyping = (event.target as Element).closest("input, textarea, .cm-editor, dialog");
    if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z" || isTyping) return;
    event.preventDefault();
    document.querySelector<HTMLElement>(event.shiftKey ? "#redo" : "#undo")?.click();
  });
}
