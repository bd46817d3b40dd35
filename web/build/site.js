// Builds the playground into dist/. With CHARTROOM_QUICK it is not optimised.
import { bundleSite } from "./bundle.js";
import { buildPrograms } from "./programs.js";

try {
  await bundleSite("dist", await buildPrograms(Boolean(process.env.CHARTROOM_QUICK)));
} catch (error) {
  console.error(`dev: ${/** @type {Error} */ (error).message}`);
  process.exitCode = 1;
}
