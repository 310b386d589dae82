//! Public data sets by name: downloaded once, checked, and kept in a cache.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use sha2::{Digest, Sha256};
use skewstream::{Error, Result, bail};

use crate::StreamOptions;
use crate::write::Output;

/// A public data set.
pub struct Dataset {
    /// The name that stands for it wherever a stream is named.
    pub name: &'static str,
    /// What it is, and who made it.
    pub credit: &'static str,
    /// The name of its file, in the cache and in the folder `SKEWSTREAM_DATA`.
    pub file: &'static str,
    /// Where it is downloaded from, unless `SKEWSTREAM_MIRROR` names another place to find [`Self::file`].
    pub address: &'static str,
    /// The SHA-256 of its file.
    pub sha256: &'static str,
}

const KDD: Dataset = Dataset {
    name: "kdd99",
    credit: "Network connections, normal (1) or an attack (0): the 10% sample of KDD Cup 1999, UCI",
    file: "kddcup.data_10_percent.gz",
    address: "https://ndownloader.figshare.com/files/5976042",
    sha256: "8045aca0d84e70e622d1148d7df782496f6333bf6eb979a1b0837c42a9fd9561",
};

/// Every named data set.
pub const DATASETS: [Dataset; 5] = [
    Dataset {
        name: "elec",
        credit: "Electricity prices in New South Wales, up or down: Harries 1999",
        file: "elec.arff",
        address: "https://raw.githubusercontent.com/08volt/moa-replicationstudy/25492b18edd0f19eaed8678969291f9ddffceaad/datasets/Real/Elec.arff",
        sha256: "6d1c85885f1d713b9807bc60c9878a2378e06ebcdf1dac25bbef5bd7de2bbee9",
    },
    Dataset {
        name: "pakdd",
        credit: "Credit card applications, good or bad: the PAKDD 2009 competition",
        file: "pakdd.arff",
        address: "https://raw.githubusercontent.com/08volt/moa-replicationstudy/25492b18edd0f19eaed8678969291f9ddffceaad/datasets/Real/PAKDD.arff",
        sha256: "2f5c625f28fe2cb0c16e33f112338d696801c5d53ec664b8b4c2691ca2bc7bf8",
    },
    KDD,
    Dataset {
        name: "kdd99_multiclass",
        credit: "Network connections in 23 classes: the 10% sample of KDD Cup 1999, UCI",
        ..KDD
    },
    Dataset {
        name: "weather",
        credit: "Daily weather, rain or none: NOAA, prepared by Elwell and Polikar 2011",
        file: "weather.csv",
        address: "https://raw.githubusercontent.com/scikit-multiflow/streaming-datasets/f1eb9f068c3450233721c3beac6fb0e880e9e7d7/weather.csv",
        sha256: "3c38f05bdc5c4cb115f122414c66976e3662c875d96d7199d9e47fc46aff150e",
    },
];

const KDD_COLUMNS: &str = "duration protocol_type service flag src_bytes dst_bytes land wrong_fragment urgent hot \
    num_failed_logins logged_in num_compromised root_shell su_attempted num_root num_file_creations num_shells \
    num_access_files num_outbound_cmds is_host_login is_guest_login count srv_count serror_rate srv_serror_rate \
    rerror_rate srv_rerror_rate same_srv_rate diff_srv_rate srv_diff_host_rate dst_host_count dst_host_srv_count \
    dst_host_same_srv_rate dst_host_diff_srv_rate dst_host_same_src_port_rate dst_host_srv_diff_host_rate \
    dst_host_serror_rate dst_host_srv_serror_rate dst_host_rerror_rate dst_host_srv_rerror_rate class";
const KDD_FLAGS: [&str; 4] = ["land", "logged_in", "is_host_login", "is_guest_login"];
/// No named data set comes near this size.
const MOST_BYTES: u64 = 256 << 20;

impl Dataset {
    /// A user's options, with what is known about the file added.
    pub fn options(&self, given: &StreamOptions) -> StreamOptions {
        let mut options = given.clone();
        if self.file == KDD.file {
            options.names = KDD_COLUMNS.split(' ').map(str::to_owned).collect();
            options.nominal.extend(KDD_FLAGS.map(str::to_owned));
        }
        if self.name == KDD.name {
            (options.positive, options.binary) = (Some("normal.".to_owned()), true);
        }
        options
    }

    /// The path of its file: in the folder `SKEWSTREAM_DATA`, or in the cache, to which it is downloaded if need be.
    pub fn locate(&self) -> Result<PathBuf> {
        let own = std::env::var_os("SKEWSTREAM_DATA").map(|folder| Path::new(&folder).join(self.file));
        if let Some(path) = own.filter(|path| path.exists()) {
            if !self.matches(&path)? {
                bail!(
                    Data,
                    "{} is not the data set `{}`: its SHA-256 should be {}. To read it anyway, give its path",
                    path.display(),
                    self.name,
                    self.sha256
                );
            }
            return Ok(path);
        }
        let cache = std::env::var_os("SKEWSTREAM_CACHE")
            .map(PathBuf::from)
            .or_else(|| Some(dirs::cache_dir()?.join("skewstream")));
        let mirrored =
            std::env::var("SKEWSTREAM_MIRROR").map(|mirror| format!("{}/{}", mirror.trim_end_matches('/'), self.file));
        self.fetch(mirrored.as_deref().unwrap_or(self.address), &cache.unwrap_or_else(|| PathBuf::from(".skewstream")))
    }

    /// The path of its file in `cache`, downloaded from `address` unless a sound copy is there.
    pub fn fetch(&self, address: &str, cache: &Path) -> Result<PathBuf> {
        let path = cache.join(self.file);
        if path.exists() && self.matches(&path)? {
            return Ok(path);
        }
        let failure = |reason: String| {
            let (name, file, cache) = (self.name, self.file, cache.display());
            Error::Data(format!(
                "cannot download `{name}` ({reason}). Get {} and save it as {file} in {cache}, or in the folder that SKEWSTREAM_DATA names",
                self.address
            ))
        };
        let bytes = download(address).map_err(|error| failure(error.to_string()))?;
        if hex_digest(&bytes) != self.sha256 {
            return Err(failure("what came has the wrong SHA-256".to_owned()));
        }
        std::fs::create_dir_all(cache).map_err(Error::io(cache.display()))?;
        Output::save(&path, &bytes)?;
        Ok(path)
    }

    fn matches(&self, path: &Path) -> Result<bool> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes))
            .map_err(Error::io(path.display()))?;
        Ok(hex_digest(&bytes) == self.sha256)
    }
}

fn hex_digest(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

#[expect(deprecated, reason = "the other provider takes minutes to build, and these files are public and checked")]
fn download(address: &str) -> Result<Vec<u8>, ureq::Error> {
    let tls = ureq::tls::TlsConfig::builder()
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let config = ureq::Agent::config_builder().tls_config(tls.build()).timeout_connect(Some(Duration::from_secs(15)));
    let agent = config.timeout_global(Some(Duration::from_secs(600))).build().new_agent();
    agent.get(address).call()?.body_mut().with_config().limit(MOST_BYTES).read_to_vec()
}
