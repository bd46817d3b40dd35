// Files in and out of the page.
import { foreignHost } from "./links.js";

/** A file's path, which starts with its folder's name if it came in one, and its `Content`. */
type Upload = [string, { binary: Uint8Array }];

const MAX_MIB = 100;
const MAX_FILES = 20_000;
const PATIENCE_SECONDS = 30;
const SKIPPED = ".git";

function checkSize(files: number, bytes: number): void {
  if (files > MAX_FILES) throw new Error(`That is more than ${MAX_FILES} files. Choose the chart's own folder.`);
  if (bytes > MAX_MIB << 20) throw new Error(`That is more than ${MAX_MIB} MiB, the limit for a chart.`);
}

async function read(files: [string, Blob][]): Promise<Upload[]> {
  checkSize(
    files.length,
    files.reduce((sum, [, file]) => sum + file.size, 0),
  );
  return Promise.all(files.map(async ([path, file]) => [path, { binary: new Uint8Array(await file.arrayBuffer()) }]));
}

export function readPicked(input: HTMLInputElement): Promise<Upload[]> {
  const files = Array.from(input.files ?? [], (file): [string, File] => [file.webkitRelativePath || file.name, file]);
  // So that picking the same file again is a change.
  input.value = "";
  return read(files.filter(([path]) => !path.split("/").includes(SKIPPED)));
}

async function walk(entry: FileSystemEntry, files: [string, File][]): Promise<void> {
  if (entry.name === SKIPPED) return;
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    checkSize(files.push([entry.fullPath.slice(1), file]), file.size);
    return;
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return;
    await Promise.all(batch.map((child) => walk(child, files)));
  }
}

/** Must be called during the drop event, after which the browser empties `transfer`. */
export async function readDrop(transfer: DataTransfer): Promise<Upload[]> {
  const files: [string, File][] = [];
  await Promise.all(
    Array.from(transfer.items, async (item) => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      if (entry?.isDirectory) await walk(entry, files);
      else if (file) files.push([file.name, file]);
    }),
  );
  return read(files);
}

const CORS_ADVICE =
  "Download the file yourself and drop it on this page, or have the host send the header Access-Control-Allow-Origin.";

const downloads = new Set<AbortController>();

export function stopDownloads(): void {
  for (const download of downloads) download.abort(new Error("You stopped the download."));
}

/** `onProgress` hears of the answer, and of each part of its body. */
async function download(url: URL, options: RequestInit, advice: string, onProgress: () => void): Promise<Blob> {
  const response = await fetch(url, options).catch((cause: unknown) => {
    // A browser does not tell a page why a request failed.
    const message =
      url.origin === location.origin
        ? `Could not download ${url}. Check your connection.`
        : `Could not download ${url}. Either ${url.host} cannot be reached, or it does not let other sites read its ` +
          `files (CORS). ${advice}`;
    throw new Error(message, { cause });
  });
  if (!response.ok) throw new Error(`Could not download ${url}: the server answered ${response.status}.`);
  onProgress();
  let bytes = 0;
  const chunks: BlobPart[] = [];
  const write = (chunk: Uint8Array<ArrayBuffer>): void => {
    onProgress();
    checkSize(1, (bytes += chunk.length));
    chunks.push(chunk);
  };
  await response.body?.pipeTo(new WritableStream({ write }));
  return new Blob(chunks);
}

/** A slow host is waited for as long as it keeps sending. */
export async function fetchFile(address: string, options?: RequestInit, advice: string = CORS_ADVICE): Promise<Upload> {
  const url = URL.canParse(address, location.href) ? new URL(address, location.href) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) throw new Error(`${address} is not an http or https address.`);
  const control = new AbortController();
  const silence = new Error(`Could not download ${url}: ${url.host} sent nothing for ${PATIENCE_SECONDS} seconds.`);
  let timer: ReturnType<typeof setTimeout> | undefined;
  const wait = (): void => {
    clearTimeout(timer);
    timer = setTimeout(() => control.abort(silence), PATIENCE_SECONDS * 1000);
  };
  downloads.add(control);
  wait();
  try {
    const body = await download(url, { ...options, signal: control.signal }, advice, wait);
    return [url.pathname.split("/").at(-1) || url.host, { binary: new Uint8Array(await body.arrayBuffer()) }];
  } catch (error) {
    throw control.signal.reason ?? error;
  } finally {
    clearTimeout(timer);
    downloads.delete(control);
  }
}

/** For an address in a shared review. One on the page's own host is not asked about, so it must not lead to another. */
export function fetchNamed(address: string): Promise<Upload> {
  const mode = foreignHost(address) === undefined ? "same-origin" : "cors";
  return fetchFile(address, { mode, referrerPolicy: "no-referrer" });
}

/** The chart and values that the page's address names. */
export function readLink(): { chart?: string; values: string[] } {
  const query = new URLSearchParams(location.search);
  return { chart: query.get("chart") || undefined, values: query.getAll("values").filter(Boolean) };
}

export function saveFile(name: string, bytes: Uint8Array<ArrayBuffer>): void {
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export async function copyText(text: string): Promise<void> {
  if (!isSecureContext) throw new Error("Browsers allow copying only on https pages. Use Download instead.");
  await navigator.clipboard.writeText(text);
}
