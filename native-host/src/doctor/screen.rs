//! Checks what pixel steps need: OCR, screen capture and input. A machine that only tests web pages needs none of them.

use image::GrayImage;
use surefoot_base::settings::Settings;
use surefoot_desktop::Findings;
use surefoot_pixels::{OcrError, pictures};

use super::check::Check;

pub fn ocr(settings: &Settings) -> Check {
    match pictures::ocr(settings).read(&[GrayImage::from_pixel(40, 20, [255].into())]) {
        Ok(_) => Check::new("ocr", Ok(format!("Tesseract starts, with the language {}.", settings.ocr_language))),
        Err(error @ OcrError::Missing(..)) if settings.ocr_program.is_none() => Check::absent("ocr", error.into()),
        Err(error) => Check::new("ocr", Err(error.into())),
    }
}

pub async fn desktop() -> [Check; 3] {
    let Findings { captured: (width, height), monitors, percent, takes_input } = match surefoot_desktop::examine().await
    {
        Ok(found) => found,
        Err(failure) => {
            let unknown = |name| Check::skipped(name, "The desktop cannot be captured.");
            return [Check::absent("capture", failure), unknown("input"), unknown("scaling")];
        }
    };
    let monitors =
        monitors.filter(|count| *count > 1).map(|count| format!(", on {count} monitors")).unwrap_or_default();
    let input = takes_input.then(|| "The pointer follows Surefoot.".to_owned());
    let stated = percent.map_or("The system states no scaling".to_owned(), |percent| format!("It is {percent}%"));
    [
        Check::new("capture", Ok(format!("The desktop is captured at {width}x{height}{monitors}."))),
        Check::new("input", input.ok_or_else(|| surefoot_desktop::unusable("takes no input from Surefoot"))),
        Check::new("scaling", Ok(format!("{stated}. Controls are sought at the size of the text around them."))),
    ]
}
