// The schedules, and what an admin can do with them.
import { useState } from "preact/hooks";
import type { Schedule } from "../../generated";
import { Awaited } from "../../shared/awaited";
import { Confirm } from "../../shared/confirm";
import { useAction } from "../action";
import { go, link } from "../address";
import { usePathOf } from "../folder";
import { Badge, Empty, Heading } from "../parts";
import { itemsOf, OFTEN, useServer } from "../polling";
import { NoWorker, NoWorkerHint, usePools } from "../pools";
import { API, ask } from "../server";
import { useMe } from "../session";
import { JOB_STATUSES, type List } from "../shapes";
import { Table } from "../table";
import { Time } from "../time";
import { EditSchedule, NewSchedule, pathOfSchedule } from "./schedule-form";

export function SchedulesView() {
  const { isAdmin } = useMe();
  const [answer, refresh] = useServer<List<Schedule>>(`${API}/schedules`, 2 * OFTEN);
  const [form, setForm] = useState<Schedule | "new">();
  const [pathOf, { lacksWorker }] = [usePathOf(), usePools()];
  const idlePools = [...new Set(itemsOf(answer).map(({ flows }) => flows.pool))].filter((pool) => lacksWorker(pool));
  const [nameToRemove, setNameToRemove] = useState<string>();
  const { act, errorAlert } = useAction();
  const remove = (name: string) => {
    setNameToRemove(undefined);
    void act(() => ask("DELETE", pathOfSchedule(name)), refresh);
  };
  const closeForm = () => {
    setForm(undefined);
    refresh();
  };
  const edit = (schedule: Schedule) => {
    setForm(schedule);
    // The form is above the list, which may be long.
    scrollTo(0, 0);
  };
  const about = ({ name, flows: { paths, tags, pool } }: Schedule) => (
    <>
      <a href={link("jobs", { schedule: name })}>{name}</a>
      <small title={paths.join("\n")}>
        {paths.map((path) => (pathOf(path) === "." ? "all flows" : pathOf(path))).join(", ")}{" "}
        {tags.length > 0 && `tagged ${tags.join(" or ")}`} · pool {pool}
      </small>
      {lacksWorker(pool) && <NoWorkerHint />}
    </>
  );
  const actions = (schedule: Schedule) => {
    const { name, isPaused } = schedule;
    const post = (verb: string, onDone: () => void) => () =>
      act(() => ask("POST", `${pathOfSchedule(name)}/${verb}`), onDone);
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
        {button("Edit", () => edit(schedule))}
        {button("Remove", () => setNameToRemove(name))}
      </span>
    );
  };
  return (
    <>
      <Heading title="Schedules">
        {isAdmin && (
          <button
            type="button"
            aria-expanded={form === "new"}
            onClick={() => setForm(form === "new" ? undefined : "new")}
          >
            New schedule
          </button>
        )}
      </Heading>
      {form === "new" ? (
        <NewSchedule onClose={closeForm} />
      ) : (
        form && <EditSchedule key={form.name} schedule={form} onClose={closeForm} />
      )}
      {idlePools.map((pool) => (
        <NoWorker key={pool} pool={pool} />
      ))}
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
              columns={{ Schedule: about, ...COLUMNS, Actions: isAdmin && actions }}
            />
          ) : (
            <Empty title="No schedules yet">
              {isAdmin ? "Press New schedule to run flows at set times." : "Only an admin's token can add one."}
            </Empty>
          )
        }
      </Awaited>
      {errorAlert}
    </>
  );
}

const COLUMNS = {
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
      {lastMs ? <Time ms={lastMs} /> : "Not yet run"}
      {JOB_STATUSES.map((status) => last[status] && <Badge key={status} status={status} number={last[status]} />)}
    </span>
  ),
  "Next run": ({ nextMs }: Schedule) => (nextMs ? <Time ms={nextMs} /> : <Badge status="paused" />),
};
