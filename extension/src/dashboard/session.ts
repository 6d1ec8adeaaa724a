// The sign-in state. The token is kept for this tab only. It is never a cookie, so other sites cannot make requests
// with it.
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Token } from "../generated";
import { cell } from "./cell";

const KEY = "token";

export const session = cell({ token: sessionStorage.getItem(KEY), wasRefused: false });

export function signIn(token: string): void {
  // Accept printable ASCII only. Other characters can make `fetch` reject the header, which would look like an outage.
  if (/^[ -~]+$/.test(token)) {
    sessionStorage.setItem(KEY, token);
    session.set({ token, wasRefused: false });
  } else {
    signOut({ wasRefused: true });
  }
}

export function signOut({ wasRefused }: { wasRefused: boolean }): void {
  sessionStorage.removeItem(KEY);
  session.set({ token: null, wasRefused });
}

/** Extracts the token from a sign-in link or its fragment (`#token=...`). Returns null if there is none. */
export function tokenIn(link: string): string | null {
  const [, written] = link.match(/#token=(.*)/) ?? [];
  // Escape "+", which `URLSearchParams` would otherwise decode as a space.
  return written === undefined ? null : new URLSearchParams(`token=${written.replaceAll("+", "%2B")}`).get("token");
}

export const Me = createContext<Token>({ name: "", isAdmin: false, tiers: null, credit: null, spent: 0 });

export const useMe = () => useContext(Me);
