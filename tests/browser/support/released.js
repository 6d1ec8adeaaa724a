// The application on which the files in tests/fixtures/released were written.
import { redirect } from "./contrast.js";

export const PASSWORD = "made-up-Pw7";

export const pages = (approve, archive) => ({
  "/": `<title>Sign in</title><form method="post" action="/session"><label>User <input name="user"></label>
    <label>Password <input name="password" type="password"></label><button>Sign in</button></form>`,
  "/session": (request, response) => redirect("/orders/17")(request, response.setHeader("set-cookie", "user=ada")),
  "/orders/17": `<h1>Order 17</h1><label>Carrier <select><option>Post<option>Courier</select></label>
    <p>${approve}<p>${archive}<p id="state">Open</p>
    <script>const approve = () => confirm("Approve it?") && fetch("/approve", { method: "POST" }).then(() => state.textContent = "Approved")</script>`,
  "/approve": (_, response) => response.end(),
});

export const ORIGINAL = [`<button id="a" onclick="approve()">Approve</button>`, `<button id="b">Archive</button>`];
export const REDESIGN = [
  `<a href="#" onclick="approve(); return false">Approve now</a>`,
  `<a href="#">Archive now</a>`,
];
