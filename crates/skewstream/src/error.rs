//! The one error type of every skewstream crate.

/// What went wrong, in words fit to show to a user.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The request itself is wrong: a spec, an option or a plan.
    #[error("{0}")]
    Usage(String),
    /// The rows or a stored file cannot be used.
    #[error("{0}")]
    Data(String),
    /// Reading or writing failed.
    #[error("{name}: {source}")]
    Io {
        /// The file, as the user named it.
        name: String,
        /// The system's reason.
        source: std::io::Error,
    },
    /// A learner from another library failed.
    #[error("{0}")]
    Foreign(Box<dyn std::error::Error + Send + Sync>),
    /// The user asked for the work to stop.
    #[error("interrupted")]
    Interrupted,
}

/// A result with skewstream's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Puts a place, such as a file and line, in front of the message.
    pub fn at(self, place: impl std::fmt::Display) -> Self {
        match self {
            Self::Usage(message) => Self::Usage(format!("{place}: {message}")),
            Self::Data(message) => Self::Data(format!("{place}: {message}")),
            other => other,
        }
    }

    /// For `map_err`: an I/O failure on the named file.
    pub fn io<E: Into<std::io::Error>>(name: impl std::fmt::Display) -> impl FnOnce(E) -> Self {
        move |source| Self::Io { name: name.to_string(), source: source.into() }
    }

    /// A usage error for a name that is not among `known`, offering the nearest one.
    pub fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        const LISTED: usize = 40;
        let known: Vec<&str> = known.into_iter().collect();
        let likeness = |other: &str| strsim::jaro_winkler(&name.to_lowercase(), &other.to_lowercase());
        let nearest = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).filter(|n| likeness(n) > 0.7);
        let guess = nearest.map(|near| format!(" Did you mean `{near}`?")).unwrap_or_default();
        let choices = match known.len() {
            0 => "There are none.".to_owned(),
            1..=LISTED => format!("Choose from: {}.", known.join(", ")),
            all => format!("Choose from: {} and {} more.", known[..LISTED].join(", "), all - LISTED),
        };
        Self::Usage(format!("unknown {what} `{name}`.{guess} {choices}"))
    }
}

/// Returns an [`Error`] of the named kind with a formatted message.
#[macro_export]
macro_rules! bail {
    ($kind:ident, $($message:tt)+) => {
        return Err($crate::Error::$kind(format!($($message)+)))
    };
}
