// What a repair asks, with its answers. The side panel and the window of `surefoot repair` both show this.
import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Difference, Pause, RepairAnswer, RepairPrompt } from "../generated";
import { Loading } from "./awaited";
import { FailureDetails } from "./failure";
import { Prose } from "./text";

type Word = Exclude<RepairAnswer["type"], "choose" | "pointAt">;

interface Props {
  prompt: RepairPrompt;
  onAnswer(answer: RepairAnswer): void;
}

export function RepairCard({ prompt, onAnswer }: Props) {
  const button = (type: Word, label: string, kind?: string) => (
    <AnswerButton key={label} kind={kind} onClick={() => onAnswer({ type })}>
      {label}
    </AnswerButton>
  );
  switch (prompt.type) {
    case "running":
      return <Loading>Replaying…</Loading>;
    case "paused":
      return <Paused key={`${prompt.number} ${prompt.title}`} pause={prompt} onAnswer={onAnswer} button={button} />;
    case "pointing":
      return (
        <Card lead="Click the control in the page.">
          <p class="hint">The page does not get that click. The step is then taken on that control.</p>
          <div class="actions">{button("cancel", "Cancel")}</div>
        </Card>
      );
    case "recording":
      return (
        <Card lead="Recording. Do it in the application.">
          <List lines={prompt.steps} />
          <div class="answers">
            {prompt.steps.length > 0 && [
              button("done", "Use these in place of the step", "primary"),
              button("keep", prompt.hasActed ? "Add these after the step" : "Add these, and try the step again"),
            ]}
            {button("cancel", "Cancel")}
          </div>
        </Card>
      );
    case "later":
      return (
        <Card lead={prompt.question}>
          <List lines={prompt.steps} />
          <div class="actions">{[button("yes", "Yes", "primary"), button("no", "No")]}</div>
        </Card>
      );
    case "confirm":
      return (
        <Card lead="Save these changes?">
          <Differences changes={prompt.changes} />
          {prompt.remarks.map((remark) => (
            <p key={remark} class="hint healed">
              <Prose text={remark} />
            </p>
          ))}
          <div class="actions">{[button("yes", "Save the changes", "primary"), button("no", "Discard them")]}</div>
        </Card>
      );
  }
}

/** The second click of a double click is ignored, because it would answer the next question. */
function AnswerButton({ kind, onClick, children }: { kind?: string; onClick(): void; children: ComponentChildren }) {
  return (
    <button type="button" class={kind} onClick={({ detail }) => detail < 2 && onClick()}>
      {children}
    </button>
  );
}

function Card({ lead, children }: { lead: string; children: ComponentChildren }) {
  const card = useRef<HTMLElement>(null);
  useEffect(() => card.current?.scrollIntoView({ block: "start" }), [lead]);
  return (
    <section ref={card} class="card running repair" aria-label="Repair">
      <p class="lead" role="status">
        {lead}
      </p>
      {children}
    </section>
  );
}

function List({ lines }: { lines: string[] }) {
  return (
    <ul class="listed" hidden={lines.length === 0}>
      {lines.map((line, index) => (
        <li key={index}>{line}</li>
      ))}
    </ul>
  );
}

interface PausedProps {
  pause: Pause;
  onAnswer(answer: RepairAnswer): void;
  button(type: Word, label: string, kind?: string): ComponentChildren;
}

function Paused({ pause, onAnswer, button }: PausedProps) {
  const { number, title, failure, recorded, candidates, accepts, canPoint, canEdit, isOnPixels, notice } = pause;
  const [isPointing, setPointing] = useState(false);
  return (
    <Card lead={`Step ${number}: ${title}`}>
      <div class="card failed">
        <FailureDetails failure={{ ...failure, sought: null, attempts: [] }} />
      </div>
      {recorded && (
        <figure>
          <figcaption>As it was recorded</figcaption>
          <img src={recorded} alt="The target as it was recorded" />
        </figure>
      )}
      {notice && (
        <p class="hint failed" role="alert">
          <Prose text={notice} />
        </p>
      )}
      <div class="answers">
        {accepts && (
          <AnswerButton kind="primary" onClick={() => onAnswer({ type: "accept" })}>
            Accept: {accepts}
          </AnswerButton>
        )}
        {candidates.map(({ description }, index) => (
          <AnswerButton key={index} onClick={() => onAnswer({ type: "choose", number: index + 1 })}>
            <span class="badge">{index + 1}</span> Use {description}
          </AnswerButton>
        ))}
      </div>
      <div class="actions">
        {canPoint && !isOnPixels && button("point", "Point at it")}
        {canPoint && isOnPixels && <AnswerButton onClick={() => setPointing(!isPointing)}>Point at it</AnswerButton>}
        {canEdit && button("record", "Do it another way")}
        {button("retry", pause.hasActed ? "Take it again" : "Try again")}
        {canEdit && [button("skip", "Skip"), button("delete", "Delete the step")]}
        {button("stop", "End the repair", "quiet")}
      </div>
      <Now pause={pause} onPoint={isPointing ? onAnswer : undefined} />
      {failure.attempts.length > 0 && (
        <details class="hint">
          <summary>What was tried</summary>
          <FailureDetails failure={{ message: "", attempts: failure.attempts }} />
        </details>
      )}
    </Card>
  );
}

/** The page or the screen, with the candidates outlined. With `onPoint`, a click on it is an answer. */
function Now({ pause: { now, candidates }, onPoint }: { pause: Pause; onPoint?(answer: RepairAnswer): void }) {
  const percent = (share: number) => `${100 * share}%`;
  const point = ({ clientX, clientY, currentTarget }: MouseEvent & { currentTarget: Element }) => {
    const { x, y, width, height } = currentTarget.getBoundingClientRect();
    onPoint?.({ type: "pointAt", x: (clientX - x) / width, y: (clientY - y) / height });
  };
  return now ? (
    <figure>
      <figcaption>{onPoint ? "Click the control in this picture" : "Now"}</figcaption>
      <button type="button" class="now" disabled={!onPoint} aria-label="The screen now" onClick={point}>
        <img src={now} alt="" />
        {candidates.map(({ area: { x, y, width, height } }, index) => (
          <span
            key={index}
            style={{ left: percent(x), top: percent(y), width: percent(width), height: percent(height) }}
          >
            <span class="badge">{index + 1}</span>
          </span>
        ))}
      </button>
    </figure>
  ) : null;
}

function Differences({ changes }: { changes: Difference[] }) {
  return (
    <ul class="differences" aria-label="Changes">
      {changes.map(({ file, number, old, new: now }, index) => (
        <li key={index}>
          <small>
            Step {number} of {file}
          </small>
          {old && <del>{old}</del>}
          {now && <ins>{now}</ins>}
        </li>
      ))}
    </ul>
  );
}
