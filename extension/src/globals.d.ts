// The globals that Surefoot injects into a document's isolated world. The page's own scripts cannot see them.

import type { PickKind } from "./generated";
import type { FramePlace, RecorderOptions } from "./messages";
import type { Observation, Target, Viewport } from "./protocol";

declare global {
  /** The page core, from core-wasm.js or core-js.js. */
  var surefoot: {
    startRecording(options: RecorderOptions, emit: (observation: Observation) => void): void;
    stopRecording(): void;
    startPicking(options: RecorderOptions, kind: PickKind, done: (observation: Observation | null) => void): void;
    stopPicking(): void;
    highlight(selectors: object[]): boolean;
    pictureArea(element: number): object | null;
    describeFrame(element: Element, testIdAttributes: string[]): Target;
    view(): Viewport & { status?: number };
  };

  /** From content.js. */
  var surefootRecorder: {
    start(options: RecorderOptions): void;
    pick(options: RecorderOptions, kind: PickKind, token: string): void;
    outline(selectors: object[]): boolean;
    place(): FramePlace;
    describeChild(frameId: number, place: FramePlace, testIdAttributes: string[]): Target | null;
  };
}
