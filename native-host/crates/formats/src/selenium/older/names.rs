//! Sorts the older tools' commands by what becomes of them. Names are compared in lower case.

use surefoot_core::flow::closest;

use crate::selenium::commands::COMMON;
use crate::selenium::source::Dialect;

/// The commands that mean the same in a `.side` project. After `=` comes the name that they have there, if it differs.
const SHARED: &str = "open click clickAt doubleClick doubleClickAt mouseOver mouseOut mouseMove mouseMoveAt mouseDown \
    mouseDownAt mouseUp mouseUpAt dragAndDropToObject check uncheck submit select addSelection removeSelection type \
    sendKeys editContent setWindowSize close echo pause store selectFrame run setSpeed assert verify if elseIf else end \
    while do repeatIf times forEach chooseOkOnNextConfirmation chooseCancelOnNextConfirmation answerOnNextPrompt \
    chooseCancelOnNextPrompt endIf=end endWhile=end typeKeys=sendKeys setText=type openBrowser=open resize=setWindowSize \
    storeExpression=store dragAndDropToObjectByJqueryUI=dragAndDropToObject";

/// These only change what someone who watches a run sees, or how the tool works inside.
const WITHOUT_EFFECT: &str = "highlight windowFocus windowMaximize captureScreenshot captureEntirePageScreenshot \
    bringBrowserToForeground bringIDEandBrowserToBackground showElement allowNativeXpath useXpathLibrary setMouseSpeed \
    setBrowserLogLevel";

const DATA: &str = "loadVars endLoadVars storeCsv writeToCSV appendToCSV appendToJSON csvRead csvReadArray csvSave \
    csvSaveArray";

fn is_among(name: &str, names: &str) -> bool {
    names.split(' ').any(|it| it.eq_ignore_ascii_case(name))
}

/// Returns the name in lower case without its suffixes, and whether one of them was `AndWait`.
pub fn plain(written: &str) -> (String, bool) {
    let name = written.trim().to_lowercase();
    (name.trim_end_matches("andwait").trim_end_matches("_v2").to_owned(), name.ends_with("andwait"))
}

pub fn in_a_project(name: &str) -> Option<&'static str> {
    let mut pairs = SHARED.split(' ').map(|pair| pair.split_once('=').unwrap_or((pair, pair)));
    pairs.find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, theirs)| theirs)
}

pub fn does_nothing(name: &str, dialect: Dialect) -> bool {
    // In Selenese, `break` is a breakpoint.
    is_among(name, WITHOUT_EFFECT) || (name == "break" && dialect == Dialect::Selenese)
}

/// Whether the command's target is JavaScript.
pub fn takes_code(name: &str) -> bool {
    name.ends_with("eval")
        || is_among(
            name,
            "if elseIf while repeatIf gotoIf waitForCondition runScript executeScript executeScript_Sandbox",
        )
}

/// Refuses the commands for which there is more to say than that they are unknown.
pub fn refuse(name: &str, dialect: Dialect) -> Result<(), String> {
    let starts = |prefixes: &[&str]| dialect == Dialect::UiVision && prefixes.iter().any(|it| name.starts_with(it));
    Err(match name {
        _ if starts(&["x", "capturedesktop"]) => {
            "it acts on the desktop, and only web commands are converted. Use `click` or `type`, or record this part \
             with `surefoot record`."
        }
        _ if starts(&["visual", "vision", "ocr", "ai", "storeimage"]) => {
            "it works on images, and only web commands are converted. Remove it, and add a visual check to the flow."
        }
        _ if is_among(name, DATA) => "a flow reads and writes no data files. Remove it, and give the rows with --data.",
        "break" | "continue" => "a flow cannot leave a loop early. Put the rest of the loop inside an `if`.",
        "onerror" => "a flow has no error handlers. Remove it, and mark the steps that may fail as `optional`.",
        "prompt" => "a run asks no questions. Remove it, and give the value with --var.",
        "draganddrop" | "dragdrop" => "a flow drags onto an element, not by a distance. Use `dragAndDropToObject`.",
        _ => return Ok(()),
    }
    .to_owned())
}

pub fn unknown(name: &str) -> String {
    match closest(name, COMMON.split(' ')).filter(|meant| !meant.eq_ignore_ascii_case(name)) {
        Some(meant) => format!("it has no equivalent in a flow. Did you mean `{meant}`?"),
        None => "it has no equivalent in a flow, and extensions are not run. Replace it, or remove it.".to_owned(),
    }
}
