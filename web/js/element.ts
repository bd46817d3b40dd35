// For the views that are scripts of their own. All text stays text.

export type Child = Node | string | false | undefined;

/** `properties` may be just the class. */
export function element<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  properties: string | Partial<HTMLElementTagNameMap[K]>,
  ...children: Child[]
): HTMLElementTagNameMap[K] {
  const made = document.createElement(tag);
  Object.assign(made, typeof properties === "string" ? properties && { className: properties } : properties);
  made.append(...children.filter((child): child is Node | string => Boolean(child)));
  return made;
}
