//! The bytes of a file or pipe, unpacked.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use skewstream::{Error, Result, bail};

pub(super) type Bytes = Box<dyn Read + Send>;

/// How much of a file has been read.
#[derive(Clone, Default)]
pub(super) struct Position {
    done: Arc<AtomicU64>,
    total: u64,
}

impl Position {
    pub fn of(total: u64) -> Self {
        Self { done: Arc::default(), total }
    }

    pub fn advance(&self, by: usize) {
        self.done.fetch_add(by as u64, Ordering::Relaxed);
    }

    pub fn share(&self) -> Option<f64> {
        (self.total > 0).then(|| self.done.load(Ordering::Relaxed) as f64 / self.total as f64)
    }
}

struct Counted<R>(R, Position);

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&count| self.1.advance(count))
    }
}

pub(super) enum Input {
    /// UTF-8, or bytes in an encoding that no byte-order mark names.
    Text(Bytes, Position),
    Parquet(File),
}

/// Archives inside archives are unpacked this deep.
const NESTING: usize = 3;

/// Opens a file, or standard input for `-`. Compression is known by its first bytes, whatever the name.
pub(super) fn open(path: &Path, name: &str) -> Result<Input> {
    let mut file = (path != Path::new("-")).then(|| File::open(path)).transpose().map_err(Error::io(name))?;
    let metadata = file.as_ref().map(File::metadata).transpose().map_err(Error::io(name))?;
    let mut position = Position::of(metadata.as_ref().map_or(0, |metadata| metadata.len()));
    let mut bytes: Bytes = match &file {
        Some(file) => Box::new(Counted(file.try_clone().map_err(Error::io(name))?, position.clone())),
        None => Box::new(io::stdin()),
    };
    file = file.filter(|_| metadata.is_some_and(|metadata| metadata.is_file()));
    for _ in 0..=NESTING {
        let mut magic = Vec::new();
        bytes.by_ref().take(4).read_to_end(&mut magic).map_err(Error::io(name))?;
        let (whole, file) = (Cursor::new(magic.clone()).chain(bytes), file.take());
        bytes = match magic[..] {
            [0x1F, 0x8B, ..] => Box::new(flate2::read::MultiGzDecoder::new(whole)),
            [0x28, 0xB5, 0x2F, 0xFD] | [0x50..=0x5F, 0x2A, 0x4D, 0x18] => {
                Box::new(zstd::Decoder::new(whole).map_err(Error::io(name))?)
            }
            [b'P', b'A', b'R', b'1'] => return Ok(Input::Parquet(seekable(file, whole).map_err(Error::io(name))?)),
            [b'P', b'K', 3, 4] => unzip(seekable(file, whole).map_err(Error::io(name))?, name, &mut position)?,
            [0xFD, b'7', b'z', b'X'] | [b'B', b'Z', b'h', b'1'..=b'9'] | [b'7', b'z', 0xBC, 0xAF] => {
                bail!(Data, "{name} is packed in a way that cannot be read; unpack it, or use gzip, zstd or zip")
            }
            [0xD0, 0xCF, 0x11, 0xE0] => bail!(Data, "{name} is a spreadsheet; save it as CSV"),
            _ => {
                let text =
                    encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(whole);
                return Ok(Input::Text(Box::new(text), position));
            }
        };
    }
    bail!(Data, "{name} has archives nested more than {NESTING} deep")
}

/// The file itself, or else a temporary copy of its bytes.
fn seekable(file: Option<File>, mut bytes: impl Read) -> io::Result<File> {
    let mut file = match file {
        Some(file) => file,
        None => tempfile::tempfile().and_then(|mut copy| io::copy(&mut bytes, &mut copy).map(|_| copy))?,
    };
    file.rewind()?;
    Ok(file)
}

/// The one file in a zip archive.
fn unzip(file: File, name: &str, position: &mut Position) -> Result<Bytes> {
    let mut archive = zip::ZipArchive::new(file).map_err(Error::io(name))?;
    let mut members = Vec::new();
    for index in 0..archive.len() {
        let member = archive.by_index_raw(index).map_err(Error::io(name))?;
        let path = String::from_utf8_lossy(member.name_raw()).into_owned();
        if path == "[Content_Types].xml" || path == "mimetype" {
            bail!(Data, "{name} is a spreadsheet; save it as CSV");
        } else if member.is_file() && !path.starts_with("__MACOSX/") && !path.ends_with(".DS_Store") {
            members.push((index, member.size()));
        }
    }
    let [(index, size)] = members[..] else {
        bail!(Data, "{name} holds {} files; a zip archive must hold exactly one", members.len());
    };
    *position = Position::of(size);
    // A member borrows its archive, so a thread owns both and hands the bytes on.
    let (pipe, mut writer) = io::pipe().map_err(Error::io(name))?;
    let worker = std::thread::spawn(move || io::copy(&mut archive.by_index(index)?, &mut writer));
    Ok(Box::new(Counted(Unzipped { pipe, worker: Some(worker) }, position.clone())))
}

struct Unzipped {
    pipe: io::PipeReader,
    worker: Option<std::thread::JoinHandle<io::Result<u64>>>,
}

impl Read for Unzipped {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.pipe.read(buffer)?;
        if let Some(worker) = self.worker.take_if(|_| count == 0 && !buffer.is_empty()) {
            worker.join().map_err(|_| io::Error::other("the archive is damaged"))??;
        }
        Ok(count)
    }
}
