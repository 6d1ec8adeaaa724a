// The dashboard's HTTP client for `surefoot serve`. Paths are relative, so that a proxy can serve it under a prefix.

import type { Answer } from "../messages";
import type { Failure } from "../protocol";
import { saveAs } from "../shared/download";
import type { Transport } from "../shared/transport";
import { reword } from "./remedies";
import { session, signOut } from "./session";

export const API = "api/v1";
const TIME_FOR_JSON_MS = 30_000;
const UNREACHABLE = { message: "The server does not answer.", remedy: "Check that `surefoot serve` is running." };

/** `isTransient` means that the same request may succeed later. */
export type Reply<Result> = { result: Result } | { failure: Failure; isTransient: boolean };

export const transport: Transport = {
  // Set the MIME type here instead of trusting the response. A blob URL has this page's origin, so it must never have a
  // type that can run scripts.
  shot: ({ run, file }) =>
    blobUrl(`${API}/runs/${run}/files/${encodeURIComponent(file)}`, file.endsWith(".png") ? "image/png" : "image/jpeg"),
  decide: ({ heal, accept }) => ask("POST", `${API}/heals/${heal}/${accept ? "accept" : "reject"}`),
  restore: ({ heal }) => ask("POST", `${API}/heals/${heal}/restore`),
};

export function ask<Result>(
  method: "GET" | "POST" | "PATCH" | "DELETE",
  path: string,
  body?: object,
): Promise<Reply<Result>> {
  const request = { method, body: JSON.stringify(body), signal: AbortSignal.timeout(TIME_FOR_JSON_MS) };
  return send(path, request, readJson);
}

async function readJson(response: Response) {
  return JSON.parse((await response.text()) || "null", reword);
}

/** Downloads a ZIP file. It is fetched first, because a plain link cannot send the bearer token. */
export async function downloadZip(path: string, name: string): Promise<Answer<unknown>> {
  const answer = await blobUrl(path, "application/zip");
  if ("result" in answer) saveAs(answer.result, name);
  return answer;
}

function blobUrl(path: string, type: string): Promise<Reply<string>> {
  return send(path, {}, async (response) => URL.createObjectURL(new Blob([await response.blob()], { type })));
}

async function send<Result>(
  path: string,
  request: RequestInit,
  read: (response: Response) => Promise<Result>,
): Promise<Reply<Result>> {
  const { token } = session.get();
  try {
    const response = await fetch(path, { ...request, headers: { authorization: `Bearer ${token}` } });
    if (response.ok) return { result: await read(response) };
    // A late 401 for an old token must not sign out a session that uses a new token.
    if (response.status === 401 && session.get().token === token) signOut({ wasRefused: true });
    // An error response from a proxy does not have our JSON format.
    const { error } = (await readJson(response).catch(() => null)) ?? {};
    const failure = error?.message ? error : { message: `The server answered with status ${response.status}.` };
    return { failure, isTransient: response.status >= 500 };
  } catch {
    return { failure: UNREACHABLE, isTransient: true };
  }
}
