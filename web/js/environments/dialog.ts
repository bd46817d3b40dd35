// The dialog that names environments and gives each its values files.
import { button, h } from "../dom.js";

/** As crates/model/src/environment.rs has them. */
export interface Environments {
  named: [name: string, files: string[]][];
  current: string;
  off: string[];
}

/** The names of files that every environment is likely to have. */
const COMMON = /^(my-values|values|common|base|shared|global|defaults?)$/;

const stemOf = (file: string): string =>
  file
    .replace(/\.(ya?ml|json)$/, "")
    .replace(/[\\/]values$/, "")
    .replace(/^.*[\\/]/, "")
    .replace(/^values[-_.]|[-_.]values$/, "");

/** An environment for each file that is not common to all, as their names suggest. */
function proposed(files: string[]): Environments["named"] {
  const isCommon = (file: string): boolean => file === "my-values.yaml" || COMMON.test(stemOf(file));
  const names = [...new Set(files.filter((file) => !isCommon(file)).map(stemOf))];
  if (names.length < 2) names.unshift("default");
  return names.map((name) => [name, files.filter((file) => isCommon(file) || stemOf(file) === name)]);
}

class Row {
  readonly dom: HTMLElement;
  readonly field = Object.assign(document.createElement("input"), { required: true, spellcheck: false });
  private readonly boxes: HTMLInputElement[];

  constructor(
    /** The name that it had when the dialog opened. */
    readonly was: string,
    chosen: string[],
    files: string[],
    onDelete: (row: Row) => void,
  ) {
    this.field.value = was;
    this.field.setAttribute("aria-label", "Name");
    this.boxes = files.map((value) =>
      Object.assign(document.createElement("input"), { type: "checkbox", value, checked: chosen.includes(value) }),
    );
    const labels = this.boxes.map((box) => h("label", box, box.value));
    this.dom = h(
      "li",
      this.field,
      h("div", ...labels),
      plainButton("Delete", () => onDelete(this)),
    );
  }

  get name(): string {
    return this.field.value.trim();
  }

  get files(): string[] {
    return this.boxes.filter(({ checked }) => checked).map(({ value }) => value);
  }
}

const plainButton = (label: string, onclick: () => void): HTMLElement =>
  Object.assign(button("button", label, onclick), { type: "button" });

/** Gives the environments that the user saved, or nothing if they were left as they are. */
export async function editEnvironments(files: string[], before: Environments): Promise<Environments | undefined> {
  const dialog = h("dialog.environments") as HTMLDialogElement;
  const list = h("ul");
  const rows = new Set<Row>();
  const check = (): void => {
    const names = new Set<string>();
    for (const { field, name } of rows) {
      field.setCustomValidity(!name ? "Give it a name." : names.has(name) ? `${name} already exists.` : "");
      names.add(name);
    }
  };
  const remove = (row: Row): void => {
    rows.delete(row);
    row.dom.remove();
    adder.focus();
    check();
  };
  const add = ([name, chosen]: [string, string[]]): Row => {
    const row = new Row(name, chosen, files, remove);
    rows.add(row);
    list.append(row.dom);
    check();
    return row;
  };
  const common = (): string[] => files.filter((file) => [...rows].every((row) => row.files.includes(file)));
  const adder = plainButton("Add an environment", () => add(["", common()]).field.focus());
  (before.named.length > 0 ? before.named : proposed(files)).forEach(add);

  const about = "An environment is a set of your values files. They apply in the order of their tabs.";
  const actions = h("div.actions", adder, h("span.spacer"), h("button.primary", "Save"));
  const form = Object.assign(h("form.content", h("p.hint", about), list, actions), {
    method: "dialog",
    oninput: check,
  });
  let isSaved = false;
  form.onsubmit = (): void => void (isSaved = true);
  const cancel = plainButton("Cancel", () => dialog.close());
  dialog.append(h("div.bar", h("h2", "Environments"), h("span.spacer"), cancel), form);
  dialog.setAttribute("aria-label", "Environments");
  document.body.append(dialog);
  dialog.showModal();
  [...rows][0]?.field.focus();
  await new Promise((resolve) => dialog.addEventListener("close", resolve));
  dialog.remove();
  if (!isSaved) return undefined;

  const all = [...rows];
  const isAsNow = (row: Row): boolean => files.every((file) => row.files.includes(file) !== before.off.includes(file));
  const current = all.find(({ was }) => was && was === before.current) ?? all.find(isAsNow) ?? all[0];
  return { named: all.map(({ name, files }) => [name, files]), current: current?.name ?? "", off: before.off };
}
