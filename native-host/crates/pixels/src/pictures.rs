//! Loads, encodes and saves the images of pixel targets (files beside the flow), and sets up OCR.

use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use image::{DynamicImage, ImageFormat, ImageReader, Limits};
use surefoot_base::files;
use surefoot_base::outcome::Failure;
use surefoot_base::settings::Settings;
use surefoot_core::flow::{Action, Flow, InputAction};
use surefoot_core::pixels::PixelTarget;

use crate::{Described, Ocr, OcrError};

/// The prefix of an image that is not saved to a file yet, and is stored in the target as a data URL instead.
const INLINE: &str = "data:image/png;base64,";
const LONGEST_SIDE: u32 = 10_000;

impl From<OcrError> for Failure {
    fn from(error: OcrError) -> Failure {
        Failure::environment(error.to_string()).with_remedy(
            "Install Tesseract 4 or later with the language of the `ocr.language` setting, or name it in SUREFOOT_OCR_PROGRAM.",
        )
    }
}

/// Creates the OCR engine. This does not start Tesseract yet.
pub fn ocr(settings: &Settings) -> Arc<Ocr> {
    // Tesseract's Windows installer does not add it to the PATH.
    let installed =
        ["ProgramFiles", "LOCALAPPDATA"].iter().filter_map(std::env::var_os).map(PathBuf::from).flat_map(|folder| {
            ["Tesseract-OCR", "Programs/Tesseract-OCR"].map(|own| folder.join(own).join("tesseract.exe"))
        });
    // A browser on macOS starts its host without Homebrew's folders in the PATH.
    let installed = installed.chain(["/opt/homebrew/bin/tesseract", "/usr/local/bin/tesseract"].map(PathBuf::from));
    let program = settings
        .ocr_program
        .clone()
        .or_else(|| which::which("tesseract").into_iter().chain(installed).find(|file| file.is_file()));
    Arc::new(Ocr::new(program.unwrap_or_else(|| "tesseract".into()), &settings.ocr_language))
}

/// Loads a PNG or JPEG file. The format is detected from the content, not from the extension.
pub fn load(path: &Path) -> Result<DynamicImage, Failure> {
    let bytes = files::read_bytes(path)?;
    decode(&bytes).map_err(|problem| Failure::usage(format!("{}: {problem}", path.display())))
}

/// Decodes an image from a PNG data URL. Returns `None` if `text` is something else, such as a file path.
pub fn inline(text: &str) -> Option<Result<DynamicImage, String>> {
    let bytes = BASE64_STANDARD.decode(text.strip_prefix(INLINE)?);
    Some(
        bytes
            .map_err(|_| "it is not base64. Restore it from version control.".to_owned())
            .and_then(|bytes| decode(&bytes)),
    )
}

pub fn to_inline(picture: impl Into<DynamicImage>) -> String {
    INLINE.to_owned() + &BASE64_STANDARD.encode(to_png(picture))
}

/// Encodes a file's content as a data URL. The MIME type is guessed from `name`.
pub fn data_url(name: &str, content: &[u8]) -> String {
    format!("data:{};base64,{}", mime_guess::from_path(name).first_or_octet_stream(), BASE64_STANDARD.encode(content))
}

/// Returns a hash of the content that is short enough for a file name.
pub fn digest(content: &[u8]) -> String {
    surefoot_base::digest::sha256(content)[..12].to_owned()
}

/// Encodes an image as PNG. Returns no bytes for an empty image.
pub fn to_png(picture: impl Into<DynamicImage>) -> Vec<u8> {
    let mut png = Cursor::new(Vec::new());
    picture.into().write_to(&mut png, ImageFormat::Png).map_or(Vec::new(), |()| png.into_inner())
}

/// Returns the described target with its image embedded as a data URL.
pub fn target_of(Described { target, picture, .. }: Described) -> PixelTarget {
    PixelTarget { image: to_inline(picture), ..target }
}

/// Saves the target's embedded image under `folder`, the flow's folder, and makes the target refer to that file.
/// Returns the relative path if the file did not exist before.
pub fn keep(target: &mut PixelTarget, folder: &Path) -> Result<Option<String>, Failure> {
    let Some(png) = target.image.strip_prefix(INLINE).and_then(|text| BASE64_STANDARD.decode(text).ok()) else {
        return Ok(None);
    };
    target.image = format!("files/screen/{}.png", digest(&png));
    let file = folder.join(&target.image);
    if file.exists() { Ok(None) } else { files::write_atomically(&file, &png).map(|()| Some(target.image.clone())) }
}

/// Calls `keep` for every pixel target of the flow.
pub fn keep_all(flow: &mut Flow, folder: &Path) -> Result<(), Failure> {
    for step in &mut flow.steps {
        if let Action::Input(InputAction::Drag { to, .. }) = &mut step.action {
            to.pixels.iter_mut().try_for_each(|pixels| keep(pixels, folder).map(drop))?;
        }
        let mut pixels = step.action.target_mut().into_iter().flat_map(|target| &mut target.pixels);
        pixels.try_for_each(|pixels| keep(pixels, folder).map(drop))?;
    }
    Ok(())
}

fn decode(bytes: &[u8]) -> Result<DynamicImage, String> {
    let mut limits = Limits::default();
    (limits.max_image_width, limits.max_image_height) = (Some(LONGEST_SIDE), Some(LONGEST_SIDE));
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(|error| error.to_string())?;
    reader.limits(limits);
    let picture = reader.decode().map_err(|error| error.to_string());
    picture
        .and_then(|it| {
            if it.width().min(it.height()) < 3 {
                Err("It is less than 3 pixels wide or high".to_owned())
            } else {
                Ok(it)
            }
        })
        .map_err(|why| {
            format!(
                "it cannot be read as a picture. {}. Give a PNG or JPEG of up to {LONGEST_SIDE} pixels a side.",
                why.trim_end_matches('.')
            )
        })
}
