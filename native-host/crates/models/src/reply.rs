//! Parses and validates a model's answer. Nothing in it is trusted, since a gateway may ignore our schema.

use serde::Deserialize;
use serde_json::{Deserializer, Value};

use crate::prompt::{MAX_ALTERNATIVES, box_field};
use crate::question::{ModelBox, one_line};
use crate::shrink::Scale;
use crate::table::Coordinates;
use crate::{Answer, Detection, ModelError};

const LONGEST_TEXT: usize = 300;
/// The box of a control at the edge may overshoot by this many pixels. It is then clipped.
const OVERSHOOT: f64 = 3.0;

pub fn read(text: &str, scale: Scale, coordinates: Coordinates, floor: f64) -> Result<Answer, ModelError> {
    let pick = last_answer(text, |value| value["found"].is_boolean())
        .ok_or_else(|| ModelError::UnparsableReply("it holds no JSON object with `found` true or false".into()))?;
    let mut answer = Answer { sightings: Vec::new(), discarded: Vec::new(), evidence: line(&pick["evidence"]) };
    if pick["found"] == false {
        return Ok(answer);
    }
    let alternatives = pick["alternatives"].as_array().into_iter().flatten().take(MAX_ALTERNATIVES);
    for (index, candidate) in std::iter::once(&pick).chain(alternatives).enumerate() {
        match sighting(candidate, scale, coordinates, floor) {
            Ok(sighting) => answer.sightings.push(sighting),
            Err(fault) if index == 0 => answer.discarded.push(format!("The model's pick {fault}.")),
            Err(fault) => answer.discarded.push(format!("The model's alternative {index} {fault}.")),
        }
    }
    Ok(answer)
}

/// Returns the last JSON object in `text` that satisfies `is_an_answer`, skipping code fences and prose. The last one
/// counts because a model that answers twice is correcting itself.
pub fn last_answer(text: &str, is_an_answer: fn(&Value) -> bool) -> Option<Value> {
    let mut answer = None;
    let mut rest = text;
    while let Some(start) = rest.find('{') {
        rest = &rest[start..];
        let mut values = Deserializer::from_str(rest).into_iter::<Value>();
        match values.next() {
            Some(Ok(value)) if is_an_answer(&value) => {
                answer = Some(value);
                rest = &rest[values.byte_offset()..];
            }
            _ => rest = &rest[1..],
        }
    }
    answer
}

/// Returns the answer's confidence, or an error if it is malformed or below `floor`.
pub fn confidence(answer: &Value, floor: f64) -> Result<f64, String> {
    match answer["confidence"].as_f64().filter(|confidence| (0.0..=1.0).contains(confidence)) {
        None => Err("is malformed: its confidence is not a number from 0 to 1".to_owned()),
        Some(confidence) if confidence < floor => {
            Err(format!("has confidence {confidence}, under the floor of {floor}"))
        }
        Some(confidence) => Ok(confidence),
    }
}

fn sighting(candidate: &Value, scale: Scale, coordinates: Coordinates, floor: f64) -> Result<Detection, String> {
    let area = clipped(in_pixels(&candidate[box_field(coordinates)], scale.picture, coordinates)?, scale.picture)?;
    let confidence = confidence(candidate, floor)?;
    Ok(Detection {
        area: scale.to_screen(area),
        confidence,
        kind: line(&candidate["kind"]).to_lowercase(),
        text: line(&candidate["text"]),
        evidence: line(&candidate["evidence"]),
    })
}

