// The dashboard's line to `surefoot serve`. Paths are relative, so that a proxy may put it below a prefix.

import type { Answer } from "../messages";
import type { Failure } from "../protocol";
import { saveAs } from "../shared/download";
import type { Transport } from "../shared/transport";
import { session, signOut } from "./session";

export const API = "api/v1";
const TIME_FOR_JSON_MS = 30_000;
const UNREACHABLE = { message: "The server does not answer.", remedy: "Check that `surefoot serve` is running." };

/** `isPassing` says that the same request may well succeed later. */
export type Reply<Result> = { result: Result } | { failure: Failure; isPassing: boolean };

export const transport: Transport = {
  // The type is ours to say: a blob has this page's origin, so it must be nothing that could run.
  shot: ({ run, file }) =>
    blobUrl(`${API}/runs/${run}/files/${encodeURIComponent(file)}`, file.endsWith(".png") ? "image/png" : "image/jpeg"),
  decide: ({ heal, accept }) => ask("POST", `${API}/heals/${heal}/${accept ? "accept" : "reject"}`),
};

export function ask<Result>(method: "GET" | "POST" | "DELETE", path: string, body?: object): Promise<Reply<Result>> {
  const request = { method, body: JSON.stringify(body), signal: AbortSignal.timeout(TIME_FOR_JSON_MS) };
  return send(path, request, async (response) => JSON.parse((await response.text()) || "null"));
}

/** A link cannot carry the token, so the file is fetched first. */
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
    // A late refusal of an old token must not end the session of a new one.
    if (response.status === 401 && session.get().token === token) signOut({ wasRefused: true });
    // A proxy's refusal is not in our form.
    const { error } = await response.json().catch(() => ({}));
    const failure = error?.message ? error : { message: `The server answered with status ${response.status}.` };
    return { failure, isPassing: response.status >= 500 };
  } catch {
    return { failure: UNREACHABLE, isPassing: true };
  }
}
