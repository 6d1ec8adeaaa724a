import { useEffect, useState } from "preact/hooks";

/** A choice that local storage keeps. It is undefined until one is known. */
export function useRemembered(key: string): [unknown, (value: unknown) => void] {
  const [chosen, setChosen] = useState<unknown>();
  // The user may choose before the storage answers.
  useEffect(() => void chrome.storage.local.get(key).then((kept) => setChosen((now: unknown) => now ?? kept[key])), []);
  const choose = (value: unknown) => {
    setChosen(value);
    void chrome.storage.local.set({ [key]: value });
  };
  return [chosen, choose];
}
