// The open flow's steps, with their results from the current or latest run.
import { useEffect, useRef, useState } from "preact/hooks";
import type { DraftView, Offer, Status, StepEnd, StepView } from "../generated";
import type { Run } from "../messages";
import { Confirm } from "../shared/confirm";
import { Alert } from "../shared/failure";
import { Mark, Outcome, ResultDetails } from "../shared/result";
import { type Mode, StepEditor } from "./step-editor";
import { edit, sendForTab } from "./worker";

const ANY_ROW = "in any row";

interface Props {
  flow: DraftView;
  run: Run | null;
  mode: Mode;
  /** The step whose editor is open. */
  selected: string | null;
  onSelect(step: string | null): void;
  onRunTo(step: string): void;
}

export function Steps(props: Props) {
  const { flow, run, mode } = props;
  if (flow.steps.length === 0) {
    return (
      <div class="empty">
        <h2>{mode === "recording" ? "Waiting for the first step" : "No steps"}</h2>
        <p>{mode === "recording" ? "Go to your application in this tab." : "Press Record, or add a step."}</p>
      </div>
    );
  }
  const failed = run?.steps.find(({ status }) => status === "failed")?.id;
  const latest = flow.cursor === null ? (failed ?? run?.current) : flow.steps[flow.cursor - 1]?.id;
  const runFailure = run?.end !== "stopped" && run?.end?.failure;
  return (
    <>
      {runFailure && <Alert failure={runFailure} />}
      <ol class="steps" aria-label="Steps">
        {flow.steps.map((step, index) => (
          <StepItem key={step.id} {...props} step={step} index={index} isFollowed={belongs(latest, step)} />
        ))}
      </ol>
    </>
  );
}

/** Returns whether `id` is this step's id or, for a call step, the id of a step inside the called flow. */
function belongs(id: string | null | undefined, step: StepView): boolean {
  return id === step.id || (step.isCall && Boolean(id?.startsWith(`${step.id}/`)));
}

/** Filters the results of a step that ran repeatedly in a loop: keeps heals, failures and the last iteration. */
function isWorthShowing(result: StepEnd, _: number, all: StepEnd[]): boolean {
  return Boolean(result.heal ?? result.failure) || all.findLast(({ id }) => id === result.id) === result;
}

function statusOf(step: StepView, run: Run | null, results: StepEnd[]): Status | "running" | undefined {
  if (belongs(run?.current, step) && !run?.end && run?.steps.at(-1)?.id !== run?.current) return "running";
  const worstFirst = ["failed", "healed", "passed", "skipped"] as const;
  return worstFirst.find((status) => results.some((result) => result.status === status));
}

function StepItem(props: Props & { step: StepView; index: number; isFollowed: boolean }) {
  const { flow, run, mode, selected, onSelect, step, index, isFollowed } = props;
  const item = useRef<HTMLLIElement>(null);
  const line = useRef<HTMLButtonElement>(null);
  const results = run?.steps.filter(({ id }) => belongs(id, step)) ?? [];
  const status = statusOf(step, run, results);
  // A step that takes any row says which one it took.
  const title = (step.title.includes(ANY_ROW) && results.at(-1)?.title) || step.title;
  const offers = mode === "replaying" ? [] : flow.offers.filter((offer) => offer.step === step.id);
  const isOpen = selected === step.id && mode !== "replaying";
  useEffect(() => {
    if (isFollowed) item.current?.scrollIntoView({ block: "nearest" });
  }, [isFollowed, status]);
  // An element loses the focus when it is moved in the DOM, so restore the focus afterwards.
  const wasMoved = useRef(false);
  useEffect(() => {
    if (wasMoved.current && document.activeElement === document.body) line.current?.focus();
    wasMoved.current = false;
  }, [index]);

  const beside = (by: number) => item.current?.parentElement?.children[index + by]?.querySelector("button");
  const move = (by: number) => {
    wasMoved.current = true;
    edit({ type: "move", step: step.id, by });
  };
  const remove = () => {
    (beside(1) ?? beside(-1))?.focus();
    edit({ type: "delete", step: step.id });
  };
  const close = () => {
    line.current?.focus();
    onSelect(null);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const by = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (by && !event.altKey) beside(by)?.focus();
    else if (by && mode !== "replaying") move(by);
    else if (event.key === "Delete" && mode !== "replaying") remove();
    else return;
    event.preventDefault();
  };
  const highlight = (id: string | null) => () => sendForTab((tabId) => ({ type: "highlight", tabId, step: id }));
  return (
    <li
      ref={item}
      class={[status, flow.cursor === index + 1 && index + 1 < flow.steps.length && "cursor"].filter(Boolean).join(" ")}
      style={{ marginLeft: `${Math.min(step.depth, 4) * 14}px` }}
      aria-current={status === "running" ? "step" : undefined}
    >
      <button
        type="button"
        class="line"
        ref={line}
        aria-expanded={isOpen}
        aria-keyshortcuts="Alt+ArrowUp Alt+ArrowDown Delete"
        onClick={() => onSelect(isOpen ? null : step.id)}
        onKeyDown={onKeyDown}
        onPointerEnter={highlight(step.id)}
        onPointerLeave={highlight(null)}
        onFocus={highlight(step.id)}
        onBlur={highlight(null)}
      >
        <Mark number={index + 1} status={status} />
        <span class="title">{title}</span>
        {!status && step.isOptional && <span class="tag">optional</span>}
        <Outcome status={status} />
      </button>
      {step.note && <p class="hint">{step.note}</p>}
      {step.warnings.map((warning) => (
        <p key={warning} class="hint healed">
          {warning}
        </p>
      ))}
      {offers.map((offer) => (
        <OfferLine key={offer.kind} offer={offer} />
      ))}
      {isOpen && <StepEditor {...props} onMove={move} onDelete={remove} onClose={close} />}
      {results.filter(isWorthShowing).map((result) => (
        <Result key={result.number} run={run} step={step} result={result} />
      ))}
    </li>
  );
}

function OfferLine({ offer }: { offer: Offer }) {
  const isUnique = offer.kind === "unique";
  return (
    <p class="hint">
      {isUnique ? "A second run would find this name taken." : "This is the same day in every run."}{" "}
      <button type="button" class="small" title={offer.instead} onClick={() => edit({ type: "accept", offer })}>
        {isUnique ? "Make it unique" : "Make it relative to today"}
      </button>
    </p>
  );
}

function Result({ run, step, result }: { run: Run | null; step: StepView; result: StepEnd }) {
  const [dropped, setDropped] = useState<string>();
  const varying = result.failure?.code === "rowGone" && run?.end ? step.rowKey : [];
  return (
    <>
      {step.isCall && (
        <p class="hint">
          {result.title}: {result.status}
        </p>
      )}
      <ResultDetails run={run?.id ?? null} result={result} />
      {varying.map((text) => (
        <button key={text} type="button" class="small" onClick={() => setDropped(text)}>
          This text varies: "{text}"
        </button>
      ))}
      {dropped && (
        <Confirm
          action="Take any such row"
          onConfirm={() => edit({ type: "varies", step: step.id, text: dropped })}
          onCancel={() => setDropped(undefined)}
        >
          The step will no longer look for "{dropped}". It will act on the first row that fits, which may be another
          record. To name another row instead, open the step and change its Row, or press Pick again.
        </Confirm>
      )}
    </>
  );
}
