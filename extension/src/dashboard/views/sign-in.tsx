import { Alert } from "../../shared/failure";
import { useInheritedFocus } from "../../shared/focus";
import { Heading } from "../parts";
import { signIn, tokenIn } from "../session";

const REFUSED = {
  message: "The server does not accept that token.",
  remedy: "The token of a sign-in link ends when its server stops. Use the link that it printed last.",
};

export function SignIn({ wasRefused }: { wasRefused: boolean }) {
  const field = useInheritedFocus<HTMLInputElement>();
  const submit = (event: Event) => {
    event.preventDefault();
    const typed = field.current?.value.trim() ?? "";
    signIn(tokenIn(typed) ?? typed);
  };
  return (
    <main class="sign-in">
      <Heading title="Sign in" />
      {wasRefused && <Alert failure={REFUSED} />}
      <p>
        Open the link that <code>surefoot serve</code> printed, or paste it here. For a token that lasts, run{" "}
        <code>surefoot token add NAME</code>.
      </p>
      <form class="fields" onSubmit={submit}>
        <label>
          Token or sign-in link
          <input ref={field} type="password" autocomplete="off" required />
        </label>
        <div class="actions">
          <button type="submit" class="primary">
            Sign in
          </button>
        </div>
      </form>
    </main>
  );
}
