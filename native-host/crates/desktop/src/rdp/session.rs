//! Runs an RDP session: copies the server's drawing to the mirror, and sends it input.

use std::error::Error;

use ironrdp_connector::connection_activation::ConnectionActivationState;
use ironrdp_connector::{ConnectionResult, DesktopSize};
use ironrdp_core::WriteBuf;
use ironrdp_graphics::image_processing::PixelFormat;
use ironrdp_input::{Database, Operation, synchronize_event};
use ironrdp_session::image::DecodedImage;
use ironrdp_session::{ActiveStageBuilder, ActiveStageOutput};
use ironrdp_tokio::{FramedWrite, single_sequence_step};
use tokio::sync::mpsc::UnboundedReceiver;

use super::sign_in::Stream;
use crate::mirror::Mirror;

/// Returns when `inputs` is closed. The error says why the server or the network ended the session first.
pub async fn run(
    mut stream: Stream,
    connected: ConnectionResult,
    mirror: &Mirror,
    mut inputs: UnboundedReceiver<Vec<Operation>>,
) -> Result<(), Box<dyn Error>> {
    let ConnectionResult { io_channel_id, user_channel_id, activation_factory, .. } = connected;
    let blank = |DesktopSize { width, height }| {
        mirror.resize(width, height);
        DecodedImage::new(PixelFormat::RgbA32, width, height)
    };
    let (mut image, mut held) = (blank(connected.desktop_size), Database::new());
    let mut stage = ActiveStageBuilder {
        static_channels: connected.static_channels,
        user_channel_id,
        io_channel_id,
        message_channel_id: connected.message_channel_id,
        share_id: connected.share_id,
        compression_type: connected.compression_type,
        enable_server_pointer: false,
        pointer_software_rendering: false,
    }
    .build();
    // Caps Lock may be on from an earlier connection to this session.
    let mut outputs = stage.process_fastpath_input(&mut image, &[synchronize_event(false, true, false, false)])?;
    let mut is_closing = false;
    loop {
        for output in outputs {
            match output {
                ActiveStageOutput::ResponseFrame(bytes) => stream.write_all(&bytes).await?,
                ActiveStageOutput::GraphicsUpdate(part) => {
                    let rows = image.data().chunks_exact(4 * usize::from(image.width().max(1)));
                    let rows = rows.take(usize::from(part.bottom) + 1).skip(part.top.into());
                    let columns = 4 * usize::from(part.left)..4 * usize::from(image.width().min(part.right + 1));
                    mirror.paint(part.left, part.top, rows.filter_map(|row| row.get(columns.clone())));
                }
                ActiveStageOutput::Terminate(reason) => return Err(reason.description().into()),
                ActiveStageOutput::ServerRedirection(_) => return Err("the server sends its users to another".into()),
                // The server starts the drawing anew, as it does when the screen's size changes.
                ActiveStageOutput::DeactivateAll => {
                    let (mut activation, mut buffer) = (activation_factory.create(), WriteBuf::new());
                    loop {
                        single_sequence_step(&mut stream, &mut activation, &mut buffer).await?;
                        if let ConnectionActivationState::Finalized {
                            desktop_size,
                            share_id,
                            static_channel_chunk_size,
                            ..
                        } = activation.connection_activation_state()
                        {
                            stage.reactivate(
                                io_channel_id,
                                user_channel_id,
                                share_id,
                                false,
                                false,
                                static_channel_chunk_size,
                            );
                            image = blank(desktop_size);
                            break;
                        }
                    }
                }
                _ => {}
            }
        }
        if is_closing {
            return Ok(());
        }
        outputs = tokio::select! {
            received = stream.read_pdu() => {
                let (action, bytes) = received.map_err(|_| "the server has closed the connection")?;
                match stage.process(&mut image, action, &bytes, stream.last_read_at()) {
                    // The library has no use for some messages that draw nothing, such as a beep.
                    Err(error) if error.to_string().contains("unhandled PDU") => Vec::new(),
                    outputs => outputs?,
                }
            }
            operations = inputs.recv() => {
                is_closing = operations.is_none();
                let events = match operations {
                    Some(operations) => held.apply(operations),
                    None => held.release_all(),
                };
                stage.process_fastpath_input(&mut image, &events)?
            }
        };
    }
}
