//! A file that appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use skewstream::{Error, Result, bail};
use tempfile::TempPath;

type Sink = BufWriter<Box<dyn Write + Send>>;

enum Packer {
    Plain(Sink),
    Gzip(Box<BufWriter<flate2::write::GzEncoder<Sink>>>),
    Zstd(zstd::Encoder<'static, Sink>),
}

/// A file being written, or standard output for `-`. A name that ends in `.gz` or `.zst` is compressed.
///
/// Until [`Self::commit`], the bytes go to a temporary file beside it, and any old file stays as it is.
pub struct Output {
    name: String,
    packer: Packer,
    pending: Option<(File, TempPath, PathBuf)>,
}

impl Output {
    /// Starts a file, unless it is one of the `inputs`.
    pub fn create<'a>(path: &Path, inputs: impl IntoIterator<Item = &'a Path>) -> Result<Self> {
        let name = if path == Path::new("-") { "standard output".to_owned() } else { path.display().to_string() };
        refuse_inputs(path, inputs)?;
        Self::open(path, name.clone()).map_err(Error::io(name))
    }

    /// Opens a log to add lines to, unless it is one of the `inputs`.
    pub fn append<'a>(path: &Path, inputs: impl IntoIterator<Item = &'a Path>) -> Result<File> {
        refuse_inputs(path, inputs)?;
        File::options().create(true).append(true).open(path).map_err(Error::io(path.display()))
    }

    fn open(path: &Path, name: String) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        let (sink, pending): (Box<dyn Write + Send>, _) = if path == Path::new("-") {
            (Box::new(io::stdout()), None)
        } else if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            // A pipe or a device cannot be replaced.
            (Box::new(File::options().write(true).open(path)?), None)
        } else {
            let target = if existing.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
            let create = |path: &Path| File::create_new(path);
            let (file, temporary) = tempfile::Builder::new()
                .prefix(&temporary_prefix(&target))
                .make_in(target.parent().unwrap_or(&target), create)?
                .into_parts();
            existing.map_or(Ok(()), |existing| file.set_permissions(existing.permissions()))?;
            (Box::new(file.try_clone()?), Some((file, temporary, target)))
        };
        let sink = BufWriter::with_capacity(1 << 16, sink);
        let packer = match path.extension().and_then(|ending| ending.to_str()) {
            Some("gz") => Packer::Gzip(Box::new(BufWriter::new(flate2::write::GzEncoder::new(
                sink,
                flate2::Compression::default(),
            )))),
            Some("zst") => {
                let mut encoder = zstd::Encoder::new(sink, 0)?;
                encoder.include_checksum(true)?;
                Packer::Zstd(encoder)
            }
            _ => Packer::Plain(sink),
        };
        Ok(Self { name, packer, pending })
    }

    /// Writes a whole file at once.
    pub fn save(path: &Path, bytes: &[u8]) -> Result<()> {
        let mut output = Self::create(path, [])?;
        output.write_all(bytes).map_err(Error::io(&output.name))?;
        output.commit()
    }

    /// Removes the temporary files that killed writers of `path` left. No other writer of it may be running.
    pub(crate) fn remove_leftovers(path: &Path) {
        let Ok(target) = fs::canonicalize(path).or_else(|_| std::path::absolute(path)) else { return };
        for entry in target.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten() {
            if entry.file_name().to_string_lossy().starts_with(&temporary_prefix(&target)) {
                fs::remove_file(entry.path()).ok();
            }
        }
    }

    /// The file as its user named it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Puts the file in place, durably.
    pub fn commit(self) -> Result<()> {
        let finish = || {
            match self.packer {
                Packer::Plain(sink) => sink,
                Packer::Gzip(encoder) => encoder.into_inner()?.finish()?,
                Packer::Zstd(encoder) => encoder.finish()?,
            }
            .flush()?;
            let Some((file, temporary, target)) = self.pending else { return Ok(()) };
            file.sync_all()?;
            temporary.persist(&target)?;
            // The new name lasts only once its folder is on disk too. Windows cannot open a folder.
            if cfg!(unix) { File::open(target.parent().unwrap_or(&target))?.sync_all() } else { Ok(()) }
        };
        finish().map_err(Error::io::<io::Error>(self.name))
    }

    fn writer(&mut self) -> &mut dyn Write {
        match &mut self.packer {
            Packer::Plain(sink) => sink,
            Packer::Gzip(encoder) => encoder,
            Packer::Zstd(encoder) => encoder,
        }
    }
}

fn refuse_inputs<'a>(path: &Path, inputs: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    let is_input = |input: &Path| match input == Path::new("-") {
        true => same_file::Handle::stdin()
            .is_ok_and(|stdin| same_file::Handle::from_path(path).is_ok_and(|file| file == stdin)),
        false => same_file::is_same_file(input, path).unwrap_or(false),
    };
    if path.is_file() && inputs.into_iter().any(is_input) {
        bail!(Usage, "{} is also an input, and would be overwritten; choose another name", path.display());
    }
    Ok(())
}

fn temporary_prefix(target: &Path) -> String {
    format!(".{}.partial-", target.file_name().unwrap_or_default().to_string_lossy())
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}
