use super::Trigger::*;
use super::*;
use crate::address::Supplied;
use crate::flow::{Action, Write};
use crate::target::Target;

const HOME: &str = "http://app.test";
/// The time of the step's click.
const CLICK: f64 = 10_000.0;

/// Builds a request from text such as `POST /save 200 {"a":1}`, sent `after` ms after the click. Status
/// 0 means pending.
fn sent(after: i32, trigger: Trigger, text: &str) -> Request {
    let mut parts = text.splitn(4, ' ');
    let mut next = || parts.next().unwrap_or_default();
    let (method, path, status, body) = (next(), next(), next().parse().unwrap(), next());
    let began = CLICK + f64::from(after);
    Request {
        id: format!("{after} {text}"),
        method: method.to_owned(),
        url: if path.starts_with('/') { format!("{HOME}{path}") } else { path.to_owned() },
        body: Body::read("", "", body),
        page: format!("{HOME}/orders"),
        trigger,
        began,
        ended: (status > 0).then_some(began + 20.0),
        answer: if status > 0 { Answer::Status(status) } else { Answer::Pending },
        ..Request::default()
    }
}

fn supplied() -> Supplied {
    Supplied { typed: vec!["Acme Ltd".to_owned()], ..Supplied::default() }
}

fn inputs() -> [Input; 2] {
    let typing = Input { began: CLICK - 900.0, ended: CLICK - 400.0, is_typing: true, label: "Name".to_owned() };
    [typing, Input { began: CLICK, ended: CLICK, is_typing: false, label: "Track parcel".to_owned() }]
}

fn recorded(requests: &[Request]) -> Vec<Write> {
    let own = attribute(requests, &inputs(), &supplied().typed);
    writes_of(&own[1], &Action::click(Target::page()), &supplied(), HOME)
}

fn finding(recorded: &[Write], requests: &[Request]) -> String {
    let (inputs, supplied) = (&inputs(), &supplied());
    let case = WriteCheck {
        recorded,
        requests,
        inputs,
        credited: &[],
        supplied,
        home: HOME,
        folder: "/",
        signs_out: false,
        allows_refusal: false,
    };
    match judge(&case).finding {
        Finding::AsRecorded => "same".to_owned(),
        Finding::Changed { .. } => "changed".to_owned(),
        Finding::Failed { trouble, .. } => format!("{trouble:?}"),
    }
}

fn noise() -> Vec<Request> {
    vec![
        sent(-5000, Event, "POST /inbox 200"),
        Request { ended: Some(CLICK + 30.0), ..sent(-3000, Callback, "POST /wait 200") },
        sent(1, Event, "POST /analytics 500"),
        sent(2, Event, "POST /e 503 {\"event\":\"click\"}"),
        sent(3, Event, "POST https://counter.example/v1/t 500"),
        sent(4, Event, "POST /graphql 200 {\"query\":\"query Orders { orders }\"}"),
        sent(20, Interval, "POST /status 500"),
        sent(32, Callback, "POST /wait 504"),
        sent(40, Timer, "POST /inbox 500"),
        sent(50, Callback, "POST /auth/refresh 200"),
        sent(700, TimerLoop, "POST /news 200"),
        sent(2000, Event, "POST /tooltip 500"),
    ]
}

fn beside_noise(own: &[Request]) -> Vec<Request> {
    let mut all = [&noise()[..], own].concat();
    all.sort_by(|a, b| a.began.total_cmp(&b.began));
    all
}

#[test]
fn only_the_steps_own_writes_are_recorded() {
    let outline = |own: &[Request]| recorded(&beside_noise(own)).iter().map(Write::to_string).collect::<Vec<_>>();
    assert!(outline(&[]).is_empty());
    let approve = sent(5, Event, "POST /orders/17 200 {\"action\":\"approve\",\"name\":\"Acme Ltd\"}");
    let autosave = sent(300, Timer, "PUT /drafts/3 200 {\"name\":\"Acme Ltd\"}");
    assert_eq!(outline(&[approve, autosave]), ["POST /orders/* (action=approve), answered 2xx"]);
    let renewed = [sent(5, Event, "PUT /a 401"), sent(30, Callback, "POST /neu 200"), sent(60, Callback, "PUT /a 204")];
    assert_eq!(outline(&renewed), ["PUT /a, answered 2xx"]);
    assert!(outline(&[sent(25, Callback, "GET /a 401"), sent(48, Callback, "POST /neu 200")]).is_empty());
    assert_eq!(outline(&[sent(5, Event, "POST /track 422")]), ["POST /track, answered 4xx"]);
    let from_other_code = Request { call_site: 1, ..sent(5, Event, "POST /inbox 200") };
    assert_eq!(outline(&[from_other_code]), ["POST /inbox, answered 2xx"]);
    assert!(outline(&[sent(5, Event, "POST /inbox 200")]).is_empty());
    // A polling loop that awaits a sleep has no timer in its stack trace.
    assert!(recorded(&[10, 240, 470].map(|after| sent(after, Event, "POST /changes 200"))).is_empty());
    assert!(recorded(&[sent(400, Timer, "POST /later 200")])[0].delayed);
}

