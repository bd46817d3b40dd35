// The engine in a page that may be on another origin than chartroom's files.
import { Engine } from "../js/engine.js";

export class HostedEngine extends Engine {
  private relay?: string;

  protected override launch(script: URL): Worker {
    if (script.origin === self.origin) return super.launch(script);
    // A worker must start from the page's own origin, but it may then import from another.
    const source = `importScripts(${JSON.stringify(script)})`;
    return new Worker((this.relay ??= URL.createObjectURL(new Blob([source], { type: "text/javascript" }))));
  }
}
