//! The results database. `docs/formats.md` describes its tables.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::types::Value;
use rusqlite::{Connection, OpenFlags, Row, TransactionBehavior, params_from_iter};
use serde::Serialize;
use serde::de::DeserializeOwned;
use skewstream::metrics::METRICS;
use skewstream::{Error, Result, bail};

use crate::{Entry, Plan, Point, Results, RunResult, Scores, score_names};

pub(crate) const FILE: &str = "results.db";
const FORMAT_VERSION: i32 = 1;
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"skew");

pub(crate) struct Store {
    connection: Connection,
    path: PathBuf,
}

fn schema() -> String {
    let columns = |names: &[String]| names.iter().map(|name| format!("{name} REAL")).collect::<Vec<_>>().join(", ");
    let (scores, metrics) = (columns(&score_names()), columns(&METRICS.map(str::to_owned)));
    format!(
        "CREATE TABLE study (plan TEXT NOT NULL, seeds INTEGER NOT NULL, metric TEXT NOT NULL, version TEXT NOT NULL);
         CREATE TABLE planned (key TEXT NOT NULL, stream TEXT NOT NULL, learner TEXT NOT NULL, seed INTEGER NOT NULL,
             is_baseline INTEGER NOT NULL, stream_spec TEXT NOT NULL, learner_spec TEXT NOT NULL, evaluator TEXT NOT NULL,
             delay INTEGER NOT NULL, stream_factors TEXT NOT NULL, learner_factors TEXT NOT NULL);
         CREATE TABLE results (result INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, error TEXT, rows INTEGER NOT NULL,
             cpu_seconds REAL NOT NULL, peak_bytes INTEGER, positive TEXT, classes TEXT NOT NULL, state TEXT NOT NULL,
             drifts TEXT NOT NULL, {scores});
         CREATE TABLE points (result INTEGER NOT NULL, row INTEGER NOT NULL, cpu_seconds REAL NOT NULL, peak_bytes INTEGER,
             state TEXT NOT NULL, {metrics}, PRIMARY KEY (result, row)) WITHOUT ROWID;
         CREATE VIEW runs AS SELECT * FROM planned JOIN results USING (key) WHERE NOT is_baseline;
         CREATE VIEW curves AS SELECT stream, learner, seed, points.*
             FROM planned JOIN results USING (key) JOIN points USING (result) WHERE NOT is_baseline;
         PRAGMA application_id = {APPLICATION_ID};
         PRAGMA user_version = {FORMAT_VERSION};"
    )
}

fn json(value: &impl Serialize) -> Value {
    Value::Text(serde_json::json!(value).to_string())
}

fn parsed<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> rusqlite::Result<T> {
    let failure =
        |error| rusqlite::Error::FromSqlConversionFailure(column, rusqlite::types::Type::Text, Box::new(error));
    serde_json::from_str(row.get_ref(column)?.as_str()?).map_err(failure)
}

fn whole(number: u64) -> Value {
    Value::Integer(number as i64)
}

fn count(row: &Row<'_>, column: usize) -> rusqlite::Result<Option<u64>> {
    Ok(row.get::<_, Option<i64>>(column)?.map(|number| number as u64))
}

fn insert(connection: &Connection, table: &str, values: Vec<Value>) -> rusqlite::Result<usize> {
    let statement = format!("INSERT INTO {table} VALUES (?{})", ",?".repeat(values.len() - 1));
    connection.prepare_cached(&statement)?.execute(params_from_iter(values))
}

impl Store {
    /// Opens a folder's database, which is made if there is none.
    pub fn create(folder: &Path) -> Result<Self> {
        std::fs::create_dir_all(folder).map_err(Error::io(folder.display()))?;
        let mut store = Self::connect(folder.join(FILE), OpenFlags::default())?;
        store.write(|connection| {
            match connection.query_row("SELECT count(*) FROM sqlite_schema", [], |row| row.get(0))? {
                0 => connection.execute_batch(&schema()),
                _ => Ok(()),
            }
        })?;
        store.checked()
    }

