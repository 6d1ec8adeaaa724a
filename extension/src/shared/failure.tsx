import { type ComponentChildren, Fragment } from "preact";
import type { Failure } from "../protocol";
import { Fact, Prose } from "./text";

export function Alert({ failure, children }: { failure: Failure; children?: ComponentChildren }) {
  return (
    <div class="card failed" role="alert">
      <FailureDetails failure={failure} />
      {children && <div class="actions">{children}</div>}
    </div>
  );
}

/** Shows what went wrong, what each search method (rung) proposed and why that was refused, and what to do next. */
export function FailureDetails({ failure }: { failure: Failure }) {
  const { message, sought, expected, actual, attempts = [], remedy } = failure;
  return (
    <>
      <p class="lead">
        <Prose text={message} />
      </p>
      <dl class="facts">
        <Fact label="Sought">{sought}</Fact>
        <Fact label="Expected">{expected}</Fact>
        <Fact label="Actual">{actual}</Fact>
      </dl>
      {attempts.length > 0 && (
        <dl class="attempts">
          {attempts.map(({ rung, proposal, refusal }, index) => (
            <Fragment key={index}>
              {rung !== attempts[index - 1]?.rung && <dt>Tried by {rung}</dt>}
              <dd>
                {proposal && <code>{proposal}</code>} <Prose text={refusal} />
              </dd>
            </Fragment>
          ))}
        </dl>
      )}
      {remedy && (
        <p>
          <Prose text={remedy} />
        </p>
      )}
    </>
  );
}
