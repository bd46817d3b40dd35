// Fixes and migrations, as web/src/effects/fixes.rs calls them. Their code is fetched when a finding first calls for it.
import type * as Edits from "./edits.js";

let loaded: typeof Edits | undefined;

async function load(): Promise<typeof Edits> {
  return (loaded ??= await import("./edits.js").catch((cause: unknown) => {
    throw new Error("Could not load the fixes. Check your connection, and reload the page.", { cause });
  }));
}

export const findFixes: typeof Edits.findFixes = async (...given) => (await load()).findFixes(...given);
export const chooseEdit: typeof Edits.chooseEdit = async (...given) => (await load()).chooseEdit(...given);
export const forgetFixes = (): void => loaded?.forgetFixes();
