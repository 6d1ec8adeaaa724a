//! The binary as Chrome starts it: frames in, frames out.

use std::fs;
use std::io::Write;
use std::process::Stdio;
use std::thread;

use serde_json::{Value, json};

use crate::harness::Project;

const ORIGIN: &str = "chrome-extension://eadnocjeflgcbgghomdnnbkllbboaldl/";
const MIB: usize = 1 << 20;

fn frame(body: impl AsRef<[u8]>) -> Vec<u8> {
    [&(body.as_ref().len() as u32).to_ne_bytes(), body.as_ref()].concat()
}

fn frames(messages: &[Value]) -> Vec<u8> {
    messages.iter().flat_map(|message| frame(message.to_string())).collect()
}

fn hello() -> Value {
    json!({ "type": "hello", "protocol": 1, "version": env!("CARGO_PKG_VERSION") })
}

/// Sends the bytes and closes the port. The host must end well, having written only frames that Chrome takes.
fn exchange(project: &Project, input: Vec<u8>) -> Vec<Value> {
    let mut command = project.command(&[ORIGIN, "--parent-window=0"]);
    let mut host = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut stdin = host.stdin.take().unwrap();
    thread::spawn(move || stdin.write_all(&input));
    let output = host.wait_with_output().unwrap();
    assert!(output.status.success(), "{}", output.status);

    let (mut rest, mut replies) = (output.stdout.as_slice(), Vec::new());
    while !rest.is_empty() {
        let length = u32::from_ne_bytes(rest[..4].try_into().unwrap()) as usize;
        assert!(length <= MIB, "Chrome closes the port on a frame of {length} bytes");
        replies.push(serde_json::from_slice(&rest[4..4 + length]).unwrap());
        rest = &rest[4 + length..];
    }
    replies
}

/// The replies that follow a good handshake.
fn after_hello(project: &Project, input: Vec<u8>) -> Vec<Value> {
    let mut replies = exchange(project, [frames(&[hello()]), input].concat());
    assert_eq!(replies.remove(0), hello());
    replies
}

#[track_caller]
fn expect_error(reply: &Value, texts: &[&str]) {
    assert_eq!(reply["type"], "error", "{reply}");
    for text in texts {
        assert!(reply["failure"].to_string().contains(text), "{text:?} is not in {reply}");
    }
}

fn record(url: &str) -> Value {
    let started = json!({ "type": "started", "url": url, "viewport": { "width": 800, "height": 600 } });
    let entries = json!([{ "type": "began", "after": null, "tabs": [] }, { "type": "happened", "event": started }]);
    json!({ "type": "draft", "id": 1, "journal": "first", "restart": true, "entries": entries })
}

#[test]
fn the_host_logs_to_a_file_of_limited_size() {
    let project = Project::new();
    let log = project.home().join("logs/host.log");
    after_hello(&project, frames(&[json!({ "type": "read", "id": 1, "file": "missing.flow.json" })]));
    let text = fs::read_to_string(&log).unwrap();
    assert!(text.contains("the host has started") && text.contains("missing.flow.json"), "{text}");

    fs::write(&log, vec![b'x'; MIB + 1]).unwrap();
    after_hello(&project, Vec::new());
    assert!(log.metadata().unwrap().len() < 1000 && log.with_extension("log.old").exists());
}

#[test]
fn another_protocol_is_refused_with_the_remedy_and_served_nothing() {
    let future = json!({ "type": "hello", "protocol": 2, "version": "9.0.0" });
    let replies = exchange(&Project::new(), frames(&[future, json!({ "type": "list", "id": 1 })]));
    expect_error(&replies[0], &["9.0.0", env!("CARGO_PKG_VERSION"), "surefoot install"]);
    expect_error(&replies[1], &["hello"]);
}

#[test]
fn a_message_over_a_mebibyte_goes_both_ways_in_chunks() {
    let message = json!({ "type": "echo", "data": "\"\\é🦶".repeat(MIB / 4) });
    let characters: Vec<char> = message.to_string().chars().collect();
    let chunk = |part: &[char]| json!({ "type": "chunk", "text": String::from_iter(part), "last": false });
    let mut chunks: Vec<Value> = characters.chunks(200_001).map(chunk).collect();
    chunks.last_mut().unwrap()["last"] = true.into();

    let replies = after_hello(&Project::new(), frames(&chunks));
    let last = replies.iter().position(|reply| reply["last"] == true);
    assert_eq!(last, Some(replies.len() - 1));
    let joined: String = replies.iter().map(|reply| reply["text"].as_str().unwrap()).collect();
    assert!(serde_json::from_str::<Value>(&joined).unwrap() == message);
}

