import assert from "node:assert/strict";
import { pageTest } from "./harness.js";

const isDark = (page) => page.evaluate(() => parseInt(getComputedStyle(document.body).backgroundColor.slice(4)) < 128);

pageTest("a divider drags, takes the arrow keys, and is remembered", async (app, page) => {
  const divider = page.getByRole("separator", { name: "Resize the inputs" });
  const left = async () => Math.round((await divider.boundingBox()).x);
  await page.mouse.move(await left(), 300);
  await page.mouse.down();
  await page.mouse.move(720, 300);
  await page.mouse.up();
  assert.equal(await left(), 720);
  await divider.press("ArrowRight");
  await app.reload();
  assert.equal(await left(), 749);
});

pageTest(
  "the theme is the system's until the user chooses one",
  async (app, page) => {
    assert.equal(await isDark(page), true);
    await app.button("Switch between light and dark").click();
    await app.reload();
    assert.equal(await isDark(page), false);
  },
  { colorScheme: "dark" },
);

pageTest(
  "a phone shows one pane at a time, at its full width",
  async (app, page) => {
    await app.tab("Files").click();
    await app.file("templates/service.yaml").click();
    await app.write(app.editor("templates/service.yaml"), "{{ oops }}");
    await app.tab("Output").click();
    await app.button("templates/service.yaml:1").click();
    await page.locator(".cm-focused").waitFor();
    assert.equal(await page.locator(".pane:visible").count(), 1);
    assert.equal((await page.locator(".pane:visible").boundingBox()).width, 375);
    assert.equal(await page.locator("header").evaluate((header) => header.scrollWidth), 375);
  },
  { viewport: { width: 375, height: 700 } },
);

pageTest("the keyboard alone opens files and dialogs, and leaves an editor", async (app, page) => {
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const focused = () => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.title);
  await press("Tab", "Tab", "Tab", "Enter");
  await page.getByRole("dialog", { name: "Open" }).waitFor();
  await press("Escape");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  assert.equal(await focused(), "Open");

  while ((await focused()) !== "templates/deployment.yaml") await press("Tab");
  await press("End", "Enter");
  await app.editor("templates/service.yaml").focus();
  await press("Escape", "Tab");
  assert.equal(await focused(), "Resize the chart");

  await app.tab("Manifests").focus();
  await press("ArrowRight");
  await page.getByRole("treegrid", { name: "Values" }).waitFor();
});

pageTest("every control has a name", async (app, page) => {
  const control = /- (?:button|textbox|searchbox|combobox|tab|tablist|tree|treeitem|listbox|separator|dialog)\b(.*)/g;
  for (const dialog of ["Open", "Examples", "Settings"]) {
    await app.button(dialog).click();
    const found = [...(await page.locator("body").ariaSnapshot()).matchAll(control)];
    assert.ok(found.length > 20);
    assert.deepEqual(
      found.filter(([, rest]) => !rest.startsWith(' "')).map(([line]) => line),
      [],
    );
    await page.keyboard.press("Escape");
  }
});

pageTest(
  "a phone held sideways has room for the values beside a finding",
  async (app, page) => {
    await app.tab("Your values").click();
    await app.write(app.values(), "replicsa: 3");
    await app.tab("Output").click();
    await app.tab("Values").click();
    await app.findings().waitFor();
    assert.ok((await page.getByRole("treegrid").boundingBox()).height >= 5 * 24);
  },
  { viewport: { width: 700, height: 340 } },
);

pageTest(
  "a phone shows the whole hint under History",
  async (app, page) => {
    await app.button("Upgrade").click();
    await app.button("Use the current chart and values").click();
    await app.tab("History").click();
    const [bar, hint] = await Promise.all(
      [".history-bar", ".history-bar .hint"].map((part) => page.locator(part).boundingBox()),
    );
    assert.ok(hint.y >= bar.y && hint.y + hint.height <= bar.y + bar.height);
  },
  { viewport: { width: 375, height: 700 } },
);
