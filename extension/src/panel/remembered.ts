import { useEffect, useState } from "preact/hooks";

/** Like `useState`, but persisted in local storage. The value is undefined until it has been loaded or set. */
export function useRemembered(key: string): [unknown, (value: unknown) => void] {
  const [chosen, setChosen] = useState<unknown>();
  // If the user chooses before the stored value has loaded, the user's choice wins.
  useEffect(() => void chrome.storage.local.get(key).then((kept) => setChosen((now: unknown) => now ?? kept[key])), []);
  const choose = (value: unknown) => {
    setChosen(value);
    void chrome.storage.local.set({ [key]: value });
  };
  return [chosen, choose];
}