/// Converts a box from the model's convention to pixels of the picture. If the model was asked for a corner and a size,
/// a list of four numbers is refused, because it could also mean two corners.
fn in_pixels(value: &Value, picture: (u32, u32), coordinates: Coordinates) -> Result<ModelBox, &'static str> {
    if coordinates == Coordinates::Pixels {
        return match ["x", "y", "width", "height"].map(|key| value[key].as_f64()) {
            [Some(x), Some(y), Some(width), Some(height)] => Ok(ModelBox::new(x, y, width, height)),
            _ => Err("is malformed: its box needs the numbers x, y, width and height"),
        };
    }
    let [a, b, c, d] = <[f64; 4]>::deserialize(value).map_err(|_| "is malformed: its box needs four numbers")?;
    let [left, top, right, bottom] =
        if coordinates == Coordinates::ThousandthsYx { [b, a, d, c] } else { [a, b, c, d] };
    let unit = |side: u32| if coordinates == Coordinates::PatchPixels { 1.0 } else { f64::from(side) / 1000.0 };
    let (across, down) = (unit(picture.0), unit(picture.1));
    Ok(ModelBox::new(left * across, top * down, (right - left) * across, (bottom - top) * down))
}

fn clipped(ModelBox { x, y, width, height, .. }: ModelBox, picture: (u32, u32)) -> Result<ModelBox, String> {
    // This also refuses a box given in fractions of the image.
    if width < 1.0 || height < 1.0 {
        return Err("is malformed: its box is less than a pixel wide or high".into());
    }
    let clip = |start: f64, length: f64, limit: u32| {
        let (from, to) = (start.max(0.0), (start + length).min(f64::from(limit)));
        (from < to && from - start <= OVERSHOOT && start + length - to <= OVERSHOOT).then_some((from, to - from))
    };
    match (clip(x, width, picture.0), clip(y, height, picture.1)) {
        (Some((x, width)), Some((y, height))) => Ok(ModelBox::new(x, y, width, height)),
        _ => {
            let place = one_line(&format!("{width}x{height} at {x}, {y}"), 60);
            Err(format!("is off the image: its box is {place}, and the image is {}x{}", picture.0, picture.1))
        }
    }
}

pub fn line(value: &Value) -> String {
    one_line(value.as_str().unwrap_or_default(), LONGEST_TEXT)
}

#[cfg(test)]
mod tests {
    use crate::ScreenBox;
    use serde_json::json;

    use super::*;

    fn check(text: impl ToString) -> Result<Answer, ModelError> {
        read(&text.to_string(), Scale { screen: (2000, 1000), picture: (1000, 500) }, Coordinates::Pixels, 0.6)
    }

    fn boxed(x: f64, y: f64, width: f64, height: f64) -> Value {
        json!({ "x": x, "y": y, "width": width, "height": height })
    }

    /// Returns a valid answer with these fields changed.
    fn pick(changes: Value) -> Value {
        let mut pick = json!({
            "found": true, "confidence": 0.9, "box": boxed(10.0, 20.0, 30.0, 40.0),
            "kind": "button", "text": "Save {all}", "evidence": "A disk icon.", "alternatives": [],
        });
        pick.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        pick
    }

    fn dropped(changes: Value) -> String {
        let answer = check(pick(changes)).unwrap();
        assert_eq!((answer.sightings, answer.discarded.len()), (vec![], 1));
        answer.discarded.concat()
    }

    #[test]
    fn a_box_comes_back_in_the_pixels_of_the_screen() {
        let expected = Detection {
            area: ScreenBox::new(20.0, 40.0, 60.0, 80.0),
            confidence: 0.9,
            kind: "button".into(),
            text: "Save {all}".into(),
            evidence: "A disk icon.".into(),
        };
        assert_eq!(check(pick(json!({ "kind": "BUTTON" }))).unwrap().sightings, [expected]);
    }

    #[test]
    fn each_convention_is_mapped_to_the_same_box() {
        let scale = Scale { screen: (2000, 1000), picture: (1000, 500) };
        for (coordinates, corners) in [
            (Coordinates::PatchPixels, [10, 20, 40, 60]),
            (Coordinates::Thousandths, [10, 40, 40, 120]),
            (Coordinates::ThousandthsYx, [40, 10, 120, 40]),
        ] {
            let text = pick(json!({ box_field(coordinates): corners })).to_string();
            assert_eq!(read(&text, scale, coordinates, 0.6), check(pick(json!({}))), "{coordinates:?}");
        }
    }

