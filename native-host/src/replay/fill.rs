//! Filling a field as a user would, and reading the value back.

use surefoot_core::flow::{Input, SelectMode, SelectOption};
use surefoot_core::probe::{Caret, Entry, NotYet, Reading};

use super::act::{Subject, chord, sent};
use super::expect;
use super::ready::Halt;

/// `text` is what `input` stands for.
pub async fn fill(subject: &mut Subject<'_>, text: &str, input: &Input) -> Result<(), Halt> {
    let (document, handle) = (&subject.place.document, subject.guard.handle);
    let before = document.read(handle).await??;
    subject.is_secret = before.is_secret;
    let read_back = async || sent(document.read(handle).await, Err(NotYet::Detached));
    let focus = async { Ok::<_, Halt>(document.focus(handle, Caret::Around).await??) };
    let after = match before.entry {
        Some(Entry::Keys) if before.is_editor => {
            focus.await?;
            type_in(subject, text, true).await?;
            read_back().await?
        }
        Some(Entry::Keys) => match subject.guarded_between(focus, subject.tab.type_text(text), read_back()).await?? {
            Ok(now) if holds_other_text(&now, text) => {
                type_slowly(subject, text).await?;
                read_back().await?
            }
            now => now,
        },
        Some(Entry::Direct) => {
            sent(document.set_value(handle, text).await, Ok(()))??;
            read_back().await?
        }
        // DevTools recordings change a list by its value, and people write its label.
        Some(Entry::List) => {
            let by_value = SelectOption::new(None, Some(text.to_owned()));
            return match subject.select(&[by_value], SelectMode::Replace).await {
                Err(Halt::NotYet(NotYet::NoOption(_))) => {
                    subject.select(&[SelectOption::new(Some(text.to_owned()), None)], SelectMode::Replace).await
                }
                other => other,
            };
        }
        // Older DevTools recordings follow a click on a checkbox or radio button with a change to its value.
        None if before.checked.is_some() => return subject.check(!matches!(text, "" | "false")).await,
        None => return Err(NotYet::NotA("a field that takes text".to_owned()).into()),
    };

    // A field that has gone or handed the focus on has taken its input.
    let Ok(after) = after else { return Ok(()) };
    if !after.focused || is_formatted(after.value.as_deref().unwrap_or_default(), text) {
        return Ok(());
    }
    let mismatch = expect::other_value("The field did not keep what was typed.", &after, input);
    if subject.is_learnt {
        return Err(mismatch.with_remedy("The page limits or rewrites this field. Change the step's value.").into());
    }
    subject.warnings.push(format!("{} It holds {}.", mismatch.message, mismatch.actual.unwrap_or_default()));
    Ok(())
}

/// An editor makes a paragraph of the Enter key, and learns where its caret is a frame after it has moved.
pub async fn type_in(subject: &Subject<'_>, text: &str, is_editor: bool) -> Result<(), Halt> {
    let (tab, document, enter) = (subject.tab, &subject.place.document, chord("Enter")?);
    if !is_editor || text.is_empty() {
        return subject.guarded(tab.type_text(text)).await;
    }
    let lines = async {
        for (index, line) in text.lines().chain(text.ends_with('\n').then_some("")).enumerate() {
            document.next_frame().await?;
            if index > 0 {
                tab.press(&enter).await?;
                document.next_frame().await?;
            }
            if !line.is_empty() {
                tab.type_text(line).await?;
            }
        }
        document.next_frame().await
    };
    subject.guarded(lines).await
}

/// A field that the page emptied has used the text, and typing it again would use it twice.
fn holds_other_text(field: &Reading, text: &str) -> bool {
    field.focused && field.value.as_ref().is_some_and(|value| !value.is_empty() && !is_formatted(value, text))
}

/// Some input masks move the caret between keys, and so need a frame for each.
async fn type_slowly(subject: &Subject<'_>, text: &str) -> Result<(), Halt> {
    let document = &subject.place.document;
    let keys = text.char_indices().map(|(start, key)| &text[start..start + key.len_utf8()]);
    if text.len() > 100
        || sent(document.focus(subject.guard.handle, Caret::Around).await, Err(NotYet::Detached))?.is_err()
    {
        return Ok(());
    }
    for key in [""].into_iter().chain(keys) {
        subject.tab.type_text(key).await?;
        sent(document.next_frame().await, ())?;
    }
    Ok(())
}

/// Whether the page only added or dropped punctuation, or changed the case.
fn is_formatted(value: &str, typed: &str) -> bool {
    let bare = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    bare(value) == bare(typed)
}
