// What a recorded document's isolated world holds. The page's own scripts can see neither.
import type { FramePlace, RecorderOptions } from "./messages";
import type { Observation, Target, Viewport } from "./protocol";

declare global {
  /** The page core, from core-wasm.js or core-js.js. */
  var surefoot: {
    startRecording(options: RecorderOptions, emit: (observation: Observation) => void): void;
    stopRecording(): void;
    describeFrame(element: Element, testIdAttributes: string[]): Target;
  };

  /** From content.js. */
  var surefootRecorder: {
    /** Returns null if the page core is not there. */
    start(options: RecorderOptions): Viewport | null;
    place(): FramePlace;
    describeChild(frameId: number, place: FramePlace, testIdAttributes: string[]): Target | null;
  };
}
