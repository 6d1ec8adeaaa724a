// How the parts in this folder reach their data. The dashboard is an ordinary page, so none of them may use `chrome`.
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Answer } from "../messages";
import type { Requests } from "../protocol";

export interface Transport {
  /** A URL that an image can show. Whoever asked revokes it. */
  shot(fields: Requests["shot"]["fields"]): Promise<Answer<string>>;
  decide(fields: Requests["decide"]["fields"]): Promise<Answer<unknown>>;
}

export const TransportContext = createContext<Transport | null>(null);

export function useTransport(): Transport {
  const transport = useContext(TransportContext);
  if (!transport) throw new Error("No transport was provided.");
  return transport;
}
