//! Chrome's native messaging: each frame is a native-endian `u32` byte count and then that much JSON.
//!
//! Chrome closes the port on a frame over 1 MiB, so a longer message travels as consecutive
//! `{"type": "chunk", "text": PART_OF_ITS_JSON, "last": BOOL}` frames. extension/src/worker/chunks.ts
//! is the other end.

use std::io;

use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

/// The name that the host is registered under.
pub const HOST_NAME: &str = "dev.surefoot.host";

/// Chrome derives this id from the `key` in manifest.json.
pub const EXTENSION_ID: &str = "eadnocjeflgcbgghomdnnbkllbboaldl";

/// The protocol version. Increase it whenever an older extension or host would misread a message.
pub const PROTOCOL: u64 = 1;

/// The most that Chrome takes from a host in one frame.
const LARGEST_FRAME: usize = 1 << 20;

/// The limit on a whole message, in either direction.
const LARGEST_MESSAGE_MIB: usize = 64;
const LARGEST_MESSAGE: usize = LARGEST_MESSAGE_MIB << 20;

/// Escaping JSON text as a string at most doubles its size, so a chunk of this size always fits in a frame.
const CHUNK_BYTES: usize = 500_000;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// This message is lost, but the next one can still be read.
    #[error("a message is malformed: {0}")]
    Malformed(String),
    /// Nothing more can be read: most likely these bytes are not frames at all.
    #[error("a message is larger than the limit of {LARGEST_MESSAGE_MIB} MiB")]
    TooLarge,
    #[error("the connection broke: {0}")]
    Broken(#[from] io::Error),
}

/// Returns the handshake message that each side sends first.
pub fn hello() -> Value {
    json!({ "type": "hello", "protocol": PROTOCOL, "version": env!("CARGO_PKG_VERSION") })
}

/// Returns the extension's origin, which Chrome passes to the host as its first argument.
pub fn origin() -> String {
    format!("chrome-extension://{EXTENSION_ID}/")
}

/// Reads the next whole message, or returns `None` once the other side has closed. It is not cancel-safe: dropping the
/// future loses data.
pub async fn read(input: &mut (impl AsyncRead + Unpin)) -> Result<Option<Value>, Error> {
    let mut joined = String::new();
    loop {
        let Some(frame) = read_frame(input).await? else {
            return if joined.is_empty() { Ok(None) } else { Err(Error::Broken(io::ErrorKind::UnexpectedEof.into())) };
        };
        let message = parse(&frame)?;
        if message["type"] != "chunk" {
            return if joined.is_empty() { Ok(Some(message)) } else { Err(malformed("its last chunk is missing")) };
        }
        let (Some(text), Some(is_last)) = (message["text"].as_str(), message["last"].as_bool()) else {
            return Err(malformed("a chunk needs `text` and `last`"));
        };
        if joined.len() + text.len() > LARGEST_MESSAGE {
            return Err(Error::TooLarge);
        }
        joined.push_str(text);
        if is_last {
            return parse(joined.as_bytes()).map(Some);
        }
    }
}

/// Writes and flushes one message. One that is too large is refused before any of it is written.
pub async fn write(output: &mut (impl AsyncWrite + Unpin), message: &Value) -> Result<(), Error> {
    let text = message.to_string();
    if text.len() > LARGEST_MESSAGE {
        return Err(Error::TooLarge);
    }
    if text.len() <= LARGEST_FRAME {
        return write_frame(output, &text).await;
    }
    let mut rest = text.as_str();
    while !rest.is_empty() {
        let (part, after) = rest.split_at(rest.floor_char_boundary(CHUNK_BYTES));
        write_frame(output, &json!({ "type": "chunk", "text": part, "last": after.is_empty() }).to_string()).await?;
        rest = after;
    }
    Ok(())
}

async fn read_frame(input: &mut (impl AsyncRead + Unpin)) -> Result<Option<Vec<u8>>, Error> {
    let mut header = [0; 4];
    if input.read(&mut header[..1]).await? == 0 {
        return Ok(None);
    }
    input.read_exact(&mut header[1..]).await?;
    let length = u32::from_ne_bytes(header) as usize;
    if length > LARGEST_MESSAGE {
        return Err(Error::TooLarge);
    }
    let mut frame = vec![0; length];
    input.read_exact(&mut frame).await?;
    Ok(Some(frame))
}

async fn write_frame(output: &mut (impl AsyncWrite + Unpin), text: &str) -> Result<(), Error> {
    output.write_all(&[&(text.len() as u32).to_ne_bytes(), text.as_bytes()].concat()).await?;
    Ok(output.flush().await?)
}

/// Deeply nested input cannot overflow the stack, because serde_json refuses nesting deeper than 128.
fn parse(json: &[u8]) -> Result<Value, Error> {
    serde_json::from_slice(json).map_err(|error| malformed(&format!("it is not JSON ({error})")))
}

fn malformed(problem: &str) -> Error {
    Error::Malformed(problem.to_owned())
}
