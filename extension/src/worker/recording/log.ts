// Writes recorded events to the journal, with passwords removed.
import type { Cause, Observation, RecordedEvent } from "../../protocol";
import { withHost } from "../host";
import { append, showFlow, withDraft } from "../journal";
import { report } from "../state";

const writing = new Set<Promise<void>>();

/** Appends an event to the journal, ordered by `time`. `event` may be a promise, and is skipped if that gives null. */
export function log(time: number, event: RecordedEvent | Promise<RecordedEvent | null>, key?: string): Promise<void> {
  const written = Promise.resolve(event)
    .then(async (event) => {
      if (!event) return;
      await append({ type: "happened", event }, time, key);
      void showFlow();
    })
    .catch(report)
    .finally(() => writing.delete(written));
  writing.add(written);
  return written;
}

export async function allLogged(): Promise<void> {
  await Promise.all(writing);
}

export async function navigation(
  tab: number,
  url: string,
  cause: Cause,
  time: number,
  status?: number,
): Promise<RecordedEvent> {
  return { type: "navigated", tab, url: await scrubUrl(url), cause, status, time };
}

/** Has the host remove credentials from a URL. If the host is down, drops the whole user info and query instead. */
export async function scrubUrl(url: string): Promise<string> {
  if (!/[?@=]|[^/]{20}/.test(url)) return url;
  return withHost((host) => host.request("scrubUrl", { url })).catch(() => url.replace(/(?<=\/\/)[^/]*@|\?[^#]*/g, ""));
}

export async function scrubAnswer(question: string, answer: string): Promise<string> {
  return answer && withHost((host) => host.request("scrubAnswer", { question, answer })).catch(() => "");
}

/**
 * Input to a canvas comes with screenshots and may be a password, so only the steps that the host derives from it are
 * kept.
 */
export async function withoutPictures(observation: Observation): Promise<Observation> {
  if (typeof observation.gesture !== "object" || !("canvas" in observation.gesture)) return observation;
  const made = await withDraft((host) => host.request("canvas", { observation }));
  for (const path of made.kept) await append({ type: "kept", path });
  return made.observation as object as Observation;
}

/**
 * If the observation is a file upload, has the host write the file to disk at once and returns true. The content would
 * otherwise fill the journal.
 */
export async function keepIfFile(observation: Observation): Promise<boolean> {
  if (typeof observation.gesture !== "object" || !("file" in observation.gesture)) return false;
  for (const path of await withDraft((host) => host.request("keep", { observation }))) {
    await append({ type: "kept", path });
  }
  void showFlow();
  return true;
}
