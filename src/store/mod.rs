//! The SQLite store, and the only SQL. Text is redacted on its way in, and every write is logged.

mod arrivals;
mod content;
mod drafts;
mod items;
mod log;
mod outbox;
mod queue;
mod rows;
mod runs;
mod upkeep;

use std::{
    cell::Cell,
    fs::{self, DirBuilder, File, OpenOptions, Permissions},
    ops::Deref,
    os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt},
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use rusqlite::{Connection, ErrorCode, OptionalExtension, Params, Row, Transaction, TransactionBehavior};
use rusqlite_migration::{M, Migrations};

pub use self::{
    arrivals::Arrival,
    content::{Content, Digest},
    drafts::{Author, Draft, NewRevision, NewSession, Revision, Standing, Status},
    items::{Bodies, Item, NewItem},
    log::{Action, Actor, Change, Event},
    outbox::{Delivery, Record, Role, Thread, recording_is_forbidden},
    queue::{Entry, Session, Unsent},
    runs::Run,
    upkeep::Stats,
};
use crate::base::{id::Id, time};

pub const FILE_NAME: &str = "drafts.db";
const MIGRATIONS: &[M<'static>] = &[M::up(include_str!("../../assets/migrations/001-store.sql"))];
/// A writer asks for the lock every millisecond, for about a minute.
const LOCK_ATTEMPTS: i32 = 55_000;

pub struct Store {
    connection: Connection,
    folder: PathBuf,
    queued_records: Cell<bool>,
}

/// One synced transaction. It can read all that the store can.
pub struct Tx<'a> {
    store: &'a Store,
    action: Action<'a>,
    action_id: Cell<Option<i64>>,
    subject: Cell<Option<Id>>,
    pub now: Timestamp,
}

impl Store {
    /// Opens the store in `folder`, making it if there is none.
    pub fn open(folder: &Path) -> Result<Self> {
        Self::connect(folder).with_context(|| format!("cannot open the store {}", folder.join(FILE_NAME).display()))
    }

    fn connect(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE_NAME);
        if !path.exists() {
            DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
            // A folder that was made for us by hand becomes private too. One with other things in it is left alone.
            if folder.read_dir()?.flatten().all(|entry| entry.file_name() == "config.toml") {
                let _ = fs::set_permissions(folder, Permissions::from_mode(0o700));
            }
            // SQLite gives its side files the mode of this one. Closing any handle on an open database would
            // drop its locks, so the file is made under another name.
            let _ = tempfile::NamedTempFile::new_in(folder)?.into_temp_path().persist_noclobber(&path);
        }
        let mut store =
            Self { connection: Connection::open(&path)?, folder: folder.to_owned(), queued_records: Cell::new(false) };
        store.connection.busy_handler(Some(|attempts| {
            thread::sleep(Duration::from_millis(1));
            attempts < LOCK_ATTEMPTS
        }))?;
        store.connection.set_prepared_statement_cache_capacity(64);
        let version: usize = store.one("PRAGMA user_version", [], |row| row.get(0))?.unwrap_or(0);
        ensure!(version <= MIGRATIONS.len(), "a newer version of drafts-tui wrote it; upgrade drafts-tui to open it");
        store.connection.execute_batch(
            "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 8388608",
        )?;
        if version < MIGRATIONS.len() {
            let lock = store.lock_file("migrate.lock")?;
            lock.lock()?;
            store.connection.execute_batch("PRAGMA page_size = 8192; PRAGMA journal_mode = WAL")?;
            Migrations::from_slice(MIGRATIONS).to_latest(&mut store.connection)?;
        }
        Ok(store)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// A private file beside the database, for processes to lock.
    pub fn lock_file(&self, name: &str) -> Result<File> {
        Ok(OpenOptions::new().create(true).append(true).mode(0o600).open(self.folder.join(name))?)
    }

    /// Runs `work` as one transaction and one action in the log. An error leaves the store as it was.
    pub fn write<T>(&self, action: Action<'_>, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        let transaction = Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)
            .with_context(|| self.cannot_write())?;
        let tx = Tx { store: self, action, action_id: Cell::new(None), subject: Cell::new(None), now: time::now() };
        let result = work(&tx)?;
        transaction.commit().with_context(|| self.cannot_write())?;
        Ok(result)
    }

    fn cannot_write(&self) -> String {
        format!("cannot write to the store in {}", self.folder.display())
    }

    /// Runs `work` on one snapshot of the store.
    pub fn read<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let _snapshot = self.connection.is_autocommit().then(|| self.connection.unchecked_transaction()).transpose()?;
        work()
    }

    /// A number that changes whenever another connection commits.
    pub fn outside_version(&self) -> Result<i64> {
        Ok(self.one("PRAGMA data_version", [], |row| row.get(0))?.unwrap_or(0))
    }

    /// The random name that tells this store from every other.
    pub fn identity(&self) -> Result<String> {
        self.setting("store")?.context("the store has lost its identity")
    }

    pub fn setting(&self, name: &str) -> Result<Option<String>> {
        self.one("SELECT value FROM settings WHERE name = ?", [name], |row| row.get(0))
    }

    pub fn set_setting(&self, name: &str, value: &str) -> Result<()> {
        self.execute("REPLACE INTO settings VALUES (?, ?)", [name, value]).map(drop)
    }

    fn execute(&self, sql: &str, params: impl Params) -> Result<usize> {
        self.connection.prepare_cached(sql)?.execute(params).with_context(|| self.cannot_write())
    }

    fn one<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.connection.prepare_cached(sql)?.query_row(params, read).optional()?)
    }

    fn all<T>(&self, sql: &str, params: impl Params, read: impl FnMut(&Row) -> rusqlite::Result<T>) -> Result<Vec<T>> {
        Ok(self.connection.prepare_cached(sql)?.query_map(params, read)?.collect::<Result<_, _>>()?)
    }
}

impl Tx<'_> {
    pub fn new_id(&self) -> Result<Id> {
        Ok(Id(self.insert("INSERT INTO ids DEFAULT VALUES", [])?))
    }

    pub fn newest_id(&self) -> Result<Id> {
        Ok(self.one("SELECT max(id) FROM ids", [], |row| row.get(0))?.flatten().unwrap_or(Id(0)))
    }

    fn insert(&self, sql: &str, params: impl Params) -> Result<i64> {
        self.execute(sql, params)?;
        Ok(self.connection.last_insert_rowid())
    }
}

impl Deref for Tx<'_> {
    type Target = Store;

    fn deref(&self) -> &Store {
        self.store
    }
}

fn has_code(error: &anyhow::Error, wanted: &[ErrorCode]) -> bool {
    let mut codes = error.chain().filter_map(|cause| cause.downcast_ref::<rusqlite::Error>()?.sqlite_error_code());
    codes.any(|code| wanted.contains(&code))
}

/// True when the error says that another process kept the write lock.
pub fn is_busy(error: &anyhow::Error) -> bool {
    has_code(error, &[ErrorCode::DatabaseBusy])
}

/// An error with its causes, and with what to do about a damaged database.
pub fn explain(error: &anyhow::Error) -> String {
    let causes = error.chain().filter(|cause| !cause.is::<rusqlite::ffi::Error>()).map(ToString::to_string);
    let message = causes.collect::<Vec<_>>().join(": ");
    if !has_code(error, &[ErrorCode::DatabaseCorrupt, ErrorCode::NotADatabase]) {
        return message;
    }
    format!(
        "{message}. The store is damaged and was left as it is: import a backup into a new one, or try `sqlite3 {FILE_NAME} .recover`"
    )
}
