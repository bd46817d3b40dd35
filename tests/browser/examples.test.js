import assert from "node:assert/strict";
import { join } from "node:path";
import { examplesFolder, readExamples } from "../../web/examples/read.js";
import { helm, pageTest } from "./harness.js";

const examples = await readExamples();

pageTest("every Go example renders as Helm renders its folder", async (app) => {
  for (const { id, title } of examples.filter(({ id, upgrade, intro }) => id !== "jinja" && (intro || !upgrade))) {
    await app.example(title);
    const folder = join(examplesFolder, id);
    assert.equal(await app.manifests(), helm(["template", folder, "-f", `${folder}.values.yaml`]), id);
  }
});

pageTest("the Jinja example renders beside a Go template", async (app) => {
  await app.example("Jinja");
  await app.shows(
    "Manifests",
    /kind: ServiceAccount.*labels:\n {4}team: platform\n.*SEARCH_URL: http:\/\/search:9200/s,
  );
});

pageTest("opening an example can be undone", async (app) => {
  await app.write(app.values(), "replicas: 41");
  await app.example("Nulls");
  await app.button("Undo").click();
  await app.shows("Manifests", /replicas: 41/);
});
