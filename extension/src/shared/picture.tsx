// A screenshot of a run, cut to its target until it is pressed.
import { useEffect, useRef, useState } from "preact/hooks";
import type { Answer } from "../messages";
import type { Shot } from "../protocol";
import { useTransport } from "./transport";

/** It is fetched when it scrolls into view, since a long run has hundreds. */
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
      <svg viewBox={isLarge ? `0 0 ${width} ${height}` : strip({ file, width, height, outline })} aria-hidden="true">
        {source && <image href={source} width={width} height={height} />}
        {outline && <rect {...outline} />}
      </svg>
    </button>
  );
}

/** The part around the target, at a size that can be read in a narrow panel. */
function strip({ width, height, outline }: Shot): string {
  const wide = outline ? Math.min(width, Math.max(440, outline.width + 40)) : width;
  const high = Math.min(height, wide / 5);
  const start = (from: number, length: number, shown: number, all: number) =>
    Math.max(0, Math.min(all - shown, from + length / 2 - shown / 2));
  const x = outline ? start(outline.x, outline.width, wide, width) : 0;
  const y = outline ? start(outline.y, outline.height, high, height) : 0;
  return `${x} ${y} ${wide} ${high}`;
}
