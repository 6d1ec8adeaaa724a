// Emulates the DevTools protocol for one tab without the debugger. Only commands that the engine sends are supported.
import { Listeners } from "../listeners";
import { cannot } from "../protocol";
import type { Emit, Params } from "../types";
import { capture } from "./camera";
import { Documents } from "./documents";
import { Frames } from "./frames";
import { InputRouter } from "./input";
import { Navigation } from "./navigation";
import { Runtime } from "./runtime";
import { Traffic } from "./traffic";

/** Commands that succeed without doing anything, because what they enable is always on or does not apply here. */
const NO_OP_COMMANDS = new Set([
  "Debugger.setAsyncCallStackDepth",
  "Emulation.setFocusEmulationEnabled",
  "Input.setInterceptDrags",
  "Network.enable",
  "Page.enable",
  "Page.setInterceptFileChooserDialog",
  "Page.setLifecycleEventsEnabled",
  "Runtime.enable",
  "Runtime.runIfWaitingForDebugger",
  "Target.setAutoAttach",
]);

export class SyntheticTab {
  readonly navigation: Navigation;
  private readonly listeners = new Listeners();
  private readonly documents: Documents;
  private readonly commands: Record<string, (params: Params) => Promise<object>>;

  constructor(tabId: number, top: string, emit: Emit) {
    const documents = new Documents(tabId, this.listeners);
    const frames = new Frames(tabId, top, documents);
    const navigation = new Navigation(tabId, frames, emit, this.listeners);
    const runtime = new Runtime(documents, frames);
    const traffic = new Traffic(tabId, frames, emit, this.listeners);
    const input = new InputRouter(documents, frames, (document, { input, isMultiple }) =>
      emit("Page.fileChooserOpened", {
        frameId: frames.name(document.frameId),
        mode: isMultiple ? "selectMultiple" : "selectSingle",
        backendNodeId: runtime.nameNode(document, input),
      }),
    );
    const give: InputRouter["give"] = (what) => {
      traffic.claimDownloads();
      return input.give(what);
    };
    this.documents = documents;
    this.navigation = navigation;
    this.commands = {
      "Page.getFrameTree": async () => ({ frameTree: { frame: await navigation.describeTop() }, isSynthetic: true }),
      "Page.navigate": ({ url }) => navigation.navigate(url),
      "Page.reload": () => chrome.tabs.reload(tabId).then(() => ({})),
      "Page.getNavigationHistory": () => navigation.history(),
      "Page.navigateToHistoryEntry": ({ entryId }) => navigation.go(entryId),
      "Page.bringToFront": () => chrome.tabs.update(tabId, { active: true }).then(() => ({})),
      "Page.captureScreenshot": (params) => capture(tabId, params),
      "Page.createIsolatedWorld": ({ frameId }) => runtime.createWorld(frameId),
      "Runtime.evaluate": (params) => runtime.loadCore(params),
      "Runtime.callFunctionOn": (params) => runtime.call(params),
      "DOM.describeNode": (params) => runtime.describeFrame(params),
      "DOM.resolveNode": async (params) => runtime.resolveNode(params),
      "Input.dispatchMouseEvent": (mouse) => give({ type: "mouse", mouse }),
      "Input.dispatchKeyEvent": (key) => give({ type: "key", key }),
      "Input.insertText": ({ text }) => give({ type: "text", text }),
    };
  }

  async send(method: string, params: Params): Promise<object> {
    if (NO_OP_COMMANDS.has(method)) return {};
    const command = this.commands[method];
    if (command) return command(params);
    throw cannot(method.startsWith("Emulation.") ? "set the viewport, locale or time zone" : `use ${method}`);
  }

  close(): void {
    this.listeners.removeAll();
    this.navigation.close();
    this.documents.close();
  }
}
