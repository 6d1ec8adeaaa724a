import { render } from "preact";
import { type Transport, TransportContext } from "../shared/transport";
import { App } from "./app";
import { ask } from "./worker";

const transport: Transport = { shot: (fields) => ask("shot", fields), decide: (fields) => ask("decide", fields) };

render(
  <TransportContext.Provider value={transport}>
    <App />
  </TransportContext.Provider>,
  document.body,
);