    #[test]
    fn fences_chat_and_second_thoughts_are_tolerated() {
        let json = pick(json!({}));
        let plain = check(&json).unwrap();
        for text in [
            format!("```json\r\n{json:#}\r\n```"),
            format!("Voilà, the {{Save}} button, not {{\"a\": 1}} or {{ this:\n{json}\nAnything else? }}"),
            format!("{{\"answer\": {json}}}"),
            format!("{{\"found\": false}} No, there it is: {json}"),
        ] {
            assert_eq!(check(&text).as_ref(), Ok(&plain), "{text}");
        }
    }

    #[test]
    fn text_with_no_answer_is_unparsable() {
        let deep = "{\"a\":".repeat(500);
        for text in ["", "Top left.", "{\"found\": true, \"box\": {\"x\": 1}", "{\"found\": \"no\"}", "[]", &deep] {
            assert!(matches!(check(text), Err(ModelError::UnparsableReply(_))), "{text}");
        }
    }

    #[test]
    fn not_found_proposes_nothing_whatever_else_it_says() {
        let answer = check(pick(json!({ "found": false, "alternatives": [pick(json!({}))] }))).unwrap();
        assert_eq!(answer, Answer { sightings: vec![], discarded: vec![], evidence: "A disk icon.".into() });
    }

    #[test]
    fn malformed_boxes_and_confidences_are_dropped() {
        for changes in [
            json!({ "box": null }),
            json!({ "box": [10, 20, 30, 40] }),
            json!({ "box": { "x": "10", "y": 20, "width": 30, "height": 40 } }),
            json!({ "box": boxed(10.0, 20.0, -30.0, 40.0) }),
            json!({ "box": boxed(0.1, 0.2, 0.3, 0.4) }),
            json!({ "confidence": 90 }),
            json!({ "confidence": "high" }),
        ] {
            assert!(dropped(changes).starts_with("The model's pick is malformed"));
        }
    }

    #[test]
    fn boxes_off_the_image_are_dropped() {
        for area in [
            boxed(1500.0, 20.0, 30.0, 40.0),
            boxed(10.0, 480.0, 30.0, 40.0),
            boxed(-10.0, 20.0, 30.0, 40.0),
            boxed(1000.0, 20.0, 2.0, 40.0),
            boxed(1e308, 0.0, 1e308, 40.0),
        ] {
            assert!(dropped(json!({ "box": area })).contains("off the image"));
        }
    }

    #[test]
    fn a_slight_overshoot_is_clipped() {
        let answer = check(pick(json!({ "box": boxed(-2.0, 480.0, 32.0, 22.0) }))).unwrap();
        assert_eq!(answer.sightings[0].area, ScreenBox::new(0.0, 960.0, 60.0, 40.0));
    }

    #[test]
    fn the_floor_is_inclusive() {
        assert_eq!(check(pick(json!({ "confidence": 0.6 }))).unwrap().sightings.len(), 1);
        assert_eq!(
            dropped(json!({ "confidence": 0.59 })),
            "The model's pick has confidence 0.59, under the floor of 0.6."
        );
    }

    #[test]
    fn alternatives_outlive_a_bad_pick_in_order_and_are_bounded() {
        let named = |text| pick(json!({ "text": text }));
        let alternatives = json!([named("a"), "nonsense", named("b"), named("c")]);
        let answer = check(pick(json!({ "box": null, "alternatives": alternatives }))).unwrap();
        assert_eq!(answer.sightings.iter().map(|sighting| &sighting.text).collect::<Vec<_>>(), ["a", "b"]);
        assert!(answer.discarded[1].starts_with("The model's alternative 2 is malformed"));
    }

    #[test]
    fn the_models_words_cannot_drive_a_terminal() {
        assert_eq!(check(pick(json!({ "evidence": "One\n\u{1b}[2Jtwo" }))).unwrap().evidence, "One [2Jtwo");
    }
}
