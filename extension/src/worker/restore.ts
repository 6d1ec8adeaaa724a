import { restoreJournal } from "./journal";
import { restoreState } from "./state";

/** Resolves once the saved state is loaded. Every event handler awaits it, as any event may have woken the worker. */
export const restored = Promise.all([restoreState(), restoreJournal()]);
