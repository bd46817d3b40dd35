// What an element shows, read from its attributes and its children.
import { fetchFile } from "../js/files.js";
import {
  ask,
  type Content,
  type Files,
  filesOf,
  installedSpec,
  type NamedText,
  type Setting,
  valuesSpec,
} from "./core.js";
import type { PreviewAttribute } from "./embed.js";
import { STRATEGIES } from "./options.js";
import type { Strategy } from "./types.js";

export const VIEWS = ["manifests", "changes", "values", "upgrade"] as const;
export type View = (typeof VIEWS)[number];

export interface Example {
  files: Files;
  /** There is always one. */
  values: NamedText[];
  /** The `set` attribute as it was written, and its flags. */
  set: { text: string; settings: Setting[] };
  /** `RenderOptions` of crates/model. */
  options: object;
  /** `InstalledSpec` of crates/model, if there is an upgrade to show. */
  installed?: object;
  /** The charts' archives, by their addresses. */
  downloads: [string, Content][];
  flags: { strategy: Strategy };
  view: View;
  templates: string[];
  isReadOnly: boolean;
  showSecrets: boolean;
}

/** The example as a `RenderSpec` of crates/model. */
export const renderSpec = ({ values, set, options }: Example): object => ({
  values: valuesSpec(values, set.settings),
  options,
});

const BARE_CHART = "apiVersion: v2\nname: example\nversion: 0.1.0\n";

/** Each address is fetched and read once for all the elements of a page, unless that fails. */
function once<T>(
  read: (name: string, bytes: Uint8Array, url: string) => Promise<T> | T,
): (address: string) => Promise<T> {
  const known = new Map<string, Promise<T>>();
  return (address) => {
    const url = URL.canParse(address, document.baseURI) ? new URL(address, document.baseURI).href : address;
    const advice = "Its host must send the header Access-Control-Allow-Origin.";
    const reading = known.get(url) ?? fetchFile(url, {}, advice).then(([name, { binary }]) => read(name, binary, url));
    known.set(url, reading);
    reading.catch(() => known.delete(url));
    return reading;
  };
}

const chartAt = once(async (name, binary, url) => {
  const files = await filesOf(binary).catch(({ message }: Error) => {
    throw new Error(`Could not open ${name} as a chart archive: ${message}`);
  });
  return { files, download: [url, { binary }] satisfies [string, Content] };
});

const textAt = once((name, bytes): NamedText => {
  try {
    return { name, text: new TextDecoder("utf-8", { fatal: true }).decode(bytes) };
  } catch (cause) {
    throw new Error(`${name} is not UTF-8 text.`, { cause });
  }
});

/** Takes away the indentation and the blank lines that come from the HTML around a text. */
function dedent(text: string): string {
  const lines = text
    .replace(/^\s*\n/, "")
    .trimEnd()
    .split("\n");
  const depth = lines.reduce((least, line) => (line.trim() ? Math.min(least, line.search(/\S/)) : least), Infinity);
  return lines.map((line) => `${line.slice(depth)}\n`).join("");
}

/** The texts within `element` that are marked `data-ROLE="NAME"`. */
function inline(element: Element, role: string): NamedText[] {
  return Array.from(element.querySelectorAll(`[data-${role}]`), (child) => ({
    name: child.getAttribute(`data-${role}`) ?? "",
    text: dedent((child instanceof HTMLTemplateElement ? child.content : child).textContent ?? ""),
  }));
}

/** Findings and tabs tell files apart by name. */
function distinct(files: NamedText[]): NamedText[] {
  const names = files.map(({ name }) => name || "my-values.yaml");
  const nameAt = (name: string, index: number): string =>
    names.indexOf(name) < index ? `${name} (${index + 1})` : name;
  return files.map(({ text }, index) => ({ name: nameAt(names[index] ?? "", index), text }));
}

/** The archive at `address`, with `texts` laid over it. */
async function chartOf(address: string, texts: NamedText[]): Promise<Files | undefined> {
  if (texts.some(({ name }) => !name)) throw new Error('An inline file needs a path: data-file="templates/pod.yaml".');
  const own = Object.fromEntries(texts.map(({ name, text }) => [name, text]));
  if (!address) return texts.length > 0 ? filesOf({ "Chart.yaml": BARE_CHART, ...own }) : undefined;
  return new Map([...(await chartAt(address)).files, ...texts.map(({ name, text }) => [name, { text }] as const)]);
}

export async function readExample(element: Element): Promise<Example> {
  const text = (name: PreviewAttribute): string => element.getAttribute(name)?.trim() ?? "";
  const list = (name: PreviewAttribute): string[] => text(name).split(/\s+/).filter(Boolean);
  // Frameworks write a switch that is off as "false".
  const isOn = (name: PreviewAttribute): boolean => element.hasAttribute(name) && text(name) !== "false";
  const choice = <T extends string>(name: PreviewAttribute, choices: readonly T[]): T => {
    const chosen = choices.find((choice) => !text(name) || choice === text(name));
    if (!chosen) throw new Error(`${name}="${text(name)}" is not one of ${choices.join(", ")}.`);
    return chosen;
  };
  const texts = async (name: PreviewAttribute): Promise<NamedText[]> => [
    ...(await Promise.all(list(name).map(textAt))),
    ...inline(element, name),
  ];

  choice("theme", ["page", "auto", "light", "dark"]);
  const view = choice("view", VIEWS);
  const flags = { strategy: choice("strategy", STRATEGIES) };
  const options = {
    helm: choice("helm-version", ["4", "3"]),
    release: { name: text("release-name") || undefined, namespace: text("namespace") || undefined },
    kubeVersion: text("kube-version") || undefined,
    apiVersions: text("api-versions")
      .split(/[,\s]+/)
      .filter(Boolean),
  };
  const settings = async (name: PreviewAttribute): Promise<Setting[]> => {
    // Only a line of flags needs the full build, to split it as a shell would.
    if (/^[-"']| --set/.test(text(name))) return ask({ full: { readSettings: text(name) } });
    return text(name) ? [{ kind: "typed", text: text(name) }] : [];
  };
  const oldTexts = inline(element, "old-file");
  const [files, oldFiles, given, oldValues, live] = await Promise.all([
    chartOf(text("chart"), inline(element, "file")),
    chartOf(text("old-chart") || (oldTexts.length > 0 ? text("chart") : ""), oldTexts),
    texts("values"),
    texts("old-values"),
    texts("live"),
  ]);
  if (!files) throw new Error('There is no chart. Give chart="URL", or inline files marked data-file="PATH".');
  if (text("values-text") || given.length === 0)
    given.push({ name: "", text: element.getAttribute("values-text") ?? "" });
  const values = distinct(given);

  const hasOldValues = oldValues.length > 0 || text("old-set") !== "";
  const installedValues = hasOldValues
    ? valuesSpec(distinct(oldValues), await settings("old-set"))
    : valuesSpec(values, await settings("set"));
  const installed = installedSpec(oldFiles ?? files, installedValues, live.map(({ text }) => text).join("\n---\n"));
  const archives = await Promise.all([text("chart"), text("old-chart")].filter(Boolean).map(chartAt));
  return {
    files,
    values,
    set: { text: text("set"), settings: await settings("set") },
    options,
    installed: view === "upgrade" || oldFiles || hasOldValues || live.length > 0 ? installed : undefined,
    downloads: archives.map(({ download }) => download),
    flags,
    view,
    templates: list("templates"),
    isReadOnly: isOn("readonly"),
    showSecrets: isOn("show-secrets"),
  };
}
