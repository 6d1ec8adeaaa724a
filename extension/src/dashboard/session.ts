// Who is signed in. The token is kept for this tab only, and is never a cookie, so no other site can spend it.
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { cell } from "./cell";
import type { Token } from "./shapes";

const KEY = "token";

export const session = cell({ token: sessionStorage.getItem(KEY), wasRefused: false });

export function signIn(token: string): void {
  // Anything else could not be put into a header, and would look like a server that does not answer.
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

/** The token in a sign-in link, or in its fragment. */
export function tokenIn(link: string): string | null {
  const [, written] = link.match(/#token=(.*)/) ?? [];
  // A plus in a token is no space.
  return written === undefined ? null : new URLSearchParams(`token=${written.replaceAll("+", "%2B")}`).get("token");
}

export const Me = createContext<Token>({ name: "", isAdmin: false, tiers: null, credit: null, spent: 0 });

export const useMe = () => useContext(Me);
