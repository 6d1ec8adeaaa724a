//! Runs all-MiniLM-L6-v2 on the CPU to turn short texts into unit vectors.

use std::error::Error;
use std::path::Path;

use rten::{Model, Value};
use rten_text::tokenizer::{EncodeOptions, Tokenizer};

pub const WEIGHTS: &str = "model.onnx";
pub const TOKENIZER: &str = "tokenizer.json";
/// Texts are truncated to this many tokens. A label is only a few words, and more would only cost time.
const MAX_TOKENS: usize = 32;

pub struct Encoder {
    model: Model,
    tokenizer: Tokenizer,
}

impl Encoder {
    pub fn load(folder: &Path) -> Result<Encoder, Box<dyn Error>> {
        let tokenizer = Tokenizer::from_file(folder.join(TOKENIZER))?;
        Ok(Encoder { model: Model::load_file(folder.join(WEIGHTS))?, tokenizer })
    }

    /// Embeds all the texts in one batch.
    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Box<dyn Error>> {
        let mut each = Vec::new();
        for text in texts {
            let options = EncodeOptions { max_chunk_len: Some(MAX_TOKENS), overlap: 0 };
            // Non-ASCII characters such as arrows are blanked, because they only add noise to the embedding.
            let text = text.replace(|c: char| !c.is_ascii_graphic(), " ");
            // The padding avoids a panic in rten-text, whose offsets count each word piece's "##" and can pass the end
            // of the text.
            let padded = format!("{text}{}", "  ".repeat(text.len()));
            each.push(self.tokenizer.encode(&padded, Some(options))?.into_token_ids());
        }
        let Some(longest) = each.iter().map(Vec::len).max() else { return Ok(Vec::new()) };
        let input = |name: &str, cell: fn(Option<&u32>) -> i32| -> Result<_, Box<dyn Error>> {
            let cells = each.iter().flat_map(|tokens| (0..longest).map(move |at| cell(tokens.get(at))));
            let value = Value::from_shape([each.len(), longest], cells.collect::<Vec<_>>())?;
            Ok((self.model.node_id(name)?, value.into()))
        };
        let inputs = vec![
            input("input_ids", |token| token.map_or(0, |token| token.cast_signed()))?,
            input("attention_mask", |token| i32::from(token.is_some()))?,
            input("token_type_ids", |_| 0)?,
        ];
        let [states] = self.model.run_n(inputs, [self.model.node_id("last_hidden_state")?], None)?;
        let ([_, _, width], states) = states.into_shape_vec::<f32, 3>()?;
        let pooled = each.iter().zip(states.chunks(longest * width)).map(|(tokens, states)| {
            let sum = |at: usize| states.chunks(width).take(tokens.len()).map(|state| state[at]).sum();
            let sums: Vec<f32> = (0..width).map(sum).collect();
            let length = cosine(&sums, &sums).sqrt() as f32;
            sums.iter().map(|sum| sum / length).collect()
        });
        Ok(pooled.collect())
    }
}

/// Returns the dot product, which is the cosine similarity if both are unit vectors.
pub fn cosine(a: &[f32], b: &[f32]) -> f64 {
    a.iter().zip(b).map(|(a, b)| f64::from(a * b)).sum()
}
