//! `surefoot import` of Selenese HTML, Katalon Recorder suites and UI.Vision macros, and of what it cannot read.

use serde_json::{Value, json};

use crate::harness::{Ended, Project};

/// Each command is written `command|target|value`.
fn cells(command: &str) -> [&str; 3] {
    let mut parts = command.split('|');
    [(); 3].map(|()| parts.next().unwrap_or_default())
}

/// The first row is on line 3.
fn case(base: &str, commands: &[&str]) -> String {
    let rows = commands.iter().map(|it| format!("<tr><td>{}</td></tr>\n", cells(it).join("</td><td>")));
    let head = format!("<html><head><link rel=\"selenium.base\" href=\"{base}\" /><title>New Test</title></head>");
    format!(
        "{head}\n<body><table><thead><tr><td>New Test</td></tr></thead><tbody>\n{}</tbody></table></body></html>",
        String::from_iter(rows)
    )
}

fn suite(links: &[&str]) -> String {
    let rows = links.iter().map(|link| format!("<tr><td><a href=\"{link}\"></a></td></tr>\n"));
    format!("<html><body><table id=\"suiteTable\">\n{}</table></body></html>", String::from_iter(rows))
}

/// A target's list follows it after `~`.
fn katalon(tests: &[(&str, &[&str])]) -> String {
    let row = |command: &&str| {
        let [name, target, value] = cells(command);
        let (target, list) = target.split_once('~').unwrap_or((target, target));
        let list = list.replace('~', "</option><option>");
        format!(
            "<tr><td>{name}</td><td>{target}<datalist><option>{list}</option></datalist></td><td>{value}</td></tr>\n"
        )
    };
    let table = |(name, commands): &(&str, &[&str])| {
        let rows: String = commands.iter().map(row).collect();
        format!("<table><thead><tr><td data-tags=\"smoke\">{name}</td></tr></thead><tbody>\n{rows}</tbody></table>")
    };
    format!("<html><head><title>All</title></head><body>{}</body></html>", String::from_iter(tests.iter().map(table)))
}

fn ui_vision(commands: &[&str]) -> Value {
    let command = |text: &&str| {
        let [name, target, value] = cells(text);
        json!({ "Command": name, "Target": target, "Value": value })
    };
    json!({ "CreationDate": "2024-1-2", "Commands": commands.iter().map(command).collect::<Vec<_>>() })
}

fn import(name: &str, content: impl AsRef<[u8]>) -> (Project, Ended) {
    let project = Project::new();
    project.write(name, content);
    let ended = project.surefoot(&["import", name]);
    (project, ended)
}

#[test]
fn a_case_keeps_its_base_its_notes_and_its_text_but_not_its_password() {
    let commands = [
        "open|/in",
        "type|id=path|&nbsp;C:\\new  &amp;<br />more",
        "type|name=password|hunter2",
        "clickAndWait|link=exact:Go*",
        "verifyTextPresent|Are you there?",
        "assertValue|name=password|hunt*er",
        "assertXpathCount|//tr|2",
    ];
    let notes = "<!--Sign in--><!--<tr><td>type</td><td>password</td><td>hunter1</td></tr>--><tr><td>open";
    let (project, ended) = import("shop.html", case("https://shop.example/", &commands).replace("<tr><td>open", notes));
    ended.expect(0, &["Imported \"shop\" to shop.flow.json (7 steps)", "PASSWORD_SHOP_EXAMPLE"]);
    let flow = project.read_json("shop.flow.json");
    let steps = &flow["steps"];
    assert_eq!((&flow["baseUrl"], &steps[0]["note"]), (&json!("https://shop.example/"), &json!("Sign in")));
    assert_eq!(steps[1]["value"], " C:\\new &\nmore");
    assert_eq!(
        (&steps[3]["target"]["selectors"][0]["name"], &steps[3]["effect"]),
        (&json!("Go*"), &json!({ "navigates": "" }))
    );
    assert_eq!((&steps[4]["text"], &steps[4]["soft"]), (&json!("Are you there?"), &json!(true)));
    assert_eq!(steps[6]["count"], 2);
    assert!(!project.read("shop.flow.json").contains("hunt"));
}

