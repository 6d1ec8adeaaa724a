//! Renders a page's snapshot as an HTML file that runs no scripts and makes no requests.

use surefoot_base::secrets::Secrets;
use surefoot_base::secrets::credentials::{clean_text, clean_url};
use surefoot_driver::MarkupNode;

const HEAD: &str = "<!doctype html><meta charset=\"utf-8\"><meta http-equiv=\"Content-Security-Policy\" \
    content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; form-action 'none'\">";
const VOID: [&str; 9] = ["area", "br", "col", "hr", "img", "input", "source", "track", "wbr"];
/// Frames nested deeper than this are left empty, because each level escapes its contents again and so enlarges them.
const DEEPEST_FRAME: usize = 4;

pub fn html(pieces: Vec<MarkupNode>, secrets: &Secrets) -> String {
    let (mut html, mut open) = (HEAD.to_owned(), Vec::<(String, usize)>::new());
    for piece in pieces {
        match piece {
            MarkupNode::Text(text) => {
                let text = secrets.redact(&text);
                let is_a_style = open.last().is_some_and(|(tag, _)| tag == "style");
                html += &if is_a_style { text.replace('<', "\\3c ") } else { escape(&clean_text(&text)) };
            }
            MarkupNode::Start(tag, attributes) => {
                let tag = match tag.to_lowercase().as_str() {
                    "frame" => "iframe".to_owned(),
                    "frameset" | "script" | "meta" | "plaintext" | "xmp" => "div".to_owned(),
                    _ if is_a_name(&tag) => tag,
                    _ => "span".to_owned(),
                };
                html += &format!("<{tag}");
                for (name, value) in attributes.iter().filter(|(name, _)| is_a_name(name) && !name.starts_with("on")) {
                    let clean = if ["href", "src", "action"].contains(&name.as_str()) { clean_url } else { clean_text };
                    html += &format!(" {name}=\"{}\"", escape(&clean(&secrets.redact(value))));
                }
                html += if tag == "iframe" { " sandbox srcdoc=\"" } else { ">" };
                open.push((tag, html.len()));
            }
            MarkupNode::End => match open.pop() {
                Some((tag, start)) if tag == "iframe" => {
                    let (inside, depth) =
                        (html.split_off(start), open.iter().filter(|(tag, _)| tag == "iframe").count());
                    html +=
                        &format!("{}\"></iframe>", if depth < DEEPEST_FRAME { escape(&inside) } else { String::new() });
                }
                Some((tag, _)) if !VOID.contains(&tag.as_str()) => html += &format!("</{tag}>"),
                _ => {}
            },
        }
    }
    html
}

fn is_a_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_:.".contains(c))
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;")
}
