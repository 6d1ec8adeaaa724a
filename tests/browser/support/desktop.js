// A real TigerVNC server, a real Tk program on it, and noVNC in front of it.
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pipeline } from "node:stream";
import { promisify } from "node:util";
import { WebSocketServer } from "ws";
import { library } from "./libraries.js";
import { serve, until } from "./site.js";
import { root } from "./surefoot.js";

export const VNC_PASSWORD = "made-up1";

/** Starts an X server that also serves VNC on loopback. `env` holds its `DISPLAY` and its VNC password. */
export async function startScreen(t, work, size = "1000x700") {
  const passwords = work.write("vnc-passwd", execFileSync("tigervncpasswd", ["-f"], { input: VNC_PASSWORD }));
  const options = `-displayfd 3 -geometry ${size} -depth 24 -nolisten tcp -noreset -rfbport -1 -SecurityTypes VncAuth -UseBlacklist=0`;
  const socket = work.path("vnc.socket");
  const server = spawn("Xtigervnc", [...options.split(" "), "-rfbunixpath", socket, "-PasswordFile", passwords], {
    stdio: ["ignore", "ignore", "ignore", "pipe"],
  });
  // Xtigervnc cannot choose a free port itself, so listen on one here and forward it to the server's Unix socket.
  const relay = createServer({ noDelay: true }, (client) => pipeline(client, connect(socket), client, () => {}));
  t.after(() => server.kill());
  t.after(() => relay.close());
  await once(relay.listen(0, "127.0.0.1"), "listening");
  const [[number], { port }] = [await once(server.stdio[3], "data"), relay.address()];
  const env = { DISPLAY: `:${String(number).trim()}`, SUREFOOT_SECRET_VNC_PASSWORD: VNC_PASSWORD };
  const run = (program, ...args) =>
    promisify(execFile)(program, args.map(String), { env: { ...process.env, ...env, LC_ALL: "C.UTF-8" } });
  return { server, port, env, run, address: `vnc://127.0.0.1:${port}` };
}

/** Starts the Tk test program. `draw(look)` redraws it and clears its log. `at(name)` returns a point on a control. */
export async function startProgram(t, work, screen) {
  const file = work.path("received.jsonl");
  const program = spawn("python3", ["-B", join(root, "tests/fixtures/desk_app.py"), file], {
    env: { ...process.env, ...screen.env, LC_ALL: "C.UTF-8" },
    stdio: ["pipe", "pipe", "ignore"],
  });
  t.after(() => program.kill());
  const answers = createInterface({ input: program.stdout })[Symbol.asyncIterator]();
  let boxes;
  const self = {
    async draw(look = {}) {
      await screen.run("xdotool", "mousemove", 2, 2);
      program.stdin.write(`${JSON.stringify(look)}\n`);
      boxes = JSON.parse((await answers.next()).value);
      work.write("received.jsonl", "");
    },
    at(name, across = 0.5, down = 0.5) {
      const [x, y, width, height] = boxes[name];
      return [Math.round(x + width * across), Math.round(y + height * down)];
    },
    received: () =>
      existsSync(file)
        ? work
            .read(file)
            .split("\n")
            .filter(Boolean)
            .map((line) => JSON.parse(line))
        : [],
  };
  await self.draw();
  return self;
}

/** Serves a page with two ordinary buttons and a noVNC client for `screen`. `/bare` has only the noVNC client. */
export async function serveNoVnc(t, screen) {
  const bridge = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  await once(bridge, "listening");
  bridge.on("connection", (client) => {
    const server = connect(screen.port, "127.0.0.1").setNoDelay();
    server
      .on("data", (data) => client.send(data))
      .on("close", () => client.close())
      .on("error", () => {});
    client.on("message", (data) => server.write(data)).on("close", () => server.destroy());
  });
  t.after(() => {
    for (const client of bridge.clients) client.terminate();
    bridge.close();
  });
  const script = `import RFB from "@novnc/novnc";
    window.connect = () => new RFB(document.getElementById("screen"), "ws://127.0.0.1:${bridge.address().port}",
      { credentials: { password: "${VNC_PASSWORD}" } });
    if (location.pathname === "/bare") connect();`;
  const client = `<body style="margin:0"><div id="screen" style="width:1000px;height:700px"></div><script type="module" src="/client.js"></script>`;
  return serve(t, {
    "/": `<button data-log="connect" onclick="connect()">Connect</button> <button data-log="done">Done</button>${client}`,
    "/bare": client,
    "/client.js": await library(script, "esm"),
  });
}

/** Waits until the saved flow has a step that satisfies `isIt`. */
export function recorded(work, isIt, name = "test.flow.json") {
  return until("the step", () => work.readJson(name).steps.some(isIt));
}

/** A flow's steps as short lines. */
export function outline(flow) {
  const name = (target) => target?.pixels?.label ?? target?.pixels?.text ?? target?.fingerprint?.name;
  return flow.steps.map(({ action, button, target, to, value, key, down, effect }) =>
    [button, action, name(target), name(to), value?.secret ?? value ?? key ?? down, effect?.changes && "!"]
      .filter(Boolean)
      .join(" "),
  );
}
