// Splits a message over 1 MiB into chunks of its JSON, and joins chunks. The host's side is `base::framing`.
import { Problem } from "./problem";

interface Chunk {
  type: "chunk";
  text: string;
  last: boolean;
}

const LARGEST_MESSAGE_MIB = 64;

/** One UTF-16 unit of JSON text takes at most 3 bytes, even when escaped again, so this many always fit in 1 MiB. */
const CHUNK_UNITS = 340_000;

/** Returns the native messages to send for `message`: the message itself if it is small, or else its chunks. */
export function split(message: object): object[] {
  const json = JSON.stringify(message);
  if (json.length <= CHUNK_UNITS) return [message];
  if (new Blob([json]).size > LARGEST_MESSAGE_MIB * 2 ** 20) {
    throw new Problem({ message: `A message to the host is larger than the limit of ${LARGEST_MESSAGE_MIB} MiB.` });
  }
  const chunks: Chunk[] = [];
  for (let start = 0; start < json.length; ) {
    let text = json.slice(start, start + CHUNK_UNITS);
    // Do not split a surrogate pair, because half of one cannot be encoded as UTF-8.
    if (!text.isWellFormed()) text = text.slice(0, -1);
    start += text.length;
    chunks.push({ type: "chunk", text, last: start === json.length });
  }
  return chunks;
}

/** Wraps a listener so that chunks are joined and it receives only whole messages. */
export function joinChunks<Message extends { type: string }>(listener: (message: Message) => void) {
  let parts: string[] = [];
  const isChunk = (frame: Message | Chunk): frame is Chunk => frame.type === "chunk";
  return (frame: Message | Chunk): void => {
    if (!isChunk(frame)) {
      listener(frame);
      return;
    }
    parts.push(frame.text);
    if (!frame.last) return;
    const json = parts.join("");
    parts = [];
    listener(JSON.parse(json));
  };
}
