// A screenshot from a run, cropped to the step's target until the user clicks it.
import { useEffect, useRef, useState } from "preact/hooks";
import type { Shot } from "../generated";
import type { Answer } from "../messages";
import { useTransport } from "./transport";

/** Loads the image only when it scrolls into view, because a long run has hundreds of screenshots. */
export function Picture({
  run,
  shot: { file, width, height, outline },
  title,
  isWhole = false,
}: {
  run: string;
  shot: Shot;
  title: string;
  isWhole?: boolean;
}) {
  const frame = useRef<HTMLButtonElement>(null);
  const transport = useTransport();
  const [answer, setAnswer] = useState<Answer<string>>();
  const source = answer && "result" in answer ? answer.result : undefined;
  const [isLarge, setLarge] = useState(isWhole);
  useEffect(() => {
    const observer = new IntersectionObserver(async (entries) => {
      if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
      observer.disconnect();
      setAnswer(await transport.shot({ run, file }));
    });
    if (frame.current && !answer) observer.observe(frame.current);
    return () => {
      observer.disconnect();
      if (source) URL.revokeObjectURL(source);
    };
  }, [answer]);
  if (answer && "failure" in answer) {
    return (
      <p class="hint">
        {answer.failure.message}{" "}
        <button type="button" class="small" onClick={() => setAnswer(undefined)}>
          Load again
        </button>
      </p>
    );
  }
  return (
    <button
      type="button"
      class="picture"
      ref={frame}
      aria-label={`Screenshot of: ${title}`}
      aria-expanded={isLarge}
      onClick={() => setLarge(!isLarge)}
    >
      <svg
        viewBox={isLarge ? `0 0 ${width} ${height}` : croppedViewBox({ file, width, height, outline })}
        aria-hidden="true"
      >
        {source && <image href={source} width={width} height={height} />}
        {outline && <rect {...outline} />}
      </svg>
    </button>
  );
}

/** Returns the SVG `viewBox` of a strip around the target, sized to be legible in a narrow panel. */
function croppedViewBox({ width, height, outline }: Shot): string {
  const wide = outline ? Math.min(width, Math.max(440, outline.width + 40)) : width;
  const high = Math.min(height, wide / 5);
  const start = (from: number, length: number, shown: number, all: number) =>
    Math.max(0, Math.min(all - shown, from + length / 2 - shown / 2));
  const x = outline ? start(outline.x, outline.width, wide, width) : 0;
  const y = outline ? start(outline.y, outline.height, high, height) : 0;
  return `${x} ${y} ${wide} ${high}`;
}
