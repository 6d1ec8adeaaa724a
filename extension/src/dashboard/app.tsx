// The dashboard's shell: the header, the navigation and the current view.
import type { ComponentType } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { FlowsFolder, Token } from "../generated";
import { Awaited } from "../shared/awaited";
import { Prose } from "../shared/text";
import { address, link, type Query } from "./address";
import { Folder } from "./folder";
import { Empty } from "./parts";
import { OFTEN, ONCE, outages, useServer } from "./polling";
import { API } from "./server";
import { Me, session, signOut } from "./session";
import { FlowsView } from "./views/flows";
import { HealsView } from "./views/heals";
import { HistoryView } from "./views/history";
import { JobView } from "./views/job";
import { JobsView } from "./views/jobs";
import { Overview } from "./views/overview";
import { RunView } from "./views/run";
import { SchedulesView } from "./views/schedules";
import { SignIn } from "./views/sign-in";
import { SpendView } from "./views/spend";
import { WorkersView } from "./views/workers";

const VIEWS: {
  path: string;
  name: string;
  All: ComponentType<{ query: Query }>;
  One?: ComponentType<{ id: string }>;
}[] = [
  { path: "", name: "Overview", All: Overview },
  { path: "runs", name: "History", All: HistoryView, One: RunView },
  { path: "jobs", name: "Jobs", All: JobsView, One: JobView },
  { path: "flows", name: "Flows", All: FlowsView },
  { path: "heals", name: "Heals", All: HealsView },
  { path: "schedules", name: "Schedules", All: SchedulesView },
  { path: "workers", name: "Workers", All: WorkersView },
  { path: "spend", name: "Spend", All: SpendView },
];

export function App() {
  const { token, wasRefused } = session.use();
  return token ? <Dashboard key={token} /> : <SignIn wasRefused={wasRefused} />;
}

function Dashboard() {
  const { view, id, query } = address.use();
  // Polling here also detects an outage or an expired token on views that do not poll.
  const [me] = useServer<Token>(`${API}/me`, 2 * OFTEN);
  const [folder] = useServer<FlowsFolder>("dashboard/folder", ONCE);
  const main = useRef<HTMLElement>(null);
  // Move the focus to the top of the new view, as a page load would, for keyboard and screen reader users.
  useLayoutEffect(() => {
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [view, id, query.cursor]);
  const { All, One } = VIEWS.find(({ path }) => path === view) ?? {};
  return (
    <>
      <header>
        <strong>Surefoot</strong>
        <nav aria-label="Views">
          {VIEWS.map(({ path, name }) => (
            <a key={path} href={link(path)} aria-current={path === view ? "page" : undefined}>
              {name}
            </a>
          ))}
        </nav>
        <span class="hint">{me && "result" in me && me.result.name + (me.result.isAdmin ? "" : " (member)")}</span>
        <button type="button" class="small" onClick={() => signOut({ wasRefused: false })}>
          Sign out
        </button>
      </header>
      <Outage />
      <main ref={main} tabIndex={-1}>
        <Awaited answer={folder && me}>
          {(token) => (
            <Me.Provider value={token}>
              <Folder.Provider value={folder && "result" in folder ? folder.result.paths : []}>
                {One && id ? (
                  <One key={id} id={id} />
                ) : All ? (
                  <All query={query} />
                ) : (
                  <Empty title="There is no such page">Choose one above.</Empty>
                )}
              </Folder.Provider>
            </Me.Provider>
          )}
        </Awaited>
      </main>
    </>
  );
}

function Outage() {
  const [outage] = outages.use();
  return outage ? (
    <p class="outage failed" role="alert">
      <strong>{outage.failure.message}</strong> <Prose text={outage.failure.remedy ?? ""} /> This page keeps trying, and
      until then may be out of date.
    </p>
  ) : null;
}
