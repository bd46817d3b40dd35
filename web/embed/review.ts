// An upgrade in brief. The playground has the whole review.
import { h, sentence, word } from "../js/dom.js";
import { isSelected } from "./selection.js";
import type { Hunk, ObjectReview, Review, Topic } from "./types.js";

const SIGNS = { same: " ", removed: "-", added: "+" };

export const drawHunk = ({ heading, lines }: Hunk): HTMLElement =>
  h(
    "pre",
    heading ? h("div.heading", heading) : "",
    ...lines.map(({ change, text }) => h(`div.${change}`, `${SIGNS[change]} ${text}`)),
  );

function drawObject({ object, action, refused, why, hunks, fields }: ObjectReview): HTMLElement {
  const verb = refused ? "refused" : action === "none" ? "drift" : action;
  // A field says what the lines cannot when they are missing, or when the cluster does not follow them.
  const told = fields.filter(({ fate }) => hunks.length === 0 || !["added", "changed", "removed"].includes(fate));
  const details = h(
    "details",
    h("summary", h(`span.action.${verb}`, verb), " ", word(object)),
    refused || action !== "update" ? h("p", ...sentence(why)) : "",
    ...hunks.map(drawHunk),
    ...told.map(({ path, why }) => h("p", h("code", word(path)), " ", ...sentence(why))),
  );
  return Object.assign(details, { open: action !== "delete" });
}

function drawFact({ name, old, new: next, note }: Topic["facts"][number]): HTMLElement {
  if (!old && !next) return h("p", `${name}: `, h("span.said", ...sentence(note)));
  const change = [
    old ? h("code.removed", word(old)) : "",
    old && next ? " → " : "",
    next ? h("code.added", word(next)) : "",
  ];
  return h("p", h("span.said", word(name)), " ", ...change, " ", ...sentence(note));
}

function drawTopic({ title, facts, ...topic }: Topic): HTMLElement {
  // The worker sends Rust's sizes as BigInt.
  const shown = Number(topic.shown);
  const rest = facts.slice(shown).map(drawFact);
  const more = h("details", h("summary", shown > 0 ? `and ${rest.length} more` : `${rest.length} values`), ...rest);
  return h("div.topic", h("h4", title), ...facts.slice(0, shown).map(drawFact), rest.length > 0 ? more : "");
}

export function drawReview(review: Review, templates: string[]): HTMLElement[] {
  const { headline, caution, topics, order } = review.summary;
  const objects = order.flatMap((index) => review.objects[Number(index)] ?? []);
  const touched = objects.filter(({ weight }) => weight === "real" || weight === "unstable");
  const shown = touched.filter(({ template }) => isSelected(templates, template));
  const charts = [review.oldChart, review.newChart].map((chart) => `${chart?.name} ${chart?.version}`);
  const count = (number: number): string => `${number} ${number === 1 ? "object" : "objects"}`;
  const notes = [
    ...review.folded.map(({ summary }) => summary),
    ...review.hooks.map(({ object, event }) => `The ${event} hook \`${object}\` runs.`),
    ...review.crds.map(({ name, summary }) => `\`${name}\`: ${summary}`),
    ...(shown.length < touched.length
      ? [`Not shown: ${count(touched.length - shown.length)} of other templates.`]
      : []),
    ...review.assumptions.map(({ why }) => why),
  ];
  return [
    h("h3", ...sentence(`${[...new Set(charts)].join(" → ")}: ${headline}`)),
    ...(caution ? [h("p.caution", caution)] : []),
    ...topics.map(drawTopic),
    ...shown.map(drawObject),
    ...notes.map((note) => h("p", ...sentence(note))),
  ];
}