#[test]
fn a_write_from_the_interval_that_watches_a_request_is_the_steps() {
    let count = |set_by: u32, times: &[i32]| {
        let next = |after: &i32| Request { interval_set_by: Some(set_by), ..sent(*after, Interval, "POST /next 200") };
        let mut all: Vec<Request> = times.iter().map(next).collect();
        all.push(Request { sent_by: 1, ..sent(5, Event, "POST /save 200") });
        all.sort_by(|a, b| a.began.total_cmp(&b.began));
        recorded(&all).len()
    };
    assert_eq!([count(1, &[60]), count(2, &[60])], [2, 1]);
    for poll in [&[400][..], &[-3000, 60], &[60, 160, 260], &[60, 3000]] {
        assert_eq!(count(1, poll), 1, "{poll:?}");
    }
}

#[test]
fn no_value_is_recorded_but_the_operations_name() {
    let body =
        "{\"op\":\"Acme Ltd\",\"cmd\":\"a1b2\",\"authAction\":\"x\",\"lines3\":[{\"action\":\"add\"}],\"a@b.c\":1}";
    let [write] = &recorded(&[sent(5, Event, &format!("POST /a 200 {body}"))])[..] else { panic!() };
    assert_eq!(write.fields, ["authAction", "cmd", "lines*", "op"]);
    assert_eq!(write.operation, [("action".to_owned(), "add".to_owned())].into());
    let form = "--x\r\nContent-Disposition: form-data; name=\"intent\"\r\n\r\nsave\r\n--x--\r\n";
    assert_eq!(Body::read("", "multipart/form-data; boundary=x", form).operation["intent"], "save");
    assert_eq!(Body::read("", "", "{\"query\":\"mutation { pay(id: 1) }\"}").operation["mutation"], "pay");
    assert_eq!(Body::read("", "", "__EVENTTARGET=grid%24ctl02%24edit").operation["__EVENTTARGET"], "grid$ctl*$edit");
}

#[test]
fn a_write_is_held_to_the_recorded_one() {
    let save =
        |after, trigger, rest: &str| sent(after, trigger, &format!("POST /orders/{rest} {{\"action\":\"save\"}}"));
    let writes = recorded(&[save(5, Event, "17 200")]);
    let to_sign_in = Request { redirect: Some(format!("{HOME}/login")), ..save(5, Event, "18 302") };
    for (own, expected) in [
        (vec![save(5, Event, "18 201")], "same"),
        (vec![save(5, Event, "18 401"), save(90, Callback, "18 200")], "same"),
        (vec![save(5, Event, "18 503"), save(900, Timer, "18 200")], "same"),
        (vec![save(5, Event, "18 200"), sent(6, Event, "POST /x 500")], "same"),
        (vec![save(5, Event, "18 200"), sent(6, Event, "PUT /lines/1 500")], "Refused"),
        (vec![save(5, Event, "18 500"), save(6, Event, "19 200")], "Refused"),
        (vec![save(5, Event, "18 422")], "Refused"),
        (vec![save(5, Event, "18 0")], "NotAnswered"),
        (vec![to_sign_in], "SentToSignIn"),
        (vec![], "NotSent"),
        (vec![save(-6000, Interval, "18 200"), save(80, Interval, "18 200")], "NotSent"),
        (vec![sent(5, Event, "POST /api/v2/orders/18 200")], "changed"),
        (vec![sent(5, Event, "POST /orders/18 200 {\"action\":\"delete\"}")], "DidSomethingElse"),
        (vec![sent(5, Event, "POST /api/v2/orders/18 404")], "Refused"),
    ] {
        assert_eq!(finding(&writes, &beside_noise(&own)), expected, "{own:?}");
    }
    let rejection = recorded(&[save(5, Event, "17 422")]);
    assert_eq!(finding(&rejection, &[save(5, Event, "18 400")]), "same");
    assert_eq!(finding(&rejection, &[save(5, Event, "18 200")]), "NoLongerRefused");
}

