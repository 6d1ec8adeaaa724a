// The heals that wait for a review, of all flows, of one, or of one step.

import type { PendingHeal } from "../../generated";
import { Awaited } from "../../shared/awaited";
import { HealCard } from "../../shared/heal";
import { fileName } from "../../shared/text";
import { link, type Query } from "../address";
import { Empty, Heading } from "../parts";
import { ONCE, usePoll } from "../polling";
import { API, ask } from "../server";
import { useMe } from "../session";
import type { List } from "../shapes";

export function HealsView({ query: { file, step } }: { query: Query }) {
  const { isAdmin } = useMe();
  // Load only once. If a refresh moved the cards under the pointer, the user could accept the wrong heal.
  const [answer] = usePoll<List<PendingHeal>>(
    `${file} ${step}`,
    () => ask("GET", `${API}/heals`),
    () => ONCE,
  );
  const isSought = (heal: PendingHeal) => (!file || heal.file === file) && (!step || heal.step === step);
  const card = (heal: PendingHeal) => (
    <HealCard key={heal.id} heal={heal} showsFlow canAccept={isAdmin && heal.canAccept} canReject={isAdmin}>
      <p>
        <a href={link(`runs/${heal.run}`)}>The run that made it</a>
      </p>
      {!heal.canAccept && (
        <p>
          Its flow is not on this server. To accept it, run <code>surefoot heals accept {heal.id}</code> where the flow
          is.
        </p>
      )}
    </HealCard>
  );
  return (
    <>
      <Heading title={file ? `Heals of ${step ? "a step of " : ""}${fileName(file)}` : "Heals"}>
        {file && <a href={link("heals")}>All heals</a>}
      </Heading>
      {!isAdmin && <p class="hint">Only an admin's token can accept or reject a heal.</p>}
      <Awaited answer={answer}>
        {({ items }) =>
          items.some(isSought) ? (
            <ul class="heals" aria-label="Heals">
              {items.filter(isSought).map(card)}
            </ul>
          ) : (
            <Empty title="No heals to review">
              {file
                ? "A heal ends when it is accepted or rejected, and when its step is edited or fails."
                : "When a run has to find a control again, it waits here. Only a flow that was recorded, or learned with `surefoot learn FLOW`, can heal."}
            </Empty>
          )
        }
      </Awaited>
    </>
  );
}