#[test]
fn a_suite_calls_its_cases_wherever_they_are_and_whatever_their_base() {
    let project = Project::new();
    project.write("cases/sign in", case("https://shop.example/", &["open|/in"]));
    project.write("cases/mail.html", case("https://mail.example/", &["open|/inbox"]));
    project.write("all", suite(&["cases/sign%20in", "cases/mail.html", "./cases/sign in"]));
    project.surefoot(&["import", "all"]).expect(0, &["It is a part of \"all\""]);
    let steps = project.read_json("all-flows/all.flow.json")["steps"].take();
    let called: Vec<_> = steps.as_array().unwrap().iter().map(|step| &step["flow"]).collect();
    assert_eq!(called, ["sign-in.flow.json", "mail.flow.json", "sign-in.flow.json"]);
    assert_eq!(project.read_json("all-flows/mail.flow.json")["steps"][0]["url"], "https://mail.example/inbox");

    project.write("cases/bad.html", case("", &["open|/", "rollup|x"]));
    for (link, message) in [
        ("cases/bad.html", "command 2 (`rollup`) on line 4 of cases/bad.html: it has no equivalent"),
        ("gone.html", "line 2, the link to gone.html: there is no such file"),
        ("all", "the link to all: it is not a Selenese test case"),
    ] {
        project.write("other.html", suite(&[link]));
        project.surefoot(&["run", "other.html"]).expect(2, &["other.html: ", message]);
    }
}

#[test]
fn only_the_recorded_alternatives_of_a_target_become_fallbacks() {
    let commands = ["open|https://shop.example/a", "click|id=a~id=a~css=.a", "click|id=new~id=old~css=.old~id=new"];
    let (project, ended) = import("shop.krecorder", katalon(&[("One", &commands), ("Empty", &[])]));
    ended.expect(0, &["\"Empty\" has no commands"]);
    let flow = project.read_json("shop.flow.json");
    assert_eq!((&flow["baseUrl"], &flow["tags"]), (&json!("https://shop.example"), &json!(["All", "smoke"])));
    let mut other = ui_vision(&["open|https://shop.example/a", "click|id=a", "click|id=new"]);
    other["Commands"][1]["Targets"] = json!(["css=.a", "id=a"]);
    other["Commands"][2]["targetOptions"] = json!(["id=old", "css=.old"]);
    for flow in [flow, import("shop.json", other.to_string()).0.read_json("shop.flow.json")] {
        assert_eq!(
            flow["steps"][1]["target"]["selectors"],
            json!([{ "css": "#a" }, { "css": ".a", "fallback": true }])
        );
        assert_eq!(flow["steps"][2]["target"]["selectors"], json!([{ "css": "#new" }]));
    }
}

#[test]
fn what_would_change_its_meaning_is_refused_with_its_place() {
    for (commands, message) in [
        (&["clik|a"][..], "1 (`clik`) on line 3: it has no equivalent in a flow. Did you mean `click`?"),
        (&["click|dom=find(1)"], "this `dom=` locator is a script"),
        (&["click|document.body.firstChild"], "this `dom=` locator is a script"),
        (&["assertElementNotPresent|link=regexp:a+"], "a link cannot be found by a regular expression"),
        (&["assertElementNotPresent|css=li:eq(2)"], "Sizzle"),
        (&["select|a|label=Lar*"], "an option cannot be chosen by a pattern"),
        (&["click|a", "assertAlert|Saved *"], "2 (`assertAlert`) on line 4: a dialog's message can only be compared"),
        (&["storeEval|storedVars.i++|x"], "changes `storedVars`"),
        (&["storeEval|storedVars[name]|x"], "does not name the variable"),
        (&["assertEval|selenium.getText('a')|x"], "uses Selenium's own objects"),
        (&["gotoLabel|gone"], "exactly one label \"gone\""),
        (&["if|a", "gotoLabel|out", "endIf", "label|out"], "3 (`endIf`) on line 5: a jump leads into or out of"),
        (&["gotoIf|a|in", "while|b", "label|in", "endWhile"], "3 (`label`) on line 5: a jump leads into or out of"),
        (&["loadVars|rows.csv"], "--data"),
        (&["assertEval|a<b|true"], "line 3: a `<` in this row is read as the start of a tag"),
        (&[], "has no commands"),
    ] {
        let (project, ended) = import("bad.html", case("https://shop.example/", commands));
        ended.expect(2, &["bad.html: ", message]);
        assert!(!project.path("bad.flow.json").exists());
    }
    for (command, message) in [
        ("XClick|ok.png", "(`XClick`): it acts on the desktop"),
        ("visualAssert|ok.png", "(`visualAssert`): it works on images"),
        ("click|ok_dpi_96.png@0.8", "(`click`): its target is an image"),
        ("type|id=a|${!clipboard}", "(`type`): a flow has nothing like ${!clipboard}"),
        ("store|true|!statusOK", "(`store`): a flow has nothing like !statusOK"),
        ("type|id=a|__KANTU_ENCRYPTED__00ff", "(`type`): UI.Vision has encrypted its value"),
        ("run|Gone", "(`run`): the macro that it runs is not in this folder"),
        ("selectWindow|tab=closeallother", "(`selectWindow`): a flow cannot find a window by"),
    ] {
        let ended = import("bad.json", ui_vision(&["open|https://shop.example/", command]).to_string()).1;
        ended.expect(2, &[&format!("bad.json: test \"bad\", command 2 {message}")]);
    }
}

