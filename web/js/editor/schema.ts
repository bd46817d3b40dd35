// What a chart's schema adds to completion and hover.
import type { CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import type { Engine } from "../engine.js";

export interface SchemaDoc {
  types: string[];
  /** The values that it allows, as one would type them. */
  options: string[];
  description?: string;
  keys: string[];
}

const MAX_NAMED_OPTIONS = 12;

export async function askSchema(engine: Engine, from: unknown, path: string[]): Promise<SchemaDoc | undefined> {
  return (await engine.explainer().ask<SchemaDoc>({ full: { schema: { from, path } } })).Ok;
}

/** Such as `string: Always, Never`. Where no schema gives a type, it is that of the value as it `is`. */
export function typeOf(doc: SchemaDoc | undefined, is: string | undefined): string {
  const options = doc?.types.join() === "boolean" ? [] : (doc?.options ?? []);
  const named = [...options.slice(0, MAX_NAMED_OPTIONS), ...(options.length > MAX_NAMED_OPTIONS ? ["…"] : [])];
  return [doc?.types.join(" or ") || is, named.join(", ")].filter(Boolean).join(": ");
}

/** After `KEY: ` in a values file, the values that the schema allows. `about` describes the key that ends somewhere. */
export async function completeValue(
  { state, pos }: CompletionContext,
  about: (end: number) => Promise<SchemaDoc | undefined> | undefined,
): Promise<CompletionResult | null> {
  const line = state.doc.lineAt(pos);
  const [, key, typed] = /^( *\w[\w./-]*): +([\w"'./-]*)$/.exec(state.sliceDoc(line.from, pos)) ?? [];
  if (key === undefined || typed === undefined) return null;
  const options = (await about(line.from + key.length))?.options ?? [];
  const rest = /^[\w"'./-]*/.exec(state.sliceDoc(pos, line.to))?.[0] ?? "";
  // With a whole value typed, Enter is for the next line.
  if (options.length === 0 || options.includes(typed + rest)) return null;
  return { from: pos - typed.length, options: options.map((label, index) => ({ label, boost: -index / 100 })) };
}
