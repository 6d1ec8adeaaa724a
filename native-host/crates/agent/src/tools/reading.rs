//! The tools that read the page without changing it. Long results are paginated.

use std::path::Path;

use serde_json::{Value, json};
use surefoot_base::files;
use surefoot_driver::Screenshot;
use surefoot_pixels::pictures;

use super::arguments::Arguments;
use super::fault::Fault;
use super::listing::{Entry, Survey};
use super::observe::describe;
use super::relevance::Keywords;
use super::workbench::Workbench;

const MAX_BYTES: usize = 8000;

impl Workbench<'_, '_> {
    pub(super) async fn tree(&mut self, arguments: &Arguments) -> Result<Value, Fault> {
        let (survey, scope) = self.survey_for(arguments).await?;
        let (lines, next) = part(survey.within(scope), arguments, |entry| {
            let number = entry.is_a_control().then(|| self.numbers.of(&survey, entry));
            " ".repeat(entry.line.depth.min(12)) + &describe(entry, number, MAX_BYTES / 2)
        });
        Ok(json!({ "frames": frames_of(&survey, scope), "tree": lines.join("\n"), "next": next }))
    }

    pub(super) async fn page_text(&mut self, arguments: &Arguments) -> Result<Value, Fault> {
        let (survey, scope) = self.survey_for(arguments).await?;
        let (lines, next) =
            part(survey.within(scope).filter(|entry| is_text(entry)), arguments, |it| it.line.name.clone());
        Ok(json!({ "frames": frames_of(&survey, scope), "text": lines.join("\n"), "next": next }))
    }

    pub(super) async fn find_elements(&mut self, arguments: &Arguments) -> Result<Value, Fault> {
        let (survey, scope) = self.survey_for(arguments).await?;
        let mut found: Vec<(usize, &Entry)> =
            survey.within(scope).filter(|it| it.is_a_control()).map(|it| (1, it)).collect();
        if let Some(query) = arguments.text("query") {
            let interest = Keywords::in_text(query);
            for (count, Entry { line, context, .. }) in &mut found {
                let said = format!("{} {} {context}", line.role, line.name);
                *count = interest.count_in(&said) + usize::from(said.to_lowercase().contains(&query.to_lowercase()));
            }
            found.retain(|(count, _)| *count > 0);
            found.sort_by_key(|(count, _)| std::cmp::Reverse(*count));
        }
        let (offset, most) =
            (arguments.number("offset").unwrap_or(0.0) as usize, self.replay.options().settings.agent.controls);
        let elements = found.iter().skip(offset).take(most).map(|(_, entry)| {
            let (line, centre) = (&entry.line, entry.line.rect.centre());
            let mut element = json!({
                "target": self.numbers.of(&survey, entry), "role": line.role, "name": line.name, "frame": entry.frame,
            });
            (!entry.context.is_empty()).then(|| element["in"] = json!(entry.context));
            (!line.states.is_empty()).then(|| element["states"] = json!(line.states));
            if entry.is_in_view {
                (element["x"], element["y"]) =
                    (json!((centre.x / self.scale.x) as i64), json!((centre.y / self.scale.y) as i64));
            }
            element
        });
        let (elements, next) = (elements.collect::<Value>(), Some(offset + most).filter(|next| *next < found.len()));
        Ok(json!({ "elements": elements, "total": found.len(), "next": next }))
    }

    /// Lists up to `most` of the most relevant controls, one a line, for the page analyser to choose from.
    pub async fn catalogue(&mut self, most: usize) -> Result<String, Fault> {
        let (survey, interest) = (self.survey().await?, Keywords::in_text(&self.look.task));
        let controls = survey.entries.iter().filter(|entry| entry.is_a_control());
        let mut ranked: Vec<_> = controls.map(|entry| (interest.score(&survey, entry), entry)).enumerate().collect();
        ranked.sort_by(|(_, (one, _)), (_, (other, _))| other.total_cmp(one));
        ranked.truncate(most);
        ranked.sort_by_key(|(index, _)| *index);
        let lines = ranked.iter().map(|(_, (_, entry))| {
            let bare = Entry { is_in_view: true, ..(*entry).clone() };
            surefoot_core::words::clip(describe(&bare, Some(self.numbers.of(&survey, entry)), 60), 160)
        });
        Ok(lines.collect::<Vec<_>>().join("\n"))
    }

    pub(super) async fn list_frames(&mut self) -> Result<Value, Fault> {
        let survey = self.survey().await?;
        let each = survey.frames.iter().enumerate().map(
            |(number, frame)| json!({ "frame": number, "name": frame.name, "url": frame.url, "parent": frame.parent }),
        );
        Ok(json!({ "frames": each.collect::<Value>() }))
    }

    pub(super) async fn viewport_info(&mut self) -> Result<Value, Fault> {
        let survey = self.survey().await?;
        let mut info = json!({ "width": survey.view.width, "height": survey.view.height });
        if let Some(page) = survey.frames.first() {
            let scroller = page.place.document.scroller(None).await?.ok_or_else(Fault::stale)?;
            (info["url"], info["title"], info["tabs"]) =
                (json!(survey.view.url), json!(survey.view.title), json!(self.tab_list()));
            (info["scroll"], info["scrollEnd"]) = (json!(scroller.offset), json!(scroller.end));
        }
        Ok(info)
    }

    pub(super) async fn save_screenshot(&mut self, path: &str) -> Result<Value, Fault> {
        let mut file = self.output_file(Path::new(path))?;
        if file.extension().is_none() {
            file = self.output_file(&file.with_extension("png"))?;
        }
        let (frame, kind) =
            (self.capture(None).await?.frame, file.extension().unwrap_or_default().to_ascii_lowercase());
        let content = match kind.to_str() {
            Some("png") => pictures::to_png((*frame).clone()),
            Some("jpg" | "jpeg") => Screenshot::jpeg(&frame)?,
            _ => return Err(Fault::bad_arguments("The file's name must end in .png or .jpg.")),
        };
        files::write_privately(&file, &content).map_err(|failure| Fault::bad_arguments(failure.message))?;
        Ok(json!({ "file": file }))
    }
}

/// Whether the entry counts as page text. Fields and groups do not, because their names repeat nearby text.
pub fn is_text(entry: &Entry) -> bool {
    const SHOWN: &str = "heading link button clickable draggable tab menuitem option treeitem text";
    let role = entry.line.role.as_str();
    !entry.line.name.is_empty() && (role.is_empty() || SHOWN.split(' ').any(|shown| shown == role))
}

/// Returns one page of lines, starting at the call's `offset`, and the offset of the next page if there is one.
fn part<'e>(
    entries: impl Iterator<Item = &'e Entry>,
    arguments: &Arguments,
    mut write: impl FnMut(&Entry) -> String,
) -> (Vec<String>, Option<usize>) {
    let (mut lines, mut bytes) = (Vec::new(), 0);
    for (index, entry) in entries.enumerate().skip(arguments.number("offset").unwrap_or(0.0) as usize) {
        if bytes >= MAX_BYTES {
            return (lines, Some(index));
        }
        lines.push(write(entry));
        bytes += lines.last().map_or(0, |line| line.len() + 1);
    }
    (lines, None)
}

fn frames_of(survey: &Survey, scope: Option<usize>) -> Vec<usize> {
    scope.map_or_else(|| (0..survey.frames.len()).collect(), |frame| vec![frame])
}
