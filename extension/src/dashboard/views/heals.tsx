// The pending or the rejected heals: of all flows, of one, of one run, or of one step.

import type { PendingHeal, RunPage, StepEnd } from "../../generated";
import { Awaited } from "../../shared/awaited";
import { HealCard } from "../../shared/heal";
import { link, type Query, withQuery } from "../address";
import { useFolders, usePathOf } from "../folder";
import { Empty, Heading } from "../parts";
import { ONCE, usePoll } from "../polling";
import { API, ask, type Reply } from "../server";
import { useMe } from "../session";
import type { List } from "../shapes";

export function HealsView({ query }: { query: Query }) {
  const { isAdmin } = useMe();
  const pathOf = usePathOf();
  const { file, run, step } = query;
  const areRejected = query.status === "rejected";
  // Load only once. If a refresh moved the cards under the pointer, the user could accept the wrong heal.
  const [answer] = usePoll(
    link("heals", query),
    () => load(query, pathOf),
    () => ONCE,
  );
  const owner = step ? "a step" : run ? "a run" : file && pathOf(file);
  return (
    <>
      <Heading title={owner ? `Heals of ${owner}` : "Heals"}>
        {owner && <a href={link("heals", { status: query.status })}>All heals</a>}
      </Heading>
      <nav class="choices" aria-label="Heals">
        <a href={link("heals", { ...query, status: null })} aria-current={areRejected ? undefined : "page"}>
          Pending
        </a>
        <a href={link("heals", { ...query, status: "rejected" })} aria-current={areRejected ? "page" : undefined}>
          Rejected
        </a>
      </nav>
      {!isAdmin && <p class="hint">Only an admin's token can decide on a heal.</p>}
      <Awaited answer={answer}>
        {(heals) =>
          heals.length > 0 ? (
            <ul class="heals" aria-label="Heals">
              {heals.map((heal) => (
                <Card key={heal.id + heal.status} heal={heal} />
              ))}
            </ul>
          ) : areRejected ? (
            <Empty title="No rejected heals">A heal that is rejected is listed here, and can be taken back.</Empty>
          ) : (
            <Empty title="No heals to review">
              {owner
                ? "A heal ends when it is accepted or rejected, and when its step is edited or fails."
                : "When a run has to find a control again, it waits here. Only a flow that was recorded, or learned with `surefoot learn FLOW`, can heal."}
            </Empty>
          )
        }
      </Awaited>
    </>
  );
}

/** Returns the ids of the heals that a step made or used. */
export function healIds({ heal, comparison }: StepEnd): string[] {
  return [heal?.id, heal?.outcome?.id, comparison?.id].flatMap((id) => id ?? []);
}

async function load(
  { status, file, run, step }: Query,
  pathOf: (file: string) => string,
): Promise<Reply<PendingHeal[]>> {
  const reply = await ask<List<PendingHeal>>("GET", withQuery(`${API}/heals`, { status }));
  if ("failure" in reply) return reply;
  const isIn = (heal: PendingHeal, file: string | null) => file !== null && pathOf(heal.file) === pathOf(file);
  const heals = reply.result.items;
  if (!run) return { result: heals.filter((heal) => (!file || isIn(heal, file)) && (!step || heal.step === step)) };

  const page = await ask<RunPage>("GET", `dashboard/runs/${encodeURIComponent(run)}`);
  if ("failure" in page) return page;
  // A later run may have replaced the step's heal with one of another id. A called flow keeps its heals under its own
  // file, which the run does not name, so there the step's own id and its title must do.
  const isOf = (heal: PendingHeal, result: StepEnd) =>
    healIds(result).includes(heal.id) ||
    (result.id === heal.step && isIn(heal, page.result.summary.file)) ||
    (result.id.endsWith(`/${heal.step}`) && result.title === heal.title && !heals.some(isNamedBy(result)));
  const isNamedBy = (result: StepEnd) => (heal: PendingHeal) => healIds(result).includes(heal.id);
  const steps = page.result.run.steps.filter((result) => healIds(result).length > 0 && (!step || result.id === step));
  return { result: heals.filter((heal) => steps.some((result) => isOf(heal, result))) };
}

function Card({ heal }: { heal: PendingHeal }) {
  const { isAdmin } = useMe();
  const [folders, pathOf] = [useFolders(), usePathOf()];
  const isInFolder = !/^(\/|\w:)/.test(pathOf(heal.file));
  return (
    <HealCard heal={heal} showsFlow folders={folders} canAccept={isAdmin && heal.canAccept} canReject={isAdmin}>
      <p>
        {heal.report ? <a href={link(`runs/${heal.run}`)}>The run that made it</a> : "Its run is not in the history."}
      </p>
      {!heal.canAccept &&
        (isInFolder ? (
          <p>Its flow is no longer in the flows folder. The heal can be accepted once the file is back.</p>
        ) : (
          <p>
            Its flow is not on this server. To accept it, run <code>surefoot heals accept {heal.id}</code> on the
            machine that has that file.
          </p>
        ))}
    </HealCard>
  );
}
