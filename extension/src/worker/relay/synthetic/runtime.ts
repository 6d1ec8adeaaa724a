// Emulates the DevTools protocol's contexts, remote objects and calls, as far as the engine needs them for the page
// core.
import { CORE, type Held, type Value } from "../../../synthetic/messages";
import { cannot, coreMethod, gone } from "../protocol";
import type { Params } from "../types";
import type { Document, Documents } from "./documents";
import type { Frames } from "./frames";

const PREFIX = "held:";

/** Returns whether the object id was issued by this class, and not by the debugger before it was detached. */
export function isOurObject(objectId: string): boolean {
  return objectId.startsWith(PREFIX);
}

export class Runtime {
  // Our ids are negative, because the engine may still hold positive ones from the debugger.
  private lastNumber = 0;
  private readonly contexts = new Map<number, Document>();
  private readonly nodes = new Map<number, string>();

  constructor(
    private readonly documents: Documents,
    private readonly frames: Frames,
  ) {}

  async createWorld(frame: string): Promise<object> {
    const document = await this.documents.in(this.frames.numberOf(frame));
    this.contexts.set(--this.lastNumber, document);
    return { executionContextId: this.lastNumber };
  }

  /**
   * Handles `Runtime.evaluate`, which the engine uses only to load the page core. The expression is not run. The
   * extension injects its own copy of the core from a file instead.
   */
  async loadCore({ contextId, expression }: Params): Promise<object> {
    if (!expression.endsWith("&& surefoot")) throw cannot("run a script in the page");
    const document = this.contexts.get(contextId);
    if (!document) throw gone();
    await this.documents.load(document);
    return { result: remote(document, { held: CORE }) };
  }

  async call(params: Params): Promise<object> {
    const [[document, held], method] = [this.find(params.objectId), coreMethod(params)];
    if (held !== CORE || !method) throw cannot("run a script in the page");
    const values = (params.arguments ?? []).map(({ objectId, value }: Params): Value => {
      if (objectId === undefined) return { value };
      const [owner, held] = this.find(objectId);
      if (owner !== document) throw gone();
      return { held };
    });
    const result = await this.documents.ask(document, "call", { method, values, byValue: !!params.returnByValue });
    if ("thrown" in result) return { result: { type: "undefined" }, exceptionDetails: { text: result.thrown } };
    return { result: remote(document, result) };
  }

  async describeFrame({ objectId }: Params): Promise<object> {
    return { node: { frameId: this.frames.name(await this.frames.shownBy(...this.find(objectId))) } };
  }

  /** Registers a node, and returns a `backendNodeId` that `resolveNode` accepts. */
  nameNode(document: Document, held: Held): number {
    this.nodes.set(--this.lastNumber, objectIdOf(document, held));
    return this.lastNumber;
  }

  resolveNode({ backendNodeId }: Params): object {
    const objectId = this.nodes.get(backendNodeId);
    if (!objectId) throw gone();
    return { object: { type: "object", objectId } };
  }

  private find(objectId: string): [Document, Held] {
    const [, documentId = "", held] = objectId.split(":");
    return [this.documents.named(documentId), Number(held)];
  }
}

function remote(document: Document, value: Value): object {
  return "held" in value
    ? { type: "object", objectId: objectIdOf(document, value.held) }
    : { type: typeof value.value, value: value.value };
}

function objectIdOf({ documentId }: Document, held: Held): string {
  return `${PREFIX}${documentId}:${held}`;
}
