// Fetches and compiles WebAssembly. It comes as xz, which is a quarter smaller than the gzip of a static host, and
// does not depend on the host compressing at all.
import { XzReadableStream } from "xz-decompress";

/** The module in the file at `address`. A quick build does not compress it. */
export const unpack = (address: URL | string, file: ReadableStream<Uint8Array>): ReadableStream<Uint8Array> =>
  String(address).endsWith(".xz") ? new XzReadableStream(file) : file;

/** `onProgress` hears how many bytes of the module have come. */
export async function compile(
  address: URL | string,
  onProgress?: (bytes: number) => void,
): Promise<WebAssembly.Module> {
  const response = await fetch(address);
  if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);
  const module = unpack(address, response.body);
  let loaded = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller): void {
      onProgress?.((loaded += chunk.length));
      controller.enqueue(chunk);
    },
  });
  // The type is set here because some static hosts do not know it.
  const headers = { "Content-Type": "application/wasm" };
  return WebAssembly.compileStreaming(new Response(module.pipeThrough(counter), { headers }));
}
