// Each command is `[command, target, value]`.

const escaped = (text = "") => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

function table(title, commands, afterTarget = () => "") {
  const row = ([command, target, value]) =>
    `<tr><td>${command}</td><td>${escaped(target)}${afterTarget(escaped(target))}</td><td>${escaped(value)}</td></tr>`;
  return `<table><thead><tr><td colspan="3">${title}</td></tr></thead><tbody>${commands.map(row).join("\n")}</tbody></table>`;
}

/** A test case of the old Selenium IDE. */
export function selenese(url, commands) {
  return `<html><head><link rel="selenium.base" href="${url}" /></head><body>${table("Test", commands)}</body></html>`;
}

/** A suite of Katalon Recorder, with its test cases by name. */
export function katalon(tests) {
  const list = (target) => `<datalist><option>${target}</option></datalist>`;
  const tables = Object.entries(tests).map(([name, commands]) => table(name, commands, list));
  return `<html><head><title>Suite</title></head><body>${tables.join("\n")}</body></html>`;
}

/** A macro of UI.Vision. */
export function uiVision(commands) {
  const Commands = commands.map(([Command, Target = "", Value = ""]) => ({ Command, Target, Value }));
  return { CreationDate: "2024-1-2", Commands };
}
