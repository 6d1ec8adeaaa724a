// A heal that waits for a review, or was rejected in one.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { HealSummary, Side } from "../generated";
import type { Answer } from "../messages";
import type { Failure } from "../protocol";
import { Alert } from "./failure";
import { Picture } from "./picture";
import { Proof, RUNG_NAMES } from "./result";
import { count, Fact, fileName, pathIn } from "./text";
import { useTransport } from "./transport";

interface Props {
  heal: HealSummary;
  showsFlow: boolean;
  /** The paths of the flows folder. With them, flows of the same name in different folders can be told apart. */
  folders?: string[];
  canAccept?: boolean;
  /** Also whether a rejection can be taken back. */
  canReject?: boolean;
  /** Shown above the buttons. */
  children?: ComponentChildren;
}

type Standing = "pending" | "accepted" | "rejected" | "forgotten";

const TONES: Record<Standing, string> = {
  pending: "healed",
  accepted: "passed",
  rejected: "skipped",
  forgotten: "skipped",
};

export function HealCard({ heal, showsFlow, folders, canAccept = true, canReject = true, children }: Props) {
  const transport = useTransport();
  const { id, file, title, rung, confidence, successes, reasons, proof, run } = heal;
  const [standing, setStanding] = useState<Standing>(heal.status === "rejected" ? "rejected" : "pending");
  const [isBusy, setBusy] = useState(false);
  const [failure, setFailure] = useState<Failure>();
  async function change<Result>(request: Promise<Answer<Result>>, next: (result: Result) => Standing) {
    setBusy(true);
    const answer = await request;
    setBusy(false);
    setFailure("failure" in answer ? answer.failure : undefined);
    if ("result" in answer) setStanding(next(answer.result));
  }
  const decide = (accept: boolean) =>
    change(transport.decide({ heal: id, file, accept }), () => (accept ? "accepted" : "rejected"));
  const restore = () =>
    change(transport.restore({ heal: id, file }), ({ isPending }) => (isPending ? "pending" : "forgotten"));
  const subject = rung === "baseline" || rung === "outcome" ? rung : "control";
  // In a list of rejections, the user needs to see what was rejected.
  const showsDetails = standing === "pending" || (standing === "rejected" && heal.status === "rejected");
  const button = (label: string, onClick: () => void, kind?: string) => (
    <button key={label} type="button" class={kind} disabled={isBusy} onClick={onClick}>
      {label}
    </button>
  );
  const buttons = [
    standing === "pending" && canAccept && button("Accept", () => decide(true), "primary"),
    standing === "pending" && canReject && button("Reject", () => decide(false)),
    standing === "rejected" && canReject && button("Take it back", restore),
  ].filter(Boolean);
  return (
    <li class={`card ${TONES[standing]}`}>
      <p class="lead">{title}</p>
      {showsFlow && (
        <p class="hint" title={file}>
          {folders ? pathIn(folders, file) : fileName(file)}
        </p>
      )}
      {showsDetails && (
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
        </>
      )}
      <p role="status" hidden={standing === "pending"}>
        {standing === "accepted" && `Accepted. The flow now has this ${subject}.`}
        {standing === "rejected" && "Rejected. It will not be proposed again."}
        {standing === "forgotten" &&
          "Taken back, so a run may propose it again. Its step has since healed in another way, or was edited."}
      </p>
      {failure && <Alert failure={failure} />}
      {buttons.length > 0 && <div class="actions">{buttons}</div>}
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
