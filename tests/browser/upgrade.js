// The Upgrade view, as a user works it.
import assert from "node:assert/strict";
import { eventually } from "./harness.js";

export function upgradeView(app) {
  const { page } = app;
  const panel = (name) => page.getByRole("tabpanel", { name, exact: true });
  const view = {
    panel,
    summary: () => page.getByRole("region", { name: "Summary" }),
    findings: (kind) => page.locator(`.review [data-kind="${kind}"]`),
    object: (name) => page.locator(`[data-object="${name}"]`),
    error: () => panel("Review").getByRole("alert"),
    choose: (label, flag) => page.getByRole("combobox", { name: label }).selectOption(flag),
    set: (text) => page.getByRole("textbox", { name: "--set" }).fill(text),

    /** Waits until the kinds of finding on show are these, in this order. */
    hasKinds: (kinds) =>
      eventually(async () => {
        assert.equal(await page.locator(".answer[aria-busy=true]").count(), 0);
        const groups = page.locator(".review [data-kind]");
        assert.deepEqual(await groups.evaluateAll((all) => all.map((group) => group.dataset.kind)), kinds);
      }),

    /** Waits until a field's old, live, new and resulting values are these. */
    hasStates: (object, path, states) =>
      eventually(async () => {
        assert.deepEqual(await view.object(object).locator(`[data-field="${path}"] dd`).allTextContents(), states);
      }),

    /** Waits until the revision on show has these values, each as its path, value and origin. */
    hasValues: (kind, rows) =>
      eventually(async () => {
        const shown = await panel("History")
          .getByRole("region", { name: kind })
          .locator("[data-value]")
          .allInnerTexts();
        assert.deepEqual(
          shown.map((row) => row.replaceAll(/\s+/g, " ")),
          rows,
        );
      }),

    async simulate(revision) {
      await app.button("Simulate").click();
      await page.getByRole("heading", { name: `Revision ${revision}` }).waitFor();
    },

    /** Picks a chart folder, or with an array some files, as the installed side. */
    async openInstalled(paths) {
      await app.tab("Installed now").click();
      await app.open(paths, "Open a chart or files…");
    },
  };
  return view;
}
