// A real xrdp in front of a test's own screen.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { VNC_PASSWORD } from "./desktop.js";
import { until } from "./site.js";

/** Writes a new key and a certificate for it. xrdp reads them for each connection. */
export function renewCertificate(work) {
  const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", work.path("rdp.key")];
  execFileSync("openssl", ["req", "-x509", ...key, "-subj", "/CN=lab", "-out", work.path("rdp.pem")], {
    stdio: "ignore",
  });
}

async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Starts xrdp on loopback. It passes the password on to the screen's VNC server, so it needs no system user. */
export async function startRdp(t, work, screen) {
  const port = await freePort();
  renewCertificate(work);
  const settings = `[Globals]
    port=tcp://127.0.0.1:${port}
    fork=false
    tcp_nodelay=true
    security_layer=tls
    certificate=${work.path("rdp.pem")}
    key_file=${work.path("rdp.key")}
    autorun=lab
    require_credentials=true
    allow_channels=true
    bitmap_compression=true
    max_bpp=32
    use_fastpath=both
    [Logging]
    LogFile=${work.path("xrdp.log")}
    EnableSyslog=false
    [lab]
    name=lab
    lib=libvnc.so
    ip=127.0.0.1
    port=${screen.port}
    username=ask
    password=ask`;
  const file = work.write("xrdp.ini", settings.replace(/^ +/gm, ""));
  const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin` };
  const server = spawn("xrdp", ["--nodaemon", "--config", file], { env, stdio: "ignore" });
  t.after(() => server.kill("SIGKILL"));
  const answers = () => {
    const socket = connect(port, "127.0.0.1");
    return once(socket, "connect").then(
      () => socket.destroy(),
      () => false,
    );
  };
  await until("xrdp", answers);
  return { server, port, address: `rdp://qa@127.0.0.1:${port}`, env: { SUREFOOT_SECRET_RDP_PASSWORD: VNC_PASSWORD } };
}
