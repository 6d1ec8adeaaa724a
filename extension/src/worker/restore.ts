import { restoreJournal } from "./journal";
import { restoreState } from "./state";

/** Every event waits for this, since any of them may be the one that woke the worker. */
export const restored = Promise.all([restoreState(), restoreJournal()]);
