// Small pieces of text that several screens use.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Icon } from "./icon";

export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

export function duration(milliseconds: number): string {
  if (milliseconds < 1000) return `${milliseconds} ms`;
  if (milliseconds < 59_950) return `${(milliseconds / 1000).toFixed(1)} s`;
  const [seconds, minutes] = [Math.round(milliseconds / 1000), Math.round(milliseconds / 60_000)];
  return seconds < 3600
    ? `${Math.floor(seconds / 60)} min ${seconds % 60} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function dollars(amount: number): string {
  return `$${amount.toFixed(amount >= 1 || amount === 0 ? 2 : 4)}`;
}

export function fileName(path: string): string {
  return path.split(/[\\/]/).pop() ?? path;
}

/** Returns a file's path from the first of `folders` that holds it, and otherwise its whole path. */
export function pathIn(folders: string[], file: string): string {
  // On Windows, a path with its links resolved begins with \\?\.
  const plain = (path: string) =>
    path
      .replace(/^\\\\\?\\/, "")
      .replaceAll("\\", "/")
      .replace(/\/$/, "");
  const path = plain(file);
  const folder = folders.map(plain).find((folder) => `${path}/`.startsWith(`${folder}/`));
  return folder === undefined ? path : path.slice(folder.length + 1) || ".";
}

/** Formats a time relative to now, such as "5 minutes ago". */
export function ago(time: number): string {
  const minutes = Math.floor((Date.now() - time) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${count(minutes, "minute")} ago`;
  return minutes < 24 * 60
    ? `${count(Math.floor(minutes / 60), "hour")} ago`
    : `on ${new Date(time).toLocaleDateString()}`;
}

/** Renders text, with the parts between backticks as code. */
export function Prose({ text }: { text: string }) {
  return <>{text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>;
}

/** One row of a `<dl class="facts">`. It renders nothing if `children` is null or undefined. */
export function Fact({ label, children }: { label: string; children: ComponentChildren }) {
  if (children === null || children === undefined) return null;
  return (
    <>
      <dt>{label}</dt>
      <dd>{children}</dd>
    </>
  );
}

/** Shows a file path with a Copy button, because an extension may not open local files. */
export function Path({ label, path }: { label: string; path: string }) {
  const [copied, setCopied] = useState<string>();
  const copy = () => navigator.clipboard.writeText(path).then(() => setCopied(path));
  const action = copied === path ? "Copied" : `Copy the ${label.toLowerCase()}'s path`;
  return (
    <div class="path">
      <span>{label}</span>
      <code title={path}>
        <bdi dir="ltr">{path}</bdi>
      </code>
      <button
        type="button"
        class="quiet square"
        aria-label={action}
        title={action}
        onClick={copy}
        onBlur={() => setCopied(undefined)}
      >
        <Icon name={copied === path ? "passed" : "copy"} />
      </button>
    </div>
  );
}
