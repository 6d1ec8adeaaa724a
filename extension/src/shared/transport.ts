// The interface through which the components in this folder load data. They are also used by the dashboard, an ordinary
// web page, so they must not use the `chrome` APIs.
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Restored } from "../generated";
import type { Answer } from "../messages";
import type { Requests } from "../protocol";

export interface Transport {
  /** Returns a URL for a screenshot. The caller must revoke it. */
  shot(fields: Requests["shot"]["fields"]): Promise<Answer<string>>;
  decide(fields: Requests["decide"]["fields"]): Promise<Answer<unknown>>;
  /** Makes a rejected heal pending again, or forgets the rejection if another pending heal holds its place. */
  restore(fields: { heal: string; file: string }): Promise<Answer<Restored>>;
}

export const TransportContext = createContext<Transport | null>(null);

export function useTransport(): Transport {
  const transport = useContext(TransportContext);
  if (!transport) throw new Error("No transport was provided.");
  return transport;
}
