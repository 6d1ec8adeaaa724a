// The schedules, and what an admin can do with them.
import { useState } from "preact/hooks";
import type { Schedule } from "../../generated";
import { Awaited } from "../../shared/awaited";
import { Confirm } from "../../shared/confirm";
import { fileName } from "../../shared/text";
import { useAction } from "../action";
import { go, link } from "../address";
import { Badge, Empty, Heading } from "../parts";
import { OFTEN, useServer } from "../polling";
import { API, ask } from "../server";
import { useMe } from "../session";
import { JOB_STATUSES, type List } from "../shapes";
import { Table } from "../table";
import { Time } from "../time";
import { NewSchedule } from "./new-schedule";

export function SchedulesView() {
  const { isAdmin } = useMe();
  const [answer, refresh] = useServer<List<Schedule>>(`${API}/schedules`, 2 * OFTEN);
  const [isAdding, setAdding] = useState(false);
  const [nameToRemove, setNameToRemove] = useState<string>();
  const { act, errorAlert } = useAction();
  const pathOf = (name: string) => `${API}/schedules/${encodeURIComponent(name)}`;
  const remove = (name: string) => {
    setNameToRemove(undefined);
    void act(() => ask("DELETE", pathOf(name)), refresh);
  };
  const closeForm = () => {
    setAdding(false);
    refresh();
  };
  const actions = ({ name, isPaused }: Schedule) => {
    const post = (verb: string, onDone: () => void) => () => act(() => ask("POST", `${pathOf(name)}/${verb}`), onDone);
    const button = (label: string, onClick: () => void) => (
      <button type="button" class="small" aria-label={`${label}: ${name}`} onClick={onClick}>
        {label}
      </button>
    );
    return (
      <span class="together">
        {button(
          "Run now",
          post("run", () => go("jobs", { schedule: name })),
        )}
        {isPaused ? button("Resume", post("resume", refresh)) : button("Pause", post("pause", refresh))}
        {button("Remove", () => setNameToRemove(name))}
      </span>
    );
  };
  return (
    <>
      <Heading title="Schedules">
        {isAdmin && (
          <button type="button" aria-expanded={isAdding} onClick={() => setAdding(!isAdding)}>
            New schedule
          </button>
        )}
      </Heading>
      {isAdding && <NewSchedule onClose={closeForm} />}
      {nameToRemove && (
        <Confirm
          key={nameToRemove}
          action="Remove"
          onConfirm={() => remove(nameToRemove)}
          onCancel={() => setNameToRemove(undefined)}
        >
          Remove the schedule {nameToRemove}? Its past runs stay.
        </Confirm>
      )}
      <Awaited answer={answer}>
        {({ items }) =>
          items.length > 0 ? (
            <Table
              label="Schedules"
              rows={items}
              keyOf={({ name }) => name}
              columns={{ ...COLUMNS, Actions: isAdmin && actions }}
            />
          ) : (
            <Empty title="No schedules yet">
              {'To run a folder each night, run `surefoot schedule add nightly FOLDER --cron "0 2 * * *"`.'}
            </Empty>
          )
        }
      </Awaited>
      {errorAlert}
    </>
  );
}

const COLUMNS = {
  Schedule: ({ name, flows: { paths, tags, pool } }: Schedule) => (
    <>
      <a href={link("jobs", { schedule: name })}>{name}</a>
      <small title={paths.join("\n")}>
        {paths.map(fileName).join(", ")} {tags.length > 0 && `tagged ${tags.join(" or ")}`} · pool {pool}
      </small>
    </>
  ),
  When: ({ cron, description, timezone, catchUp }: Schedule) => (
    <div class="wraps">
      {description}
      <small>
        <code>{cron}</code> in {timezone} {catchUp && "· catches up"}
      </small>
    </div>
  ),
  "Last run": ({ lastMs, last }: Schedule) => (
    <span class="together wraps">
      {lastMs ? <Time ms={lastMs} /> : "Not yet due"}
      {JOB_STATUSES.map((status) => last[status] && <Badge key={status} status={status} number={last[status]} />)}
    </span>
  ),
  "Next run": ({ nextMs }: Schedule) => (nextMs ? <Time ms={nextMs} /> : <Badge status="paused" />),
};