#[test]
fn exactly_a_mebibyte_is_one_frame_and_a_byte_more_is_not() {
    let echo =
        |length: usize| json!({ "type": "echo", "data": "x".repeat(length - r#"{"type":"echo","data":""}"#.len()) });
    let replies = after_hello(&Project::new(), frames(&[echo(MIB), echo(MIB + 1)]));
    assert!(replies[0] == echo(MIB));
    assert_eq!(replies[1]["type"], "chunk");
}

#[test]
fn each_bad_message_gets_an_error_and_the_next_is_served() {
    let unfinished = json!({ "type": "chunk", "text": "{", "last": false });
    let cases = [
        (frame(""), "not JSON"),
        (frame(b"\"\xff\""), "not JSON"),
        (frame("[".repeat(100_000)), "recursion limit"),
        (frame("[]"), "no `id`"),
        (frames(&[json!({ "type": "launch", "id": 1 })]), "unknown variant `launch`"),
        (frames(&[json!({ "type": "save", "id": 1 })]), "missing field `replace`"),
        (frames(&[json!({ "type": "chunk" })]), "needs `text`"),
        (frames(&[unfinished, json!({ "type": "echo" })]), "last chunk is missing"),
    ];
    let echo = json!({ "type": "echo", "data": 1 });
    let input = cases.iter().flat_map(|(bytes, _)| [bytes.clone(), frame(echo.to_string())].concat());
    let replies = after_hello(&Project::new(), input.collect());
    assert_eq!(replies.len(), cases.len() * 2);
    for ((_, problem), pair) in cases.iter().zip(replies.chunks(2)) {
        expect_error(&pair[0], &[problem]);
        assert_eq!(pair[1], echo);
    }
}

#[test]
fn bytes_that_are_not_frames_end_the_session_with_an_error() {
    for (input, problem) in [(b"hello there".to_vec(), "64 MiB"), (frame("{}")[..5].to_vec(), "broke")] {
        let replies = after_hello(&Project::new(), input);
        assert_eq!(replies.len(), 1);
        expect_error(&replies[0], &[problem]);
    }
}

#[test]
fn saving_replaces_a_flow_only_when_told_to() {
    let project = Project::new();
    let file = project.home().join("flows/sign-in.flow.json");
    let save = |url, name, replace| {
        let save = json!({ "type": "save", "id": 2, "name": name, "replace": replace });
        let reply = after_hello(&project, frames(&[record(url), save])).remove(1);
        (reply, serde_json::from_slice::<Value>(&fs::read(&file).unwrap()).unwrap()["steps"][0]["url"].take())
    };
    let (reply, url) = save("http://127.0.0.1/first", "Sign in", false);
    assert_eq!((&reply["result"], url), (&json!({ "outcome": "saved", "file": file }), json!("/first")));
    let (reply, url) = save("http://127.0.0.1/second", "../SIGN/IN", false);
    assert_eq!((&reply["result"], url), (&json!({ "outcome": "taken", "file": file }), json!("/first")));
    assert_eq!(save("http://127.0.0.1/third", "Sign in", true).1, "/third");
    expect_error(&save("http://127.0.0.1/fourth", "..", true).0, &["a letter or a digit"]);
}

#[test]
fn only_the_flows_folder_is_listed_and_opened() {
    let project = Project::new();
    project.write("surefoot.toml", "flows = 'suite'");
    let flow = r#"{ "version": 1, "name": "Reload", "steps": [{ "action": "reload" }] }"#;
    let good = project.write("suite/admin/good.flow.json", flow);
    let broken = project.write("suite/broken.flow.json", &flow[..20]);
    project.write("suite/notes.txt", "");
    project.write("outside.flow.json", flow);

    let open = |file: &str| json!({ "type": "read", "id": 2, "file": project.path(file) });
    let opens = ["suite/admin/good.flow.json", "suite/broken.flow.json", "suite/../outside.flow.json"].map(open);
    let listing = after_hello(&project, frames(&[json!({ "type": "list", "id": 1 })]));
    let replies = after_hello(&project, frames(&opens));
    let listed = json!([
        { "file": good, "place": "admin/good.flow.json", "name": "Reload", "steps": 1, "lastRun": null, "isChangedSince": false },
        { "file": broken, "place": "broken.flow.json", "name": "broken.flow.json", "steps": null, "lastRun": null, "isChangedSince": false },
    ]);
    assert_eq!(listing[0]["result"]["flows"], listed);
    assert_eq!(replies[0]["result"]["flow"]["steps"][0]["action"], "reload");
    expect_error(&replies[1], &["broken.flow.json"]);
    expect_error(&replies[2], &["not in the flows folder"]);
}