    /// Opens a folder's database, or one named itself.
    pub fn open(place: &Path) -> Result<Self> {
        let path = Results::database(place);
        if !path.is_file() {
            bail!(Data, "{} holds no {FILE}; name a folder that `study` has written", place.display());
        }
        // Undoing a write that was cut short needs the right to write, where there is one.
        Self::connect(path, OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE)?.checked()
    }

    fn connect(path: PathBuf, flags: OpenFlags) -> Result<Self> {
        let connection = Connection::open_with_flags(&path, flags - OpenFlags::SQLITE_OPEN_URI);
        let connection =
            connection.and_then(|connection| connection.busy_timeout(Duration::from_secs(120)).map(|()| connection));
        Ok(Self { connection: connection.map_err(|error| failure(&path, &error))?, path })
    }

    fn checked(self) -> Result<Self> {
        let pragma = |name| {
            self.connection
                .pragma_query_value(None, name, |row| row.get(0))
                .map_err(|error| failure(&self.path, &error))
        };
        match (pragma("application_id")?, pragma("user_version")?) {
            (APPLICATION_ID, FORMAT_VERSION) => Ok(self),
            (APPLICATION_ID, version) => bail!(
                Data,
                "{} has format version {version}, and this skewstream reads up to {FORMAT_VERSION}; upgrade it",
                self.path.display()
            ),
            _ => bail!(Data, "{} is not a skewstream results database", self.path.display()),
        }
    }

    /// Does all of some writing or none of it, while other writers wait.
    fn write(&mut self, work: impl FnOnce(&Connection) -> rusqlite::Result<()>) -> Result<()> {
        let transaction = self.connection.transaction_with_behavior(TransactionBehavior::Immediate);
        transaction
            .and_then(|transaction| work(&transaction).and_then(|()| transaction.commit()))
            .map_err(|error| failure(&self.path, &error))
    }

    pub fn set_plan(&mut self, plan: &Plan, entries: &[Entry]) -> Result<()> {
        self.write(|connection| {
            connection.execute_batch("DELETE FROM study; DELETE FROM planned;")?;
            let text = |text: &str| Value::Text(text.to_owned());
            insert(
                connection,
                "study",
                vec![text(&plan.text), whole(plan.seeds), text(&plan.metric), text(env!("CARGO_PKG_VERSION"))],
            )?;
            for entry in entries {
                let names = [
                    text(&entry.key),
                    text(&entry.stream),
                    text(&entry.learner),
                    whole(entry.seed),
                    entry.is_baseline.into(),
                ];
                let specs =
                    [text(&entry.stream_spec), text(&entry.learner_spec), text(&entry.evaluator), whole(entry.delay)];
                insert(
                    connection,
                    "planned",
                    [&names[..], &specs, &[json(&entry.stream_factors), json(&entry.learner_factors)]].concat(),
                )?;
            }
            Ok(())
        })
    }

    /// The runs that have ended well.
    pub fn finished_keys(&self) -> Result<HashSet<String>> {
        let read = || {
            self.connection
                .prepare("SELECT key FROM results WHERE error IS NULL")?
                .query_map([], |row| row.get(0))?
                .collect::<rusqlite::Result<_>>()
        };
        read().map_err(|error| failure(&self.path, &error))
    }

    /// Stores results. One replaces an earlier failure, and never an earlier success.
    pub fn add(&mut self, results: &[(String, RunResult)]) -> Result<()> {
        let scores = score_names().len();
        self.write(|connection| {
            for (key, result) in results {
                connection.prepare_cached("DELETE FROM results WHERE key = ? AND error IS NOT NULL")?.execute([key])?;
                if connection.prepare_cached("SELECT 1 FROM results WHERE key = ?")?.exists([key])? {
                    continue;
                }
                let mut values = vec![
                    Value::Null,
                    key.clone().into(),
                    result.error.clone().into(),
                    whole(result.rows),
                    result.cpu_seconds.into(),
                ];
                values.extend([
                    result.peak_bytes.map(whole).into(),
                    result.positive.clone().into(),
                    json(&result.classes),
                    json(&result.state),
                    json(&result.drifts),
                ]);
                values.extend((0..scores).map(|score| result.scores.0.get(score).copied().flatten().into()));
                insert(connection, "results", values)?;
                let id = connection.last_insert_rowid();
                for point in &result.curve {
                    let values = [
                        id.into(),
                        whole(point.row),
                        point.cpu_seconds.into(),
                        point.peak_bytes.map(whole).into(),
                        json(&point.state),
                    ];
                    insert(connection, "points", values.into_iter().chain(point.metrics.map(Value::from)).collect())?;
                }
            }
            Ok(())
        })
    }

