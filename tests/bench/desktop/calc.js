// LibreOffice Calc with a small stock list.
const ROWS = [
  ["Item", "Qty", "Price", "Region"],
  ["Apples", 12, 1.5, "North"],
  ["Pears", 7, 2.25, "South"],
  ["Plums", 30, 0.8, "North"],
  ["Figs", 4, 3.1, "East"],
];
const SETTINGS = [
  ["/org.openoffice.Office.Common/Misc", "ShowTipOfTheDay", false],
  ["/org.openoffice.Office.Common/Misc", "FirstRun", false],
  ["/org.openoffice.Setup/Product", "ooSetupLastVersion", "99.0"],
  [
    "/org.openoffice.Setup/Office/Factories/org.openoffice.Setup:Factory['com.sun.star.sheet.SpreadsheetDocument']",
    "ooSetupFactoryWindowAttributes",
    "20,50,1100,700;1;0,0,0,0;",
  ],
];

function spreadsheet() {
  const cell = (value) =>
    typeof value === "number"
      ? `<table:table-cell office:value-type="float" office:value="${value}"/>`
      : `<table:table-cell office:value-type="string"><text:p>${value}</text:p></table:table-cell>`;
  const spaces = ["office", "table", "text"].map(
    (it) => `xmlns:${it}="urn:oasis:names:tc:opendocument:xmlns:${it}:1.0"`,
  );
  const rows = ROWS.map((row) => `<table:table-row>${row.map(cell).join("")}</table:table-row>`).join("");
  return `<?xml version="1.0" encoding="UTF-8"?>
    <office:document ${spaces.join(" ")} office:version="1.3" office:mimetype="application/vnd.oasis.opendocument.spreadsheet">
    <office:body><office:spreadsheet><table:table table:name="Stock">${rows}</table:table></office:spreadsheet></office:body>
    </office:document>`;
}

export const calc = {
  name: "Calc",
  async open({ work, station }) {
    const items = SETTINGS.map(
      ([path, name, value]) =>
        `<item oor:path="${path}"><prop oor:name="${name}" oor:op="fuse"><value>${value}</value></prop></item>`,
    );
    work.write(
      "user/.config/libreoffice/4/user/registrymodifications.xcu",
      `<?xml version="1.0"?><oor:items xmlns:oor="http://openoffice.org/2001/registry">${items.join("")}</oor:items>`,
    );
    station.start("soffice", ["--nologo", "--norestore", work.write("stock.fods", spreadsheet())], {
      SAL_USE_VCLPLUGIN: "gtk3",
    });
    await station.waitFor("stock.fods");
  },
  async use(user) {
    await user.click(80, 257);
    await user.type("Kiwis");
    await user.key("Tab");
    await user.type("1500");
    await user.key("Return");
    await user.click(250, 206);
    await user.type("-2.75");
    await user.key("Return");
    await user.point(250, 206);
    await user.key("ctrl+shift+F8");
    await user.click(165, 257);
    await user.click(210, 12);
    await user.click(235, 164);
    await user.see("Format Cells");
    await user.click(340, 419);
    await user.click(590, 563);
    await user.see("stock.fods");
    await user.click(65, 206);
    await user.click(210, 12);
    await user.point(225, 37);
    await user.click(530, 37);
    await user.click(325, 12);
    await user.click(375, 239);
    await user.see("Insert Sheet");
    await user.click(31, 71);
    await user.click(317, 202);
    await user.key("ctrl+a");
    await user.type("Orders");
    await user.click(525, 473);
    await user.see("stock.fods");
    await user.click(107, 45);
  },
  /** The sheets' names and rows as they were saved. A bold cell has an asterisk. */
  result({ work }) {
    const saved = work.read("stock.fods");
    const isBold = (style) =>
      new RegExp(`style:name="${style}"(?:(?!</style:style>).)*font-weight="bold"`, "s").test(saved);
    const cell = ([, attributes, text]) => `${text}${isBold(attributes.match(/style-name="(\w+)"/)?.[1]) ? "*" : ""}`;
    const row = ([xml]) => [...xml.matchAll(/<table:table-cell([^>]*[^/])>\s*<text:p>(.*?)</gs)].map(cell).join(" ");
    const names = [...saved.matchAll(/<table:table table:name="(.*?)"/g)].map(([, name]) => name);
    return [...names, ...[...saved.matchAll(/<table:table-row.*?<\/table:table-row>/gs)].map(row).filter(Boolean)];
  },
  expected: [
    "Stock",
    "Orders",
    "Item Qty Price Region",
    "Apples 12 1.5 North",
    "Pears* 7 -2.75 South",
    "Plums 30 0.8 North",
    "Figs 4 3.1 East",
    "Kiwis 1,500",
  ],
};
