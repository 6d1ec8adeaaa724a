/** Downloads the content of an object URL as a file, and revokes the URL a minute later. */
export function saveAs(href: string, name: string): void {
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