#[test]
fn a_write_that_nobody_recorded_must_not_fail() {
    assert_eq!(finding(&[], &noise()), "same");
    assert_eq!(finding(&[], &beside_noise(&[sent(5, Event, "POST /save 200")])), "same");
    assert_eq!(finding(&[], &beside_noise(&[sent(5, Event, "POST /save 500")])), "Refused");
    assert_eq!(finding(&[], &beside_noise(&[sent(5, Callback, "DELETE /users/3 403")])), "Refused");
}

#[test]
fn an_autosave_may_fall_in_another_step() {
    let draft = |after| sent(after, Timer, "PUT /drafts/3 200 {\"name\":\"Acme Ltd\"}");
    let writes = recorded(&[draft(300)]);
    assert_eq!(finding(&writes, &[draft(-100)]), "same");
    assert_eq!(finding(&writes, &[draft(2500)]), "same");
    assert_eq!(finding(&writes, &[]), "NotSent");
}

#[test]
fn a_write_that_covers_more_records_or_sets_another_switch_fails() {
    let call = |arguments: &str| [sent(5, Event, &format!(r#"POST /rpc 200 {{"method":"set","with":{arguments}}}"#))];
    for (before, now, expected) in [
        (r#"{"ids":[1]}"#, r#"{"ids":[31]}"#, "same"),
        (r#"{"ids":[1]}"#, r#"{"ids":[1,2]}"#, "DidSomethingElse"),
        (r#"{"ids":[1]}"#, r#"{"ids":[1],"deleteFiles":true}"#, "DidSomethingElse"),
        (r#"{"ids":[1]}"#, r#"{"ids":[1],"deleteFiles":false,"compact":true}"#, "same"),
        (r#"{"slow":true}"#, r#"{"quiet":true}"#, "DidSomethingElse"),
        (r#"{"ids":[1],"slow":true}"#, r#"{"ids":[1],"slow":false}"#, "DidSomethingElse"),
        (r#"{"keys":["0a1b2c3d4e5f"]}"#, r#"{"keys":["1a1b2c3d4e5f"]}"#, "same"),
        (r#"{"keys":["0a1b2c3d4e5f"]}"#, r#"{"keys":["0a1b2c3d4e5f","1a1b2c3d4e5f"]}"#, "DidSomethingElse"),
        (r#"{"a":true,"deleteFiles":false}"#, r#"{"a":true,"deleteFiles":true}"#, "DidSomethingElse"),
        (r#"{"name":"Acme Ltd","active":true}"#, r#"{"name":"Acme Ltd","active":false}"#, "same"),
        (r#"{"node":{"ids":[1]}}"#, r#"{"node":{"ids":[1,2]}}"#, "same"),
        (r#"{"slow-mode":true}"#, r#"{"slow_mode":true}"#, "same"),
        (r#"{"paid":true,"deleted":false}"#, r#"{"paid":false,"deleted":true}"#, "same"),
    ] {
        assert_eq!(finding(&recorded(&call(before)), &call(now)), expected, "{before} / {now}");
    }
}

#[test]
fn a_write_that_was_answered_with_success_fails_on_any_other_result() {
    let answered = |content: &str| {
        let mut request = sent(5, Event, "POST /rename 200");
        request.read_reply(content);
        [request]
    };
    for (before, now, expected) in [
        (r#"{"result":"success"}"#, r#"{"result":"OK"}"#, "same"),
        (r#"{"result":"success"}"#, r#"{"result":"No such file"}"#, "Refused"),
        (r#"{"status":"ok","result":"success"}"#, r#"{"status":"ok","result":"Locked"}"#, "Refused"),
        (r#"{"status":"ok","result":"a.txt"}"#, r#"{"status":"ok","result":"b.txt"}"#, "same"),
        (r#"{"result":"a.txt"}"#, r#"{"result":"b.txt"}"#, "same"),
        (r#"{"id":1,"status":"ok"}"#, r#"{"id":2,"status":"late"}"#, "same"),
    ] {
        assert_eq!(finding(&recorded(&answered(before)), &answered(now)), expected, "{before} / {now}");
    }
    let [mut retry] = answered(r#"{"result":"success"}"#);
    let writes = recorded(&[retry.clone()]);
    (retry.id, retry.began, retry.trigger) = ("retry".to_owned(), CLICK + 60.0, Callback);
    let [busy] = answered(r#"{"result":"busy"}"#);
    assert_eq!(finding(&writes, &[busy, retry]), "same");
}

#[test]
fn another_request_heals_if_it_may_be_a_moved_route_and_fails_if_it_names_another_operation() {
    for (before, now, expected) in [
        ("POST /orders/7/approve 200", "POST /api/orders/7/accept 200", "changed"),
        ("POST /orders/7/approve 200", "POST /orders/7/approval 200", "changed"),
        ("POST /orders/7/approve 200", "POST /orders/7/reject 200", "DidSomethingElse"),
        ("POST /orders/7/approve 200", "POST /orders/7/archive 302", "DidSomethingElse"),
        ("POST /orders/7/edit 302", "PUT /orders/7/update 200", "changed"),
        ("POST /orders/7/remove 200", "DELETE /api/orders/7 204", "changed"),
        ("PUT /orders/7 200", "DELETE /orders/7 204", "DidSomethingElse"),
        ("POST /rpc 200 method=job-start", "POST /rpc 200 method=jobs.run", "changed"),
        ("POST /rpc 200 method=job-rehash", "POST /rpc 200 method=core.job_rehash", "changed"),
        ("POST /rpc 200 method=job-start", "POST /rpc 200 method=job-rehash", "DidSomethingElse"),
        ("POST /rpc 200 method=job-remove", "POST /rpc 200 method=job-get", "DidSomethingElse"),
        ("POST /rpc 200 method=job-get", "POST /rpc 200 method=queue-list", "changed"),
        ("POST /rpc 200 method=job-get&ids=1", "POST /rpc 200 method=job-get&ids=1,2", "changed"),
        ("POST /rpc 200 method=list-delete&ids=1", "POST /rpc 200 method=list-delete&ids=1,2", "DidSomethingElse"),
        ("POST /jobs/pause 200", "POST /jobs/rehash 200", "DidSomethingElse"),
        ("POST /jobs/pause 200", "POST /jobs/pauseAll 200", "DidSomethingElse"),
        ("POST /jobs/setQuickStart 200", "POST /jobs/setSharing 200", "DidSomethingElse"),
        ("POST /jobs/pause 200", "POST /jobs/state 200 state=paused", "changed"),
        ("POST /jobs/pause 200", "POST /v3/tasks/pause 200", "changed"),
        ("POST /stop 200 hashes=0a1b2c3d4e5f", "POST /stop 200 hashes=1a1b2c3d4e5f", "same"),
        ("POST /stop 200 hashes=0a1b2c3d4e5f", "POST /stop 200 hashes=0a1b2c3d4e5f|1a1b2c3d4e5f", "DidSomethingElse"),
        ("POST /stop 200 hashes=0a1b2c3d4e5f", "POST /stop 200 hashes=all", "DidSomethingElse"),
        ("POST /o 200 a=Acme+Ltd&b=&c=&d=&tag_ids=1", "POST /o 200 a=Acme+Ltd&b=&c=&d=&tag_ids=1,2", "same"),
        ("POST /book 200 hours=2", "POST /book 200 hours=1,5", "same"),
        ("POST /jobs/stop 302 ids=1", "POST /jobs/stop 200 ids=1,2", "DidSomethingElse"),
    ] {
        let writes = recorded(&[sent(5, Event, before)]);
        assert_eq!(finding(&writes, &[sent(5, Event, now)]), expected, "{before} / {now}");
    }
}

#[test]
fn a_write_for_one_record_fails_if_it_is_sent_for_several() {
    let each = |texts: &[&str]| texts.iter().zip(5..).map(|(text, after)| sent(after, Event, text)).collect::<Vec<_>>();
    let (one, two) = (["DELETE /jobs/1 204"], ["DELETE /jobs/1 204", "DELETE /jobs/2 204"]);
    for (before, now, expected) in [
        (&one[..], &two[..], "DidSomethingElse"),
        (&two, &two, "same"),
        (&["POST /stop 200 id=1"], &["POST /stop 200 id=1", "POST /stop 200 id=2"], "DidSomethingElse"),
        (&["POST /save 200 id=1&rev=1"], &["POST /save 200 id=1&rev=1", "POST /save 200 id=1&rev=2"], "same"),
        (&["POST /jobs/1/get 200"], &["POST /jobs/1/get 200", "POST /jobs/2/get 200"], "same"),
    ] {
        assert_eq!(finding(&recorded(&each(before)), &each(now)), expected, "{before:?} / {now:?}");
    }
}

#[test]
fn a_form_that_is_sent_elsewhere_by_the_same_submit_button_heals() {
    let mut writes = recorded(&[sent(5, Event, "POST /pages/add/story 302 title=a&publish=publish")]);
    writes[0].operation.insert("publish".to_owned(), "publish".to_owned());
    assert_eq!(finding(&writes, &[sent(5, Event, "POST /pages/7/edit 302 title=a&publish=publish")]), "changed");
    assert_eq!(finding(&writes, &[sent(5, Event, "POST /pages/7/edit 302 title=a")]), "DidSomethingElse");
}
