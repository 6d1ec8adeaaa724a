import { render } from "preact";
import { TransportContext } from "../shared/transport";
import { followAddress } from "./address";
import { App } from "./app";
import { transport } from "./server";

followAddress();
render(
  <TransportContext.Provider value={transport}>
    <App />
  </TransportContext.Provider>,
  document.body,
);
