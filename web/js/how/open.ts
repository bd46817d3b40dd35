// Fetches the dialog that finds the values for a field, and opens it.
import type { Engine } from "../engine.js";
import type { Outcome, showHow } from "./dialog.js";

declare const HOW_DIALOG: string;

let isOpen = false;

/** A second call does nothing until the first has ended, since the dialog may take a while to appear. */
export async function askHow(
  engine: Engine,
  spec: unknown,
  file: string,
  kind: string,
  name: string,
  skip: number,
  line: number,
  isNew: boolean,
): Promise<Outcome> {
  if (isOpen) return undefined;
  isOpen = true;
  try {
    const dialog = (await import(new URL(HOW_DIALOG, import.meta.url).href).catch((cause: unknown) => {
      throw new Error("Could not load the search for values. Check your connection, and reload the page.", { cause });
    })) as { showHow: typeof showHow };
    return await dialog.showHow({ engine, spec, file, object: { kind, name, skip }, line, isNew });
  } finally {
    isOpen = false;
  }
}
