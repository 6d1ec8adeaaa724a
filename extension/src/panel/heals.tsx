// The heals that wait for a review, of one flow or of all.
import { Awaited } from "../shared/awaited";
import { HealCard } from "../shared/heal";
import { useAnswer } from "./query";

export function Heals({ file }: { file: string | null }) {
  const answer = useAnswer("heals", { file });
  return (
    <Awaited answer={answer}>
      {(heals) =>
        heals.length > 0 ? (
          <ul class="heals" aria-label="Heals">
            {heals.map((heal) => (
              <HealCard key={heal.id} heal={heal} showsFlow={file === null} />
            ))}
          </ul>
        ) : (
          <div class="empty">
            <h2>No heals to review</h2>
            <p>When a replay has to find a control again, it waits here. The flow changes only if you accept it.</p>
          </div>
        )
      }
    </Awaited>
  );
}
