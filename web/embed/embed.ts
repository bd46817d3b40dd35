// Defines <chartroom-preview>. This is all that a page loads until one comes near the viewport.
import type { Preview } from "./preview.js";

const ATTRIBUTES = [
  "chart",
  "values",
  "values-text",
  "set",
  "view",
  "templates",
  "readonly",
  "release-name",
  "namespace",
  "kube-version",
  "api-versions",
  "helm-version",
  "old-chart",
  "old-values",
  "old-set",
  "live",
  "strategy",
  "show-secrets",
  "playground",
] as const;

/** A change to `theme` needs only the styles. */
export type PreviewAttribute = (typeof ATTRIBUTES)[number] | "theme";

export interface ChartroomPreviewElement extends HTMLElement {
  setAttribute(name: PreviewAttribute | (string & {}), value: string): void;
}

declare global {
  interface HTMLElementTagNameMap {
    "chartroom-preview": ChartroomPreviewElement;
  }
}

// The element takes the height that it needs, unless the page's own CSS sets one.
const PLACEHOLDER = `
  :host { display: block; margin: 1em 0; }
  :host([hidden]) { display: none; }
  .waiting { all: initial; color: inherit; box-sizing: border-box; display: grid; place-content: center; height: 100%;
    grid-template-rows: minmax(0, 240px); align-items: center;
    padding: 0 16px; border: 1px solid #8885; border-radius: 8px; font: 13px system-ui, sans-serif; }`;

function define(): void {
  const styles = new CSSStyleSheet();
  styles.replaceSync(PLACEHOLDER);

  class ChartroomPreview extends HTMLElement {
    static readonly observedAttributes = ATTRIBUTES;
    readonly #root = this.attachShadow({ mode: "open" });
    /** They outlast a change of attributes, and a move within the page. */
    readonly #edits = new Map<string, string>();
    #watcher?: IntersectionObserver;
    #preview?: Preview;

    connectedCallback(): void {
      this.#root.adoptedStyleSheets = [styles];
      this.#say("Loading the chart preview…");
      const watcher = new IntersectionObserver(
        (entries) => entries.some(({ isIntersecting }) => isIntersecting) && this.#start(watcher),
        { rootMargin: "200px" },
      );
      (this.#watcher = watcher).observe(this);
    }

    disconnectedCallback(): void {
      this.#watcher?.disconnect();
      this.#preview?.destroy();
      this.#watcher = this.#preview = undefined;
    }

    attributeChangedCallback(_name: string, before: string | null, after: string | null): void {
      if (!this.#watcher || before === after) return;
      this.disconnectedCallback();
      this.connectedCallback();
    }

    #say(textContent: string): void {
      this.#root.replaceChildren(Object.assign(document.createElement("div"), { className: "waiting", textContent }));
    }

    async #start(watcher: IntersectionObserver): Promise<void> {
      watcher.disconnect();
      try {
        const { Preview } = await import("./preview.js");
        // Until then, some of the inline files may be unread.
        if (document.readyState === "loading") await new Promise((go) => addEventListener("DOMContentLoaded", go));
        if (watcher === this.#watcher) this.#preview = new Preview(this, this.#root, this.#edits);
      } catch (error) {
        this.#say(`The chart preview did not load: ${(error as Error).message}`);
      }
    }
  }

  customElements.define("chartroom-preview", ChartroomPreview);
}

// A site generator may import this outside a browser, and a page may load it twice.
if (globalThis.customElements && !customElements.get("chartroom-preview")) define();
