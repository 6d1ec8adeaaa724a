//! Fills a field as a user would, and reads the value back to check it.

use surefoot_base::outcome::Failure;
use surefoot_core::field_value::holds;
use surefoot_core::flow::{Input, SelectMode, SelectOption};
use surefoot_core::probe::{Caret, Entry, NotYet, Reading};

use super::action_target::{ActionTarget, chord, ok_if_gone};
use super::fields::not_kept;
use super::ready::Halt;

/// A page may need this many frames to format what was typed.
const FRAMES_TO_SETTLE: usize = 30;
/// A code editor draws every line of a text that has fewer than this.
const LINES_ALWAYS_DRAWN: usize = 10;

/// Replaces the field's contents. `text` is the text of `input`, with a secret resolved to its value.
pub async fn fill(subject: &mut ActionTarget<'_>, text: &str, input: &Input) -> Result<(), Halt> {
    let (document, handle) = (&subject.place.document, subject.guard.handle);
    let before = document.read(handle).await??;
    (subject.is_secret, subject.is_an_editor) = (before.is_secret, before.is_editor || before.takes_code);
    if !before.code_boxes.is_empty() && text.chars().count() > 1 {
        return fill_boxes(subject, text, before.code_boxes.len()).await;
    }
    subject.accept(text);
    let read_back = async || ok_if_gone(document.read(handle).await, Err(NotYet::Detached));
    let focus = async { Ok::<_, Halt>(document.focus(handle, Caret::Around).await??) };
    let after = match before.entry {
        Some(Entry::Keys) if before.takes_code => return paste_code(subject, text, input, "a").await,
        Some(Entry::Keys) if before.is_editor => {
            focus.await?;
            type_in(subject, text, true).await?;
            read_back().await?
        }
        Some(Entry::Keys) => match subject.guarded_between(focus, subject.tab.type_text(text), read_back()).await?? {
            Ok(now) if holds_other_text(subject, &now) => {
                type_slowly(subject, text).await?;
                read_back().await?
            }
            now => now,
        },
        Some(Entry::Direct) => {
            subject.check_unchanged().await?;
            ok_if_gone(document.set_value(handle, text).await, Ok(()))??;
            read_back().await?
        }
        // DevTools recordings name a `<select>` option by its value, but people write its label, so try both.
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

    check_value(subject, after, input).await
}

/// Types a code into its row of boxes, one character in each.
async fn fill_boxes(subject: &mut ActionTarget<'_>, code: &str, count: usize) -> Result<(), Halt> {
    let (tab, document, handle) = (subject.tab, &subject.place.document, subject.guard.handle);
    let characters: Vec<String> = code.chars().filter(|c| !matches!(c, ' ' | '-')).map(String::from).collect();
    if characters.len() != count {
        return Err(Failure::test(format!("The code does not fit the page's {count} boxes."))
            .with_remedy("Give the secret the code, or the otpauth:// address of the authenticator.")
            .into());
    }
    // The page may send the code and clear the boxes as soon as the last is filled.
    subject.guard.watch.field = None;
    subject.check_unchanged().await?;
    for (index, character) in characters.iter().enumerate() {
        let is_kept =
            async || Ok::<_, Halt>(document.read(handle).await??.code_boxes.starts_with(&characters[..index]));
        if index + 1 == count && !is_kept().await? {
            return Err(Failure::test("The boxes did not keep the code.")
                .with_remedy("Look at the screenshot.")
                .into());
        }
        document.focus(handle, Caret::InBox(index)).await??;
        ok_if_gone(tab.type_text(character).await, ())?;
        // Many pages move the focus to the next box only after they have drawn this one.
        ok_if_gone(document.next_frame().await, ())?;
    }
    Ok(())
}

/// Types at the end of the field's current contents.
pub async fn append(subject: &mut ActionTarget<'_>, text: &str, input: &Input) -> Result<(), Halt> {
    let (document, handle) = (&subject.place.document, subject.guard.handle);
    document.focus(handle, Caret::End).await??;
    let before = document.read(handle).await??;
    subject.is_an_editor = before.is_editor || before.takes_code;
    if text.is_empty() {
        return Ok(());
    }
    if before.takes_code {
        return paste_code(subject, text, input, if cfg!(target_os = "macos") { "ArrowDown" } else { "End" }).await;
    }
    // In other controls, such as a `<select>`, keys make a choice instead of entering text, so skip the value check.
    if before.entry != Some(Entry::Keys) {
        (subject.accepted, subject.guard.watch.field) = (None, None);
    }
    subject.accept(&(before.value.unwrap_or_default() + text));
    type_in(subject, text, before.is_editor).await?;
    check_value(subject, ok_if_gone(document.read(handle).await, Err(NotYet::Detached))?, input).await
}

/// Presses the shortcut with `key`, which selects everything or goes to the end, and pastes the text there. Typed keys
/// would make a code editor close brackets, indent and offer completions.
async fn paste_code(subject: &mut ActionTarget<'_>, text: &str, input: &Input, key: &str) -> Result<(), Halt> {
    let (tab, document, handle) = (subject.tab, &subject.place.document, subject.guard.handle);
    let shortcut = chord(&format!("{}+{key}", if cfg!(target_os = "macos") { "Meta" } else { "Control" }))?;
    // The editor may later scroll or fold the text, so the page does not watch it.
    subject.guard.watch.field = None;
    document.focus(handle, Caret::Anywhere).await??;
    let before = document.read(handle).await??.value;
    subject.guarded(tab.press(&shortcut)).await?;
    document.next_frame().await?;
    if text.is_empty() {
        tab.type_text("").await?
    } else {
        document.paste(handle, text).await??
    }

    // An editor draws only the lines around its caret, so the end of what it shows must be the end of the text.
    let bare = |text: &str| text.replace(char::is_whitespace, "");
    for frame in 0.. {
        document.next_frame().await?;
        let now = document.read(handle).await??;
        let (shown, wanted) = (bare(now.value.as_deref().unwrap_or_default()), bare(text));
        // Old text that happens to be the end of the new one shows that nothing was pasted, unless the new one is long.
        let is_old = now.value == before && text.lines().count() < LINES_ALWAYS_DRAWN;
        let is_its_end = (wanted.ends_with(&shown) && !shown.is_empty()) || (key != "a" && shown.ends_with(&wanted));
        let is_its_end = is_its_end && !is_old;
        match shown == wanted || is_its_end || subject.accepted.is_none() {
            true => break,
            false if frame == FRAMES_TO_SETTLE => return Err(not_kept(&now, input).into()),
            false => {}
        }
    }
    Ok(())
}

/// Waits for the field to hold an accepted value. A field that was removed or lost the focus passes here, and is left
/// to the watch in the page (see `fields`).
async fn check_value(
    subject: &ActionTarget<'_>,
    mut field: Result<Reading, NotYet>,
    input: &Input,
) -> Result<(), Halt> {
    let document = &subject.place.document;
    for frame in 0.. {
        match field {
            Ok(now) if now.focused && !is_accepted(subject, &now) && frame == FRAMES_TO_SETTLE => {
                return Err(not_kept(&now, input).into());
            }
            Ok(now) if now.focused && !is_accepted(subject, &now) => ok_if_gone(document.next_frame().await, ())?,
            _ => break,
        }
        field = ok_if_gone(document.read(subject.guard.handle).await, Err(NotYet::Detached))?;
    }
    Ok(())
}

fn is_accepted(subject: &ActionTarget, field: &Reading) -> bool {
    // Compare only letters and digits in a rich-text editor, which turns marks such as `**` into formatting and adds
    // its own markup between lines.
    let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let value = field.value.as_deref().unwrap_or_default();
    let is_it = |text: &String| if field.is_editor { letters(value) == letters(text) } else { holds(value, text) };
    subject.accepted.as_ref().is_none_or(|accepted| accepted.iter().any(is_it))
}

/// Types the text. A rich-text editor gets one line at a time: it needs the Enter key to start a paragraph, and notices
/// a caret move only one animation frame later.
async fn type_in(subject: &ActionTarget<'_>, text: &str, is_editor: bool) -> Result<(), Halt> {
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

/// Whether the field holds a wrong value and should be retyped. An empty field does not count: the page has consumed
/// the text, and typing it again would submit it twice.
fn holds_other_text(subject: &ActionTarget, field: &Reading) -> bool {
    field.focused && field.value.as_ref().is_some_and(|value| !value.is_empty()) && !is_accepted(subject, field)
}

/// Retypes the text with one key per animation frame, for input masks that move the caret between keys.
async fn type_slowly(subject: &ActionTarget<'_>, text: &str) -> Result<(), Halt> {
    let document = &subject.place.document;
    let keys = text.char_indices().map(|(start, key)| &text[start..start + key.len_utf8()]);
    if text.len() > 100
        || ok_if_gone(document.focus(subject.guard.handle, Caret::Around).await, Err(NotYet::Detached))?.is_err()
    {
        return Ok(());
    }
    for key in [""].into_iter().chain(keys) {
        subject.tab.type_text(key).await?;
        ok_if_gone(document.next_frame().await, ())?;
    }
    Ok(())
}
