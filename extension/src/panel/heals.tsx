// The heals that wait for a review, of one flow or of all.
import { useState } from "preact/hooks";
import type { Failure, HealSide, PendingHeal } from "../protocol";
import { Alert } from "./failure";
import { Awaited, useAnswer } from "./query";
import { MEANS, Picture } from "./result";
import { count, Fact } from "./text";
import { ask } from "./worker";

export function Heals({ file }: { file: string | null }) {
  const answer = useAnswer("heals", { file });
  return (
    <Awaited answer={answer}>
      {(heals) =>
        heals.length > 0 ? (
          <ul class="heals" aria-label="Heals">
            {heals.map((heal) => (
              <HealCard key={heal.id} heal={heal} showsFlow={file === null} />
            ))}
          </ul>
        ) : (
          <div class="empty">
            <h2>No heals to review</h2>
            <p>When a replay has to find a control again, it waits here. The flow changes only if you accept it.</p>
          </div>
        )
      }
    </Awaited>
  );
}

function HealCard({ heal, showsFlow }: { heal: PendingHeal; showsFlow: boolean }) {
  const { id, file, title, rung, confidence, successes, reasons, run } = heal;
  const [outcome, setOutcome] = useState<"deciding" | "accepted" | "rejected">();
  const [failure, setFailure] = useState<Failure>();
  const decide = async (accept: boolean) => {
    setOutcome("deciding");
    const answer = await ask("decide", { heal: id, file, accept });
    setFailure("failure" in answer ? answer.failure : undefined);
    setOutcome("failure" in answer ? undefined : accept ? "accepted" : "rejected");
  };
  const isBaseline = rung === "baseline";
  const isDecided = outcome === "accepted" || outcome === "rejected";
  return (
    <li class={`card ${outcome === "accepted" ? "passed" : isDecided ? "skipped" : "healed"}`}>
      <p class="lead">{title}</p>
      {showsFlow && (
        <p class="hint" title={file}>
          {file.split(/[\\/]/).pop()}
        </p>
      )}
      {!isDecided && (
        <>
          <Side label="Was" side={heal.old} run={run} />
          <Side label="Now" side={heal.new} run={run} />
          <dl class="facts">
            {!isBaseline && (
              <Fact label="Found">
                by {MEANS[rung]}, {Math.round(confidence * 100)}% sure; it has worked {count(successes, "time")}
              </Fact>
            )}
            <Fact label="Why">{reasons.join("; ")}</Fact>
          </dl>
          {failure && <Alert failure={failure} />}
          <div class="actions">
            <button type="button" class="primary" disabled={outcome === "deciding"} onClick={() => decide(true)}>
              Accept
            </button>
            <button type="button" disabled={outcome === "deciding"} onClick={() => decide(false)}>
              Reject
            </button>
          </div>
        </>
      )}
      <p role="status" hidden={!isDecided}>
        {outcome === "accepted" && `Accepted. The flow now has this ${isBaseline ? "baseline" : "control"}.`}
        {outcome === "rejected" && "Rejected. It will not be proposed again."}
      </p>
    </li>
  );
}

function Side({ label, side: { description, selector, shot }, run }: { label: string; side: HealSide; run: string }) {
  return (
    <>
      <dl class="facts">
        <Fact label={label}>
          {description}
          <br />
          <code>{selector}</code>
        </Fact>
      </dl>
      {shot ? (
        <Picture run={run} shot={shot} title={description} isWhole={!shot.outline} />
      ) : (
        <p class="hint">No picture was kept.</p>
      )}
    </>
  );
}
