//! A kira backend for PulseAudio, and for PipeWire through its PulseAudio server. It needs no system library.

use std::error::Error;
use std::io::{BufReader, Read};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::thread::JoinHandle;
use std::time::Duration;

use kira::backend::{Backend, Renderer};
use pulseaudio::protocol::stream::{BufferAttr, StreamFlags};
use pulseaudio::protocol::{self, Command, CommandReply};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const SAMPLE_RATE: u32 = 48_000;
const CHANNEL_COUNT: u16 = 2;
const FRAME_BYTES: u32 = CHANNEL_COUNT as u32 * size_of::<f32>() as u32;
const LATENCY_MILLISECONDS: u32 = 50;
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(3);
/// The limit on one block of samples, well below the protocol's limit on a message.
const MAX_BLOCK_BYTES: u32 = 4096 * FRAME_BYTES;

struct Connection {
    reader: BufReader<UnixStream>,
    version: u16,
}

impl Connection {
    fn send_request<T: CommandReply>(&mut self, command: &Command) -> Result<T> {
        protocol::write_command_message(self.reader.get_mut(), 0, command, self.version)?;
        Ok(protocol::read_reply_message(&mut self.reader, self.version)?.1)
    }

    /// Authenticates, and creates a playback stream on the default sink.
    fn create_stream(&mut self) -> Result<protocol::CreatePlaybackStreamReply> {
        let cookie = pulseaudio::cookie_path_from_env().and_then(|path| std::fs::read(path).ok());
        let reply: protocol::AuthReply = self.send_request(&Command::Auth(protocol::AuthParams {
            version: self.version,
            supports_shm: false,
            supports_memfd: false,
            // A server that knows the client by its socket still requires a cookie of this length.
            cookie: cookie.unwrap_or_else(|| vec![0; 256]),
        }))?;
        self.version = self.version.min(reply.version);
        let mut props = protocol::Props::new();
        props.set(protocol::Prop::ApplicationName, c"Playtile");
        props.set(protocol::Prop::MediaName, c"Game");
        self.send_request::<protocol::SetClientNameReply>(&Command::SetClientName(props.clone()))?;
        self.send_request(&Command::CreatePlaybackStream(protocol::PlaybackStreamParams {
            sample_spec: protocol::SampleSpec {
                format: protocol::SampleFormat::Float32Le,
                channels: CHANNEL_COUNT as u8,
                sample_rate: SAMPLE_RATE,
            },
            channel_map: protocol::ChannelMap::stereo(),
            buffer_attr: BufferAttr {
                target_length: SAMPLE_RATE / 1000 * LATENCY_MILLISECONDS * FRAME_BYTES,
                ..BufferAttr::default()
            },
            flags: StreamFlags { adjust_latency: true, ..StreamFlags::default() },
            props,
            ..protocol::PlaybackStreamParams::default()
        }))
    }

    /// Blocks until the server asks for samples, and returns their length in bytes.
    fn wait_for_request(&mut self) -> Result<u32> {
        let mut payload = Vec::new();
        loop {
            // The whole message is read first, so that one of an unknown type can be skipped.
            let length = protocol::read_descriptor(&mut self.reader)?.length;
            payload.clear();
            self.reader.by_ref().take(length.into()).read_to_end(&mut payload)?;
            match Command::read_tag_prefixed(&mut payload.as_slice(), self.version) {
                Ok((_, Command::Request(request))) => return Ok(request.length),
                Ok((_, Command::PlaybackStreamKilled(_))) => return Err("the server ended the stream".into()),
                _ => {}
            }
        }
    }

    /// Renders what the server asks for, until the connection ends.
    fn serve_requests(mut self, channel: u32, mut requested_bytes: u32, mut renderer: Renderer) -> Result<()> {
        let mut samples = Vec::new();
        loop {
            while requested_bytes >= FRAME_BYTES {
                let frame_count = requested_bytes.min(MAX_BLOCK_BYTES) / FRAME_BYTES;
                samples.resize(frame_count as usize * usize::from(CHANNEL_COUNT), 0.0);
                renderer.on_start_processing();
                renderer.process(&mut samples, CHANNEL_COUNT);
                protocol::write_memblock(self.reader.get_mut(), channel, bytemuck::cast_slice(&samples), 0)?;
                requested_bytes -= frame_count * FRAME_BYTES;
            }
            requested_bytes = requested_bytes.saturating_add(self.wait_for_request()?);
        }
    }
}

pub struct PulseBackend {
    socket: UnixStream,
    mixer_thread: Option<JoinHandle<Result<()>>>,
}

impl PulseBackend {
    pub fn is_connected(&self) -> bool {
        self.mixer_thread.as_ref().is_some_and(|thread| !thread.is_finished())
    }
}

impl Backend for PulseBackend {
    /// The server's socket, or `None` for the one that the environment names.
    type Settings = Option<PathBuf>;
    type Error = Box<dyn Error + Send + Sync>;

    fn setup(socket_path: Self::Settings, _internal_buffer_size: usize) -> Result<(Self, u32)> {
        let socket_path = socket_path
            .or_else(pulseaudio::socket_path_from_env)
            .ok_or("no PulseAudio or PipeWire server was found")?;
        let socket =
            UnixStream::connect(&socket_path).map_err(|error| crate::project::Error::io(&socket_path, &error))?;
        Ok((Self { socket, mixer_thread: None }, SAMPLE_RATE))
    }

    fn start(&mut self, renderer: Renderer) -> Result<()> {
        let mut connection =
            Connection { reader: BufReader::new(self.socket.try_clone()?), version: protocol::MAX_VERSION };
        self.socket.set_read_timeout(Some(HANDSHAKE_TIMEOUT))?;
        let stream = connection.create_stream()?;
        // A suspended sink sends no requests.
        self.socket.set_read_timeout(None)?;
        let serve = move || connection.serve_requests(stream.channel, stream.requested_bytes, renderer);
        self.mixer_thread = Some(std::thread::spawn(serve));
        Ok(())
    }
}

impl Drop for PulseBackend {
    /// Ends the mixer thread.
    fn drop(&mut self) {
        _ = self.socket.shutdown(Shutdown::Both);
    }
}
