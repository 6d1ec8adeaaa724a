// GnuCash, a GTK accounting program, with a small book.
import { createHash } from "node:crypto";

const ACCOUNTS = [
  ["Root", "ROOT"],
  ["Assets", "ASSET", "Root"],
  ["Checking", "BANK", "Assets"],
  ["Savings", "BANK", "Assets"],
  ["Expenses", "EXPENSE", "Root"],
  ["Groceries", "EXPENSE", "Expenses"],
  ["Rent", "EXPENSE", "Expenses"],
  ["Income", "INCOME", "Root"],
];
const SETTINGS = `[org/gnucash/GnuCash/dialogs/tip-of-the-day]
show-at-startup=false
[org/gnucash/GnuCash/dialogs/new-user]
first-startup=false
[org/gnucash/GnuCash/general]
file-compression=false`;

function book() {
  const id = (name) => `type="guid">${createHash("md5").update(name).digest("hex")}`;
  const dollars = "<cmdty:space>CURRENCY</cmdty:space><cmdty:id>USD</cmdty:id>";
  const account = ([name, type, parent]) => `<gnc:account version="2.0.0"><act:name>${name}</act:name>
    <act:id ${id(name)}</act:id><act:type>${type}</act:type>
    <act:commodity>${dollars}</act:commodity><act:commodity-scu>100</act:commodity-scu>
    ${parent ? `<act:parent ${id(parent)}</act:parent>` : ""}</gnc:account>`;
  const spaces = ["gnc", "act", "book", "cmdty"].map((it) => `xmlns:${it}="http://www.gnucash.org/XML/${it}"`);
  return `<?xml version="1.0" encoding="utf-8" ?>\n<gnc-v2 ${spaces.join(" ")}>
    <gnc:book version="2.0.0"><book:id ${id("book")}</book:id>
    <gnc:commodity version="2.0.0">${dollars}</gnc:commodity>${ACCOUNTS.map(account).join("\n")}</gnc:book></gnc-v2>`;
}

export const gnucash = {
  name: "GnuCash",
  async open({ work, station }) {
    work.write("user/.config/glib-2.0/settings/keyfile", SETTINGS);
    station.start("gnucash", [work.write("book.gnucash", book())]);
    await station.waitFor("Accounts - GnuCash");
    await station.xdotool("getactivewindow", "windowsize", 1100, 650);
  },
  async use(user) {
    await user.click(10, 186);
    await user.click(90, 232);
    await user.click(290, 48);
    await user.see("Edit Account");
    await user.click(300, 90);
    await user.key("ctrl+a");
    await user.type("Office rent");
    await user.key("Tab");
    await user.type("6310");
    await user.click(260, 165);
    await user.type("Second floor");
    await user.click(151, 422);
    await user.point(200, 422);
    await user.key("ctrl+shift+F8");
    await user.click(350, 632);
    await user.see("GnuCash");
    await user.click(42, 48);
  },
  /** Each account that was saved, with its code and description, and whether it is a placeholder. */
  result({ work }) {
    const part = (xml, name) => xml.match(new RegExp(`<act:${name}>(.*?)<`))?.[1];
    const account = ([xml]) =>
      [
        ...["name", "code", "description"].map((name) => part(xml, name)),
        /placeholder<.*?>true</s.test(xml) && "placeholder",
      ]
        .filter(Boolean)
        .join(" ");
    return [...work.read("book.gnucash").matchAll(/<gnc:account .*?<\/gnc:account>/gs)].map(account).toSorted();
  },
  expected: [
    "Assets",
    "Checking",
    "Expenses",
    "Groceries",
    "Income",
    "Office rent 6310 Second floor placeholder",
    "Root",
    "Savings",
  ],
};
