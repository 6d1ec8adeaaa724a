// The programs of the benchmark. Each is opened, used by a person, and judged by what it has saved.
import { calc } from "./calc.js";
import { gnucash } from "./gnucash.js";
import { startWine } from "./wine.js";

const NOTES = "Order 4711 for Alder\nalder wood, 12 boards\n";
const LEDGER = "HKCU\\Software\\Ledger";

const mousepad = {
  name: "Mousepad",
  async open({ work, station }) {
    station.start("mousepad", ["--disable-server", work.write("notes.txt", NOTES)]);
    await station.waitFor("Mousepad");
  },
  async use(user) {
    await user.key("ctrl+End");
    await user.type("Paid: $42.50 (net)");
    await user.click(115, 12);
    await user.click(170, 112);
    await user.see("Find and Replace");
    await user.click(205, 26);
    await user.type("Alder");
    await user.click(205, 64);
    await user.type("Birch & Co");
    await user.click(19, 132);
    await user.click(60, 218);
    await user.click(295, 258);
    await user.click(388, 258);
    await user.see("Mousepad");
    await user.click(230, 12);
    await user.point(255, 138);
    await user.click(560, 188);
    await user.key("ctrl+s");
  },
  result: ({ work }) => [work.read("notes.txt")],
  expected: ["Order 4711 for Birch & Co\r\nalder wood, 12 boards\r\nPaid: $42.50 (net)"],
};

const notepad = {
  name: "Notepad",
  async open(stage) {
    const { t, work, station, look } = stage;
    stage.wine ??= await startWine(t, work, station, look);
    work.write("notes.txt", NOTES.replaceAll("\n", "\r\n"));
    stage.wine.start("notepad", "notes.txt");
    await station.waitFor("Notepad");
  },
  async use(user) {
    await user.key("ctrl+End");
    await user.type("Checked by QA, 100%");
    await user.click(13, 10);
    await user.click(50, 119);
    await user.see("Page Setup", 5000);
    await user.type("Goods received");
    await user.doubleClick(98, 92);
    await user.type("35");
    await user.click(323, 17);
    await user.see("Notepad");
    await user.click(13, 10);
    await user.click(40, 62);
    await user.click(13, 10);
    await user.click(40, 160);
  },
  async result({ work, wine }) {
    const settings = await wine.values("HKCU\\Software\\Microsoft\\Notepad");
    return [work.read("notes.txt"), ...settings.filter((it) => /^(iMarginLeft|szHeader)=/.test(it))];
  },
  expected: [`${NOTES.replaceAll("\n", "\r\n")}Checked by QA, 100%`, "iMarginLeft=0xdac", "szHeader=Goods received"],
};

const regedit = {
  name: "Registry Editor",
  async open(stage) {
    const { t, work, station, look } = stage;
    stage.wine ??= await startWine(t, work, station, look);
    for (const [name, value] of Object.entries({ Currency: "EUR", Server: "old-host", Tenant: "north" })) {
      await stage.wine.set(LEDGER, name, value);
    }
    stage.wine.start("regedit");
    await station.waitFor("Registry Editor");
  },
  async use(user) {
    await user.click(30, 61);
    await user.click(49, 140);
    await user.click(112, 156);
    await user.doubleClick(292, 79);
    await user.see("Edit String");
    await user.type("db-2.example");
    await user.key("Return");
    await user.see("Registry Editor");
    await user.rightClick(292, 96);
    await user.click(330, 148);
    await user.see("Confirm", 5000);
    await user.key("Return");
  },
  result: ({ wine }) => wine.values(LEDGER),
  expected: ["Currency=EUR", "Server=db-2.example"],
};

const winecfg = {
  name: "Wine configuration",
  async open(stage) {
    const { t, work, station, look } = stage;
    stage.wine ??= await startWine(t, work, station, look);
    stage.wine.start("winecfg");
    await station.waitFor("Wine configuration");
  },
  async use(user) {
    await user.click(367, 345);
    await user.click(195, 374);
    await user.click(223, 33);
    await user.click(38, 78);
    await user.click(110, 132);
    await user.click(165, 152);
    await user.key("End");
    await user.key("shift+Home");
    await user.type("1024");
    await user.key("Tab");
    await user.type("768");
    await user.click(203, 394);
  },
  async result({ wine }) {
    const values = [
      ...(await wine.values("HKCU\\Software\\Wine")),
      ...(await wine.values("HKLM\\Software\\Microsoft\\Windows NT\\CurrentVersion")),
    ];
    return values.filter((it) => /^(GrabFullscreen|Decorated|Managed|Default=\d|CurrentVersion=)/.test(it)).toSorted();
  },
  expected: ["CurrentVersion=6.3", "Default=1024x768", "GrabFullscreen=Y"],
};

export const PROGRAMS = [calc, gnucash, mousepad, notepad, regedit, winecfg];
