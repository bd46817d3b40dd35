// Requests to `chartroom serve`, when that is what serves the page.

const KEY = "chartroom-token";

/** Takes the secret out of the page's address, so that it is in no bookmark, no copied link and no way back. */
function takeSecret(): string | undefined {
  const secret = /^#token=(\w+)$/.exec(location.hash)?.[1];
  if (secret) history.replaceState(null, "", location.pathname + location.search);
  return secret;
}

/** Rust's maps and bytes, which JSON would write as `{}` and as an object. */
export function plain(_key: string, value: unknown): unknown {
  if (value instanceof Map) return Object.fromEntries(value);
  return value instanceof Uint8Array ? Array.from(value) : value;
}

async function send(token: string, path: string, body?: unknown): Promise<unknown> {
  const response = await fetch(`api/${path}`, {
    method: body === undefined ? "GET" : "POST",
    headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
    body: JSON.stringify(body, plain),
  }).catch((cause: unknown) => {
    throw new Error("chartroom serve has stopped.", { cause });
  });
  if (!response.ok) throw new Error((await response.text()) || `chartroom serve answered ${response.status}.`);
  return response.json();
}

/** The tab keeps the token, so that it outlasts a reload. A secret that is refused is refused again, in view. */
async function trade(secret: string): Promise<string> {
  const token = await send(secret, "token").then(String, () => secret);
  try {
    sessionStorage.setItem(KEY, token);
  } catch {
    // Where storage is denied, the token lasts until the page is left.
  }
  return token;
}

function keptToken(): Promise<string> | undefined {
  try {
    const token = sessionStorage.getItem(KEY);
    return token ? Promise.resolve(token) : undefined;
  } catch {
    return undefined;
  }
}

const secret = takeSecret();
const token = secret ? trade(secret) : keptToken();

// The next run's address differs only in its fragment, so pasting it does not load the page by itself.
addEventListener("hashchange", () => {
  const next = takeSecret();
  if (next) void trade(next).then(() => location.reload());
});

export const hasAgent = (): boolean => token !== undefined;

/** Gets `/api/PATH`, or posts a `body` to it. */
export const askAgent = async (path: string, body?: unknown): Promise<unknown> => send((await token) ?? "", path, body);
