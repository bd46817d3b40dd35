// Environments, as web/src/ui/environments.rs calls them. Their code is fetched when it is first needed.
import type * as Dialog from "./dialog.js";
import type * as Table from "./table.js";

const NOT_LOADED = "Could not load this part of the page. Check your connection, and reload it.";

export const editEnvironments: typeof Dialog.editEnvironments = async (...given) => {
  const dialog = await import("./dialog.js").catch((cause: unknown) => {
    throw new Error(NOT_LOADED, { cause });
  });
  return dialog.editEnvironments(...given);
};

export const drawComparison: typeof Table.drawComparison = (parent, ...rest) => {
  import("./table.js").then(
    (table) => table.drawComparison(parent, ...rest),
    () => parent.replaceChildren(NOT_LOADED),
  );
};
