// The page of one job, which updates live while the job runs.
import type { Answer, Job, JobProgress } from "../../generated";
import { Awaited, Loading } from "../../shared/awaited";
import { Ending } from "../../shared/cards";
import { ConfirmationCard } from "../../shared/confirmation";
import { Alert } from "../../shared/failure";
import { dollars, duration, Fact } from "../../shared/text";
import { useAction } from "../action";
import { link } from "../address";
import { Heading, RunsOf } from "../parts";
import { OFTEN, ONCE, usePoll } from "../polling";
import { NoWorker, usePools } from "../pools";
import { API, ask, type Reply } from "../server";
import { useMe } from "../session";
import { Time } from "../time";
import { JobBadge, timeOf } from "./jobs";
import { isExplained, Timeline } from "./timeline";

const LIVE_MS = 500;

export function JobView({ id }: { id: string }) {
  const [answer, refresh] = usePoll<JobProgress>(id, (last) => loadMore(id, last), pauseAfter);
  return <Awaited answer={answer}>{(progress) => <Progress {...progress} refresh={refresh} />}</Awaited>;
}

async function loadMore(id: string, last: JobProgress | undefined): Promise<Reply<JobProgress>> {
  const known = last?.events ?? [];
  const reply = await ask<JobProgress>("GET", `dashboard/jobs/${id}?after=${known.at(-1)?.number ?? 0}`);
  return "result" in reply ? { result: { ...reply.result, events: [...known, ...reply.result.events] } } : reply;
}

/**
 * Returns the delay before the next poll. A long job's events arrive in several responses, so polling continues until
 * the "ended" event has arrived, even if the job's status is already final.
 */
function pauseAfter({ job, events }: JobProgress): number {
  if (job.endedMs === null || events.at(-1)?.type !== "ended") return LIVE_MS;
  return job.webhook === "pending" ? OFTEN : ONCE;
}

function Progress({ job, events, result, refresh }: JobProgress & { refresh(): void }) {
  const me = useMe();
  const { act, errorAlert } = useAction();
  const { id, status, question, failure } = job;
  const isOwn = me.isAdmin || job.token === me.name;
  const hasEnded = job.endedMs !== null;
  const post = (path: string, body?: object) => act(() => ask("POST", `${API}/${path}`, body), refresh);
  const confirm = (answer: Answer) => post(`ai-navigate/${id}/confirm`, { question: question?.number, answer });
  return (
    <>
      <Heading title={job.name}>
        <span role="status">
          <JobBadge job={job} />
        </span>
      </Heading>
      <div class="detail">
        <aside>
          <Facts job={job} />
          {!hasEnded && isOwn && (
            <div class="actions">
              <button type="button" class="danger" disabled={job.isStopping} onClick={() => post(`jobs/${id}/cancel`)}>
                {job.isStopping ? "Stopping…" : "Cancel job"}
              </button>
            </div>
          )}
        </aside>
        <div>
          <Timeline events={events} isTask={job.kind === "task"} />
          {question && isOwn && <ConfirmationCard key={question.number} confirmation={question} onAnswer={confirm} />}
          {question && !isOwn && <p class="hint">Only an admin, or the token that started this job, can answer.</p>}
          {status === "queued" && <Waiting job={job} />}
          {status === "running" && !question && <Loading>Running</Loading>}
          {hasEnded && result && <Ending end={result} steps={events.filter(({ type }) => type === "action").length} />}
          {hasEnded && status !== "cancelled" && !result && failure && !isExplained(failure, events) && (
            <Alert failure={failure} />
          )}
        </div>
      </div>
      {errorAlert}
    </>
  );
}

function Facts({ job }: { job: Job }) {
  const { startedMs, endedMs, pool, worker, schedule, token, spent, webhook, run } = job;
  return (
    <dl class="facts">
      <Fact label="Due">
        <Time ms={timeOf(job)} />
      </Fact>
      <Fact label="Took">{startedMs && endedMs && duration(endedMs - startedMs)}</Fact>
      <Fact label="Pool">{pool}</Fact>
      <Fact label="Worker">{worker && <RunsOf filter="worker" name={worker} />}</Fact>
      <Fact label="Schedule">{schedule && <RunsOf filter="schedule" name={schedule} />}</Fact>
      <Fact label="Token">{token}</Fact>
      <Fact label="Models">{spent > 0 ? dollars(spent) : null}</Fact>
      <Fact label="Webhook">{webhook}</Fact>
      <Fact label="Run">{endedMs && run && <a href={link(`runs/${run}`)}>Open the run</a>}</Fact>
    </dl>
  );
}

function Waiting({ job }: { job: Job }) {
  return usePools().isStuck(job) ? (
    <NoWorker pool={job.pool} lane={job.lane} />
  ) : (
    <Loading>Waiting for a worker</Loading>
  );
}