#[test]
fn a_table_that_is_cut_short_is_refused() {
    let whole = case("https://shop.example/", &["open|/", "assertTitle|Shop"]);
    let two = katalon(&[("One", &["open|https://shop.example/"]), ("Two", &["assertTitle|Shop"])]);
    for cut in [&whole[..whole.find("<tr><td>assertTitle").unwrap()], &two[..two.rfind("<table>").unwrap()]] {
        import("cut.html", cut).1.expect(2, &["cut.html: the file ends too early"]);
    }
}

#[test]
fn a_pause_whose_target_is_no_time_waits_for_its_value() {
    let commands = json!([{ "command": "pause", "target": "name=town", "value": "3000" }]);
    let (project, ended) = import("shop.side", json!({ "tests": [{ "commands": commands }] }).to_string());
    ended.expect(0, &["Its target is not a time"]);
    assert_eq!(project.read_json("shop.flow.json")["steps"][0]["ms"], 3000);
}

#[test]
fn a_format_that_cannot_be_read_is_named() {
    for (name, content, what) in [
        ("a.tc", "<?xml version=\"1.0\"?>\n<TestCaseEntity></TestCaseEntity>", "a Katalon Studio test"),
        ("a.rs", "<WebElementEntity></WebElementEntity>", "a Katalon Studio object"),
        ("a.groovy", "import org.openqa.selenium.Keys\nWebUI.openBrowser('')", "a Katalon Studio script"),
        ("a.spec.ts", "import { test } from '@playwright/test';", "Playwright code"),
        ("a.cy.js", "it('a', () => cy.visit('/'))", "Cypress code"),
        ("a.py", "from selenium import webdriver", "Selenium WebDriver code"),
        ("a.har", r#"{"log": {"entries": []}}"#, "a HAR file"),
        ("a.json", r#"{"startUrl": "", "steps": [{"command": "click"}]}"#, "a Ghost Inspector test"),
        ("a.json", r#"{"seleniumVersion": "2", "steps": [{"type": "get"}]}"#, "a Selenium Builder script"),
        ("a.json", r#"{"macros": [{"macro": "A"}]}"#, "a UI.Vision test suite"),
        ("a.iim", "VERSION BUILD=1\nTAB T=1", "an iMacros macro"),
        ("a.jmx", "<jmeterTestPlan version=\"1.2\"/>", "a JMeter test plan"),
        ("a.zip", "PK\u{3}\u{4}", "a zip archive"),
        ("a.xlsx", "PK\u{3}\u{4}", "a spreadsheet"),
        ("a.csv", "name,town\nAda,Bern", "a spreadsheet"),
        ("a.html", "<!doctype html><table><tr><td>Tea<td>2<td>3.50</table>", "an HTML page"),
        ("a.txt", "Open the shop.", "text of an unknown format"),
    ] {
        let (project, ended) = import(name, content);
        for ended in [ended, project.surefoot(&["run", name])] {
            ended.expect(2, &[&format!("{name}: this is {what}")]);
        }
    }
}

#[test]
fn a_folder_gives_only_what_a_recorder_saved() {
    let project = Project::new();
    project.write("t/manual.html", "<h1>Selenium</h1><table><tr><td>open</td><td>/</td><td></td></tr></table>");
    project.write("t/form.html", "<table><tr><td>Town<td><input list=a><datalist id=a></datalist><td></table>");
    project.write("t/report.html", suite(&["#testresult0"]));
    project.write("t/build.json", r#"{"Commands": [{"Command": "make", "Target": "all"}]}"#);
    project.surefoot(&["run", "t"]).expect(2, &["there are no flows in this folder"]);
    for (name, content) in [
        ("t/a.html", case("", &["nope"])),
        ("t/a", case("", &["nope"])),
        ("t/a.HTM", katalon(&[("One", &["nope"])])),
        ("t/a.json", ui_vision(&["nope"]).to_string()),
    ] {
        let file = project.write(name, content);
        project.surefoot(&["run", "t"]).expect(2, &["command 1 (`nope`)"]);
        std::fs::remove_file(file).unwrap();
    }
}
