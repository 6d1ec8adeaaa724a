// Imports tests from other tools, and exports flows.

import { useEffect, useRef, useState } from "preact/hooks";
import type { Answer, Queries } from "../messages";
import { Confirm } from "../shared/confirm";
import { saveAs } from "../shared/download";
import { Alert } from "../shared/failure";
import { count, Prose } from "../shared/text";
import { ask } from "./worker";

/** A larger file would not fit into one message once it is encoded as base64. */
const LARGEST_MIB = 45;

const FORMATS = {
  "playwright-ts": "Playwright, TypeScript",
  "playwright-js": "Playwright, JavaScript",
  "playwright-python": "Playwright, Python",
  "playwright-java": "Playwright, Java",
  "playwright-csharp": "Playwright, C#",
  portable: "Portable JSON, with its files",
  recorder: "DevTools Recorder JSON",
  "github-actions": "GitHub Actions workflow",
};
const BROWSERS = { chromium: "Chromium", firefox: "Firefox", webkit: "WebKit" };

/** `flows` is how many flows are listed above it. */
export function ImportButton({ flows }: { flows: number }) {
  const field = useRef<HTMLInputElement>(null);
  const [last, setLast] = useState<{ file: File; answer: Answer<Queries["import"]["result"]> }>();
  const importFile = async (file: File, replace: boolean) => {
    const refusal = { message: `${file.name} cannot be read, or is larger than ${LARGEST_MIB} MiB.` };
    const content = file.size > LARGEST_MIB << 20 ? null : await inBase64(file);
    const failure = { ...refusal, remedy: "Use `surefoot import` in a terminal." };
    setLast({
      file,
      answer: content === null ? { failure } : await ask("import", { name: file.name, content, replace }),
    });
  };
  const onChange = async ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
    const [file] = currentTarget.files ?? [];
    if (file) await importFile(file, false);
    // Clear the field, so that choosing the same file again fires another `change` event.
    currentTarget.value = "";
  };
  const outcome = useRef<HTMLDivElement>(null);
  // The list above grows after an import, which pushes the outcome down once more.
  useEffect(() => outcome.current?.scrollIntoView({ block: "nearest" }), [last, flows]);
  const result = last && "result" in last.answer ? last.answer.result : undefined;
  return (
    <>
      <div class="actions">
        <button type="button" onClick={() => field.current?.click()}>
          Import…
        </button>
        <span class="hint">Selenium IDE, Katalon Recorder, UI.Vision, DevTools Recorder or portable JSON</span>
        <input type="file" accept=".side,.json,.html,.htm,.krecorder" hidden ref={field} onChange={onChange} />
      </div>
      {last && (
        <div ref={outcome}>
          {"failure" in last.answer && <Alert failure={last.answer.failure} />}
          {result && "taken" in result && (
            <Confirm action="Replace" onConfirm={() => importFile(last.file, true)} onCancel={() => setLast(undefined)}>
              There is already another file at <code>{result.taken}</code>. Replace it, and any others that are in the
              way?
            </Confirm>
          )}
          {result && "flows" in result && (
            <Done notices={result.notices}>{`Imported ${count(result.flows, "flow")}.`}</Done>
          )}
        </div>
      )}
    </>
  );
}

export function ExportForm({ file, isChanged }: { file: string; isChanged: boolean }) {
  const [to, setTo] = useState("playwright-ts");
  const [browser, setBrowser] = useState("chromium");
  const [answer, setAnswer] = useState<Answer<Queries["export"]["result"]>>();
  const takesBrowser = to.startsWith("playwright");
  const submit = async (event: Event) => {
    event.preventDefault();
    // Chromium is Playwright's default, so the export need not name it.
    const reply = await ask("export", { file, to, browser: takesBrowser && browser !== "chromium" ? browser : null });
    setAnswer(reply);
    if ("result" in reply) download(reply.result.name, reply.result.text);
  };
  return (
    <>
      <h2>Export</h2>
      <form class="fields" onSubmit={submit}>
        <Choice label="Format" choices={FORMATS} value={to} onChange={setTo} />
        {takesBrowser && <Choice label="Browser" choices={BROWSERS} value={browser} onChange={setBrowser} />}
        <div class="actions">
          <button type="submit" disabled={isChanged}>
            Download
          </button>
          {isChanged && <span class="hint">Save the flow first.</span>}
        </div>
      </form>
      {answer && "failure" in answer && <Alert failure={answer.failure} />}
      {answer && "result" in answer && (
        <Done notices={answer.result.notices}>{`Exported as ${answer.result.name}.`}</Done>
      )}
    </>
  );
}

interface ChoiceProps {
  label: string;
  choices: Record<string, string>;
  value: string;
  onChange(value: string): void;
}

function Choice({ label, choices, value, onChange }: ChoiceProps) {
  return (
    <div>
      <label for={`export-${label}`}>{label}</label>
      <select id={`export-${label}`} value={value} onChange={(event) => onChange(event.currentTarget.value)}>
        {Object.entries(choices).map(([choice, name]) => (
          <option key={choice} value={choice}>
            {name}
          </option>
        ))}
      </select>
    </div>
  );
}

function Done({ notices, children }: { notices: string[]; children: string }) {
  return (
    <div class="card passed" role="status">
      <p>{children}</p>
      {notices.map((notice) => (
        <p key={notice} class="hint">
          <Prose text={notice} />
        </p>
      ))}
    </div>
  );
}

/** Reads a file's raw bytes as base64. The host decodes the text, as it knows more encodings than `File.text`. */
function inBase64(file: File): Promise<string | null> {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onloadend = () => resolve(typeof reader.result === "string" ? (reader.result.split(",")[1] ?? "") : null);
    reader.readAsDataURL(file);
  });
}

function download(name: string, text: string): void {
  saveAs(URL.createObjectURL(new Blob([text], { type: "application/octet-stream" })), name);
}
