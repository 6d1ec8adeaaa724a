//! Shows a model a screenshot, and asks it to identify a control by a bounding box or by its number.

use image::RgbImage;
use surefoot_base::outcome::{Failure, Usage};
use surefoot_base::settings::{AnswerFormat, ModelSettings};

use crate::choice::CandidateList;
use crate::shrink::{Limits, Picture, Scale, shrink};
use crate::table::Coordinates;
use crate::{Answer, Choice, Client, ModelError, OfferedControl, Question, ScreenBox, marks, prompt, reply};

/// More numbered marks than this would hide the page that they are drawn on.
const MAX_MARKS: usize = 40;
const CROP_LIMITS: Limits = Limits { edge: 448, tokens: 256, in_whole_patches: false };

pub struct Vision {
    pub client: Client,
    limits: Limits,
    /// The model's convention for boxes, or `None` if it answers with a control's number.
    pub coordinates: Option<Coordinates>,
}

/// What a vision model is shown.
pub struct VisionInput {
    pub screen: RgbImage,
    /// An image of the control as it used to look, with a little of its surroundings.
    pub crop: Option<RgbImage>,
}

impl Vision {
    pub(crate) fn new(client: Client, settings: &ModelSettings) -> Result<Vision, Failure> {
        let model = &client.model;
        if !model.reads_images {
            return Err(Failure::usage(format!("The vision model {} reads no images.", model.id))
                .with_remedy("Choose another from `surefoot models`, or set it as SUREFOOT_TEXT_MODEL."));
        }
        let coordinates = match settings.answer {
            Some(AnswerFormat::Number) => None,
            Some(AnswerFormat::Box) => model.coordinates.or(Some(Coordinates::Pixels)),
            None => model.coordinates,
        };
        let limits = Limits {
            edge: settings.image_edge.unwrap_or(model.image_edge),
            tokens: settings.image_tokens.unwrap_or(model.image_tokens),
            in_whole_patches: coordinates == Some(Coordinates::PatchPixels),
        };
        Ok(Vision { client, limits, coordinates })
    }

    /// Asks where a control is. Boxes, in the question and the answer, are in the screen's pixels.
    pub async fn locate(&self, input: VisionInput, question: &Question, usage: &mut Usage) -> Result<Answer, String> {
        let (pictures, coordinates) = (self.pictures(input, Vec::new()).await?, self.coordinates);
        let (scale, coordinates) = (pictures[0].scale, coordinates.unwrap_or(Coordinates::Pixels));
        let prompt = prompt::for_a_box(question, pictures, scale, coordinates);
        self.client
            .ask(&prompt, usage, |text| reply::read(text, scale, coordinates, self.client.confidence_floor))
            .await
    }

    /// Asks which candidate is the control. `offers` must be ordered most relevant first, and each must have an area.
    pub async fn choose(
        &self,
        input: VisionInput,
        question: &Question,
        offers: &[OfferedControl],
        usage: &mut Usage,
    ) -> Result<Choice, String> {
        let menu = CandidateList::of(&offers[..offers.len().min(MAX_MARKS)]);
        let areas = menu.indexes.iter().filter_map(|index| offers[*index].area).collect();
        self.client.choose_from(question, &[], &menu, self.pictures(input, areas).await?, usage).await
    }

    /// Returns the images to send: the screenshot with `areas` numbered on it, then the crop if there is one.
    async fn pictures(
        &self,
        VisionInput { screen, crop }: VisionInput,
        areas: Vec<ScreenBox>,
    ) -> Result<Vec<Picture>, String> {
        let limits = self.limits;
        let prepare = move || {
            let mark = |image: &mut RgbImage, scale: Scale| {
                marks::draw(image, &areas.iter().map(|area| scale.to_picture(*area)).collect::<Vec<_>>());
            };
            let crop = crop.and_then(|crop| shrink(crop, CROP_LIMITS, |_, _| {}).ok());
            Ok([shrink(screen, limits, mark)?].into_iter().chain(crop).collect())
        };
        let prepared = tokio::task::spawn_blocking(prepare).await.map_err(|error| ModelError::Image(error.to_string()));
        prepared.flatten().map_err(|error| self.client.explain(&error))
    }
}
