import { render } from "preact";
import { FAILURES_PARAMETER } from "../messages";
import { type Transport, TransportContext } from "../shared/transport";
import { App } from "./app";
import { FailuresPage } from "./failures";
import { ask } from "./worker";

const transport: Transport = {
  shot: (fields) => ask("shot", fields),
  decide: (fields) => ask("decide", fields),
  restore: (fields) => ask("restore", fields),
};
const since = new URLSearchParams(location.search).get(FAILURES_PARAMETER);

render(
  <TransportContext.Provider value={transport}>
    {since ? <FailuresPage since={Number(since)} /> : <App />}
  </TransportContext.Provider>,
  document.body,
);
