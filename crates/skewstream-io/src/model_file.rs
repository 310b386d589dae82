//! Model files. `docs/formats.md` describes their bytes.

use std::fs::{File, TryLockError};
use std::io::Read;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use skewstream::{Error, Model, Result, bail};
use xxhash_rust::xxh3::xxh3_128;

use crate::live::{Bookmark, Counts, Waiting};
use crate::read::Encoding;
use crate::write::Output;

const MAGIC: &[u8; 8] = b"\x89SKEW\r\n\x1a";
const FORMAT_VERSION: u32 = 1;

/// The type that a class has in a language that tells `1` from `"1"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ClassType {
    /// Text.
    Text,
    /// A whole number.
    Integer,
    /// Any number.
    Number,
    /// True or false.
    Flag,
}

/// A model with all that is needed to go on where it stopped.
#[derive(Serialize, Deserialize)]
pub struct SavedModel {
    /// The learner.
    pub model: Model,
    /// Its columns, categories and classes.
    pub encoding: Encoding,
    /// The types of the first classes, where they are known.
    pub class_types: Vec<ClassType>,
    /// What it has been given.
    pub counts: Counts,
    /// How far it has read its last file or generator.
    pub bookmark: Option<Bookmark>,
    /// The rows whose labels have yet to come.
    pub waiting: Waiting,
}

impl SavedModel {
    /// A model that has been given nothing yet.
    pub fn new(model: Model, encoding: Encoding) -> Self {
        Self {
            model,
            encoding,
            class_types: Vec::new(),
            counts: Counts::default(),
            bookmark: None,
            waiting: Waiting::default(),
        }
    }

    /// Whether a file begins as a model file does.
    pub fn is_at(path: &Path) -> bool {
        let mut start = [0; MAGIC.len()];
        path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *MAGIC
    }

    /// The bytes of its file.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let state = rmp_serde::to_vec_named(self)
            .map_err(|error| Error::Data(format!("the model cannot be saved: {error}")))?;
        Ok([MAGIC, &FORMAT_VERSION.to_le_bytes()[..], &xxh3_128(&state).to_le_bytes(), &state].concat())
    }

    /// Reads the bytes of a model file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let Some((version, rest)) = bytes.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk) else {
            bail!(Data, "this is not a skewstream model file, or its start is damaged");
        };
        match (u32::from_le_bytes(*version), rest.split_first_chunk()) {
            (version, _) if version > FORMAT_VERSION => {
                bail!(
                    Data,
                    "the model has format version {version}, and this skewstream reads up to {FORMAT_VERSION}; upgrade it"
                )
            }
            (FORMAT_VERSION, Some((checksum, state))) if u128::from_le_bytes(*checksum) == xxh3_128(state) => {
                rmp_serde::from_slice(state)
                    .map_err(|error| Error::Data(format!("the model needs a learner that this program lacks: {error}")))
            }
            _ => bail!(Data, "the model file is damaged: its checksum does not match. Restore it from a copy"),
        }
    }

    /// Reads a model file. It is never changed.
    pub fn load(path: &Path) -> Result<Self> {
        Self::from_bytes(&std::fs::read(path).map_err(Error::io(path.display()))?)
            .map_err(|error| error.at(path.display()))
    }
}

/// The sole right to write a model file. It ends when this is dropped or the process dies.
pub struct ModelWriter {
    path: PathBuf,
    _lock: File,
}

impl ModelWriter {
    /// Takes the right, unless another writer has it. The lock is a file beside the model, which stays.
    pub fn lock(path: &Path) -> Result<Self> {
        if path == Path::new("-")
            || path.is_dir()
            || path.extension().is_some_and(|ending| ending == "gz" || ending == "zst")
        {
            bail!(Usage, "{} cannot be a model: name a file whose ending is not .gz or .zst", path.display());
        }
        let mut name = path.canonicalize().unwrap_or(path.to_owned()).into_os_string();
        name.push(".lock");
        let lock = File::options().create(true).append(true).open(name).map_err(Error::io(path.display()))?;
        match lock.try_lock() {
            Ok(()) => Output::remove_leftovers(path),
            Err(TryLockError::WouldBlock) => {
                bail!(Data, "{} is being written by another process; stop that one, or use `predict`", path.display())
            }
            Err(TryLockError::Error(error)) => return Err(Error::io(path.display())(error)),
        }
        Ok(Self { path: path.to_owned(), _lock: lock })
    }

    /// Replaces the file, atomically and durably.
    pub fn save(&self, model: &SavedModel) -> Result<()> {
        Output::save(&self.path, &model.to_bytes()?)
    }
}
