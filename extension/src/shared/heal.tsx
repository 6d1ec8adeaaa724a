// A heal that waits for a review.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { HealSummary, Side } from "../generated";
import type { Failure } from "../protocol";
import { Alert } from "./failure";
import { Picture } from "./picture";
import { Proof, RUNG_NAMES } from "./result";
import { count, Fact, fileName } from "./text";
import { useTransport } from "./transport";

interface Props {
  heal: HealSummary;
  showsFlow: boolean;
  canAccept?: boolean;
  canReject?: boolean;
  /** Shown above the buttons. */
  children?: ComponentChildren;
}

export function HealCard({ heal, showsFlow, canAccept = true, canReject = true, children }: Props) {
  const transport = useTransport();
  const { id, file, title, rung, confidence, successes, reasons, proof, run } = heal;
  const [outcome, setOutcome] = useState<"deciding" | "accepted" | "rejected">();
  const [failure, setFailure] = useState<Failure>();
  const decide = async (accept: boolean) => {
    setOutcome("deciding");
    const answer = await transport.decide({ heal: id, file, accept });
    setFailure("failure" in answer ? answer.failure : undefined);
    setOutcome("failure" in answer ? undefined : accept ? "accepted" : "rejected");
  };
  const subject = rung === "baseline" || rung === "outcome" ? rung : "control";
  const isDecided = outcome === "accepted" || outcome === "rejected";
  return (
    <li class={`card ${outcome === "accepted" ? "passed" : isDecided ? "skipped" : "healed"}`}>
      <p class="lead">{title}</p>
      {showsFlow && (
        <p class="hint" title={file}>
          {fileName(file)}
        </p>
      )}
      {!isDecided && (
        <>
          <div class="sides">
            <HealSide label={subject === "outcome" ? "Expected" : "Was"} side={heal.old} run={run} />
            <HealSide label={subject === "outcome" ? "Actual" : "Now"} side={heal.new} run={run} />
          </div>
          <dl class="facts">
            {subject === "control" && (
              <Fact label="Found">
                by {RUNG_NAMES[rung]}, {Math.round(confidence * 100)}% sure; it has worked {count(successes, "time")}
              </Fact>
            )}
            <Fact label="Why">{reasons.join("; ")}</Fact>
            {subject === "control" && <Proof proof={proof} />}
          </dl>
          {children}
          {failure && <Alert failure={failure} />}
          <div class="actions" hidden={!canAccept && !canReject}>
            {canAccept && (
              <button type="button" class="primary" disabled={outcome === "deciding"} onClick={() => decide(true)}>
                Accept
              </button>
            )}
            {canReject && (
              <button type="button" disabled={outcome === "deciding"} onClick={() => decide(false)}>
                Reject
              </button>
            )}
          </div>
        </>
      )}
      <p role="status" hidden={!isDecided}>
        {outcome === "accepted" && `Accepted. The flow now has this ${subject}.`}
        {outcome === "rejected" && "Rejected. It will not be proposed again."}
      </p>
    </li>
  );
}

function HealSide({ label, side: { description, selector, shot }, run }: { label: string; side: Side; run: string }) {
  return (
    <div>
      <dl class="facts">
        <Fact label={label}>
          {description}
          {selector && <br />}
          {selector && <code>{selector}</code>}
        </Fact>
      </dl>
      {shot ? (
        <Picture run={run} shot={shot} title={description} isWhole={!shot.outline} />
      ) : (
        selector && <p class="hint">No picture was kept.</p>
      )}
    </div>
  );
}