    /// The current plan's runs, with the results that there are.
    pub fn read(&mut self) -> Result<Results> {
        self.connection
            .transaction()
            .and_then(|snapshot| read_all(&snapshot))
            .map_err(|error| failure(&self.path, &error))
    }
}

fn read_all(connection: &Connection) -> rusqlite::Result<Results> {
    let (mut results, mut keys) = (HashMap::new(), HashMap::new());
    let mut statement = connection.prepare("SELECT * FROM results WHERE key IN (SELECT key FROM planned)")?;
    let (columns, mut rows) = (statement.column_count(), statement.query([])?);
    while let Some(row) = rows.next()? {
        let result = RunResult {
            error: row.get(2)?,
            rows: count(row, 3)?.unwrap_or(0),
            cpu_seconds: row.get(4)?,
            peak_bytes: count(row, 5)?,
            positive: row.get(6)?,
            classes: parsed(row, 7)?,
            state: parsed(row, 8)?,
            drifts: parsed(row, 9)?,
            scores: Scores((10..columns).map(|column| row.get(column)).collect::<rusqlite::Result<_>>()?),
            curve: Vec::new(),
        };
        keys.insert(row.get::<_, String>(1)?, row.get::<_, i64>(0)?);
        results.insert(row.get::<_, i64>(0)?, result);
    }
    let mut statement =
        connection.prepare("SELECT * FROM points WHERE result IN (SELECT result FROM runs) ORDER BY result, row")?;
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        let mut point = Point {
            row: count(row, 1)?.unwrap_or(0),
            cpu_seconds: row.get(2)?,
            peak_bytes: count(row, 3)?,
            state: parsed(row, 4)?,
            metrics: Default::default(),
        };
        point
            .metrics
            .iter_mut()
            .zip(5..)
            .try_for_each(|(metric, column)| row.get(column).map(|value| *metric = value))?;
        results.entry(row.get(0)?).and_modify(|result| result.curve.push(point));
    }
    let entry = |row: &Row<'_>| {
        let key: String = row.get(0)?;
        Ok(Entry {
            result: keys.get(&key).and_then(|id| results.get(id)).cloned(),
            key,
            stream: row.get(1)?,
            learner: row.get(2)?,
            seed: count(row, 3)?.unwrap_or(0),
            is_baseline: row.get(4)?,
            stream_spec: row.get(5)?,
            learner_spec: row.get(6)?,
            evaluator: row.get(7)?,
            delay: count(row, 8)?.unwrap_or(0),
            stream_factors: parsed(row, 9)?,
            learner_factors: parsed(row, 10)?,
        })
    };
    let entries = connection
        .prepare("SELECT * FROM planned ORDER BY rowid")?
        .query_map([], entry)?
        .collect::<rusqlite::Result<_>>()?;
    connection.query_row("SELECT plan, seeds, metric, version FROM study", [], |row| {
        let origin = format!(
            "# skewstream {}, --seeds {}\n{}",
            row.get::<_, String>(3)?,
            row.get::<_, i64>(1)?,
            row.get::<_, String>(0)?
        );
        Ok(Results { entries, origins: vec![origin], metric: row.get(2)? })
    })
}

fn failure(path: &Path, error: &rusqlite::Error) -> Error {
    Error::io(path.display())(std::io::Error::other(error.to_string()))
}
