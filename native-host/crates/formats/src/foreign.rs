//! Recognises files that Surefoot cannot read, so that the error can name the format and say what to do.

use std::path::Path;

use serde_json::Value;
use surefoot_base::outcome::Failure;

use crate::file_names::{FLOW_SUFFIX, has_suffix};

const RECORD: &str = "Record the test with `surefoot record`.";
const NAME_A_TEST: &str =
    "Name a flow, or a test saved by DevTools Recorder, Selenium IDE, Katalon Recorder or UI.Vision.";
const FROM_CODE: &str = "If a recorder exported this code, import the recorder's own file. Otherwise record the test with `surefoot record`.";
const FROM_STUDIO: &str = "If the test began in Katalon Recorder, import the suite saved there. Otherwise record it with \
    `surefoot record`.";
const AS_DATA: &str = "To run a flow once for each row, give it as a CSV file to --data.";
const AS_SELENESE: &str = "Export the test from there in Selenium IDE's format, and import that.";
const NO_ACTIONS: &str = "It holds requests, not what a user does. Record the test with `surefoot record`.";

/// What a file is, and what its user can do.
type Kind = (&'static str, &'static str);

/// Each kind of XML or HTML, with texts of which it contains one.
const MARKUP: [(&[&str], Kind); 5] = [
    (&["<TestCaseEntity", "<TestSuiteEntity", "<TestSuiteCollectionEntity"], ("a Katalon Studio test", FROM_STUDIO)),
    (&["<WebElementEntity", "<WebServiceRequestEntity"], ("a Katalon Studio object", FROM_STUDIO)),
    (&["<jmeterTestPlan"], ("a JMeter test plan", NO_ACTIONS)),
    (&["content=\"sideex\""], ("a SideeX suite", RECORD)),
    (&["<testsuite"], ("a JUnit report", NAME_A_TEST)),
];

/// The same for code. Katalon Studio's scripts mention WebDriver too, so they come first.
const CODE: [(&[&str], Kind); 7] = [
    (&["com.kms.katalon", "WebUI."], ("a Katalon Studio script", FROM_STUDIO)),
    (&["VERSION BUILD=", "URL GOTO=", "TAG POS="], ("an iMacros macro", RECORD)),
    (
        &[
            "@playwright/",
            "from playwright",
            "microsoft.playwright",
            "Microsoft.Playwright",
            "\"playwright\"",
            "'playwright'",
        ],
        ("Playwright code", FROM_CODE),
    ),
    (&["cy.visit(", "cy.get(", "cy.contains("], ("Cypress code", FROM_CODE)),
    (&["puppeteer"], ("Puppeteer code", FROM_CODE)),
    (&["*** Test Cases ***"], ("a Robot Framework suite", FROM_CODE)),
    (
        &["openqa.selenium", "OpenQA.Selenium", "from selenium", "webdriver", "WebDriver"],
        ("Selenium WebDriver code", FROM_CODE),
    ),
];

pub fn refuse_binary(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    let is_a_sheet = [".xlsx", ".xlsm", ".xls", ".ods"].iter().any(|suffix| has_suffix(path, suffix));
    let kind = match bytes {
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] if is_a_sheet => ("a spreadsheet", AS_DATA),
        [b'P', b'K', 3, 4, ..] => ("a zip archive", "Unpack it, and name a test inside."),
        [0x1f, 0x8b, ..] => ("a gzip archive", "Unpack it, and name a test inside."),
        [b'%', b'P', b'D', b'F', ..] => ("a PDF document", NAME_A_TEST),
        [0x89, b'P', b'N', b'G', ..] | [0xff, 0xd8, 0xff, ..] => ("a picture", NAME_A_TEST),
        _ => return Ok(()),
    };
    Err(refusal(path, kind))
}

/// Refuses text that is not meant to be JSON. Damaged JSON is left to the parser, which can name the place.
pub fn refuse_text(path: &Path, text: &str) -> Result<(), Failure> {
    let text = text.trim_start();
    if text.is_empty() || text.starts_with(['{', '[']) {
        return Ok(());
    }
    let among = |kinds: &[(&[&str], Kind)]| {
        kinds.iter().find(|(marks, _)| marks.iter().any(|mark| text.contains(mark))).map(|(_, kind)| *kind)
    };
    let is_named = |suffixes: &[&str]| suffixes.iter().any(|suffix| has_suffix(path, suffix));
    let kind = match text.strip_prefix('<').filter(|rest| !rest.starts_with('<')) {
        Some(_) if is_named(&[".html", ".htm"]) || text.to_lowercase().contains("<html") => among(&MARKUP).or(Some((
            "an HTML page without a table of Selenium commands",
            "To test this page, open it with `surefoot record`.",
        ))),
        Some(_) => among(&MARKUP).or(Some(("an XML document", NAME_A_TEST))),
        None if is_named(&[FLOW_SUFFIX, ".side"]) => None,
        None if is_named(&[".csv", ".tsv"]) => Some(("a spreadsheet", AS_DATA)),
        None if is_named(&[".json"]) => among(&CODE),
        None => among(&CODE).or(Some(("text of an unknown format", NAME_A_TEST))),
    };
    kind.map_or(Ok(()), |kind| Err(refusal(path, kind)))
}

pub fn refuse_json(path: &Path, document: &Value) -> Result<(), Failure> {
    let has = |pointer| document.pointer(pointer).is_some();
    let kind = match () {
        _ if has("/log/entries") => ("a HAR file", NO_ACTIONS),
        _ if has("/info/schema") && has("/item") => ("a Postman collection", NO_ACTIONS),
        _ if has("/seleniumVersion") => ("a Selenium Builder script", RECORD),
        _ if has("/startUrl") && has("/steps/0/command") => ("a Ghost Inspector test", AS_SELENESE),
        _ if has("/0/startUrl") && has("/0/steps") => ("a Ghost Inspector suite", AS_SELENESE),
        _ if has("/suites/0/cases") => ("a SideeX suite", RECORD),
        _ if has("/macros/0") => ("a UI.Vision test suite", "It only lists macros. Name the macros' own files."),
        _ if has("/testCases") && has("/query") => {
            ("a dynamic suite of Katalon Recorder", "It only lists tags. Name the suites that hold the test cases.")
        }
        _ => return Ok(()),
    };
    Err(refusal(path, kind))
}

fn refusal(path: &Path, (what, remedy): Kind) -> Failure {
    Failure::usage(format!("{}: this is {what}, which Surefoot cannot run or import.", path.display()))
        .with_remedy(remedy)
}
