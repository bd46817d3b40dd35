// For the embed, and the views that are scripts of their own. All text stays text.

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

/** The same from a selector such as `p.hint.quiet`. */
export function h(selector: string, ...children: Child[]): HTMLElement {
  const [tag, ...classes] = selector.split(".");
  return element(tag as keyof HTMLElementTagNameMap, classes.join(" "), ...children);
}

export const button = (selector: string, label: string, onclick: () => void): HTMLElement =>
  Object.assign(h(selector, label), { onclick });

/** A name, which stays on one line. */
export const word = (text: string): HTMLElement => h("span.word", text);

/** The core's sentences put names and values between backticks. */
export const sentence = (text: string): (Node | string)[] =>
  text.split(/`([^`]*)`/).flatMap((part, index) => (index % 2 ? h("code", ...words(part)) : words(part)));

/** A browser would break a line at any hyphen, also in `--reuse-values` and in an object's name. */
const words = (text: string): (Node | string)[] =>
  text.split(/(\s+)/).map((part) => (/[-?/]/.test(part) ? word(part) : part));

/** Buttons of which one is pressed. */
export class Switch<T extends string> {
  readonly dom = h("div.switch");

  constructor(
    private readonly choices: readonly T[],
    label: (choice: T) => string,
    private readonly onChoose: (choice: T) => void,
  ) {
    this.dom.append(...choices.map((choice) => button("button", label(choice), () => this.choose(choice))));
  }

  choose(chosen: T): void {
    this.choices.forEach((choice, index) =>
      this.dom.children[index]?.setAttribute("aria-pressed", `${choice === chosen}`),
    );
    this.onChoose(chosen);
  }
}
