/**
 * Drops the second click of a double click on a button. By then the button may delete the next file, or another may be
 * under the pointer. A button that steps through something, and so is clicked in quick succession, has `data-repeats`.
 */
export function countDoubleClicksOnce(): void {
  const drop = (event: MouseEvent): void => {
    if (event.detail < 2 || !(event.target as Element).closest("button:not([data-repeats])")) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", drop, { capture: true });
}
