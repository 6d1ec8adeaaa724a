// The heals that wait for a review and those that were rejected, of one flow or of all.
import type { HealSummary } from "../generated";
import type { State } from "../messages";
import { Awaited } from "../shared/awaited";
import { HealCard } from "../shared/heal";
import { useAnswer } from "./query";

export function Heals({ file, library }: { file: string | null; library: State["library"] }) {
  const [pending, rejected] = [useAnswer("heals", { file }), useAnswer("rejected", { file })];
  const folders = library.type === "ready" ? [library.library.folder] : undefined;
  const list = (label: string, heals: HealSummary[]) => (
    <ul class="heals" aria-label={label}>
      {heals.map((heal) => (
        <HealCard key={heal.id} heal={heal} showsFlow={heal.file !== file} folders={folders} />
      ))}
    </ul>
  );
  return (
    <>
      <Awaited answer={pending}>
        {(heals) =>
          heals.length > 0 ? (
            list("Heals", heals)
          ) : (
            <div class="empty">
              <h2>No heals to review</h2>
              <p>When a replay has to find a control again, it waits here. The flow changes only if you accept it.</p>
            </div>
          )
        }
      </Awaited>
      {rejected && "result" in rejected && rejected.result.length > 0 && (
        <details>
          <summary>Rejected ({rejected.result.length})</summary>
          {list("Rejections", rejected.result)}
        </details>
      )}
    </>
  );
}
