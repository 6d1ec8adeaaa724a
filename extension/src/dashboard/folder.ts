// The server's flows folder. Flows are shown by their path in it, because files in two folders may have one name.
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { pathIn } from "../shared/text";

export const Folder = createContext<string[]>([]);

export const useFolders = () => useContext(Folder);

export function usePathOf(): (file: string) => string {
  const folders = useFolders();
  return (file) => pathIn(folders, file);
}
